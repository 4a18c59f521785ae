"""Every figure in the lab, against NetBox's own model methods and its pages' rounding."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from orchestration.reports.addresses.ip_numbers import network_around, whole_blocks
from orchestration.reports.addresses.ip_space import BLOCK_FIELDS, Block, load_space
from orchestration.reports.capacity.free_ip import FREE_ADDRESSES, FREE_PREFIXES
from orchestration.reports.capacity.free_units import FREE_UNITS
from orchestration.reports.capacity.free_vlans import FREE_VLANS
from orchestration.reports.capacity.utilisation import UTILISATION
from orchestration.reports.kit.reader import Reader

pytestmark = pytest.mark.lab


@pytest.fixture(scope="module")
def netbox_says(lab):
    estate = Path(lab["LAB_ACCESS_LOG"]).parent
    script = Path(__file__).with_name("netbox_figures.py")
    shell = [estate.parent / "venv/bin/netbox", "shell", "-c", f"import runpy; runpy.run_path({str(script)!r})"]
    done = subprocess.run(shell, env=os.environ | {"NETBOX_ROOT": str(estate)}, stdout=subprocess.PIPE, check=True)
    figures = json.loads(done.stdout.splitlines()[-1])
    assert all(figures.values())
    return lambda object_type, name: {int(pk): one[name] for pk, one in figures[object_type].items()}


def column(reply, name, part="text"):
    return {row.object.id: getattr(row.cells[name], part) for row in reply.rows}


async def test_every_percentage_is_the_one_on_netboxs_page(on_lab, netbox_says):
    for kind in ("ipam.prefix", "ipam.iprange", "ipam.aggregate", "ipam.vlangroup", "dcim.rack", "dcim.powerfeed"):
        reply = await on_lab.run(UTILISATION, on_lab.where(kind))

        assert column(reply, "Utilisation") == netbox_says(kind, "percent"), kind
        assert on_lab.netbox.calls <= 8, kind


async def test_rack_and_feed_power_are_netboxs(on_lab, netbox_says):
    racks = await on_lab.run(UTILISATION, on_lab.where("dcim.rack"), measure="power")
    feeds = await on_lab.run(UTILISATION, on_lab.where("dcim.powerfeed"))
    expected = netbox_says("dcim.rack", "power")

    assert dict.fromkeys(expected, "0.0%") | column(racks, "Utilisation") == expected
    assert column(feeds, "Free", "number") == netbox_says("dcim.powerfeed", "free")


async def test_free_addresses_and_units_are_netboxs(on_lab, netbox_says):
    for kind in ("ipam.prefix", "ipam.iprange"):
        reply = await on_lab.run(FREE_ADDRESSES, on_lab.where(kind), lead="count")

        assert column(reply, "Free") == {pk: f"{free:,}" for pk, free in netbox_says(kind, "free").items()}
        offered = {pk: "".join(first) for pk, first in netbox_says(kind, "next").items()}
        if kind == "ipam.prefix":  # NetBox's own offer here lies in a prefix of another VRF
            offered[(await on_lab.named(kind, prefix="192.168.0.0/20")).refs[0].id] = "192.168.4.0"
        assert column(reply, "Next") == offered
    racks = await on_lab.run(FREE_UNITS, on_lab.where("dcim.rack"))
    assert column(racks, "Free", "number") == netbox_says("dcim.rack", "free")


async def test_free_blocks_are_netboxs(on_lab, netbox_says):
    reader = Reader((await on_lab.turn()).netbox)
    for kind in ("ipam.prefix", "ipam.aggregate"):
        blocks = [Block(kind, item) for item in await reader.lookup(kind, {}, *BLOCK_FIELDS[kind])]
        space = await load_space(reader, hosts_of=[], children_of=blocks)
        ours = {
            one.ref.id: [str(network_around(run)) for run in whole_blocks(space.free_blocks(one))] for one in blocks
        }

        assert ours == netbox_says(kind, "blocks")
    container = await on_lab.named("ipam.prefix", prefix="10.50.0.0/16")
    reply = await on_lab.run(FREE_PREFIXES, container)
    assert [row.cells["Block"].text for row in reply.rows] == netbox_says("ipam.prefix", "blocks")[container.refs[0].id]


async def test_the_next_vlan_id_is_netboxs(on_lab, netbox_says):
    for pk, vid in netbox_says("ipam.vlangroup", "next").items():
        reply = await on_lab.run(FREE_VLANS, on_lab.where("ipam.vlangroup", id=pk))

        assert re.search(rf" is {vid}\b", reply.headline)
