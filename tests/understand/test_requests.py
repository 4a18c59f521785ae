"""Requests to change NetBox, on the sample estate."""

from urllib.parse import unquote_plus, urlsplit

import pytest

from orchestration.principal import Principal

FIREWALL, DATABASE = "/dcim/devices/4/", "/dcim/devices/26/"
ETHERNET3 = "/dcim/interfaces/137/"

on_the_sample = pytest.mark.asyncio(loop_scope="module")


def links_of(reply):
    parts = [urlsplit(action.text) for action in reply.actions if action.kind == "link"]
    return [unquote_plus(f"{each.path}?{each.query}").removesuffix("?") for each in parts]


FILLED = {
    "set ams-fw-01 to offline": [f"{FIREWALL}edit/?status=offline"],
    "could you please go ahead and mark ams-fw-01 as failed?": [f"{FIREWALL}edit/?status=failed"],
    "we need to decom ams-fw-01": [f"{FIREWALL}edit/?status=decommissioning"],
    "set the status of ams-fw-01 to planned and serial to X1": [f"{FIREWALL}edit/?status=planned&serial=X1"],
    "rename ams-fw-01 to ams-fw-09": [f"{FIREWALL}edit/?name=ams-fw-09"],
    "set 10.20.0.1 to deprecated": ["/ipam/ip-addresses/69/edit/?status=deprecated"],
    # Units
    "set payroll-01 memory to 16 GB": ["/virtualization/virtual-machines/6/edit/?memory=16384"],
    "set NL-IPT-10041 commit rate to 2 Gbps": ["/circuits/circuits/1/edit/?commit_rate=2000000"],
    # Free text
    "set the description of ams-db-02 to failed disk in bay 3": [f"{DATABASE}edit/?description=failed disk in bay 3"],
    "set ams-db-02 description to The old one, status offline, thanks": [
        f"{DATABASE}edit/?description=The old one, status offline"
    ],
    'set ams-db-02 description to "a, b" and status to failed': [f"{DATABASE}edit/?description=a, b&status=failed"],
    "add VLAN 40 called Backup Network in Chicago": ["/ipam/vlans/add/?vid=40&name=Backup Network&site=2"],
    # Several objects, and namesakes
    "set ams-fw-01 and ams-fw-02 to offline": [f"/dcim/devices/{id}/edit/?status=offline" for id in (4, 5)],
    "set ups-01 to offline": [f"/dcim/devices/{id}/edit/?status=offline" for id in (47, 57)],
    # Ports
    "set ams-leaf-01 Ethernet10 description to uplink to ams-db-02": [
        "/dcim/interfaces/144/edit/?description=uplink to ams-db-02"
    ],
    "no shut ams-leaf-01 Et3": [f"{ETHERNET3}edit/?enabled=True"],
    "shut Et3 and Et4 on ams-leaf-01": [f"/dcim/interfaces/{id}/edit/?enabled=" for id in (137, 138)],
    # What a device leaves behind does not stay in its form.
    "move ams-db-02 to R102 U20": [f"{DATABASE}edit/?rack=2&position=20"],
    "move ams-db-02 from R103 to R101": [f"{DATABASE}edit/?rack=1&position="],
    "move ams-db-02 to Chicago": [f"{DATABASE}edit/?site=2&location=&rack=&position=&face="],
    # New objects
    "reserve U30 in R103": ["/dcim/rack-reservations/add/?rack=3&units=30"],
    "reserve U30 to U32 in R103": ["/dcim/rack-reservations/add/?rack=3&units=30-32"],
    "reserve 10.20.0.99/24": ["/ipam/ip-addresses/add/?address=10.20.0.99/24&status=reserved"],
    "add a new server ams-db-03 in Amsterdam": ["/dcim/devices/add/?role=10&name=ams-db-03&site=1"],
    "add prefix 10.20.40.0/24 in Amsterdam": [
        "/ipam/prefixes/add/?prefix=10.20.40.0/24&scope_content_type=57&scope_object_id=1"
    ],
    # Pronouns
    "which rack is ams-db-02 in > ok move it to R101": [f"{DATABASE}edit/?rack=1&position="],
    "where is ams-db-02 > set ams-fw-01 to offline > move it to U20": [f"{FIREWALL}edit/?position=20"],
}

NOT_FILLED = {
    "set ams-fw-01 to not offline": f"{FIREWALL}edit/",
    "set ams-fw-01 to offline tomorrow": f"{FIREWALL}edit/",
    "set ams-fw-01 to offline or failed": f"{FIREWALL}edit/",
    "tag ams-fw-01 with pci": f"{FIREWALL}edit/",
    "remove the tag pci from ams-fw-01": f"{FIREWALL}edit/",
    "set payroll-01 memory to 16": "/virtualization/virtual-machines/6/edit/",
    "move ams-db-02 to R101 in Chicago": f"{DATABASE}edit/",
    "move ams-db-02 from R101 to R102": f"{DATABASE}edit/",
    f"set ams-db-02 description to {'é' * 600}": f"{DATABASE}edit/",
    "put ams-leaf-01 Et3 in vlan 20": f"{ETHERNET3}edit/",
    "add VLAN 40 called Backup in Narnia": "/ipam/vlans/add/",
    "pls reserve 10.20.0.99 for my new vm": "/ipam/ip-addresses/add/",
    # Not even the object is certain.
    "set ams-fw-99 to offline": "",
    "delete all offline devices": "",
    "set Et3 description to uplink to ams-leaf-02": "",
    "list firewalls > set them to offline": "",
    "where is ams-db-02 > ams-fw-01 is dead, mark it failed": "",
}


@on_the_sample
@pytest.mark.parametrize(("messages", "links"), FILLED.items())
async def test_a_whole_request_fills_in_the_form(converse, messages, links):
    reply = await converse(*messages.split(" > "))

    assert (reply.kind, links_of(reply)) == ("refusal", links)
    assert "is filled in with" in reply.headline


@on_the_sample
@pytest.mark.parametrize(("messages", "link"), NOT_FILLED.items(), ids=lambda text: text[:60])
async def test_any_other_order_gets_a_plain_link_and_the_reason(converse, messages, link):
    reply = await converse(*messages.split(" > "))

    assert (reply.kind, links_of(reply)) == ("refusal", [link])
    assert "filled in, because" in " ".join([reply.headline, *reply.notes])


@on_the_sample
@pytest.mark.parametrize("order", ["delete ams-fw-01", "remove ams-fw-01 from netbox, we sent it back"])
async def test_deleting_links_to_the_objects_page(converse, order):
    reply = await converse(order)

    assert (reply.kind, links_of(reply)) == ("refusal", [FIREWALL])


@on_the_sample
async def test_typed_text_cannot_add_a_field_to_the_link(converse):
    reply = await converse("set ams-fw-01 description to x&status=offline#y")

    assert reply.actions[0].text.endswith("/edit/?description=x%26status%3Doffline%23y")


@on_the_sample
@pytest.mark.parametrize(
    ("order", "note"),
    [
        ("add a switch ams-sw-09 in Amsterdam", "Choose the role yourself: 5 match “switch”."),
        ("reserve 10.20.0.1", "NetBox already has 10.20.0.1/24."),
        ("reserve 10.20.0.99", "Add the prefix length to the address: NetBox needs one."),
    ],
)
async def test_what_is_left_to_the_person_is_said(converse, order, note):
    assert note in (await converse(order)).notes


@on_the_sample
@pytest.mark.parametrize(
    "messages",
    [
        "which arista switches would you retire first?",
        "who set ams-fw-01 to offline",
        "update me on ams-fw-01",
        "make a list of firewalls",
        "create a list of firewalls",
        "add up the vcpus",
        "change log for ams-fw-01",
        "edit history of ams-fw-01",
        "shut ports on ams-leaf-01",
        "tag of ams-fw-01",
        "decom devices",
        "can I delete ams-fw-01?",
        "don't set ams-fw-01 to offline",
        "set a timer for 5 minutes",
        "I need to reboot ams-fw-01, what is affected?",
        "I need to move ams-db-02, where is there room?",
        "list devices and remove the offline",
        "list devices > remove the offline ones",
        "list devices > remove Chicago",
        "list devices > add the serial",
        "list firewalls in Amsterdam > change that to Chicago",
    ],
)
async def test_a_question_is_never_refused_as_a_change(converse, messages):
    assert (await converse(*messages.split(" > "))).kind in ("answer", "unsure", "clarify")


@on_the_sample
@pytest.mark.parametrize("wish", ["ams-fw-01 should be failed", "ams-fw-01 needs to be marked failed"])
async def test_a_wish_is_offered_as_a_request(converse, wish):
    reply = await converse(wish)

    assert (reply.kind, reply.suggestions) == ("unsure", ["set ams-fw-01 to failed"])
    assert links_of(await converse(*reply.suggestions)) == [f"{FIREWALL}edit/?status=failed"]


async def test_only_the_last_askers_order_needs_no_mention(assistant):
    heard = {"thread": "t", "principal": Principal()}
    await assistant.ask("where is ams-db-02", **heard)

    assert await assistant.overhear("ok move it to R101", event_id="1", **heard) is None
    reply = await assistant.overhear("ok move it to R101", event_id="2", expected=True, **heard)
    assert links_of(reply) == [f"{DATABASE}edit/?rack=1&position="]
