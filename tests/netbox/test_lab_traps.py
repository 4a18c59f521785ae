"""NetBox's silent misreads, against the real one. Expected figures come from plain, correct requests."""

import asyncio
import json

import httpx2
import pytest

from orchestration.errors import BadToken, Forbidden, NotFound, Refused
from orchestration.netbox.schema.condensed import bundled_schema

pytestmark = pytest.mark.lab


@pytest.fixture
def direct(lab):
    headers = {"Authorization": f"Token {lab['LAB_TOKEN_V1']}"}
    with httpx2.Client(base_url=f"{lab['NETBOX_URL']}/api/", headers=headers, timeout=60) as http:
        yield lambda path: http.get(path).raise_for_status().json()


async def test_reworded_filters_select_what_was_meant(on_lab, direct):
    everything = direct("dcim/devices/?limit=1&fields=id")["count"]
    for params, query in [
        ({"has_primary_ip": ["no"]}, "has_primary_ip=false"),
        ({"serial": ["null"]}, "serial__empty=true"),
        ({"status": ["Offline"]}, "status=offline"),
        ({"cf_criticality": ["Gold"]}, "cf_criticality=gold"),
        ({"tenant_id": ["null"]}, "tenant_id=null"),
        ({"face": ["front", "rear"]}, "position__empty=false"),
    ]:
        expected = direct(f"dcim/devices/?limit=1&fields=id&{query}")["count"]
        assert 0 < expected < everything
        assert await on_lab.count("dcim.device", params) == expected, params


async def test_a_name_matches_in_any_case(on_lab, direct):
    name = direct("dcim/sites/?limit=1")["results"][0]["name"]
    assert await on_lab.count("dcim.site", {"name": [name.swapcase()]}) == 1


async def test_negation_keeps_objects_without_a_value_unless_null_is_excluded_too(on_lab):
    tenant = (await on_lab.page("dcim.device", {"tenant_id__n": ["null"]}, fields=["tenant"])).objects[0]["tenant"]
    others, none, others_with_one = [
        await on_lab.count("dcim.device", params)
        for params in (
            {"tenant_id__n": [str(tenant["id"])]},
            {"tenant_id": ["null"]},
            {"tenant_id__n": [str(tenant["id"]), "null"]},
        )
    ]
    assert none > 0
    assert others == others_with_one + none


async def test_an_object_type_can_be_excluded(on_lab):
    addresses = await on_lab.all("ipam.ipaddress", {}, fields=["assigned_object_type"])
    others = sum(item["assigned_object_type"] != "dcim.interface" for item in addresses)
    assert await on_lab.count("ipam.ipaddress", {"assigned_object_type__n": ["dcim.interface"]}) == others


async def test_tag_means_all_and_tag_any_means_either(on_lab):
    slugs = {tag["id"]: tag["slug"] for tag in await on_lab.all("extras.tag", {}, fields=["slug"])}
    tags = [{slugs[tag["id"]] for tag in item["tags"]} for item in await on_lab.all("dcim.device", {}, fields=["tags"])]
    pair = sorted(max(tags, key=len))[:2]
    assert await on_lab.count("dcim.device", {"tag": pair}) == sum(found >= set(pair) for found in tags)
    assert await on_lab.count("dcim.device", {"tag__any": pair}) == sum(bool(found & set(pair)) for found in tags)


async def test_a_region_includes_its_descendants_and_counts_each_site_once(on_lab):
    regions = await on_lab.all("dcim.region", {}, fields=[])
    ids = [str(region["id"]) for region in regions]
    in_any = len([site for site in await on_lab.all("dcim.site", {}, fields=["region"]) if site["region"]])
    assert await on_lab.count("dcim.site", {"region_id": ids}) == in_any


@pytest.mark.parametrize(
    ("type", "params", "reason"),
    [
        ("dcim.device", {"site": ["no-such-site"]}, "site: Select a valid choice"),
        ("dcim.device", {"site_id": ["999999"]}, "site_id"),
        ("dcim.device", {"status": ["broken"]}, "offline"),
        ("dcim.device", {"cf_criticality": ["platinum"]}, "gold"),
        ("dcim.interface", {"mac_address": ["zz"]}, "mac_address"),
    ],
)
async def test_a_value_that_does_not_exist_is_refused_not_counted_as_none(on_lab, type, params, reason):
    with pytest.raises(Refused, match=reason):
        await on_lab.count(type, params)


async def test_sorting_by_a_count_that_was_not_asked_for_works(on_lab):
    sites = await on_lab.all("dcim.site", {}, fields=["name"], order=["-device_count"])
    counts = [site["device_count"] for site in sites]
    assert counts == sorted(counts, reverse=True)
    assert counts[0] > counts[-1]


async def test_pages_of_a_tied_ordering_neither_repeat_nor_skip(on_lab):
    total = await on_lab.count("dcim.device", {})
    pages = await asyncio.gather(
        *(
            on_lab.page("dcim.device", {}, fields=[], order=["status"], limit=10, offset=at)
            for at in range(0, total, 10)
        )
    )
    assert len({item["id"] for page in pages for item in page.objects}) == total


async def test_lists_pass_netboxs_page_size_and_url_length(on_lab):
    ids = [str(item["id"]) for item in await on_lab.all("dcim.interface", {}, fields=[])]
    assert len(set(ids)) == await on_lab.count("dcim.interface", {}) > 1000
    assert len((await on_lab.page("dcim.interface", {}, fields=[], limit=1200)).objects) == 1200
    assert await on_lab.count("dcim.interface", {"id": ids[:1100]}) == 1100
    assert await on_lab.count("dcim.interface", {"id__n": ids[:1100]}) == len(ids) - 1100


async def test_no_secret_arrives(on_lab, direct):
    assert "LAB-SECRET" in json.dumps(direct("core/object-changes/"))
    for type in ("wireless.wirelesslan", "core.objectchange", "dcim.device"):
        objects = await on_lab.all(type, {}, fields=on_lab.schema.types[type].fields)
        assert objects
        assert "LAB-SECRET" not in json.dumps(objects)


async def test_the_bundled_snapshot_agrees_with_the_live_schema(on_lab):
    assert on_lab.schema.live
    assert {name: type.fields for name, type in on_lab.schema.types.items()} == {
        name: type.fields for name, type in bundled_schema().types.items()
    }


async def test_cables_are_traced_from_interfaces_and_panel_ports(on_lab):
    for type, expected in (("dcim.interface", list), ("dcim.frontport", dict)):
        ports = (await on_lab.page(type, {"cabled": ["true"]}, fields=[], limit=5)).objects
        steps = [step for port in ports for step in await on_lab.trace(type, port["id"])]
        assert isinstance(steps[0], expected)


async def test_a_v1_token_reads_everything(connect_lab):
    async with connect_lab("LAB_TOKEN_V1") as netbox:
        assert await netbox.sees_all("dcim.device")
        assert "criticality" in netbox.schema.types["dcim.device"].custom_fields


async def test_a_constrained_token_works_without_custom_fields_and_tells_none_from_forbidden(connect_lab, on_lab):
    everything = {item["id"] for item in await on_lab.all("dcim.device", {}, fields=[])}
    async with connect_lab("LAB_TOKEN_ONE_TENANT") as netbox:
        visible = {item["id"] for item in await netbox.all("dcim.device", {}, fields=[])}
        assert set() < visible < everything
        assert not await netbox.sees_all("dcim.device")
        assert not await netbox.sees_all("dcim.interface")
        with pytest.raises(NotFound):
            await netbox.get("dcim.device", min(everything - visible))
        with pytest.raises(Forbidden, match="virtual machines"):
            await netbox.count("virtualization.virtualmachine", {})


async def test_a_wrong_token_is_named(lab, connect):
    with pytest.raises(BadToken, match="Invalid v1 token"):
        async with connect(lab["NETBOX_URL"], netbox_token="f" * 40):
            pass


async def test_a_real_edit_replaces_what_was_cached(lab, connect_lab, clock):
    headers = {"Authorization": f"Token {lab['LAB_TOKEN_WRITE']}"}
    async with (
        httpx2.AsyncClient(base_url=f"{lab['LAB_LARGE_URL']}/api/", headers=headers, timeout=60) as http,
        connect_lab(url="LAB_LARGE_URL", cache_mb=8) as netbox,
    ):
        site = (
            (await http.post("dcim/sites/", json={"name": "Cache test", "slug": "cache-test"}))
            .raise_for_status()
            .json()
        )
        try:
            for description in ("first", "second"):
                (await http.patch(f"dcim/sites/{site['id']}/", json={"description": description})).raise_for_status()
                clock.advance(5)
                assert (await netbox.get("dcim.site", site["id"], fields=["description"]))["description"] == description
        finally:
            await http.delete(f"dcim/sites/{site['id']}/")
