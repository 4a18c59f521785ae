"""One entry of the change log, as a line of text and as a row."""

from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import CHANGES, Object
from orchestration.objects.cells import full_label
from orchestration.objects.type_names import JOURNAL_ENTRY
from orchestration.reply import Cell, Row
from orchestration.reports.history.change_fields import Edit
from orchestration.reports.history.periods import Period
from orchestration.reports.kit.reader import choice
from orchestration.steps import Ref
from orchestration.text.wording import capitalised, counted

DONE = {"create": "created", "update": "updated", "delete": "deleted"}
_MOST_EDITS = 8
_EDITS_IN_A_LINE = 60  # characters


def name_of(change: Object) -> str:
    current = change["changed_object"]
    is_part = current and (current.get("device") or current.get("virtual_machine") or current.get("name"))
    return full_label(current) if is_part else str(change["object_repr"])


def type_name(netbox: NetBox, change: Object) -> str:
    kind = change["changed_object_type"]
    return netbox.schema.types[kind].singular if kind in netbox.schema.types else str(kind)


def changed_object(change: Object) -> Ref | None:
    if not change["changed_object"] or "object_repr" not in change:
        return None
    return Ref(type=change["changed_object_type"], id=change["changed_object_id"], label=name_of(change))


def deed(netbox: NetBox, change: Object, period: Period) -> str:
    """`ana updated device sw1 on Tue 3 Mar 14:05 CET`."""
    subject = f"{type_name(netbox, change)} {name_of(change)}"
    return f"{change['user_name']} {DONE[change['action']['value']]} {subject} on {period.stamp(change['time'])}"


def line(netbox: NetBox, change: Object, edits: list[Edit], period: Period) -> str:
    """The deed, with its first edit and as many more as are short: `… (status: Active → Offline)`."""
    if choice(change, "action") != "update":
        return deed(netbox, change, period)
    most = 1
    while most < len(edits) and sum(len(edit.text) for edit in edits[: most + 1]) <= _EDITS_IN_A_LINE:
        most += 1
    return f"{deed(netbox, change, period)} ({edits_text(change, edits, most)})"


def edits_text(change: Object, edits: list[Edit], most: int = _MOST_EDITS) -> str:
    if not edits:
        lacks_snapshot = change["postchange_data"] and not change["prechange_data"]
        return "NetBox kept no earlier snapshot" if lacks_snapshot else "no field that I may show"
    more = [f"and {counted(len(edits) - most, 'more field')}"] if len(edits) > most else []
    return "; ".join([*(edit.text for edit in edits[:most]), *more])


def change_rows(netbox: NetBox, changes: list[Object], edits: dict[int, list[Edit]], period: Period) -> list[Row]:
    """A phone shows about three columns. Few teams give a reason for a change, so that column may be left out."""
    rows = [_row(netbox, change, edits[change["id"]], period) for change in changes]
    if not any(row.cells["Why"].text for row in rows):
        for row in rows:
            del row.cells["Why"]
    return rows


def _row(netbox: NetBox, change: Object, edits: list[Edit], period: Period) -> Row:
    action, changed = change["action"]["value"], changed_object(change)
    what, why = edits_text(change, edits) if action == "update" else DONE[action], change.get("message") or ""
    name = name_of(change)
    if change["changed_object_type"] == JOURNAL_ENTRY and change.get("entry"):
        name, what = f"journal {name}", f"“{change['entry']}”"
    cells = {
        "Who": Cell(text=change["user_name"]),
        "Object": Cell(text=name, link=netbox.link(changed.type, changed.id) if changed else None),
        "Why": Cell(text=why),
        "Change": Cell(text=what),
        "When": Cell(text=period.stamp(change["time"]), link=netbox.link(CHANGES, change["id"])),
        "Action": Cell(text=capitalised(f"{DONE[action]} {type_name(netbox, change)}")),
    }
    return Row(object=Ref(type=CHANGES, id=change["id"], label=name_of(change)), cells=cells)
