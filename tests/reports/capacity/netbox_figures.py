"""Run inside `netbox shell`: prints NetBox's own figures for every object, as JSON on the last line."""

import json
from itertools import islice

from dcim.models import PowerFeed, Rack
from django.template.defaultfilters import floatformat
from ipam.models import Aggregate, IPRange, Prefix, VLANGroup
from utilities.templatetags.helpers import percentage


def shown(percent):
    return f"{floatformat(percent, 1)}%"


def addresses(block):
    return {"free": block.get_available_ip_count(), "next": list(map(str, islice(block.iter_available_ips(), 1)))}


def blocks(parent):
    return {"blocks": list(map(str, parent.get_available_prefixes().iter_cidrs()))}


def rack(one):
    reserved = one.get_reserved_units()
    return {
        "percent": shown(one.get_utilization()),
        "power": shown(one.get_power_utilization()),
        "free": sum(int(half) not in reserved for half in one.get_available_units(0.5)) / 2,
    }


def feed(one):
    draw = one.connected_endpoints[0].get_power_draw()["allocated"] if one.connected_endpoints else 0
    return {"percent": shown(percentage(draw, one.available_power)), "free": one.available_power - draw}


FIGURES = {
    Prefix.objects.all(): lambda one: {"percent": shown(one.get_utilization())} | addresses(one) | blocks(one),
    IPRange.objects.all(): lambda one: {"percent": shown(one.utilization)} | addresses(one),
    Aggregate.objects.all(): lambda one: {"percent": shown(one.get_utilization())} | blocks(one),
    VLANGroup.objects.annotate_utilization(): lambda one: {
        "percent": shown(one.utilization),
        "next": one.get_next_available_vid(),
    },
    Rack.objects.all(): rack,
    PowerFeed.objects.all(): feed,
}
print(json.dumps({rows.model._meta.label_lower: {one.pk: read(one) for one in rows} for rows, read in FIGURES.items()}))
