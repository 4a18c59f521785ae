"""NetBox ignores a parameter that its form has no field for, so only the real forms can show that a link works."""

from collections import defaultdict
from urllib.parse import parse_qsl, urlsplit

import pytest

from orchestration.assistant import open_assistant
from orchestration.understand.frames.requests import FILLABLE
from tests.netbox_forms import logged_in

pytestmark = pytest.mark.lab

ZURICH = "Zürich DC1"
# Said of one object of each type, after the words of its row.
COMMON = ' and description "the a&b #1" and comments to See <b>this</b>'
COMMON_SHOWN = {"description": "the a&b #1", "comments": "See <b>this</b>"}
TENANT = {"tenant": "Initech"}

EVERY_FIELD = {
    "dcim.device": (
        "add a firewall zrh-fw09 in rack A02 at zurich U20 with face rear, status planned, model MX480, "
        "platform Junos, serial S1, asset tag T1, tenant Initech",
        {"name": "zrh-fw09", "role": "Firewall", "site": ZURICH, "location": "Hall A", "rack": "A02"}
        | {"position": "U20", "face": "Rear", "status": "Planned", "device_type": "MX480", "platform": "Junos"}
        | {"serial": "S1", "asset_tag": "T1", **TENANT},
    ),
    "virtualization.virtualmachine": (
        "add a vm zrh-web09 in zurich in zrh-prod on zrh-esx01 with 4 vcpus, memory 16 GB, disk 100 GB, "
        "status staged, role Application Server, platform Junos, tenant Initech",
        {"name": "zrh-web09", "site": ZURICH, "cluster": "zrh-prod", "device": "zrh-esx01", "vcpus": "4"}
        | {"memory": "16384", "disk": "100000", "status": "Staged", "role": "Application Server"}
        | {"platform": "Junos", **TENANT},
    ),
    "dcim.interface": (
        "add an interface xe9 on zrh-fw01 as disabled with label L9, mtu 9000, speed 10G",
        {"name": "xe9", "device": "zrh-fw01", "enabled": "off", "label": "L9", "mtu": "9000", "speed": "10000000"},
    ),
    "virtualization.vminterface": (
        "add a vm interface eth9 on zrh-web01 as disabled with mtu 9000",
        {"name": "eth9", "virtual_machine": "zrh-web01", "enabled": "off", "mtu": "9000"},
    ),
    "dcim.rack": (
        "add a rack A09 in zurich in Hall A with status planned, role Storage, serial S1, asset tag T1, tenant Initech",
        {"name": "A09", "site": ZURICH, "location": "Hall A", "status": "Planned", "role": "Storage"}
        | {"serial": "S1", "asset_tag": "T1", **TENANT},
    ),
    "dcim.site": (
        "add a site called Bern Edge in France as planned with facility F1, tenant Initech",
        {"name": "Bern Edge", "region": "France", "status": "Planned", "facility": "F1", **TENANT},
    ),
    "ipam.vlan": (
        "reserve VLAN 40 called Backup Network in zurich with group JBB104, role Testing, tenant Initech",
        {"vid": "40", "name": "Backup Network", "site": ZURICH, "group": "JBB104", "role": "Testing"}
        | {"status": "Reserved", **TENANT},
    ),
    "ipam.prefix": (
        "reserve 10.50.9.0/24 in zurich with vrf Alpha, role Testing, tenant Initech",
        {"prefix": "10.50.9.0/24", "scope_object_id": ZURICH, "vrf": "Alpha (65000:100)", "role": "Testing"}
        | {"status": "Reserved", **TENANT},
    ),
    "ipam.ipaddress": (
        "reserve 10.50.1.4/24 in vrf Alpha with dns name a.example.net, tenant Initech",
        {"address": "10.50.1.4/24", "status": "Reserved", "vrf": "Alpha (65000:100)", "dns_name": "a.example.net"}
        | TENANT,
    ),
    "circuits.circuit": (
        "add a circuit ZX-9 as planned with provider Zayo, type MPLS, commit rate 2 Gbps, tenant Initech",
        {"cid": "ZX-9", "status": "Planned", "provider": "Zayo", "type": "MPLS", "commit_rate": "2000000", **TENANT},
    ),
    "tenancy.tenant": ("add a tenant called Acme Labs", {"name": "Acme Labs"}),
    "dcim.rackreservation": (
        "reserve U30-32 in A02 at zurich for Initech",
        {"rack": "A02", "units": "30-32", **TENANT},
    ),
}
EDITS = {
    "set zrh-fw01 to offline": {"name": "zrh-fw01", "status": "Offline"},
    "move zrh-fw01 to rack A02": {"site": ZURICH, "rack": "A02", "position": None},
    "move zrh-fw01 to A02 U20": {"site": ZURICH, "rack": "A02", "position": "U20"},
    "move zrh-fw01 to A02 in sao paulo": {"site": "São Paulo DC1", "rack": "A02", "position": None},
    "move zrh-fw01 to sao paulo": {"site": "São Paulo DC1", "location": None, "rack": None, "face": None},
    "rename zrh-fw01 to zrh-fw09": {"name": "zrh-fw09"},
    "set zrh-web01 memory to 16 GB": {"name": "zrh-web01", "memory": "16384"},
    "shut ethernet1/3 on zrh-fw01": {"name": "ethernet1/3", "enabled": "off"},
    "no shut zrh-fw01 ethernet1/3": {"name": "ethernet1/3", "enabled": "on"},
    "move 10.50.1.0/24 to sao paulo": {"prefix": "10.50.1.0/24", "scope_object_id": "São Paulo DC1"},
    "set zrh-fw01 to offline when Ana says so": {"name": "zrh-fw01", "status": "Active"},
    "add a VLAN for the new printers": {"status": "Active", "name": None},
    "delete zrh-fw01": {"confirm": None},  # its page, and not the one that deletes it
}


async def assert_shown(lab, settings, expectations):
    wrong = defaultdict(dict)
    async with open_assistant(settings) as assistant, logged_in(lab) as shown_at:
        for request, expected in expectations.items():
            reply = await assistant.ask(request)
            assert reply.kind == "refusal", request
            [link] = reply.actions
            shown = await shown_at(link.text)
            for name, value in expected.items():
                if shown.get(name) != value:
                    wrong[request, reply.headline][name] = shown.get(name)
            for name, value in parse_qsl(urlsplit(link.text).query):
                if name not in shown:
                    wrong[request, reply.headline][name] = f"{value} was ignored"
    assert not wrong, str(dict(wrong))


async def test_netbox_shows_every_field_that_the_bot_fills_in(lab, lab_settings):
    for kind, fields in FILLABLE.items():
        assert set(fields.split()) == {name.removesuffix("_object_id") for name in EVERY_FIELD[kind][1]}
    requests = {request + COMMON: shown | COMMON_SHOWN for request, shown in EVERY_FIELD.values()}
    for request in [each for each in requests if "interface" in each]:  # these have no comments
        requests[request.partition(" and comments")[0]] = requests.pop(request) | {"comments": None}

    await assert_shown(lab, lab_settings, requests)


async def test_an_edit_changes_only_what_was_requested(lab, lab_settings):
    await assert_shown(lab, lab_settings, EDITS)
