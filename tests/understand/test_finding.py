"""An estate's own names and identifiers, and words in its free text. The values are from scripts/sample/dublin.py."""

import pytest

from tests.truth import Truth

pytestmark = pytest.mark.asyncio(loop_scope="module")

PE1, PE2, APP = "pe1.dub.halyard.example", "pe2.dub.halyard.example", "app1.prod.halyard.example"
ON_A_MAC = Truth(total=1, shows=["00:00:5E:00:12:AB", "app1.test.halyard.example"])
TRUTHS = {
    "serial of pe1": Truth(headline=[PE1, "JN51D0A771"]),
    "serial of APP1.prod": Truth(headline=["CZ39D2C118"]),
    "app1": Truth(kind="clarify", options=[APP, "app1.test.halyard.example"]),
    "serial of dubtor2": Truth(headline=["FC27D1B344"]),
    "routers in Dublin": Truth(objects=[PE1, PE2]),
    "top of rack switches": Truth(objects=["dub-tor-1", "dub-tor-2"]),
    "MX240s": Truth(objects=[PE1, PE2]),
    "vlans in Ireland": Truth(objects=["DUB-APP", "DUB-OOB", "DUB-LEGACY"]),
    "which sites have vlan 210": Truth(objects=["Dublin"]),
    "who is AS64511": Truth(shows=["Tidewater Seafoods"]),
    "AS64999": Truth(kind="not_found", headline=["64999"]),
    "qs4-xc-0917": Truth(headline=["CU-DIA-5120"]),
    "dub-test-gre": Truth(headline=["dub-test-gre", "tunnel"]),
    "vni 70001": Truth(headline=["TW-EVPL-01"]),
    "rd 64500:710": Truth(headline=["TW-L3"]),
    "which vrfs import 64500:7102": Truth(objects=["TW-L3"]),
    "which vrfs export 64500:7102": Truth(total=0),
    "what is running 22.4r3-s2": Truth(objects=[PE1]),
    "what version is pe2 on": Truth(headline=["23.2R2-S1"]),
    "which devices have a 740-031981": Truth(objects=[PE1]),
    "which devices have 750-056519": Truth(objects=[PE1, PE2]),
    "gre tunnels on pe1": Truth(objects=["dub-test-gre"]),
    "vrfs on pe1": Truth(objects=["TW-L3"]),
    "ssids on mtl-ap-01": Truth(objects=["Halyard-Visitors"]),
    "l2vpns on pe2": Truth(objects=["TW-EVPL-01"]),
    "which sites are on Curlew Core": Truth(objects=["Dublin"]),
    "which devices run mqtt": Truth(objects=[APP]),
    "mac ending in 12ab": ON_A_MAC,
    "who has the mac ending in 0 12 AB": ON_A_MAC,
    "5e00.12ab": ON_A_MAC,
    "who has 00 00 5e 00 12 ab": Truth(headline=["app1.test.halyard.example"]),
    "mac of app1.test eno1": Truth(headline=["00:00:5E:00:12:AB"]),
    "who has 10.60.21.1": Truth(headline=[PE1, PE2]),
    "vips in Dublin": Truth(objects=["10.60.21.1/24"]),
    "vrrp addresses on pe2": Truth(objects=["10.60.21.1/24"]),
    "outside ip of app1.prod": Truth(shows=["203.0.113.10/27"]),
    "search for farm build": Truth(objects=["10.60.10.0/24", "10.60.10.0/25"]),
    "prefixes mentioning handoff": Truth(objects=["10.60.0.0/24", "203.0.113.0/27"]),
    "mtl-ap-04": Truth(headline=["mtl-ap-04", "deleted"]),
    "serial of mtl-ap-04": Truth(kind="not_found", headline=["deleted"]),
    "serial of lon-core-77": Truth(kind="not_found", shows=["devices", "custom fields", "search for lon-core-77"]),
    "lon-core-77": Truth(kind="not_found", shows=["journal", "change log", "descriptions"]),
}


@pytest.mark.parametrize("question", TRUTHS)
async def test_it_is_found(converse, question):
    TRUTHS[question].check(await converse(question))


async def test_a_tag_and_a_field_of_one_name_are_both_offered(chat):
    answers = await chat.suggested_answers("hardened devices")

    assert {frozenset(row.object.label for row in each.rows) for each in answers} == {
        frozenset([PE1, PE2]),
        frozenset([PE1, APP]),
    }


async def test_half_of_a_roles_name_is_only_offered(converse):
    reply = await converse("edge devices")

    assert (reply.kind, reply.suggestions) == ("unsure", ["Edge Router devices"])


async def test_a_place_in_a_sites_address_is_offered(converse):
    assert (await converse("routers in kraanweg")).suggestions[0] == "routers in Amsterdam"
