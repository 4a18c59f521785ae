"""Lists under limited tokens, and among more objects than the index holds."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestration.names.many_names import caseless
from orchestration.netbox.client.guards import LONGEST_VALUE
from orchestration.netbox.schema.condensed import bundled_schema
from orchestration.reports.lists.lookup import LOOKUP
from tests.reports.edited_sample import column, forbid, hide_device


async def test_a_refused_type_is_never_a_miss(on_edited):
    reports = await on_edited(forbid("ipam.ipaddress", "circuits.circuit", "dcim.macaddress"))
    items = ["10.20.10.11", "KF-WAVE-2208", "00:00:5e:00:53:a3", "02:00:00:00:99:99", "ams-fw-01"]
    reply = await reports.run(LOOKUP, items=items)

    assert column(reply, "Result") == ["can't tell", "can't tell", "found", "can't tell", "found"]
    assert reply.headline.startswith("Partial answer")
    assert "not found" not in reply.text.lower()


async def test_a_hidden_object_is_not_said_to_be_absent(on_edited):
    reply = await (await on_edited(hide_device("ams-fw-02"))).run(LOOKUP, items=["ams-fw-01", "ams-fw-02"])

    assert column(reply, "Result") == ["found", "not visible"]


async def test_a_part_is_given_with_its_device(on_sample):
    modules = [each for each in await on_sample.objects("dcim.module", "serial", "device") if each["serial"]]
    reply = await on_sample.run(LOOKUP, items=[each["serial"] for each in modules])

    assert column(reply, "Detail") == [f"in {each['device']['name']}, by serial" for each in modules]


async def test_names_beyond_the_index_match_alike(on_sample, monkeypatch):
    monkeypatch.setattr("orchestration.names.index._MOST_THINGS", 1)
    names = [device["name"] for device in await on_sample.objects("dcim.device", "name") if device["name"]]
    reply = await on_sample.run(LOOKUP, items=[*map(str.upper, names), "pe1.dub", "KF-WAVE-2208", "ams-fw-0"])

    assert column(reply, "Result") == [
        *("found" if names.count(name) == 1 else f"{names.count(name)} matches" for name in names),
        *("found", "found", "not found"),
    ]


TEXTS = st.text("abAB01.-|(\\$", min_size=1, max_size=30)


@settings(max_examples=40, deadline=None)
@given(st.lists(TEXTS, min_size=9, max_size=60), TEXTS)
def test_patterns_select_exactly_the_names(names, other):
    patterns = caseless(bundled_schema().types["dcim.device"], "name", names)["name__iregex"]

    assert max(map(len, patterns)) <= LONGEST_VALUE
    for text in [*names, other, names[0] + "a", names[0][:-1]]:
        is_selected = any(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)
        assert is_selected == (text.lower() in map(str.lower, names))


@pytest.mark.lab
async def test_netbox_finds_every_serial_of_a_list(on_lab):
    devices = [each for each in await on_lab.objects("dcim.device", "serial") if each["serial"].strip()]
    serials = [each["serial"].lower() for each in devices]
    reply = await on_lab.run(LOOKUP, items=serials)

    assert len(devices) > 8
    assert [row.object and row.object.id for row in reply.rows] == [
        each["id"] if serials.count(each["serial"].lower()) == 1 else None for each in devices
    ]
