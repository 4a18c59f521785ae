"""A respelt word, a dropped remark or a second reading makes the true answer a button."""

import pytest

from tests.true_answers import FIREWALLS, ON_ESX_04
from tests.truth import Truth

pytestmark = pytest.mark.asyncio(loop_scope="module")

GUESSED = {
    "how many devcies are not active": Truth(total=5),
    "what's in R101, the rack": Truth(total=11),
    "Are there any firewalls? Please list them.": Truth(objects=FIREWALLS),
    "ams-esx-04 needs a bios update. what vms go down with it": Truth(objects=ON_ESX_04),
    "Hello, we are planning an expansion. hw many racks in amstredam?": Truth(total=4),
    "vms on offline hosts": Truth(objects=[]),
    "vms whose host is offline": Truth(objects=[]),
    "which vendors are only in Malmö": Truth(objects=[]),
    "which tenant has racks yet no device": Truth(objects=[]),
    "devices at a site that is planned": Truth(total=0),
    "Hi all! Heading out tomorrow. How many racks in Amsterdam? Thanks :pray:": Truth(total=4),
    "the auditor wants to know how many racks are in amsterdam": Truth(total=4),
    "how many racks in amsterdam, planning a refresh": Truth(total=4),
    "We patch ams-esx-04 on Friday. Which VMs are hit? Ignore active ones.": Truth(objects=[], never=["Patch Panel"]),
    "*ams-leaf-01*\u00a0seriel": Truth(headline=["AR7Q2K9X41"]),
    "What is VLAN 10 called in Chicago?": Truth(headline=["Mgmt"], never=["Hosts"]),
    "An invoice mentions circuit KF-EPL-3310. Which site is it for?": Truth(headline=["Malmö"]),
    "ams-leaf-01 down who makes it": Truth(headline=["Arista"]),
    "Firewall log shows 10.20.10.77. Which prefix contains it?": Truth(headline=["10.20.10.0/24"]),
    "need the sn off ams-leaf-01 so I can open a case": Truth(headline=["AR7Q2K9X41"]),
    "serial of the malmo router, not the switch": Truth(headline=["mal-edge-01"], never=["mal-sw-01"]),
    "where does ams-db-01 eno2 land? Not eno1.": Truth(headline=["ams-leaf-02"]),
    "devices in Malmö > now list all firewalls": Truth(objects=FIREWALLS),
    "devices in Chicago -pci": Truth(total=11, never=["chi-fw-01"]),
    "how many devices out of Amsterdam": Truth(total=37, shows=["not"]),
}


def is_true(truth, reply):
    try:
        truth.check(reply)
    except AssertionError:
        return False
    return True


@pytest.mark.parametrize("thread", GUESSED)
async def test_one_of_the_suggestions_gives_the_true_answer(chat, thread):
    answers = await chat.suggested_answers(*thread.split(" > "))

    assert any(is_true(GUESSED[thread], answer) for answer in answers), [answer.headline for answer in answers]
