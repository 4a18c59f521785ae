"""The table's fields and filters give what a real NetBox's REST API gives."""

import os

import pytest

from orchestration.netbox.schema.redaction import is_secret
from orchestration.netbox.server.graphql.table import table

pytestmark = pytest.mark.lab

# Else each kind of filter and lookup is tried once. All of them take a few minutes, and are for a new table.
EVERY_FILTER = bool(os.environ.get("LAB_EVERY_FILTER"))
# Some value of each makes a whole page go to REST, so they are asked apart from the rest.
OFTEN_LEFT_TO_REST = {"custom_fields", "mac_addresses", "parent", "parent_device", "primary_mac_address"}


def fields_of(object_type):
    fields = table().listings[object_type].shape.fields
    return [name for name, field in fields.items() if field and not is_secret(object_type, name)]


@pytest.mark.parametrize("url", ["NETBOX_URL", "LAB_UNTIDY_URL"])
async def test_every_field_of_every_type(both_ways, url):
    async with both_ways(url) as netbox:
        for object_type in table().listings:
            names = fields_of(object_type)
            usual = [name for name in names if name not in OFTEN_LEFT_TO_REST]
            page, by_graphql = await netbox.compared(object_type, ",".join(usual), limit=300)
            assert by_graphql or not page["count"], object_type
            for name in OFTEN_LEFT_TO_REST.intersection(names) if page["count"] else ():
                await netbox.compared(object_type, f"id,{name}", limit=90)


def values_for(spec, lookup, held):
    """Values of a filter that some of the objects have."""
    if spec.kind == "boolean":
        return ["true"]
    texts = [str(each.get("value", each.get("id")) if isinstance(each, dict) else each) for each in held if each]
    texts = list(dict.fromkeys(texts))
    if lookup in ("gt", "gte", "lt", "lte"):
        return texts[1:2]
    cut = {"ic": slice(1, 4), "nic": slice(1, 4), "isw": slice(3), "iew": slice(-2, None), "iregex": slice(2)}
    texts = [text[cut.get(lookup, slice(None))].strip() for text in texts[:2]]
    return [text.swapcase() for text in texts] if "i" in lookup else texts


async def test_the_filters_of_the_table(both_ways):
    tried, served = set(), set()
    async with both_ways("LAB_UNTIDY_URL") as netbox:
        for object_type, listing in table().listings.items():
            if not (await netbox.rest(object_type, "id", limit=1))["count"]:
                continue
            rows = (await netbox.rest(object_type, ",".join(fields_of(object_type)), limit=60))["results"]
            for name, spec in listing.filters.items():
                held = [row.get(spec.path[0]) for row in rows]
                if spec.kind == "relation" and not (len(spec.path) == 1 and any(held)):
                    held = (await netbox.rest(spec.detail, "id", limit=2))["results"] if EVERY_FILTER else []
                for lookup in ["", *spec.lookups.split()]:
                    kind = (spec.kind, lookup, *([object_type, name] if EVERY_FILTER else []))
                    if kind not in tried and (values := values_for(spec, lookup, held)):
                        tried.add(kind)
                        key = f"{name}__{lookup}".removesuffix("__")
                        if (await netbox.compared(object_type, "id,url", **{key: values}))[1]:
                            served.add(spec.kind)
    assert served == {spec.kind for listing in table().listings.values() for spec in listing.filters.values()}


@pytest.mark.parametrize(
    ("object_type", "query"),
    [
        ("dcim.interface", {"occupied": ["true"], "type": ["1000base-t", "10gbase-x-sfpp"], "enabled": ["true"]}),
        ("dcim.interface", {"occupied": ["false"], "name__isw": ["eth", "xe"], "name__iew": ["1", "2"]}),
        ("dcim.interface", {"kind": ["virtual"]}),
        ("dcim.interface", {"kind": ["physical"], "limit": 20}),
        ("dcim.interface", {"offset": 1000}),
        ("dcim.interface", {"limit": 1}),
        ("dcim.powerport", {"occupied": ["true"]}),
        ("dcim.device", {"limit": 10, "offset": 20}),
        ("dcim.device", {"ordering": "id", "id__gt": ["50"], "limit": 10}),
        ("dcim.device", {"tenant_id__n": ["5"], "status__n": ["offline", "planned"]}),
        ("dcim.device", {"name__iregex": ["^zrh-(leaf0(1|2)|fw01)$", "^CORE"]}),
        ("dcim.cable", {"device_id": ["107", "110"]}),
        ("circuits.circuit", {"site_id": ["2", "25"]}),
        ("extras.journalentry", {"created_after": ["2020-01-01T00:00:00+00:00"]}),
        ("ipam.ipaddress", {"address": ["10.50.0.2", "10.99.0.10", "10.99.0.1"]}),
        ("ipam.ipaddress", {"parent": ["10.50.0.7/24", "2001:db8::/32"]}),
        ("ipam.iprange", {"parent": ["0.0.0.0/0"]}),
        ("ipam.prefix", {"contains": ["10.50.0.0/24"]}),
        ("ipam.prefix", {"contains": ["10.50.0.2"]}),
        ("ipam.prefix", {"prefix": ["10.99.0.0/24", "10.50.0.0/16"]}),
        ("tenancy.contactassignment", {"object_type": ["dcim.site", "dcim.device"], "object_id": ["2", "3", "25"]}),
    ],
)
async def test_filters_written_by_hand_and_paging(both_ways, object_type, query):
    async with both_ways() as netbox:
        page, by_graphql = await netbox.compared(object_type, "id,display", **query)
    assert by_graphql and page["results"]


async def test_a_filter_on_an_object_that_is_gone_is_refused_as_by_rest(both_ways):
    async with both_ways() as netbox:
        assert await netbox.compared("dcim.device", "id,name", site_id=["999999"]) == ("Refused", False)
