"""The frames that reports declare, and the slots that those may use. `reports/kit/phrasing.py` lists them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from orchestration.names.index import CATEGORIES
from orchestration.netbox.schema.types import CHANGES
from orchestration.objects.type_names import CIRCUIT, DEVICE, DEVICE_TYPE, ROLE, STACK, VM, VRF
from orchestration.reports.catalog import REPORTS
from orchestration.reports.kit.phrasing import Situation
from orchestration.reports.kit.spec import ReportSpec
from orchestration.understand.combining import Condition, narrowed
from orchestration.understand.context import SCOPE_TYPES, Context
from orchestration.understand.frames.facts import as_things
from orchestration.understand.frames.grammar import FUNCTION_WORDS, frame
from orchestration.understand.frames.things import is_only_a_kind
from orchestration.understand.frames.values import Bound
from orchestration.understand.meanings import ANYWHERE, Evidence, Name, Run, Test, Things
from orchestration.understand.relating import by_name
from orchestration.understand.words.amounts import RACK_UNITS, WATTS, Amount
from orchestration.understand.words.spans import Span
from orchestration.understand.words.times import Period

Subjects = tuple[Things, ...]


@dataclass(frozen=True)
class Vouched:
    """An argument that the words only mean if NetBox bears it out."""

    value: str
    evidence: Evidence


@frame("subject", "{things}")
def _subject(context: Context, things: Things) -> Iterator[Subjects]:
    is_definite = things.named or things.tests or things.plural
    # A report takes its subjects together, which is neither "either of them" nor "what both share".
    is_a_plain_list = things.joined in ("", "and")
    is_a_plain_list &= not (things.article == "all" and context.sentence.says("if each", "when each"))
    if is_definite and is_a_plain_list and things.article not in ("a", "any") and not is_only_a_kind(things):
        yield (things,)


@frame("object", "{things:named}")
def _object(context: Context, things: Things) -> Iterator[Subjects]:
    yield from _subject(context, things)


@frame("checked", "{subject}")
def _checked(context: Context, subject: Subjects) -> Iterator[Subjects | dict[str, Any]]:
    """Where redundancy is asked about, "hosts" are servers of any kind, and never switches or VMs."""
    things = subject[0]
    if not (things.word and things.word.key in ("host", "hosts", "machines")):
        yield subject
    elif things.type == DEVICE and not any(test.field == "cluster" and test.op == "empty" for test in things.tests):
        yield {"subjects": (subject,), "hosts": True}


@frame("place", "(in|at) {name}")
def _place(context: Context, name: Name) -> Iterator[Condition]:
    yield by_name(context, [name])


@frame("mixed", "{+each:named} (, {+each:named})* [,] and {+each:named}")
def _of_several_types(context: Context, each: tuple[Things, ...]) -> Iterator[Subjects]:
    """`pdu1 and circuit 77`. Names of one type are one list, and so a plain subject."""
    if len({things.type for things in each}) == len(each) and not any(things.joined == "or" for things in each):
        yield each


@frame("subject", "it|that|this")
@frame("object", "it|that|this")
def _all_that_an_alert_named(context: Context) -> Iterator[Subjects]:
    if (it := context.topic.it) and it.together and len(it.types) > 1:
        yield _each_type(it)


@frame("subject", "them|they|those|these|both [of them]")
@frame("object", "them|they|those|these|both [of them]")
def _several_that_an_alert_named(context: Context) -> Iterator[Subjects]:
    topic = context.topic
    if topic.alerted and topic.those is None and topic.it and topic.it.entries[1:]:
        yield _each_type(topic.it)


def _each_type(it: Name) -> Subjects:
    return tuple(things for kind in it.types for things in as_things(it.of_type(kind)))


@frame("vrf", "[,] [in|on] {things:named}")
def _vrf(context: Context, things: Things) -> Iterator[Subjects]:
    if things.type == VRF:
        yield (things,)


@frame("address", "[ip|ip address|address|mac|mac address|host] {span}")
def _address(context: Context, span: Span) -> Iterator[str]:
    if span.shape in ("address", "mac", "partial"):
        yield span.text if span.shape == "partial" else span.value


@frame("address", "it|that|this|(that|this) (ip|address|mac)")
def _that_address(context: Context) -> Iterator[str]:
    if context.topic.address:
        yield context.topic.address


@frame("prefix", "[prefix|subnet|network|block] {span}")
def _prefix(context: Context, span: Span) -> Iterator[str]:
    if span.shape == "prefix":
        yield span.value


@frame("unrecorded_prefix", "{prefix}")
def _unrecorded_prefix(context: Context, prefix: str) -> Iterator[str]:
    if not any(span.value == prefix and span.entries for span in context.sentence.spans):
        yield prefix


@frame("block", "[a|an] {span}")
def _block(context: Context, span: Span) -> Iterator[str]:
    """What can be calculated with: `/22`, a CIDR or a netmask."""
    is_a_cidr = span.shape in ("prefix", "address") and "/" in span.text
    if is_a_cidr or span.value.startswith("255.") or (span.shape == "length" and not span.text.endswith("s")):
        yield span.text


@frame("unrecorded_block", "{block}")
def _unrecorded_block(context: Context, block: str) -> Iterator[str]:
    """The hosts "in" a prefix that NetBox has may be the ones that are recorded there."""
    if not any(span.text == block and span.entries for span in context.sentence.spans):
        yield block


@frame("block", "{address:span} [mask|netmask|with mask] {mask:span}")
def _block_with_its_mask(context: Context, address: Span, mask: Span) -> Iterator[str]:
    if address.shape == mask.shape == "address" and mask.value.startswith("255."):
        yield f"{address.text} {mask.text}"


@frame("bare_length", "[a|an] {span}")
def _bare_length(context: Context, span: Span) -> Iterator[str]:
    goes_on = isinstance(context.topic.last, Run) and context.topic.last.report == "free_prefixes"
    if span.shape == "length" and not span.text.endswith("s") and not goes_on:
        yield span.text


@frame("length", "{span}")
def _length(context: Context, span: Span) -> Iterator[int]:
    if span.shape == "length":
        yield int(span.value)


@frame("units", "{amount} {scale=units}")
@frame("watts", "{amount} {scale=watts}")
def _measured(context: Context, amount: Amount, scale: str) -> Iterator[float]:
    if (number := amount.measured_in(RACK_UNITS if scale == "units" else WATTS)) is not None:
        yield number


@frame("limits", "{bound}")
def _limits(context: Context, bound: Bound) -> Iterator[tuple[tuple[str, float, str], ...]]:
    yield tuple((op, amount.number, amount.unit) for op, amount in bound.limits)


@frame("user", "[user] {span}")
def _user(context: Context, span: Span) -> Iterator[Vouched]:
    """A word is a user's name only if the change log knows it, so that "by vendor" never becomes an empty answer."""
    is_one_word = span.end == span.start + 1 and span.shape in ("word", "identifier", "text")
    if is_one_word and not (span.is_vocabulary or span.periods or span.key in FUNCTION_WORDS):
        yield Vouched(span.text, ((CHANGES, {"user_name__ie": [span.text]}),))


@frame("gone", "[{kind:cue}] {span}")
def _gone(context: Context, span: Span, kind: str = "") -> Iterator[Vouched]:
    """The name of something that only the change log still knows."""
    if span.shape in ("identifier", "address", "prefix") and not span.names and not span.ports:
        yield Vouched(span.text, ((CHANGES, {"object_repr__isw": [span.text], "action": ["delete"]}),))


@frame("past", "{period}", "from {period}")
def _past(context: Context, period: Period) -> Iterator[dict[str, Any]]:
    now = context.turn.now
    if period.start is None or period.start < now:
        until = period.end if period.end and period.end < now else None
        yield {"since": period.start and period.start.isoformat(), "until": until and until.isoformat()}


@frame("field_of_subject", "{span}")
def _field_of_subject(context: Context, span: Span) -> Iterator[Callable[[Things], dict[str, Any] | None]]:
    def arguments(subject: Things) -> dict[str, Any] | None:
        names = [name for name in context.fields_named(subject, span) if "." not in name]
        own = [name for name in names if name.startswith("cf_") or name in context.type_of(subject).fields]
        return {"field": own[0].removeprefix("cf_")} if own else None

    if span.fields:
        yield arguments


@frame("state_of_subject", "{adjective}")
def _state_of_subject(context: Context, adjective: Condition) -> Iterator[Callable[[Things], dict[str, Any] | None]]:
    def arguments(subject: Things) -> dict[str, Any] | None:
        match list(adjective(subject)):
            case [(Test(field=field, values=(str(value),), negate=False),)]:
                return {"field": field.removeprefix("cf_"), "value": value}
        return None

    yield arguments


@frame("alerting", "{span}")
def _alerting(context: Context, span: Span) -> Iterator[bool]:
    """A host, a circuit or a port, as an alert would name it."""
    is_named = not span.is_vocabulary and any(entry.type in (DEVICE, STACK, VM, CIRCUIT) for entry in span.entries)
    if is_named or span.ports or span.shape == "address":
        yield True


@frame("model", "{things:named}")
def _model(context: Context, things: Things) -> Iterator[Subjects]:
    if things.type == DEVICE_TYPE:
        yield (things,)


@frame("device", "{name}")
def _device(context: Context, name: Name) -> Iterator[Name]:
    if DEVICE in name.types:
        yield name.of_type(DEVICE)


@frame("roles", "{+spans:span} ((and|or) {+spans:span})*")
def _roles(context: Context, spans: tuple[Span, ...]) -> Iterator[list[int]]:
    # A path runs through a patch panel, which is thus never a neighbour.
    if all(span.roles and "panel" not in span.key for span in spans):
        yield [entry.ref.id for span in spans for entry in span.roles]


@frame("equipment", "{span}")
def _equipment(context: Context, span: Span) -> Iterator[dict[str, Any]]:
    """What is to be placed. A word for just one role settles the role too."""
    if span.plural or not (span.roles or span.noun == DEVICE or span.key == "server"):
        return
    role = Things(ROLE, named=(Name(span.text, span.roles),), plural=False)
    yield {"noun": span.key} | ({"subjects": ((role,),)} if len(span.roles) == 1 and span.key != "server" else {})


@frame("contact_role", "{span}")
def _contact_role(context: Context, span: Span) -> Iterator[str]:
    roles = [entry.ref.label for entry in (*span.entries, *span.cued) if entry.type == "tenancy.contactrole"]
    yield from roles[:1] or ([span.key] if span.key in ("primary", "secondary") else [])


def subjects_for(context: Context, spec: ReportSpec, subjects: Subjects) -> Subjects | None:
    """`subjects` as the report takes them; None if it takes no such."""
    fitting = []
    for things in subjects:
        if kind := spec.phrasing.stand_ins.get(things.type):  # a VLAN's addresses are those of its prefix
            reached = by_name(context, [replace(name, cued=True) for name in things.named]) if things.named else None
            things = next(iter(narrowed(context, Things(kind), [reached]) if reached else ()), things)
        if spec.subjects is not None and things.type not in spec.subjects:
            return None
        fitting.append(things)
    return tuple(fitting)


def _runs(context: Context, spec: ReportSpec, slots: dict[str, Any], earlier: Run | None) -> Iterator[Run]:
    for given in [value for value in slots.values() if isinstance(value, dict)]:
        slots = {name: value for name, value in slots.items() if value is not given}
        more_subjects = (*slots.get("subjects", ()), *given.get("subjects", ()))
        slots |= given | ({"subjects": more_subjects} if more_subjects else {})
    typed = (*slots.pop("subject", ()), *(things for each in slots.pop("subjects", ()) for things in each))
    conditions, rows, is_wide = slots.pop("of_subject", ()), slots.pop("rows", None), slots.pop("anywhere", False)
    if name := slots.pop("whole_message", None):
        slots[name] = context.sentence.text.strip()
    if slots.pop("under_an_alert", False) and not context.topic.alerted:
        return
    if rows and not (rows.plural and rows.origin in ("noun", "kind")) and rows.tests:
        return
    if spec.phrasing.takes_around and _stands_for_the_alert(context, typed):
        typed = ()
    for subjects in [typed or earlier.subjects] if earlier else _or_implied(context, spec, typed, is_wide, slots):
        if conditions:
            found = narrowed(context, subjects[0], conditions) if len(subjects) == 1 and not subjects[0].named else []
            if len(found) != 1:
                continue
            subjects = (found[0],)
        if (fitting := subjects_for(context, spec, subjects)) is not None:
            for run in _with_arguments(spec, Run(spec.name, fitting, slots, rows), earlier):
                yield replace(run, doubtful=not typed and _may_want_one_more(context, run))


def _stands_for_the_alert(context: Context, typed: Subjects) -> bool:
    """ "Who changed it?" under an alert asks the same as "who changed anything?"."""
    it, alerted, sentence = context.topic.it, context.topic.alerted, context.sentence
    if not (it and alerted and (sentence.says("it") or sentence.tokens[-1].key in ("this", "that"))):
        return False
    return typed == _each_type(it) and set(it.entries) <= set(alerted.entries)


def _may_want_one_more(context: Context, run: Run) -> bool:
    """ "And the next one?" asks for the one after the last answer, which NetBox still has as free."""
    last = context.topic.last
    is_repeated = isinstance(last, Run) and last.report == run.report and run.args.get("count", 1) == 1
    return is_repeated and context.sentence.says("next")


def _or_implied(
    context: Context, spec: ReportSpec, typed: Subjects, is_wide: bool, slots: dict[str, Any]
) -> list[Subjects]:
    """With no subject in the words, the thread's."""
    topic = context.topic
    it, those = topic.it, topic.those
    if typed or not (spec.needs_subject or spec.phrasing.follows_the_thread):
        return [typed]
    is_about_a_list = those is not None and (it is None or set(it.types) <= set(CATEGORIES) - set(SCOPE_TYPES))
    implied = (those,) if those and is_about_a_list else _each_type(it) if it else ()
    if topic.alerted and it:
        if not set(it.entries) <= set(topic.alerted.entries):
            return []  # only a pronoun can stand for something that the last answer brought up
        implied = _of_the_alert(context, spec) or implied
    if spec.needs_subject:
        return [implied] if implied and not is_wide else []
    is_wide |= isinstance(topic.last, Run) and topic.last.report == spec.name and not topic.last.subjects
    if is_wide or "name" in slots or not implied or subjects_for(context, spec, implied) is None:
        return [()]
    if is_about_a_list:
        return [implied, ()]
    readings = [tuple(Things(each.type, (Test("id", each.named, inherited=True),)) for each in implied)]
    if those and implied[0].type in (DEVICE, VM) and those.type != implied[0].type:
        readings.append((those,))  # the VMs that were listed, or their host
    # What someone did, or what was deleted, is as likely asked of all NetBox.
    return [*readings, ()] if "user" in slots or "action" in slots else readings


def _of_the_alert(context: Context, spec: ReportSpec) -> Subjects:
    """For a report that also takes what lies around an alert. A port's device has a history of its own."""
    topic, types = context.topic, spec.phrasing.takes_around
    if not (types and topic.alerted):
        return ()
    entries = (*topic.alerted.entries, *(entry for entry in topic.around if entry.type in types))
    return _each_type(replace(topic.alerted, entries=entries))


def _with_arguments(spec: ReportSpec, run: Run, earlier: Run | None) -> Iterator[Run]:
    args: dict[str, Any] = {}
    evidence: Evidence = ()
    for name, value in run.args.items():
        if name == "having":
            ids = [str(entry.ref.id) for things in run.subjects for each in things.named for entry in each.found]
            evidence += ((value, {"device_id": ids}),)
        elif isinstance(value, Vouched):
            args[name], evidence = value.value, evidence + value.evidence
        elif not callable(value):
            args[name] = value
        elif len(run.subjects) == 1 and (of_subject := value(run.subjects[0])):
            args |= of_subject
        else:
            return
    subject = run.subjects[0] if run.subjects else None
    situation = Situation(
        subject_type=subject.type if subject else None,
        is_plural=bool(subject and subject.plural),
        is_narrowed=bool(subject and (subject.named or any(test != ANYWHERE for test in subject.tests))),
        row_type=run.rows.type if run.rows else None,
        are_rows_narrowed=bool(run.rows and run.rows.tests),
        earlier=earlier.args if earlier else {},
    )
    if (finished := spec.phrasing.finish(args, situation)) is not None:
        rows = run.rows if run.rows and run.rows.tests else None
        yield Run(run.report, run.subjects, {**(earlier.args if earlier else {}), **finished}, rows, evidence)


def _register(spec: ReportSpec) -> None:
    phrasing = spec.phrasing

    @frame("question", *phrasing.frames, named=phrasing.words)
    def asked(context: Context, **slots: Any) -> Iterator[Run]:
        return _runs(context, spec, slots, None)

    @frame("follow_up", *(f"[<and_now>] [<only>] ({each})" for each in phrasing.follow_ups), named=phrasing.words)
    def followed_up(context: Context, **slots: Any) -> Iterator[Run]:
        last = context.topic.last
        if isinstance(last, Run) and last.report == spec.name:
            # "Only before May" narrows the last period, whereas "and in May" replaces it.
            narrows_a_period = "past" in slots and last.args.get("since") and context.sentence.says("only", "just")
            yield from [] if narrows_a_period else _runs(context, spec, slots, last)


for _spec in REPORTS.values():
    _register(_spec)
