"""The stand-in and a real NetBox that holds the same estate give the same replies to the same requests."""

import json
import os
import random
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pytest

from bot.sample.filters import related_type
from bot.sample.recording import Recording
from orchestration.netbox.client.guards import sortable
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.condensed import bundled_schema

pytestmark = pytest.mark.lab

# Of several thousand generated requests, so many are put to NetBox. Raise it after changing a rule.
REQUESTS = int(os.environ.get("SAMPLE_REQUESTS", 100))
LOOKUPS = ("n", "ie", "nie", "ic", "nic", "isw", "iew", "empty", "gt", "lte", "any")
DEFAULTS = (("fields", "id"), ("limit", 0))
DAY_AGO = f"{datetime.now(UTC) - timedelta(days=1):%Y-%m-%dT%H:%M:%SZ}"
CHOSEN = f"""
dcim/devices/?name=AMS-LEAF-01&name=ups-01
dcim/devices/?name=null
dcim/devices/?name__n=ups-01
dcim/devices/?name__regex=^ams-.*-0[12]$
dcim/devices/?serial=ar7q2k9x41
dcim/devices/?tenant_id__n=1&tenant_id__n=null
dcim/devices/?rack_id=null
dcim/devices/?tag=pci&tag=monitored
dcim/devices/?tag__n=pci&tag__n=end-of-life
dcim/devices/?tag__any=pci&tag__any=end-of-life
dcim/devices/?region=emea&region__n=nordics
dcim/devices/?location=hall-1&has_primary_ip=false
dcim/devices/?cf_support_plan=nbd
dcim/devices/?cf_support_plan=Next business day
dcim/devices/?cf_support_plan=null
dcim/devices/?cf_support_plan__n=nbd
dcim/devices/?cf_support_plan__empty=true
dcim/devices/?cf_warranty_ends__lt=2028-09-30
dcim/devices/?cf_warranty_ends__gte=2028-09-30
dcim/devices/?cf_warranty_ends__empty=false
dcim/devices/?last_updated__gte={DAY_AGO}
dcim/devices/?q=LEAF
dcim/devices/?q=10.20.0.11
dcim/devices/?limit=7&offset=55
dcim/devices/?status=nonsense
dcim/devices/?site=nowhere
dcim/devices/?site_id=999
dcim/sites/?cf_cost_centre=c-41
dcim/sites/?name=malmö
dcim/sites/?name__ie=MALMÖ
dcim/sites/?q=montreal
dcim/interfaces/?device=ups-01&device=ams-leaf-01&kind=physical&occupied=false
dcim/interfaces/?mac_address=00:00:5e:00:53:a3
dcim/interfaces/?vlan_id=3
dcim/mac-addresses/?mac_address=00:00:5e:00:53:a3
dcim/cables/?site=malmo&device=mal-edge-01
ipam/ip-addresses/?address=192.168.50.1
ipam/ip-addresses/?address=10.20.10.11/25
ipam/ip-addresses/?address=2001:DB8:20:10:0::11
ipam/ip-addresses/?parent=10.20.10.8/29&parent=2001:db8::/32
ipam/ip-addresses/?parent=192.168.50.0/24&vrf_id=null
ipam/ip-addresses/?q=10.20.1
ipam/ip-addresses/?dns_name__ie=AMS-EDGE-01.halyard.example
ipam/prefixes/?contains=10.20.10.11
ipam/prefixes/?contains=10.20.10.0/24
ipam/prefixes/?contains=10.20.255.0
ipam/prefixes/?within=10.20.0.0/16
ipam/prefixes/?within_include=10.20.0.0/16
ipam/prefixes/?within_include=2001:db8:20::/48
ipam/prefixes/?mask_length__gte=28&mask_length__lte=48
ipam/prefixes/?q=10.20.10.11
ipam/prefixes/?q=10.2
ipam/ip-ranges/?parent=10.22.0.0/16
ipam/ip-ranges/?parent=10.22.40.0/25
ipam/ip-ranges/?contains=10.22.40.60
ipam/ip-ranges/?contains=10.22.40.60/24
core/object-changes/?time_after={DAY_AGO}
core/object-changes/?time_before={DAY_AGO}&user_name__ie=FEMKE
core/object-changes/?related_object_type=dcim.device&related_object_id=22
core/object-changes/?related_object_type=dcim.device&related_object_id=51
core/object-changes/?user=priya
extras/journal-entries/?created_after={DAY_AGO}
extras/journal-entries/?created_by=marcus
extras/journal-entries/?q=FORKLIFT
core/object-changes/?q=mtl-ap-04
circuits/circuits/?q=xc-0917
dcim/devices/?q=dub-stack
dcim/devices/?cf_firmware=22.4r3
dcim/devices/?cf_hardened=true
dcim/interfaces/?virtual_chassis_id=1
dcim/inventory-items/?q=740-031
dcim/mac-addresses/?mac_address__iew=12:ab
dcim/mac-addresses/?q=12:AB
dcim/sites/?q=64500
ipam/asns/?q=64511
ipam/asns/?q=6451
ipam/fhrp-groups/?q=21
ipam/ip-addresses/?q=10.60.21.0/28
ipam/ip-addresses/?assigned_object_type=ipam.fhrpgroup
ipam/services/?port=8883
ipam/services/?port_mappings=udp/514
ipam/vlan-groups/?contains_vid=250
vpn/l2vpns/?q=70001
""".strip().splitlines()


async def ids(http, request):
    """The count and the ids in their order, or the status of a refusal."""
    reply = await http.get(request + "".join(f"&{key}={value}" for key, value in DEFAULTS if f"{key}=" not in request))
    return (
        (reply.json()["count"], [item["id"] for item in reply.json()["results"]])
        if reply.is_success
        else reply.status_code
    )


async def assert_equal_replies(stand_in, real, requests):
    async def compare(request):
        ours, theirs = await ids(stand_in, request), await ids(real, request)
        return None if ours == theirs else f"{request}: {ours!s:.60} but NetBox gives {theirs!s:.60}"

    differences = sorted(filter(None, await gathered(map(compare, requests), 3)))
    assert not differences, "\n".join(differences)


def likely_values(recording, object_type, name):
    spec = object_type.filters[name]
    if spec.kind == "boolean":
        return ["true", "false"]
    if recorded := recording.matches[object_type.name].get(name):
        return [value for value, found in recorded.items() if found] or list(recorded)
    objects = recording.objects[object_type.name]
    if name == "q":
        return [item["display"][1:6] for item in objects]
    if related := recording.objects.get(related_type(object_type, name)):
        keys = ["id"] if spec.kind == "number" and name != "asn" else ["slug", "model", "rd", "name", "asn", "address"]
        return [next((other[key] for key in keys if key in other), "null") for other in related]
    held = [item.get(name) for item in objects]
    held = [value.get("value") if isinstance(value, dict) else value for value in held]
    return [value for value in held if value and not isinstance(value, list)] or list(spec.choices) or [1, 2, 24]


def generated_requests(recording, chance):
    for type_name, objects in recording.objects.items():
        object_type = bundled_schema().types[type_name]
        if not objects:
            continue
        for name, spec in object_type.filters.items():
            if name == "color" or related_type(object_type, name) in recording.forbidden:
                continue  # the stand-in cannot know which of these values NetBox allows
            lookups = [lookup for lookup in LOOKUPS if lookup in spec.lookups]
            for key in [name, *(f"{name}__{lookup}" for lookup in chance.sample(lookups, min(1, len(lookups))))]:
                values = ["true", "false"] if key.endswith("__empty") else likely_values(recording, object_type, name)
                yield f"{object_type.endpoint}/?{urlencode({key: chance.choice(values)})}"
        for field in object_type.fields:
            if sortable(object_type, field) and len({str(item.get(field)) for item in objects}) > 1:
                sign = chance.choice(["", "-"])
                yield f"{object_type.endpoint}/?ordering={sign}{field},id&fields=id,{field}"


async def test_chosen_requests_get_equal_replies(stand_in, real):
    await assert_equal_replies(stand_in, real, CHOSEN)


async def test_any_filter_or_order_that_the_stand_in_accepts_acts_as_in_netbox(stand_in, real):
    chance = random.Random(1)
    requests = list(generated_requests(Recording.read(datetime.now(UTC)), chance))
    chance.shuffle(requests)
    accepted = []
    while requests and len(accepted) < REQUESTS:
        if await ids(stand_in, request := requests.pop()) != 400:
            accepted.append(request)
    assert len(accepted) >= min(REQUESTS, 1000)
    await assert_equal_replies(stand_in, real, accepted)


async def test_the_recording_holds_what_the_loader_makes(stand_in, real):
    async def objects(http, endpoint):
        reply = await http.get(f"{endpoint}/?limit=0")
        page = json.loads(reply.text.replace(str(http.base_url).removesuffix("api/"), "/"))
        return [{field: item[field] for field in item.keys() - {"request_id"}} for item in page["results"]]

    for name, recorded in Recording.read(datetime.now(UTC)).objects.items():
        endpoint = bundled_schema().types[name].endpoint
        if recorded:
            assert await objects(stand_in, endpoint) == await objects(real, endpoint), name
