"""From a reading to steps. This is where namesakes are asked about, and where NetBox may rule a reading out."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from orchestration.conversation.choosing import pick, pick_one
from orchestration.conversation.turn import Option, Turn
from orchestration.execution.execute import Execution
from orchestration.execution.resolve import narrowed
from orchestration.names.entries import Entry
from orchestration.objects.reading import read_filter
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE, INTERFACE
from orchestration.steps import Column, Fetch, Filter, Plan, Ref, Report, Step, Value
from orchestration.text.wording import capitalised, fold
from orchestration.understand.meanings import ANYWHERE, Linked, Name, Query, Run, Test, Things
from orchestration.understand.relating import INSIDE

_COMPARED_ROWS = 200

Found = tuple[int, frozenset[int]]  # how many objects, and the first ones' ids


class RuledOut(Exception):
    """NetBox shows that the words cannot have meant this."""


async def plan_of(turn: Turn, reading: Query | Run) -> Plan:
    """Raises `NeedsChoice` or `RuledOut`."""
    planner = _Planner(turn)
    if isinstance(reading, Query):
        among = (await planner.add(reading.among)).id if reading.among else None
        await planner.add(reading.things, "answer", {**reading.form, "among": among})
    else:
        await planner.add_report(reading)
    return Plan(steps=planner.steps)


async def found_by(turn: Turn, steps: Sequence[Step]) -> Found:
    """What the last of these steps, a fetch, selects."""
    selection = await _selection(turn, steps)
    page = await turn.netbox.page(selection.type, selection.params, fields=["id"], limit=_COMPARED_ROWS)
    return page.count, frozenset(item["id"] for item in page.objects)


async def _selection(turn: Turn, steps: Sequence[Step]) -> Selection:
    selection = await Execution(turn, Plan(steps=list(steps))).result(steps[-1].id)
    assert isinstance(selection, Selection)
    return selection


class _Planner:
    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self.steps: list[Step] = []

    async def add(self, things: Things, step_id: str = "", form: Mapping[str, Any] | None = None) -> Fetch:
        form = form or {}
        tests = [test for test in things.tests if test != ANYWHERE]
        hints = [
            name.found[0].ref for test in tests if not test.negate for name in _names(test) if len(name.found) == 1
        ]
        filters: list[Filter] = []
        if things.named:
            # A fact can be given for each of several namesakes, whereas a card or a report is about one.
            allow_all = step_id == "answer" and "fields" in form
            refs = [entry.ref for name in things.named for entry in self._entries(name, [], allow_all=allow_all)]
            form = {**form, "show": "list"} if len(refs) > 1 and form.get("show") == "one" else form
            filters.append(Filter(field="id", values=[*dict.fromkeys(refs)]))
        plain = [await self._filters(things.type, test, hints) for test in tests if not test.rivals]
        if any(test.field == "vrf" for test in tests):  # that overrides the VRF of a named block
            plain = [found[:1] for found in plain]
        for test in tests:
            others = [*filters, *(each for found in plain for each in found)]
            filters += await self._among_rivals(things.type, test, hints, others) if test.rivals else plain.pop(0)
        self.steps.append(Fetch(id=step_id or f"set{len(self.steps) + 1}", type=things.type, filters=filters, **form))
        assert isinstance(self.steps[-1], Fetch)
        return self.steps[-1]

    async def add_report(self, run: Run) -> None:
        of = [f"subject{index or ''}" for index in range(len(run.subjects))]
        for step_id, things in zip(of, run.subjects, strict=True):
            fetch = await self.add(things, step_id, {"show": "one"} if things.named and not things.plural else {})
            if not things.plural and not things.named and "limit" not in run.args:
                await self._make_it_one(fetch)
        args = {
            name: self._entries(value, [], allow_all=False)[0].ref.id if isinstance(value, Name) else value
            for name, value in run.args.items()
            if value is not None
        }
        self.steps.append(Report(id="listed" if run.rows else "answer", name=run.report, of=of, args=args))
        if run.rows:
            fetch = await self.add(run.rows, "answer")
            fetch.filters.append(Filter(field="id", values=[Column(step="listed")]))

    async def _make_it_one(self, fetch: Fetch) -> None:
        """ "The router in Lisbon" is one router. If there are two, the person says which."""
        selection = await _selection(self._turn, self.steps)
        if entries := await self._turn.directory.where(selection.type, selection.params):
            fetch.filters = [Filter(field="id", values=[pick_one(self._turn, selection.reading, entries).ref])]

    def _entries(self, name: Name, hints: Sequence[Ref], *, allow_all: bool) -> list[Entry]:
        is_a_teams_word = allow_all and bool(self._turn.directory.aliased(name.text))
        if name.together or is_a_teams_word:
            return list(name.found)
        return pick(self._turn, name.text, narrowed(name.found, hints), allow_all=allow_all)

    async def _filters(self, object_type: str, test: Test, hints: Sequence[Ref]) -> list[Filter]:
        condition = Filter(field=test.field, op=test.op, negate=test.negate, inherited=test.inherited)
        if test.field == INSIDE.get(object_type) and _names(test):
            return await self._inside(condition, _names(test)[0], hints)
        for value in test.values:
            condition.values += await self._values(value, hints)
        if test.checked:
            asserted = Fetch(id="check", type=object_type, filters=[condition.model_copy(update={"negate": False})])
            if not (await found_by(self._turn, [*self.steps, asserted]))[0]:
                raise RuledOut
            if (object_type, test.field) == (INTERFACE, "device"):
                await self._require_interfaces_as_ports(condition)
        return [condition]

    async def _require_interfaces_as_ports(self, on_devices: Filter) -> None:
        """The "ports" of a console server or a PDU are not its one management interface."""
        others = ["console_server_port_count", "power_outlet_count", "front_port_count"]
        ids = [str(value.id) for value in on_devices.values if isinstance(value, Ref)]
        for device in await self._turn.netbox.all(DEVICE, {"id": ids}, fields=[*others, "interface_count"]):
            if any(device[name] > device["interface_count"] for name in others):
                raise RuledOut

    async def _values(self, value: bool | int | float | str | Name | Linked, hints: Sequence[Ref]) -> list[Value]:
        if isinstance(value, Name):
            return [entry.ref for entry in self._entries(value, hints, allow_all=True)]
        if not isinstance(value, Linked):
            return [value]
        fetch = await self.add(value.things)
        if (fetch.type, value.column) == (INTERFACE, "tagged_vlans"):
            await self._require_listed_vlans()
        return [Column(step=fetch.id, column=value.column, at_least=value.at_least)]

    async def _require_listed_vlans(self) -> None:
        """Ports with no mode, or tagged with all VLANs, do not say which VLANs a device carries."""
        selection = await _selection(self._turn, self.steps)
        ports = await self._turn.netbox.all(INTERFACE, selection.params, fields=["mode"])
        modes = {port["mode"]["value"] for port in ports if port["mode"]}
        if not modes or "tagged-all" in modes:
            raise RuledOut("NetBox does not list the VLANs on those ports.")

    async def _inside(self, condition: Filter, block: Name, hints: Sequence[Ref]) -> list[Filter]:
        """What lies in a block. Where several VRFs have that block, only in the one that is meant."""
        entries = await self._turn.directory.by_ref([block.found[0].ref]) if block.together else block.found
        entry = pick_one(self._turn, block.text, narrowed(entries, hints))
        condition.values = [entry.ref.label]
        vrf = entry.context.get("vrf")
        if condition.negate or not (vrf or block.together or len(block.found) > 1):
            return [condition]
        in_vrf = Filter(field="vrf", values=[vrf]) if vrf else Filter(field="vrf", op="empty")
        return [condition, in_vrf.model_copy(update={"inherited": condition.inherited})]

    async def _among_rivals(self, kind: str, test: Test, hints: Sequence[Ref], others: list[Filter]) -> list[Filter]:
        """Asks which of several types a name is, but only if that changes the answer."""
        turn = self._turn
        readings = [await self._filters(kind, each, hints) for each in (test, *test.rivals)]

        async def found(filters: list[Filter]) -> Found:
            return await found_by(turn, [*self.steps, Fetch(id="check", type=kind, filters=filters)])

        # A name that no object of this type is tied to at all was hardly meant.
        alone = await asyncio.gather(*(found([each[0].model_copy(update={"negate": False})]) for each in readings))
        readings = [each for each, (count, _) in zip(readings, alone, strict=True) if count] or readings[:1]
        results = await asyncio.gather(*(found([*others, *each]) for each in readings)) if readings[1:] else []
        if len(set(results)) < 2:
            return readings[0]
        by_field = {each[0].field: each for each in readings}
        schema, text = turn.netbox.schema, _names(test)[0].text
        options = [
            Option(label=capitalised(read_filter(schema, schema.types[kind], filters[0], {})), value=field)
            for field, filters in sorted(by_field.items())
        ]
        question = f"“{text}” can be read in {len(options)} ways, with different results. Which do you mean?"
        return by_field[turn.choose(f"reading:{kind}:{fold(text)}", question, options)]


def _names(test: Test) -> list[Name]:
    return [value for value in test.values if isinstance(value, Name)]
