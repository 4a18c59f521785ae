"""Learning a NetBox's own types, also from old releases and plugins."""

import asyncio

import pytest

from orchestration.errors import NetBoxError, Refused
from orchestration.netbox.schema.condensed import bundled_schema
from orchestration.netbox.schema.types import FieldSpec
from orchestration.principal import Principal
from tests.netbox.standin import custom_field, device, nested

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
STATUS = {"enum": ["active", "lab"], "description": "* `active` - Active\n* `lab` - In the lab", "x-spec-enum-id": "s"}


def reference(model):
    return {"$ref": f"#/components/schemas/{model}"}


def document(version, **collections):
    """An OpenAPI document in NetBox's style, from model=(endpoint, fields, filter names)."""
    paths, models = {}, {}
    for model, (endpoint, fields, filters) in collections.items():
        models[model] = {"properties": {"id": NUMBER, **fields}}
        models[f"Paginated{model}List"] = {"properties": {"results": {"type": "array", "items": reference(model)}}}
        parameters = [{"name": name, "schema": {"type": "array", "items": TEXT}} for name in ["id", "id__gt", *filters]]
        body = {"content": {"application/json": {"schema": reference(f"Paginated{model}List")}}}
        paths[f"/api/{endpoint}/"] = {"get": {"parameters": parameters, "responses": {"200": body}}}
    return {"info": {"version": f"{version} (4.0)"}, "paths": paths, "components": {"schemas": models}}


@pytest.fixture
def old(standin):
    """NetBox 4.0 with a plugin and a status of its own."""
    site = {"allOf": [reference("NestedSite")], "nullable": True}
    status = {"type": "object", "properties": {"value": STATUS}}
    standin.version, standin.permissions, standin.plugins = "4.0.11", None, {"netbox_bgp": "0.13"}
    standin.openapi = document(
        "4.0.11",
        Site=("dcim/sites", {"name": TEXT}, []),
        DeviceWithConfigContext=(
            "dcim/devices",
            {"name": TEXT, "site": site, "status": status, "custom_fields": {"type": "object"}},
            ["status", "tag", "tag__n"],
        ),
        Prefix=("ipam/prefixes", {"site": site}, ["site_id"]),
        IPRange=("ipam/ip-ranges", {}, []),
        VirtualMachineWithConfigContext=("virtualization/virtual-machines", {"disk": NUMBER}, ["disk"]),
        ObjectChange=("extras/object-changes", {}, []),
        CustomField=("extras/custom-fields", {}, []),
        CustomFieldChoiceSet=("extras/custom-field-choice-sets", {}, []),
        BGPSession=("plugins/bgp/sessions", {"name": TEXT, "device": reference("NestedDevice")}, ["name"]),
    )
    standin.tables |= {
        "extras/object-changes": [{"id": 7}],
        "ipam/prefixes": [{"id": 1, "site": nested("dcim/sites", 2, "Site 2")}, {"id": 2, "site": None}],
        "ipam/ip-ranges": [{"id": 1}],
        "virtualization/virtual-machines": [{"id": 1, "disk": 40}],
        "plugins/bgp/sessions": [{"id": 1, "name": "transit"}, {"id": 2, "name": "peering"}],
    }
    return standin


def test_the_snapshot_has_names_relations_and_choices():
    types = bundled_schema().types
    named = ("ipam.ipaddress", "ipam.vlan", "ipam.prefix", "virtualization.vminterface", "dcim.virtualchassis")
    assert [types[name].plural for name in named] == [
        "IP addresses",
        "VLANs",
        "prefixes",
        "VM interfaces",
        "virtual chassis",
    ]
    assert types["dcim.device"].fields["role"] == FieldSpec("object", "dcim.devicerole")
    assert types["dcim.device"].fields["tags"] == FieldSpec("objects", "extras.tag")
    assert types["circuits.circuit"].fields["termination_a"].related == "circuits.circuittermination"
    assert types["ipam.ipaddress"].fields["assigned_object"] == FieldSpec("object")
    assert types["dcim.interface"].filters["device_status"].choices["offline"] == "Offline"


async def test_old_objects_arrive_in_the_newest_shape(old, connect):
    old.tables["extras/custom-fields"] = [custom_field(1, "tier", "select", choice_set={"id": 4})]
    old.tables["extras/custom-field-choice-sets"] = [{"id": 4, "extra_choices": [["t1", "Tier 1"]]}]
    old.tables["dcim/devices"] = [device(1, custom_fields={"tier": "t1"})]
    async with connect(old.url) as netbox:
        prefixes = await netbox.all("ipam.prefix", {}, fields=["scope", "scope_type", "scope_id"])
        assert [(item["scope_type"], item["scope_id"]) for item in prefixes] == [("dcim.site", 2), (None, None)]
        assert "mark_populated" not in await netbox.get("ipam.iprange", 1)
        assert (await netbox.get("virtualization.virtualmachine", 1))["disk"] == 40_000
        (found,) = await netbox.all("dcim.device", {"cf_tier": ["Tier 1"]}, fields=["custom_fields"])
        assert found["custom_fields"] == {"tier": {"value": "t1", "label": "Tier 1"}}
        assert await netbox.count("core.objectchange", {}) == 1
        assert netbox.link("core.objectchange", 7) == f"{old.url}/extras/changelog/7/"


async def test_filters_and_choices_are_this_netboxs_own(old, connect):
    old.tables["dcim/devices"] = [
        device(1, status="lab", tags=[{"slug": "a"}]),
        device(2, tags=[{"slug": "a"}, {"slug": "b"}]),
        device(3),
    ]
    async with connect(old.url) as netbox:
        assert await netbox.count("dcim.device", {"status": ["in the lab"]}) == 1
        assert await netbox.count("dcim.device", {"tag__any": ["a", "b"]}) == 2
        assert not any("tag__any" in request.query for request in old.requests)
        for type, params in [
            ("dcim.device", {"status": ["offline"]}),
            ("ipam.prefix", {"scope_id": ["1"]}),
            ("virtualization.virtualmachine", {"disk": ["40000"]}),
            ("dcim.macaddress", {}),
        ]:
            with pytest.raises(Refused):
                await netbox.count(type, params)


@pytest.mark.parametrize("name", ["netbox_bgp.bgpsession", "registered.bgpsession"])
async def test_a_plugins_types_go_by_netboxs_name_for_them_or_else_by_their_package(old, connect, name):
    if name.startswith("registered"):
        listed = {"app_label": "registered", "model": "bgpsession", "rest_api_endpoint": "/api/plugins/bgp/sessions/"}
        old.tables["core/object-types"] = [listed | {"is_plugin_model": True}]
    async with connect(old.url) as netbox:
        sessions = netbox.schema.types[name]
        assert (sessions.plural, sessions.fields["device"].related) == ("BGP sessions", "dcim.device")
        (found,) = await netbox.all(name, {"name": ["transit"]}, fields=["name"])
        assert netbox.type_of(found) == name


async def test_the_schema_is_downloaded_once_for_each_version_and_set_of_plugins(old, connect, tmp_path):
    async def downloads():
        async with connect(old.url):
            return len(old.asked("schema"))

    assert [await downloads(), await downloads()] == [1, 1]
    old.plugins = {}
    assert await downloads() == 2
    for path in (tmp_path / "state" / "schemas").iterdir():
        path.write_text('{"cut sho')
    assert await downloads() == 3


async def test_a_broken_schema_gives_way_to_the_snapshot_and_its_filters_are_tried_first(old, connect):
    old.openapi = {"broken": True}
    async with connect(old.url) as netbox:
        assert (netbox.schema.live, netbox.schema.version) == (False, "4.0.11")
        assert await netbox.count("ipam.prefix", {"site_id": ["2"]}) == 1
        with pytest.raises(Refused, match="ignores the filter"):
            await netbox.count("ipam.prefix", {"scope_id": ["2"]})


async def test_the_first_download_outlives_a_turn_that_gives_up(old, gateway_to):
    async def give_up(request):
        if "schema" in request.path:
            impatient.cancel()

    old.intercept = give_up
    async with gateway_to(old.url) as gateway:
        impatient = asyncio.create_task(gateway.open(Principal()))
        await asyncio.wait([impatient])
        assert (await gateway.open(Principal())).schema.live
    assert (impatient.cancelled(), len(old.asked("schema"))) == (True, 1)


async def test_netbox_3_is_refused(standin, connect):
    standin.version = "3.7.8"
    with pytest.raises(NetBoxError, match=r"4\.0 or later"):
        async with connect(standin.url):
            pass
