"""The notes that people have left on objects."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden, Refused
from orchestration.netbox.client.gaps import excusing_refusal
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import CHANGES, Object, Params
from orchestration.objects.cells import cell, text_of
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import CIRCUIT, DEVICE, JOURNAL_ENTRY, USER
from orchestration.reply import Action, Cell, Reply, Row
from orchestration.reports.history.log_entries import visible
from orchestration.reports.history.periods import Period, PeriodArgs
from orchestration.reports.kit.phrasing import Button, Phrasing
from orchestration.reports.kit.reader import Reader, numbers, reading
from orchestration.reports.kit.spec import ReportSpec
from orchestration.reports.kit.subjects import AROUND, Ids, Reach, by_type, check_size, named
from orchestration.steps import Ref, report_plan
from orchestration.text.wording import counted, fold, shortened

_FIELDS = ("assigned_object_type", "assigned_object_id", "assigned_object", "created", "created_by", "kind", "comments")
_LONGEST_LINE = 200
_LONGEST_IN_A_HEADLINE = 100


@dataclass(frozen=True)
class JournalEntry:
    item: Object
    author: str  # empty if the token can't learn it

    @property
    def words(self) -> str:
        return shortened(" ".join(self.item["comments"].split()), _LONGEST_LINE)

    def line(self, period: Period) -> str:
        about = [text_of(self.item["assigned_object"]), self.author, period.stamp(self.item["created"])]
        return f"“{self.words}” ({', '.join(filter(None, about))})"


async def journal(turn: Turn, selections: list[Selection], args: PeriodArgs) -> Reply:
    netbox, period = turn.netbox, Period.of(args, turn.now)
    subjects: list[Ref] = []
    if any(selection.params for selection in selections):
        await check_size(netbox, selections)
        subjects = await Reader(netbox).refs(selections)
        reach = Reach(netbox, subjects, partial(_noted, netbox, period))
        await reach.add_contents()
        asked = about(reach.ids)
    else:
        asked = [{"assigned_object_type": [selection.type]} for selection in selections] or [{}]
    entries = await read_entries(netbox, asked, period)
    notes = []
    if args.user:
        if unknown := sum(not entry.author for entry in entries):
            notes.append(f"I can't tell who wrote {counted(unknown, 'further entry', 'further entries')}.")
        entries = [entry for entry in entries if fold(entry.author) == fold(args.user)]

    qualifiers = [f"by {args.user}" if args.user else "", period.text]
    scope = "".join(f" {part}" for part in [subjects and f"for {named(netbox, subjects)}", *qualifiers] if part)
    return Reply(
        headline=_headline(entries, scope, period),
        rows=[_row(netbox, entry, period) for entry in entries],
        total=len(entries),
        notes=notes,
        reading=reading(selections, "journal", *qualifiers),
        link=netbox.list_link(JOURNAL_ENTRY, asked[0] | period.params("created"))
        if len(asked) == 1 and not args.user
        else None,
        subjects=subjects[:3],
        actions=[Action(label="Changes", plan=report_plan("changes", *subjects))] if 0 < len(subjects) <= 3 else [],
    )


def _headline(entries: list[JournalEntry], scope: str, period: Period) -> str:
    if not entries:
        return f"No journal entry{scope}."
    newest = entries[0]
    if len(entries) == 1:
        return f"1 journal entry{scope}: “{shortened(newest.words, _LONGEST_IN_A_HEADLINE)}”"
    return f"{len(entries):,} journal entries{scope}, the newest from {period.stamp(newest.item['created'])}."


async def newest_lines(netbox: NetBox, subjects: list[Ref], period: Period, most: int) -> list[str]:
    """The newest entries on these objects, for a card."""
    entries = await read_entries(netbox, about(by_type(subjects)), period)
    return [entry.line(period) for entry in entries[:most]]


async def _noted(netbox: NetBox, period: Period, kind: str) -> set[int]:
    """The ids of the objects of one type that got an entry in the period."""
    params = {"assigned_object_type": [kind], **period.params("created")}
    return {
        item["assigned_object_id"] for item in await netbox.all(JOURNAL_ENTRY, params, fields=["assigned_object_id"])
    }


def about(ids: Ids) -> list[Params]:
    """Queries for the entries on these objects."""
    return [
        {"assigned_object_type": [kind], "assigned_object_id": numbers(own)} for kind, own in sorted(ids.items()) if own
    ]


async def read_entries(netbox: NetBox, asked: list[Params], period: Period) -> list[JournalEntry]:
    """Newest first, without those on objects that the token may not see."""
    pages = await gathered(netbox.all(JOURNAL_ENTRY, one | period.params("created"), fields=_FIELDS) for one in asked)
    items = [item for page in pages for item in page]
    shown = await visible(netbox, ((item["assigned_object_type"], item["assigned_object_id"]) for item in items))
    items = [item for item in items if (item["assigned_object_type"], item["assigned_object_id"]) in shown]
    authors = await _authors(netbox, items)
    items.sort(key=lambda item: (datetime.fromisoformat(item["created"]), item["id"]), reverse=True)
    return [JournalEntry(item, authors.get(item["created_by"], "")) for item in items]


async def _authors(netbox: NetBox, items: list[Object]) -> dict[int, str]:
    """An entry gives only its author's id. Few tokens may list users, but the change log names them too."""
    newest = {item["created_by"]: item["id"] for item in sorted(items, key=lambda one: one["id"]) if item["created_by"]}
    with excusing_refusal(), suppress(Refused):
        users = await netbox.all(USER, {"id": numbers(newest)}, fields=["username"])
        if len(users) == len(newest):
            return {user["id"]: user["username"] for user in users}
    with suppress(Forbidden):
        params = {
            "changed_object_type": [JOURNAL_ENTRY],
            "changed_object_id": numbers(newest.values()),
            "action": ["create"],
        }
        changes = await netbox.all(CHANGES, params, fields=["user"])
        return {change["user"]["id"]: change["user"]["username"] for change in changes if change["user"]}
    return {}


def _row(netbox: NetBox, entry: JournalEntry, period: Period) -> Row:
    item = entry.item
    cells = {
        "Who": Cell(text=entry.author),
        "Entry": Cell(text=item["comments"]),
        "Object": cell(netbox, item["assigned_object"]),
        "When": Cell(text=period.stamp(item["created"]), link=netbox.link(JOURNAL_ENTRY, item["id"])),
        "Kind": cell(netbox, item["kind"]),
    }
    return Row(object=Ref(type=JOURNAL_ENTRY, id=item["id"], label=cells["When"].text), cells=cells)


JOURNAL = ReportSpec(
    name="journal",
    summary="Journal entries (people's notes) on objects, newest first. A site means everything at it.",
    run=journal,
    args=PeriodArgs,
    subjects=None,
    needs_subject=False,
    button=Button("Journal", [DEVICE, CIRCUIT]),
    phrasing=Phrasing(
        title="journal of",
        words={
            "journal": "journal|journals|journal (entries|entry|notes|note)",
            "part": "{past}|by {user}|(on|for|of|at|about|against) {subject}|<anywhere> {anywhere=true}",
        },
        frames=[
            "[any|are there any|is there a|recent] <journal> <part>*",
            "{subject:object} <journal> [{past}]",
            "[any|are there any|is there (a|any)|is this a] (notes|known (issue|issues|problem)) [on it] "
            "{under_an_alert=true}",
            "what does <journal> say",
            "what does <journal> say (about|for|on) {subject}",
            "(does {subject:object} have any <journal>|anything in <journal> <part>*)",
        ],
        follow_ups=["({past}|by {user})+"],
        guesses={"journal [of {named}]": "journal|notes|note|journals|logged|wrote|maintenance|known"},
        examples=["journal for {device}"],
        follows_the_thread=True,
        takes_around=AROUND,
    ),
)
