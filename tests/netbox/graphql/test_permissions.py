"""What a token may not view never turns into "none", not even in the moment after a permission has changed."""

import secrets

import pytest

from tests.lab_builder import building

pytestmark = pytest.mark.lab

DEVICES = ("dcim.device", "id,name,rack,tags")


class Estate:
    """A racked and tagged chassis with a blade, an address on its port, and a user whose rights a test sets."""

    def __init__(self, lab):
        self._lab, name = lab, lab.tag
        unique = {"name": name, "slug": name}
        [site], [role], [maker] = (lab.add(f"dcim/{each}s", unique) for each in ("site", "device-role", "manufacturer"))
        self.tags = lab.add("extras/tags", *({"name": name + end, "slug": name + end} for end in "ab"))
        kinds = ({"model": name + each, "slug": name + each, "subdevice_role": each} for each in ("parent", "child"))
        parent, child = lab.add("dcim/device-types", *kinds, manufacturer=maker, u_height=0)
        [rack] = lab.named("dcim/racks", name, site=site)
        alike = {"site": site, "role": role}
        [self.device] = lab.named("dcim/devices", name, device_type=parent, rack=rack, tags=self.tags, **alike)
        [self.blade] = lab.named("dcim/devices", f"{name}-blade", device_type=child, **alike)
        lab.named("dcim/device-bays", "bay", device=self.device, installed_device=self.blade)
        ports = lab.named("dcim/interfaces", "a", "b", device=self.device, type="1000base-t")
        lab.cable("interface", ports[:1], "interface", ports[1:])
        on_port = {"assigned_object_type": "dcim.interface", "assigned_object_id": ports[0]}
        [self.address] = lab.add("ipam/ip-addresses", {"address": "203.0.113.200/32", **on_port})
        [user] = lab.add("users/users", {"username": name, "password": f"Aa1{secrets.token_hex(12)}"})
        made = lab.client.post("users/tokens/", json={"user": user, "version": 1, "write_enabled": False})
        self.token = made.raise_for_status().json()["token"]  # it goes with its user
        view = {"actions": ["view"], "users": [user], "object_types": ["dcim.site"]}
        self._whole, self._partly = lab.named("users/permissions", name, f"{name}-partly", **view)

    def allow(self, *whole, only=None):
        """`only` is a type, with the constraint on it."""
        kind, constraints = only or ("dcim.site", None)
        rights = [
            {"id": self._whole, "object_types": list(whole)},
            {"id": self._partly, "object_types": [kind], "constraints": constraints},
        ]
        self._lab.client.patch("users/permissions/", json=rights).raise_for_status()


@pytest.fixture(scope="module")
def estate(lab):
    with building(lab) as builder:
        yield Estate(builder)


@pytest.fixture
async def netbox(both_ways, estate):
    async with both_ways("LAB_LARGE_URL", estate.token) as netbox:
        yield netbox


async def test_a_type_is_forbidden_as_soon_as_the_permission_goes(netbox, estate):
    estate.allow("dcim.device")
    assert await netbox.compared("dcim.device", "id", name=["no such"]) == ({"count": 0, "results": []}, True)
    estate.allow("dcim.rack")
    assert await netbox.compared("dcim.device", "id", name=["no such"]) == ("Forbidden", False)


async def test_a_type_with_no_objects_is_told_from_a_forbidden_one(netbox, estate):
    estate.allow("vpn.ikeproposal")
    assert await netbox.compared("vpn.ikeproposal", "id") == ({"count": 0, "results": []}, True)
    estate.allow("dcim.rack")
    assert await netbox.compared("vpn.ikeproposal", "id") == ("Forbidden", False)


async def test_a_hidden_rack_or_tag_is_still_named(netbox, estate):
    async def served_by_graphql():
        page, by_graphql = await netbox.compared(*DEVICES, id=[estate.device])
        assert page["results"][0]["rack"] and len(page["results"][0]["tags"]) == 2
        return by_graphql

    estate.allow("dcim.device", "dcim.rack", "extras.tag")
    assert await served_by_graphql()
    estate.allow("dcim.device", "extras.tag")
    assert not await served_by_graphql()
    estate.allow("dcim.device", "extras.tag", only=("dcim.rack", {"name": "another"}))
    assert not await served_by_graphql()
    for tag in estate.tags:
        estate.allow("dcim.device", "dcim.rack", only=("extras.tag", {"id": tag}))
        assert not await served_by_graphql()


@pytest.mark.parametrize("field", ["role", "parent_device"])
async def test_a_hidden_role_or_chassis_is_still_named(netbox, estate, field):
    estate.allow("dcim.site", only=("dcim.device", {"id": estate.blade}))
    page, by_graphql = await netbox.compared("dcim.device", f"id,{field}", id=[estate.blade])
    assert page["results"][0][field] and not by_graphql


@pytest.mark.parametrize("also", [[], ["dcim.device"], ["dcim.interface"], ["dcim.device", "dcim.interface"]])
async def test_an_address_keeps_its_port_and_the_port_its_cable(netbox, estate, also):
    estate.allow("ipam.ipaddress", *also)
    page, _ = await netbox.compared("ipam.ipaddress", "id,assigned_object", id=[estate.address])
    assert page["results"][0]["assigned_object"]["cable"]
