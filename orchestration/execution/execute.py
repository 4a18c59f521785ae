"""Runs a resolved plan. Each step runs once, as soon as the steps it uses have."""

import asyncio

from orchestration.compute.answer import column_values, computed_reply
from orchestration.compute.sql import columns_read, select, words_in
from orchestration.compute.tables import (
    Table,
    column_name,
    columns_of,
    possible_paths,
    reply_table,
    require_whole,
    selection_table,
)
from orchestration.conversation.turn import Turn
from orchestration.errors import Refused
from orchestration.execution.card_buttons import card_buttons
from orchestration.fetch.answers import answer_fetch, page_of_rows
from orchestration.fetch.buttons import reshaped
from orchestration.fetch.columns import by_own_filter, value_counts, with_ancestors
from orchestration.fetch.comparing import in_moments, unrecorded_notes
from orchestration.fetch.grouping import possible_groups
from orchestration.fetch.ordering import sorted_page
from orchestration.fetch.parts import answer_part, exceptions_step
from orchestration.fetch.pushdown import push_down
from orchestration.fetch.ranking import is_ranking, leaders
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import ObjectType
from orchestration.objects.reading import read_fetch, read_order
from orchestration.objects.relations import FILTER_TYPES, related_type
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import VLAN
from orchestration.objects.vlan_places import vlan_notes
from orchestration.reply import Reply
from orchestration.reports.catalog import REPORTS
from orchestration.steps import (
    Call,
    Column,
    Compute,
    Fetch,
    Filter,
    Plan,
    Ref,
    Report,
    Step,
    Value,
    inputs_of,
    members,
    named_objects,
)
from orchestration.text.wording import listed

Result = Selection | Table | Reply  # a fetch stays a selection until something needs its objects


class Execution:
    def __init__(self, turn: Turn, plan: Plan) -> None:
        self._turn = turn
        self._plan = plan
        self._steps = {step.id: step for step in plan.steps}
        self._results: dict[str, Result] = {}
        self._notes: list[str] = []  # about how fetches chose their objects
        self.has_more = False  # whether `answer` left rows for a next page
        self._locks = {step.id: asyncio.Lock() for step in plan.steps}

    async def answer(self, rows: int) -> Reply:
        """The last step's result, with `rows` rows from the plan's offset on."""
        step, offset = self._plan.answer, self._plan.offset
        if isinstance(step, Fetch) and step.show in ("share", "all"):
            reply = await self._answer_part(step, rows)
        elif isinstance(result := await self.result(step.id), Selection):
            assert isinstance(step, Fetch)
            reply = await answer_fetch(self._turn, self._plan, step, result, rows, await self._groups(step))
            if step.show == "one" and len(result.refs) == 1 and not step.fields:
                reply.actions = card_buttons(result.refs[0], reply.actions)
            self.has_more = bool(reply.rows) and offset + len(reply.rows) < (reply.total or 0)
        else:
            if isinstance(result, Table):
                assert isinstance(step, Compute)
                result = await computed_reply(self._turn, step, result)
            total = len(result.rows) if result.total is None and len(result.rows) > rows else result.total
            page = result.rows[offset : offset + rows]
            self.has_more = offset + rows < len(result.rows)  # a report may keep fewer rows than it counts
            reply = result.model_copy(update={"rows": page, "offset": offset, "total": total})
        # A caveat about an earlier result is a caveat about whatever rests on it.
        caveats = [note for each in self._results.values() if not isinstance(each, Selection) for note in each.notes]
        reply.notes = list(dict.fromkeys([*reply.notes, *self._notes, *caveats]))
        return reply

    async def result(self, step_id: str) -> Result:
        async with self._locks[step_id]:
            if step_id not in self._results:
                self._results[step_id] = await self._run(self._steps[step_id])
            return self._results[step_id]

    async def _selection(self, step_id: str) -> Selection:
        result = await self.result(step_id)
        assert isinstance(result, Selection)
        return result

    async def _answer_part(self, step: Fetch, rows: int) -> Reply:
        """A share, or a yes or no. Both rest on the list that their buttons and follow-ups lead to."""
        turn, whole = self._turn, await self._selection(step.among or "")
        await turn.netbox.depends_on(step.type)
        counting = Execution(turn, reshaped(members(self._plan), show="count"))
        counting._results = self._results  # so that the steps which both use run once
        found = await counting.answer(rows)
        if step.show == "all" and found.total:
            exceptions, offset = await counting._selection(step.id), self._plan.offset
            shown = exceptions_step(turn.netbox.schema, self._plan)
            _, found.rows = await page_of_rows(turn.netbox, shown, exceptions, rows, offset)
            self.has_more = offset + len(found.rows) < found.total
        readings = {name: result.reading for name, result in self._results.items()}
        return await answer_part(turn, self._plan, whole, found, readings)

    async def _groups(self, step: Fetch) -> Selection | None:
        """The groups that take part in the step's answer whether or not they hold any objects."""
        if step.group_by and step.among:
            return await self._selection(step.among)
        possible = possible_groups(self._turn.netbox.schema, step)
        return await self._select(possible, self._results) if possible else None

    async def _run(self, step: Step) -> Result:
        names = inputs_of(step)
        inputs = dict(zip(names, await gathered(map(self.result, names)), strict=True))
        match step:
            case Fetch():
                return await self._select(step, inputs)
            case Report():
                spec = REPORTS[step.name]
                subjects = [result for result in inputs.values() if isinstance(result, Selection)]
                return await spec.run(self._turn, subjects, spec.args.model_validate(step.args))
            case Compute():
                return await self._compute(step, inputs)
            case Call():
                return await self._call(step)

    async def _compute(self, step: Compute, inputs: dict[str, Result]) -> Table:
        netbox, words = self._turn.netbox, words_in(step.sql)
        tables: dict[str, Table] = {}
        fetched: dict[str, tuple[Selection, list[str]]] = {}
        for name, step_id in step.tables.items():
            source, result = self._steps[step_id], inputs[step_id]
            if isinstance(result, Selection):
                assert isinstance(source, Fetch)
                fetched[name] = result, possible_paths(netbox.schema.types[result.type], source.fields, words)
            else:
                tables[name] = result if isinstance(result, Table) else reply_table(result)
        shapes = {name: table.columns for name, table in tables.items()}
        shapes |= {name: columns_of(paths) for name, (_, paths) in fetched.items()}
        read = await asyncio.to_thread(columns_read, step.sql, shapes)
        # Only what is read is loaded, because a fact with several values multiplies its table's rows.
        loaded = await gathered(
            selection_table(netbox, selection, [p for p in paths if read[name].intersection(columns_of([p])[2:])])
            for name, (selection, paths) in fetched.items()
        )
        tables |= dict(zip(fetched, loaded, strict=True))
        return await netbox.lane.in_thread(lambda: select(step.sql, tables, self._turn.settings.export_rows))

    async def _call(self, step: Call) -> Reply:
        turn, key = self._turn, step.model_dump_json(exclude={"id"})
        if turn.toolbox is None:
            raise Refused("No tools of other systems are available here.")
        if key not in turn.called:
            turn.usage.tool_calls += 1
            turn.called[key] = await turn.toolbox.call(step)
        return turn.called[key]

    async def _select(self, step: Fetch, inputs: dict[str, Result]) -> Selection:
        netbox = self._turn.netbox
        object_type = netbox.schema.types[step.type]
        filled = await gathered(self._filled(object_type, each, inputs) for each in step.conditions)
        filters = [exact for each in filled for exact in await in_moments(self._turn, object_type, each)]
        params = await push_down(netbox, object_type, filters)
        self._notes += await unrecorded_notes(netbox, object_type, params, filters)
        self._notes += await vlan_notes(netbox, filters) if step.type == VLAN else []
        reading = read_fetch(netbox.schema, step, {name: result.reading for name, result in inputs.items()})
        if step.show in ("list", "one") or step is not self._plan.answer:
            if step.order:
                reading += f" · {read_order(netbox.schema, object_type, step.order)}"
            if is_ranking(netbox.schema, step):
                params, notes = await leaders(netbox, step, params)
                self._notes += notes
                return Selection(step.type, params, f"{reading} · top {step.limit:,}")
            if step.limit and step is not self._plan.answer:
                page = await sorted_page(netbox, object_type, params, step.order, fields=["id"], limit=step.limit)
                params = {"id": [str(item["id"]) for item in page.objects]}
                return Selection(step.type, params, f"{reading} · first {step.limit:,}")
        return Selection(step.type, params, reading, named_objects(step))

    async def _filled(self, object_type: ObjectType, condition: Filter, inputs: dict[str, Result]) -> Filter:
        values: list[Value] = []
        for value in condition.values:
            if isinstance(value, Column):
                source, netbox = inputs[value.step], self._turn.netbox
                own = isinstance(source, Selection) and await by_own_filter(netbox, object_type, condition, source)
                if own:
                    return own
                values += await self._column(source, value, condition)
            else:
                values.append(value)
        hops = condition.field.split(".")
        wanted = FILTER_TYPES.get(hops[-1]) if hops[1:] else related_type(object_type, condition.field)
        refs = {value for value in values if isinstance(value, Ref)}
        if wanted and refs and all(each.type != wanted for each in refs):
            raise Refused(f"The filter “{condition.field}” takes {wanted}, but that column holds {refs.pop().type}.")
        # An id of another type, such as a region in a prefix's scope, would select an unrelated object.
        fitting = [value for value in values if not isinstance(value, Ref) or wanted in (None, value.type)]
        return condition.model_copy(update={"values": fitting})

    async def _column(self, source: Result, column: Column, condition: Filter) -> list[Value]:
        if isinstance(source, Reply):
            return _reply_column(source, column.column)
        if isinstance(source, Table):
            return column_values(source, column.column)
        netbox = self._turn.netbox
        if condition.negate:
            await netbox.depends_on(source.type)
        counts = await value_counts(netbox, source, column.column.removesuffix(".id"))
        # A region "with no sites" or "with at least 5" is judged by all that is inside it.
        if condition.field == "id" and (condition.negate or column.at_least > 1):
            counts = await with_ancestors(netbox, counts)
        return [value for value, count in counts.items() if count >= column.at_least]


def _reply_column(source: Reply, column: str) -> list[Value]:
    require_whole(source)
    if source.groups and not source.rows:
        return column_values(reply_table(source), column)
    if column == "id" and all(row.object for row in source.rows):
        return [row.object for row in source.rows if row.object]
    wanted = column_name(column)
    cells = [cell for row in source.rows for name, cell in row.cells.items() if column_name(name) == wanted]
    if source.rows and not cells:
        raise Refused(f"That result has no column “{column}”. It has {listed(source.rows[0].cells, most=30)}.")
    return [cell.text if cell.number is None else cell.number for cell in cells if cell.text]
