"""Questions about an object's records: changes, journal, contacts, summaries, audits and rack pictures."""

from dataclasses import replace

from pydantic import JsonValue

from orchestration.steps import Plan, Report, fetch_ref, report_plan
from orchestration.turn import Option
from orchestration.type_names import ADDRESS, DEVICE, SITE
from orchestration.understand.conditions import field_on, plain_choice
from orchestration.understand.phrases import Phrase, PhraseReader
from orchestration.understand.report_rules import report_on, subject_of, take_nouns, take_number
from orchestration.understand.spans import Declined, Sentence
from orchestration.understand.times import as_arguments, period_at

_ACTIONS = {"created": "create", "deleted": "delete", "updated": "update"}
_BEFORE_A_USER = ("by", "made by", "made", "did", "has", "from", "for", "user")
_SUMMARISED = (SITE, "dcim.rack", "tenancy.tenant")


async def changes(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    who_did = sentence.has("who") and any(span.has("setting") and span.key != "made" for span in sentence)
    earlier = reader.last_report("changes") or _changes_meant(reader, sentence)
    if not (sentence.has("changed", "journal", *_ACTIONS) or who_did or earlier) or sentence.has("not", "except"):
        return None
    args = _take_period(reader, sentence)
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
        if sentence.leftovers():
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
            if await reader.turn.netbox.count("core.objectchange", {"user_name__ie": [span.text]}):
                sentence.discard(span, before if before.has("user") else None)
                return span.text
            if span.is_unknown and span.shape == "word":
                raise Declined([span.text], f"The change log has no entries by a user called “{span.text}”.")
    return None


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


async def contacts(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    details = [span for span in sentence if {"phone", "email"} & set(span.fields)]
    if not (sentence.has("contact") or details) or sentence.has("not", "except", "count"):
        return None
    has_owner = any(span.recalled or any("contact" not in entry.type for entry in span.names) for span in sentence)
    about_contacts = any(span.names or (span.type == "tenancy.contact" and span.plural) for span in sentence)
    if not has_owner and (about_contacts or not reader.focus.subjects):
        return None
    roles = sentence.take_if(lambda span: any(entry.type == "tenancy.contactrole" for entry in span.entries))
    sentence.take_if(lambda span: span in details or span.has("contact"))
    wanted = {name for span in details for name in span.fields} & {"phone", "email"}
    role = next((entry.ref.label for span in roles for entry in span.entries), None)
    if len(roles) > 1 or any(span.others for span in roles):
        return None
    sentence.take("lands", "how")
    if sentence.names_a(SITE):
        sentence.take_if(lambda span: span.key == "site")
    subject = await subject_of(reader, sentence, "contacts")
    return report_on("contacts", subject, role=role, detail=wanted.pop() if len(wanted) == 1 else None)


async def summary(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    if sentence.take("compare"):
        sentence.take_if(lambda span: span.key in ("with", "to"))
        sites = [member for span in sentence.leftovers() for member in (span, *span.others)]
        if len(sites) != 2 or not all(span.is_a(SITE) for span in sites):
            return None
        refs = [(await reader.read(Sentence([replace(site, others=[])]), want=[SITE])).named[0] for site in sites]
        return report_plan("summary", *refs)
    if not sentence.take("summary") or sentence.has("by"):
        return None
    if sentence.leftovers() and not sentence.names_a(*_SUMMARISED):
        return None
    return _single("summary", await subject_of(reader, sentence, "summary"))


async def elevation(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    of_power = sentence.has("power", "used") and sentence[0].key != "draw"  # "power draw", but "draw rack A01"
    if of_power or not sentence.take("elevation"):
        return None
    return _single("elevation", await subject_of(reader, sentence, "elevation"))


def _single(name: str, subject: Phrase) -> Plan | None:
    if len(subject.named) != 1:
        return None
    return Plan(steps=[fetch_ref(subject.named[0], "subject"), Report(name=name, of=["subject"])])


async def audit(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    nouns = [span.type for span in sentence if span.type and not span.cue]
    outside = sentence.has("not") and nouns == [ADDRESS, "ipam.prefix"] and not any(span.names for span in sentence)
    if sentence.take("duplicate"):
        of_names = sentence.take_if(lambda span: "name" in span.fields)
        if not (take_nouns(sentence, ADDRESS) or of_names):
            return None
        take_nouns(sentence, DEVICE if of_names else ADDRESS)
        check = "duplicate_names" if of_names else "duplicate_addresses"
    elif outside or (sentence.has("orphan") and ADDRESS in nouns):
        sentence.take("not", "orphan")
        sentence.take_if(lambda span: span.type in (ADDRESS, "ipam.prefix") or span.key in ("parent", "covered"))
        check = "addresses_outside_prefixes"
    elif sentence.take("audit") and not sentence.has("count"):
        check = None
    else:
        return None
    sentence.take("count")
    subject = await subject_of(reader, sentence, "audit") if sentence.leftovers() else None
    return report_on("audit", subject, check=check)
