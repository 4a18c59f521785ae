"""Whatever NetBox would misread is refused, or reworded, before it is sent."""

import pytest

from orchestration.errors import Refused
from orchestration.netbox.client.guards import check_fields, check_order, check_params, check_type
from orchestration.netbox.schema.condensed import bundled_schema

SCHEMA = bundled_schema()
DEVICE = SCHEMA.types["dcim.device"]


def checked(type, **params):
    return check_params(SCHEMA, SCHEMA.types[type], {k: v if isinstance(v, list) else [v] for k, v in params.items()})


@pytest.mark.parametrize(
    ("type", "key", "value", "hint"),
    [
        ("dcim.device", "site__name", "x", "site__n"),
        ("dcim.device", "id__in", "1", "Use id,"),
        ("dcim.device", "name__icontains", "x", "name__ic"),
        ("dcim.device", "name[]", "x", "Did you mean name"),
        ("dcim.device", "tenant_id__empty", "true", "tenant_id__n"),
        ("dcim.device", "cf_nosuch", "x", "custom field"),
        ("dcim.interface", "device__name__isw", "x", "no joins"),
        ("ipam.ipaddress", "site_id", "1", "cannot filter IP addresses"),
        ("ipam.ipaddress", "vminterface_id__in", "1", "vminterface_id"),
        ("core.objectchange", "time__gte", "2030-01-01", "time_after"),
        *(("dcim.device", key, "1", "cannot filter") for key in ("limit", "page", "start", "brief", "omit", "filter")),
        *(("dcim.device", key, " ", "a value of 1 to") for key in ("name", "serial", "q", "tenant_id")),
        ("dcim.device", "name", "a\0b", "printable"),
        ("dcim.device", "name", "x" * 251, "250"),
        ("dcim.device", "has_primary_ip", "maybe", "true or false"),
        ("dcim.device", "has_primary_ip", ["true", "false"], "one value"),
        ("dcim.device", "position__gt", ["1", "2"], "one value"),
        ("dcim.device", "airflow", "sideways", "front-to-rear"),
        ("dcim.interface", "kind", "copper", "physical"),
        ("dcim.device", "site_id", "1,2", "a number"),
        ("dcim.device", "tenant_id", "None", "a number"),
        ("dcim.device", "region_id", "1.5", "a number"),
        ("dcim.device", "created__gte", "yesterday", "a date"),
        ("dcim.device", "name__regex", "(", "regular expression"),
        ("dcim.device", "serial", ["null", "A1"], "serial__empty"),
        ("ipam.ipaddress", "address", "10.0.0", "whole IP address"),
        ("ipam.ipaddress", "parent", "10.0.0.0/33", "whole IP address"),
        ("ipam.prefix", "contains", "nonsense", "whole IP address"),
        ("ipam.prefix", "q", "10.5", "within_include"),
        ("core.objectchange", "changed_object_type", "device", "dcim.device"),
        ("wireless.wirelesslan", "auth_psk__isw", "a", "secrets"),
        ("extras.webhook", "secret", "a", "secrets"),
        ("dcim.device", "cf_snmp_community", "a", "secrets"),
    ],
)
def test_a_filter_that_netbox_would_misread_is_refused_with_what_works(type, key, value, hint):
    with pytest.raises(Refused, match=hint):
        checked(type, **{key: value})


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        *(({"has_primary_ip": word}, {"has_primary_ip": ["false"]}) for word in ("no", "0", "FALSE")),
        *(({"has_primary_ip": word}, {"has_primary_ip": ["true"]}) for word in ("yes", "1", " True")),
        ({"status": ["Offline", "offline"]}, {"status": ["offline"]}),
        ({"airflow": "Front to rear"}, {"airflow": ["front-to-rear"]}),
        ({"serial": "null"}, {"serial__empty": ["true"]}),
        ({"serial__n": "null"}, {"serial__empty": ["false"]}),
        ({"tenant_id__n": ["5", "null"]}, {"tenant_id__n": ["5", "null"]}),
        ({"name": "Sw1"}, {"name__ie": ["Sw1"]}),
        ({"name__n": "Sw1"}, {"name__nie": ["Sw1"]}),
        ({"site_id__n": []}, {}),
    ],
)
def test_values_are_sent_as_netbox_needs_them(given, sent):
    assert checked("dcim.device", **given) == sent


def test_an_unknown_field_or_type_is_refused_with_near_ones():
    with pytest.raises(Refused, match="Did you mean serial"):
        check_fields(DEVICE, ["serail"])
    with pytest.raises(Refused, match=r"dcim\.device"):
        check_type(SCHEMA, "dcim.devices")


@pytest.mark.parametrize("key", ["bogus", "site__name", "cf_x", "-primary_ip", "display", "tags"])
def test_an_ordering_that_netbox_would_ignore_is_refused(key):
    with pytest.raises(Refused, match="cannot sort devices"):
        check_order(DEVICE, [key])


def test_an_ordering_gets_a_tie_break():
    assert check_order(DEVICE, ["status"]) == ["status", "id"]
    assert check_order(DEVICE, ["site", "-created"]) == ["site", "-created", "-id"]


async def test_nothing_is_sent_for_a_refused_filter_or_an_empty_list(standin, netbox):
    with pytest.raises(Refused):
        await netbox.count("dcim.device", {"nonsense": ["1"]})
    assert await netbox.count("dcim.device", {"site_id": []}) == 0
    assert await netbox.all("dcim.device", {"site_id": []}, fields=["name"]) == []
    assert standin.asked("dcim/devices") == []
