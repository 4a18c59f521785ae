"""Questions about the change log and the journal."""

from pydantic import JsonValue

from orchestration.conversation.turn import Option
from orchestration.netbox.schema.types import CHANGES
from orchestration.steps import Plan, Report
from orchestration.understand.conditions import field_on, plain_choice
from orchestration.understand.phrases import PhraseReader
from orchestration.understand.report_rules import report_on, subject_of, take_number
from orchestration.understand.spans import Declined, Sentence, Span
from orchestration.understand.times import as_arguments, period_at

_ACTIONS = {"created": "create", "deleted": "delete", "updated": "update"}
_BEFORE_A_USER = ("by", "made by", "made", "did", "has", "from", "for", "user")


async def changes(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    who_did = sentence.has("who") and any(span.has("setting") and span.key != "made" for span in sentence)
    earlier = reader.last_report("changes") or _changes_meant(reader, sentence)
    if not (sentence.has("changed", "journal", *_ACTIONS) or who_did or earlier):
        return None
    exception = await _take_exception(reader, sentence, goes_on=bool(earlier))
    if sentence.has("not", "except"):
        return None
    args = _take_period(reader, sentence) | exception
    args["user"] = await _take_user(reader, sentence)
    sentence.take("anything", "recent", "when")
    sentence.take_if(lambda span: span.key in ("make", "notes", "log") or (span.has("who") and not span.is_idle))
    if sentence.take("journal"):
        subject = await subject_of(reader, sentence, "journal") if sentence.leftovers() else None
        return report_on("journal", subject, **args)

    actions = {action for tag, action in _ACTIONS.items() if sentence.take(tag)}
    if len(actions) > 1:
        raise Declined([], "Ask for one kind of change at a time, or for all changes.")
    single = not sentence.first(lambda span: span.key in ("changes", "history", "changelog"))
    asks_who = sentence.has("who")
    sentence.take("changed")
    # "Who modified it" means any change; only "updates" singles that action out.
    args["action"] = None if asks_who and actions == {"update"} else next(iter(actions), None)
    if sentence.take("latest"):
        args["last"] = take_number(sentence) or (1 if single else None)
    if (cue := sentence.first(lambda span: span.has("by"))) and (by := sentence.beside(cue, 1)).has("user", "action"):
        args["group_by"] = "user" if by.has("user") else "action"
        sentence.discard(cue, by)
    args["count"] = True if sentence.take("count") and not args.get("group_by") else None
    sentence.take_if(lambda span: span.has("setting"))
    args |= _take_changed_field(reader, sentence)
    if earlier and isinstance(earlier.answer, Report):
        sentence.take("those")
        if sentence.leftovers() or exception.keys() & earlier.answer.args.keys():
            raise Declined([], "Please ask that in full, with its period.")
        earlier.answer.args |= {name: value for name, value in args.items() if value is not None}
        return earlier
    gone = sentence.first(lambda span: span.shape in ("address", "identifier") and not span.entries)
    if gone and sentence.leftovers() == [gone]:
        return report_on("changes", None, name=gone.text, **args)
    if not sentence.leftovers():
        return report_on("changes", None, **args)
    return report_on("changes", await subject_of(reader, sentence, "changes"), **args)


def _changes_meant(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    """The last plan, if "those" stands for the changes that it listed."""
    plan = reader.focus.plan
    listed_changes = plan and isinstance(plan.answer, Report) and plan.answer.name == "changes"
    return plan.model_copy(deep=True) if plan and listed_changes and sentence.has("those") else None


def _take_period(reader: PhraseReader, sentence: Sentence) -> dict[str, JsonValue]:
    periods = sentence.take_if(lambda span: span.period)
    if len(periods) > 1 or (periods and sentence.has("gt", "lt")):
        raise Declined([], "Give one period, such as “since Monday” or “in the last 7 days”.")
    if not periods or not (period := periods[0].period):
        return {}
    if periods[0].key.removeprefix("in ") in ("last week", "last month"):
        unit = periods[0].key.split()[-1]
        options = [
            Option(label=f"The past {7 if unit == 'week' else 30} days", value="rolling"),
            Option(label=f"The previous calendar {unit}", value="calendar"),
        ]
        rolling = period_at(["past", unit], reader.turn.now)
        if reader.turn.choose("last period", f"Which do you mean by “last {unit}”?", options) == "rolling" and rolling:
            period = rolling[1]
    return as_arguments(period)


async def _take_user(reader: PhraseReader, sentence: Sentence) -> str | None:
    """A word is a user's name only if the change log knows it, so that "by vendor" never becomes an empty answer."""
    for span in sentence:
        before = sentence.beside(span, -1)
        placed = before.key in _BEFORE_A_USER or sentence.beside(span, 1).has("changed", *_ACTIONS)
        means_more = span.tags or span.type or span.fields or span.period or (span.names and before.key == "for")
        if placed and span.shape in ("word", "identifier") and not means_more:
            if await _is_a_user(reader, span):
                sentence.discard(span, before if before.has("user") else None)
                return span.text
            if span.is_unknown and span.shape == "word":
                raise Declined([span.text], f"The change log has no entries by a user called “{span.text}”.")
    return None


async def _is_a_user(reader: PhraseReader, span: Span) -> bool:
    return bool(await reader.turn.netbox.count(CHANGES, {"user_name__ie": [span.text]}))


async def _take_exception(reader: PhraseReader, sentence: Sentence, *, goes_on: bool) -> dict[str, JsonValue]:
    """ "Changes except by alice" and "changes other than deletions", but not "devices not changed by alice"."""
    cue = sentence.first(lambda span: span.has("except") or span.key == "not")
    if cue is None or sentence.has("journal"):
        return {}
    before, after = Sentence(sentence[: sentence.index(cue)]), Sentence(sentence[sentence.index(cue) + 1 :])
    clause = after.until(lambda span: span.has("pause") or span.period)
    left_out = [span for span in clause.leftovers() if not span.has("those", "user", "anything", "changed")]
    left_out = [span for span in left_out if span.key != "made"]
    if len(left_out) != 1 or not (goes_on or before.has("changed", *_ACTIONS)):
        return {}
    [span] = left_out
    action = next((action for tag, action in _ACTIONS.items() if span.has(tag)), None)
    if action and cue.has("except"):
        exception: dict[str, JsonValue] = {"except_action": action}
    elif span.is_unknown and await _is_a_user(reader, span):
        exception = {"except_user": span.text}
    else:
        return {}
    sentence.discard(cue, *clause)
    return exception


def _take_changed_field(reader: PhraseReader, sentence: Sentence) -> dict[str, JsonValue]:
    """ "Who set sw01 to failed" and "who changed its serial"."""
    subject = sentence.first(lambda span: span.entries and not span.is_role and not span.choice)
    if subject is None:
        return {}
    object_type = reader.turn.netbox.schema.types[subject.entries[0].type]
    args: dict[str, JsonValue] = {}
    for span in list(sentence):
        if span is subject or span.cue or (span.type and span.plural):
            continue
        if sentence.index(span) > sentence.index(subject) and (choice := plain_choice(object_type, span)):
            args |= {"field": choice[0], "value": choice[1]}
            sentence.remove(span)
        elif (name := field_on(object_type, span)) and "field" not in args:
            args["field"] = name.removeprefix("cf_")
            sentence.remove(span)
    return args
