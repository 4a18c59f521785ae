"""A row for each item of a list, in order."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.names.entries import distinct_labels
from orchestration.netbox.client.netbox import NetBox
from orchestration.objects.attributes import spoken
from orchestration.objects.cells import ref_cell
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import VM
from orchestration.reply import Action, Cell, Reply, Row
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.reports.lists.columns import Column, columns_for
from orchestration.reports.lists.matching import Item, Match, match_items
from orchestration.reports.lists.misses import Miss, misses_among
from orchestration.reports.lists.pasted import bare, require_within_limit
from orchestration.reports.lists.phrasing import PHRASING
from orchestration.steps import report_plan
from orchestration.text.addresses import is_a_network, parse_interface
from orchestration.text.wording import capitalised, counted, listed, shortened

Only = Literal["all", "found", "misses", "namesakes"]

_USUAL_COLUMNS = ("site", "status")
_OWN_COLUMNS = ("Item", "Result", "Object", "Type", "Detail")
_MOST_NAMESAKES = 10  # in one row
_LONGEST_NAMED = 60
_BUTTONS: dict[Only, str] = {"misses": "Only the misses", "namesakes": "Only the namesakes", "all": "Whole list"}
_VERDICTS = {
    "not found": "not found",
    "not visible": "not among what this token can see",
    "can't tell": "unknown for lack of permission",
    "not checked": "not checked",
}


class LookupArgs(Args):
    items: list[str] = Field(min_length=1, description="IP or MAC addresses, serials, names or circuit ids, as typed")
    columns: list[str] = Field([], description="further fields to show, such as rack or serial")
    only: Only = "all"
    source: str = Field("", description="leave empty")  # the file that the items came from


def _is_among(item: Item, only: Only) -> bool:
    count = len(item.matches)
    return {"all": True, "found": count > 0, "misses": count == 0, "namesakes": count > 1}[only]


def _detail(netbox: NetBox, match: Match) -> str:
    is_a_code = match.field not in ("", "name")
    found_by = f"by {spoken(netbox.schema.types[match.entry.type], match.field)}" if is_a_code else ""
    holder = match.entry.context.get("device") if match.entry.type != VM else None  # a VM's is its host
    return ", ".join(filter(None, [f"in {holder.label}" if holder else "", found_by, match.detail]))


def _joined(cells: Sequence[Cell]) -> Cell:
    """The values of namesakes, in the order of their names."""
    if len({cell.text for cell in cells}) == 1:
        return cells[0] if len(cells) == 1 else Cell(text=cells[0].text)
    return Cell(text="; ".join(cell.text or "–" for cell in cells))


def _row(netbox: NetBox, item: Item, miss: Miss | None, columns: Sequence[Column]) -> Row:
    cells = {"Item": Cell(text=item.text)}
    if miss:
        cells["Result"] = Cell(text=miss.verdict)
        cells |= {title: Cell(text="") for title in ("Object", *(column.title for column in columns), "Type")}
        return Row(cells=cells | {"Detail": Cell(text=miss.detail)})
    matches, is_one = item.matches[:_MOST_NAMESAKES], len(item.matches) == 1
    names = distinct_labels(netbox, list(dict.fromkeys(match.entry for match in matches)))
    if more := len(item.matches) - len(matches):
        names.append(f"{more:,} more")
    cells["Result"] = Cell(text="found" if is_one else f"{len(item.matches):,} matches")
    cells["Object"] = ref_cell(netbox, matches[0].entry.ref) if is_one else Cell(text="; ".join(names))
    cells |= {column.title: _joined([column.cells[match] for match in matches]) for column in columns}
    cells["Type"] = _joined([Cell(text=netbox.schema.types[match.entry.type].singular) for match in matches])
    cells["Detail"] = _joined([Cell(text=_detail(netbox, match)) for match in matches])
    return Row(object=matches[0].entry.ref if is_one else None, cells=cells)


def _headline(items: Sequence[Item], misses: dict[str, Miss]) -> str:
    found = sum(bool(item.matches) for item in items)
    several = sum(len(item.matches) > 1 for item in items)
    verdicts = Counter(misses[item.text].verdict for item in items if not item.matches)
    if found == len(items) > 1:
        opening = f"Found all {len(items):,} items"
    else:
        opening = f"Found {f'{found:,}' if found else 'none'} of {counted(len(items), 'item')}"
    parts = [f"{count:,} {_VERDICTS[verdict]}" for verdict, count in verdicts.items()]
    parts += [f"{several:,} with several matches"] if several else []
    return f"{opening}: {listed(parts)}." if parts else f"{opening}."


def _notes(items: Sequence[Item], misses: dict[str, Miss]) -> list[str]:
    """A later page must not be the only place that shows a miss."""
    groups = {words: [text for text in misses if misses[text].verdict == key] for key, words in _VERDICTS.items()}
    groups["several matches"] = list(dict.fromkeys(item.text for item in items if item.matches[1:]))
    notes = [
        f"{capitalised(words)}: {listed(shortened(text, _LONGEST_NAMED) for text in texts)}."
        for words, texts in groups.items()
        if texts
    ]
    if any(parse_interface(text) and not is_a_network(text) for text in groups["not found"]):
        notes.append("An address that NetBox does not record may be in use all the same.")
    return notes


async def _look_up(turn: Turn, _: list[Selection], args: LookupArgs) -> Reply:
    require_within_limit(len(args.items))
    netbox = turn.netbox
    items = await match_items(turn, [bare(text) for text in args.items])
    misses = await misses_among(netbox, items)
    shown = [item for item in items if _is_among(item, args.only)]
    matches = [match for item in shown for match in item.matches[:_MOST_NAMESAKES]]
    columns = [
        Column(f"Its {column.title.lower()}", column.cells) if column.title in _OWN_COLUMNS else column
        for column in await columns_for(netbox, matches, [*args.columns, *(_USUAL_COLUMNS if matches else ())])
    ]
    reply = Reply(
        headline=_headline(items, misses),
        rows=[_row(netbox, item, misses.get(item.text), columns) for item in shown],
        total=len(shown),
        notes=_notes(items, misses),
    )
    only = "" if args.only == "all" else f"only {args.only}"
    reply.reading = " · ".join(filter(None, ["look up", counted(len(items), "item"), args.source, only]))
    for wanted, text in _BUTTONS.items():
        count = sum(_is_among(item, wanted) for item in items)
        if wanted != args.only and count not in (0, len(shown) if args.only == "all" or wanted == "all" else 0):
            plan = report_plan(
                LOOKUP.name, **args.model_copy(update={"only": wanted}).model_dump(exclude_defaults=True)
            )
            reply.actions.append(Action(label=text, plan=plan))
    objects = list(dict.fromkeys(match.entry.ref for item in shown for match in item.matches))
    if len({each.type for each in objects}) == 1:
        reply.members = objects
        reply.link = netbox.list_link(objects[0].type, {"id": [str(each.id) for each in objects]})
    return reply


LOOKUP = ReportSpec(
    name="lookup",
    summary="A row for each of several typed addresses, MACs, serials, names or circuit ids: what it is, or a miss.",
    run=_look_up,
    args=LookupArgs,
    needs_subject=False,
    phrasing=PHRASING,
)
