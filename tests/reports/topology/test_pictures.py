import io
import random
from itertools import combinations, pairwise

import pytest
from PIL import Image

from bot.diagram.layout import MOST_IN_A_ROW, lay_out
from bot.diagram.picture import draw_diagram
from orchestration.errors import Refused
from orchestration.objects.type_names import SITE
from orchestration.reply import Box, Diagram, Line
from orchestration.reports.impact.report import IMPACT
from orchestration.reports.topology.questions import DIAGRAM, IMPACT_DIAGRAM
from tests.reports.edited_sample import everything_in, hide_device
from tests.reports.topology.fabric import LEAF, cabled, fabric


def boxes(reply):
    return {name: box for box in reply.diagram.boxes for name in box.names}


def lines(reply):
    names = [box.names for box in reply.diagram.boxes]
    return {
        frozenset((one, other)): line
        for line in reply.diagram.lines
        for one in names[line.ends[0]]
        for other in names[line.ends[1]]
    }


async def of_site(reports, name):
    return await reports.run(DIAGRAM, await reports.named(SITE, name=name))


async def test_a_site_is_drawn_from_its_circuits_down(on_sample):
    amsterdam = await of_site(on_sample, "Amsterdam")
    downwards = ["KF-WAVE-2208", "ams-edge-01", "ams-fw-01", "ams-spine-01", "ams-leaf-01", "ams-db-01"]
    assert [boxes(amsterdam)[name].row for name in downwards] == [0, 1, 2, 3, 4, 5]
    assert boxes(amsterdam)["ams-db-01"].names == ["ams-db-01", "ams-esx-01", "ams-esx-02"]
    assert lines(amsterdam)[frozenset(["ams-esx-04", "ams-leaf-04"])].style == "idle"

    dublin = await of_site(on_sample, "Dublin")
    assert lines(dublin)[frozenset(["pe1.dub", "dub-stack"])].count == 2
    assert (await of_site(on_sample, "Lisbon")).diagram is None


async def test_the_picture_of_an_impact_marks_what_its_list_says(on_sample, about):
    listing, picture = [await about(on_sample, spec, "ams-leaf-03") for spec in (IMPACT, IMPACT_DIAGRAM)]
    effects = {row.object.label: row.cells["Effect"].text for row in listing.rows if row.object.type == "dcim.device"}

    assert [action.plan.answer.name for action in listing.actions if action.label == "Picture"] == ["impact_diagram"]
    assert picture.headline == listing.headline
    marks = {name: box.mark for name, box in boxes(picture).items() if box.mark}
    assert marks == {"ams-leaf-03": "fails"} | {name: text.split(",")[0] for name, text in effects.items()}
    assert boxes(picture)["ams-esx-04"].detail == "with 2 VMs"
    assert {ends for ends, line in lines(picture).items() if line.style == "lost"} == {
        frozenset(["ams-leaf-03", name]) for name in effects
    }
    assert "more may be lost" in picture.diagram.caption  # Ethernet24 ends at a panel

    member = await about(on_sample, IMPACT_DIAGRAM, "dub-tor-2")
    assert (boxes(member)["dub-stack"].mark, boxes(member)["dub-stack"].detail) == ("partly lost", "dub-tor-2")


async def test_a_picture_shows_nothing_hidden_and_says_that_it_is_partial(on_edited):
    reply = await of_site(await on_edited(hide_device("chi-fw-01")), "Chicago")

    assert "chi-fw-01" not in everything_in(reply)
    assert "this token" in reply.diagram.caption


async def test_in_a_fabric_switches_with_the_same_links_share_a_box(on_edited):
    reply = await of_site(await on_edited(fabric(4, 10, 1)), "Lisbon")

    assert boxes(reply)["leaf02"].names == ["leaf02", "leaf03"]
    assert len(lines(reply)) == 4 * 10 + 10  # every link, and no other
    assert reply.notes == []


async def test_a_larger_one_is_grouped_by_role(on_edited):
    reply = await of_site(await on_edited(fabric(2, 32, 1)), "Lisbon")

    assert [len(box.names) for box in sorted(reply.diagram.boxes, key=lambda box: box.row)] == [1, 1, 32, 16]
    assert "share a box" in reply.text


async def test_what_cannot_be_grouped_is_refused(on_edited):
    names = [f"sw{n}" for n in range(40)]
    # A chain with a branch at one end, from which the rest hang one under another.
    reports = await on_edited(cabled(dict.fromkeys(names, LEAF), [*pairwise(names), ("sw0", "sw2")]))

    with pytest.raises(Refused, match="too much for one picture"):
        await of_site(reports, "Lisbon")


@pytest.mark.parametrize("seed", range(5))
def test_no_box_overlaps_another_or_a_passing_line(seed):
    chance = random.Random(seed)
    some = [Box(names=[f"sw{n}"], row=chance.randrange(3)) for n in range(24)]
    links = [Line(ends=ends) for ends in chance.sample(list(combinations(range(24), 2)), 30)]

    layout = lay_out(Diagram(title="", caption="", boxes=some, lines=links), [chance.randint(130, 250) for _ in some])

    for row in layout.rows:
        assert sum(spot.box is not None for spot in row) <= MOST_IN_A_ROW
        assert all(left.x + left.width / 2 < right.x - right.width / 2 for left, right in pairwise(row))
    assert all(lower.row - upper.row <= 1 for route in layout.routes for upper, lower in pairwise(route))


def test_only_a_loss_is_red_in_an_impact_and_any_name_fits():
    def drawn(mark):
        some = [
            Box(names=["Zürich\n" + "x" * 500], row=0, colour="ff0000"),
            Box(names=["b"], row=1, mark=mark),
        ]
        png = draw_diagram(Diagram(title="t" * 500, caption="c " * 500, boxes=some, lines=[Line(ends=(0, 1))]))
        image = Image.open(io.BytesIO(png))
        assert image.width < 900
        return sum(count for count, (red, green, _) in image.getcolors(1 << 24) if red > 150 and green < 60)

    assert drawn("loses redundancy") == 0
    assert drawn("goes down") > 3000
