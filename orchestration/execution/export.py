"""A plan's whole result as a CSV file."""

from collections.abc import AsyncIterator
from dataclasses import replace

from orchestration.conversation.disclosure import caveats, disclosing
from orchestration.conversation.turn import Turn
from orchestration.execution.csv_export import CsvFile, csv_file
from orchestration.execution.execute import Execution
from orchestration.fetch.answers import columns_for
from orchestration.fetch.ordering import sorted_pages
from orchestration.fetch.parts import exceptions_step
from orchestration.objects.attributes import expand_visible
from orchestration.objects.cells import number_cell
from orchestration.objects.listing import list_fields, object_rows
from orchestration.objects.selection import Selection
from orchestration.reply import Cell, Row
from orchestration.steps import Fetch, Plan, Report, members


async def export_plan(turn: Turn, plan: Plan) -> CsvFile:
    await turn.directory.load()
    step = plan.answer
    name = step.name if isinstance(step, Report) else "result"
    if isinstance(step, Fetch):
        name = turn.netbox.schema.types[step.type].endpoint.rpartition("/")[2]
    with disclosing(turn):
        file = await csv_file(name, _batches(turn, plan))
    return replace(file, notes=tuple(caveats(turn.netbox)))


async def _batches(turn: Turn, plan: Plan) -> AsyncIterator[list[Row]]:
    if isinstance(plan.answer, Fetch) and plan.answer.show in ("share", "all"):
        plan = Plan(steps=[*members(plan).steps[:-1], exceptions_step(turn.netbox.schema, plan)])
    netbox, step, execution = turn.netbox, plan.answer, Execution(turn, plan)
    selection = await execution.result(step.id)
    if isinstance(step, Fetch) and isinstance(selection, Selection) and not step.group_by and not step.limit:
        # A page at a time, so that the largest export holds only its text in memory.
        object_type = netbox.schema.types[step.type]
        columns = columns_for(object_type, step)
        fields = list_fields(object_type, columns)
        async for items in sorted_pages(netbox, object_type, selection.params, step.order, fields=fields):
            yield object_rows(netbox, object_type, await expand_visible(netbox, object_type, items, columns), columns)
        return
    reply = await execution.answer(turn.settings.export_rows)
    groups = (reply.groups or {}).items()
    yield reply.rows or [Row(cells={"Group": Cell(text=name), "Figure": number_cell(n)}) for name, n in groups]
