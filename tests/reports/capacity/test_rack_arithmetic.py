"""Rack space and power in the cases that neither estate holds."""

import random

import pytest

from orchestration.objects.type_names import OUTLET
from orchestration.reports.capacity.gauges import ADDRESSES, WATTS, Gauge, rack_power_gauge, space_gauge
from orchestration.reports.capacity.power_draw import FeedLoad, load_feeds
from orchestration.reports.capacity.rack_space import Mounted, RackSpace, halves, units_text
from orchestration.steps import Ref

RACK = {"id": 1, "name": "R1", "site": {"id": 1, "name": "Oslo"}, "u_height": 10, "starting_unit": 1}


def mounted(position, height, excluded=False):
    return Mounted({"position": position}, {"u_height": height, "exclude_from_utilization": excluded})


def feed(cable=None, **more):
    supply = {"voltage": 230, "amperage": 16, "max_utilization": 80, "status": {"value": "active"}}
    return supply | {"cable": cable and {"id": cable}} | more


@pytest.mark.parametrize("seed", range(40))
def test_a_device_fits_exactly_where_its_units_are_free(seed):
    rng = random.Random(seed)
    start, height = rng.randint(1, 5), rng.randint(1, 4)
    devices = [mounted(start + rng.randrange(40) / 2, rng.choice([0.5, 1, 2])) for _ in range(5)]
    reserved = rng.sample(range(start, start + 20), 2)
    space = RackSpace(RACK | {"u_height": 20, "starting_unit": start}, devices, [], [{"units": reserved}])
    taken = {one.device["position"] + step / 2 for one in devices for step in range(int(one.height * 2))}
    free = {half / 2 for half in range(start * 2, start * 2 + 40) if half // 2 not in reserved} - taken
    fitting = {unit for unit in range(30) if all(unit + step / 2 in free for step in range(height * 2))}

    assert (space.free, space.used) == (len(free) / 2, 20 - len(free) / 2)
    assert {u for first, last in space.fits(height) for u in range(first // 2, (last + 1) // 2 - height + 1)} == fitting


def test_a_blanking_panel_is_neither_used_nor_free():
    gauge = space_gauge(RackSpace(RACK, [mounted(1, 2), mounted(5, 3, excluded=True)]))

    assert (gauge.used, gauge.free, gauge.percent) == (2, 5, 20.0)
    assert "Another 3U" in gauge.notes[0]


def test_units_are_named_as_on_the_rails():
    assert [units_text(halves(*place)) for place in [(7, 1), (7, 3), (7.5, 0.5)]] == ["U7", "U7–U9", "0.5U at U7.5"]


def test_a_half_is_rounded_as_on_netboxs_page():
    target = Ref(type="ipam.prefix", id=1, label="")

    assert Gauge(target, "", ADDRESSES, 1, 16, 15).percent == 6.3
    assert Gauge(target, "", WATTS, 1, 16, 15).percent == 6.2


def test_capacity_of_three_phase_and_negative_dc_feeds():
    assert FeedLoad(feed(phase={"value": "three-phase"}), 0, 0).capacity == 5099
    assert FeedLoad(feed(voltage=-48, amperage=50), 0, 0).capacity == 1920


def test_an_overloaded_rack_has_nothing_free_and_says_by_how_much():
    gauge = rack_power_gauge(RACK, [FeedLoad(feed(1), 3000, 0)])

    assert (gauge.percent, gauge.free, gauge.notes) == (101.9, 0, ["That is 56 W over capacity."])


class Wired:
    """Power ports as (id, cable, allocated draw), outlets as (their port, cable)."""

    def __init__(self, ports, outlets):
        self.ports = [{"id": pk, "cable": {"id": c}, "allocated_draw": w, "maximum_draw": None} for pk, c, w in ports]
        self.outlets = [{"power_port": {"id": port}, "cable": {"id": cable}} for port, cable in outlets]

    async def every(self, object_type, params, *_):
        items, key = (self.outlets, "power_port") if object_type == OUTLET else (self.ports, "cable")
        return [item for item in items if str(item[key]["id"]) in params[f"{key}_id"]]


async def test_draw_is_summed_through_chained_pdus_and_unrated_ports_are_counted():
    wiring = Wired(
        ports=[(1, 10, None), (2, 11, 100), (3, 12, None), (4, 13, 50), (5, 14, None)],
        outlets=[(1, 11), (1, 12), (3, 13), (3, 14)],
    )
    [load] = await load_feeds(wiring, [feed(10)])

    assert (load.allocated, load.unrated) == (150, 1)


async def test_a_pdus_own_figure_replaces_that_of_its_outlets():
    [load] = await load_feeds(Wired([(1, 10, 700), (2, 11, 100)], [(1, 11)]), [feed(10)])

    assert load.allocated == 700


async def test_a_loop_of_power_cables_ends():
    [load] = await load_feeds(Wired([(1, 10, None), (2, 11, 100)], [(1, 10), (1, 11)]), [feed(10)])

    assert load.allocated == 100
