"""A site, rack or tenant on one card, or several side by side."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field, replace

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden, Refused
from orchestration.fetch.pushdown import push_down
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import cell, count_of, label, number_cell, ref, text_of
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import CIRCUIT, DEVICE, FEED, PREFIX, RACK, SITE, TENANT, VLAN, VM
from orchestration.reply import Action, Bar, Cell, Reply, Row, Section
from orchestration.reports.capacity.gauges import Gauge, added_up, power_gauges, rack_gauges
from orchestration.reports.capacity.rack_space import RACK_FIELDS
from orchestration.reports.kit.phrasing import Button, Phrasing
from orchestration.reports.kit.reader import Reader, choice, link_to, none_match, reading, type_of_all
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.reports.kit.subjects import HOLDERS, check_size
from orchestration.reports.records.contact_search import whom_to_call
from orchestration.steps import Filter, Ref, list_plan, report_plan
from orchestration.text.wording import capitalised, counted, listed

_ABOUT = {
    SITE: ("status", "region", "group", "tenant", "facility", "physical_address", "time_zone", "description"),
    RACK: ("status", "site", "location", "role", "tenant", "u_height", "description"),
    TENANT: ("group", "description"),
}
_TITLES = {"physical_address": "Address", "u_height": "Height (U)", "time_zone": "Time zone"}
_HOLDS = {
    SITE: (DEVICE, RACK, VM, CIRCUIT, PREFIX, VLAN, FEED),
    RACK: (DEVICE, FEED),
    TENANT: (DEVICE, SITE, RACK, VM, CIRCUIT, PREFIX, VLAN),
}
_MOST_COMPARED = 4
# The fields that a card needs of what it holds, and the number past which it gives only the count.
_DEVICES_LISTED = (("name", "display", "role", "status"), 1_000)
_LISTED = {
    (SITE, DEVICE): _DEVICES_LISTED,
    (RACK, DEVICE): _DEVICES_LISTED,
    (TENANT, DEVICE): _DEVICES_LISTED,
    (SITE, RACK): (RACK_FIELDS, 100),
}
_UNREADABLE = "not readable with this token"


@dataclass
class Overview:
    ref: Ref
    item: Object
    counts: dict[str, int | None] = field(default_factory=dict)  # None if the token may not read the type
    devices: list[Object] | None = None  # None if there are too many to read
    bars: list[Bar] = field(default_factory=list)

    @property
    def roles(self) -> Counter[str]:
        return Counter(text_of(device["role"]) for device in self.devices or ())

    @property
    def not_active(self) -> list[Object]:
        return [device for device in self.devices or () if choice(device, "status") != "active"]


async def summary(turn: Turn, selections: list[Selection], _: Args) -> Reply:
    netbox, reader = turn.netbox, Reader(turn.netbox)
    kind = type_of_all(netbox, selections)
    await check_size(netbox, selections)
    items = await reader.subjects(selections, "name", *_ABOUT[kind], *(RACK_FIELDS if kind == RACK else ()))
    if not items:
        raise none_match(netbox, selections)
    if len(items) > _MOST_COMPARED:
        raise Refused(
            f"That is {count_of(len(items), netbox.schema.types[kind])}, and I put at most {_MOST_COMPARED} side "
            "by side. Name the ones you want, or ask for a list."
        )
    if len(items) > 1:
        reply = _comparison(netbox, await gathered(_overview(reader, kind, item) for item in items))
    else:
        subject = [ref(kind, items[0])]
        overview, people = await asyncio.gather(_overview(reader, kind, items[0]), whom_to_call(reader, subject))
        reply = _card(netbox, overview)
        reply.sections.append(people)
    reply.reading, reply.link = reading(selections, "summary"), link_to(netbox, selections)
    reply.subjects = [ref(kind, item) for item in items]
    return reply


async def _overview(reader: Reader, kind: str, item: Object) -> Overview:
    """Counts come from lists: NetBox's own `*_count` fields include what the token may not see."""
    overview = Overview(ref(kind, item), item)
    whole: dict[str, list[Object]] = {}

    async def count(held: str) -> int | None:
        fields, limit = _LISTED.get((kind, held), ((), 0))
        try:
            params = await push_down(reader.netbox, reader.netbox.schema.types[held], [_inside(overview.ref)])
            page = await reader.netbox.page(held, params, fields=fields, limit=limit)
        except Forbidden:
            return None
        if page.count <= limit:
            whole[held] = page.objects
        await reader.netbox.depends_on(held)
        return page.count

    overview.counts = dict(zip(_HOLDS[kind], await gathered(map(count, _HOLDS[kind])), strict=True))
    overview.devices = whole.get(DEVICE)
    racks = [item] if kind == RACK else whole.get(RACK)
    if racks:
        powered = racks if overview.counts[FEED] else []
        bars = await asyncio.gather(
            _bar("Rack space", rack_gauges(reader, racks)), _bar("Power", power_gauges(reader, powered))
        )
        overview.bars = [bar for bar in bars if bar]
    return overview


def _inside(holder: Ref) -> Filter:
    return Filter(field=HOLDERS[holder.type].removesuffix("_id"), values=[holder])


async def _bar(title: str, measuring: Awaitable[list[Gauge]]) -> Bar | None:
    try:
        gauges = await measuring
    except Forbidden:
        return None
    if not gauges:
        return None
    return replace(added_up(gauges), title=title).bar


def _plural(netbox: NetBox, kind: str) -> str:
    return capitalised(netbox.schema.types[kind].plural)


def _about(netbox: NetBox, overview: Overview) -> dict[str, Cell]:
    cells = {
        _TITLES.get(name, capitalised(name)): cell(netbox, overview.item.get(name))
        for name in _ABOUT[overview.ref.type]
    }
    for one in cells.values():
        one.text = ", ".join(line.strip() for line in one.text.splitlines() if line.strip())
    return cells


def _holdings(netbox: NetBox, overview: Overview) -> str:
    return listed(count_of(number, netbox.schema.types[kind]) for kind, number in overview.counts.items() if number)


def _card(netbox: NetBox, overview: Overview) -> Reply:
    subject, kind = overview.ref, overview.ref.type
    facts = {title: one for title, one in _about(netbox, overview).items() if one.text}
    if overview.roles:
        facts["Devices"] = Cell(text=listed(f"{role} ({number:,})" for role, number in overview.roles.most_common()))
    if overview.not_active:
        each = (f"{label(device)} ({text_of(device['status']).lower()})" for device in overview.not_active)
        facts["Not active"] = Cell(text=listed(each, most=5))
    actions = [
        Action(
            label=f"{_plural(netbox, held)} ({number:,})",
            plan=list_plan(held, _inside(subject)),
            menu="" if held == DEVICE else "List",
        )
        for held, number in overview.counts.items()
        if number
    ]
    further = []
    if kind == RACK:
        further = ["elevation", "impact"]
    elif kind == SITE and overview.bars:
        further = ["utilisation"]
    actions += [
        Action(label=name.title(), plan=report_plan(name, subject)) for name in (*further, "changes", "contacts")
    ]
    holds = _holdings(netbox, overview) or "nothing recorded"
    return Reply(
        headline=f"{capitalised(netbox.schema.types[kind].singular)} {subject.label} has {holds}.",
        sections=[Section(facts=facts)] if facts else [],
        bars=overview.bars,
        actions=actions,
    )


def _comparison(netbox: NetBox, overviews: Sequence[Overview]) -> Reply:
    names = [one.ref.label for one in overviews]
    if len(set(names)) < len(names):
        names = [
            f"{one.ref.label} ({text_of(one.item.get('site') or one.item.get('group'))}, #{one.ref.id})"
            for one in overviews
        ]
    roles = sum((one.roles for one in overviews), Counter[str]())
    columns = [_column(netbox, one, [role for role, _ in roles.most_common(5)]) for one in overviews]
    rows = [
        Row(
            cells={
                "Item": Cell(text=title),
                **{name: own.get(title, Cell(text="")) for name, own in zip(names, columns, strict=True)},
            }
        )
        for title in dict.fromkeys(title for own in columns for title in own)
        if any(title in own and own[title].text for own in columns)
    ]
    actions = [
        Action(label=name, plan=report_plan("summary", one.ref)) for name, one in zip(names, overviews, strict=True)
    ]
    return Reply(headline=_compared(names, overviews), rows=rows, actions=actions)


def _compared(names: list[str], overviews: Sequence[Overview]) -> str:
    """By their devices alone. The table has the rest."""
    counts = [one.counts[DEVICE] for one in overviews]
    if None in counts:
        return f"{listed(names)}, side by side."
    each = [f"{name} has {counted(count or 0, 'device')}" for name, count in zip(names, counts, strict=True)]
    return f"{listed(each)}."


def _column(netbox: NetBox, overview: Overview, roles: list[str]) -> dict[str, Cell]:
    cells = {
        _plural(netbox, kind): Cell(text=_UNREADABLE) if number is None else number_cell(number)
        for kind, number in overview.counts.items()
    }
    if overview.devices is not None:
        cells["Devices not active"] = number_cell(len(overview.not_active))
        cells |= {f"Role {role}": number_cell(overview.roles[role]) for role in roles}
    cells |= {bar.label: Cell(text=f"{bar.percent:.1f}% ({bar.detail})", number=bar.percent) for bar in overview.bars}
    return cells | _about(netbox, overview)


SUMMARY = ReportSpec(
    name="summary",
    summary="A site, rack or tenant on one card; two to four of a kind side by side.",
    run=summary,
    subjects=frozenset(_ABOUT),
    button=Button("Summary", [SITE, RACK, TENANT]),
    phrasing=Phrasing(
        title="summary of",
        words={"summary": "[a|an] [quick] (summary|overview|rundown)"},
        frames=[
            "<summary> [(of|for|on) {subject:object}]",
            "(summarise|summarize) {subject:object}",
            "{subject:object} (<summary>|at a glance)",
            "compare {subject:object} {several=true}",
            "[compare] {+subjects:object} (vs|versus|compared (to|with)) {+subjects:object}",
            "compare {+subjects:object} (with|to) {+subjects:object}",
        ],
        guesses={"summary of {named}": "summary|overview|rundown|summarise|summarize|glance|compare|vs|versus"},
        examples=["summary of {site}"],
        finish=lambda args, situation: None if args.get("several") and not situation.is_plural else {},
    ),
)
