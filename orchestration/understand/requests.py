"""Requests to change NetBox. Each is refused, with a link to NetBox's own form filled in as far as the words allow."""

from collections.abc import Sequence
from urllib.parse import urlencode

from orchestration.conversation.turn import Turn
from orchestration.errors import NotFound
from orchestration.execution.resolve import narrowed
from orchestration.netbox.schema.types import ObjectType
from orchestration.objects.attributes import spoken
from orchestration.objects.type_names import ADDRESS, DEVICE, name_field
from orchestration.reply import Action, Reply
from orchestration.steps import Ref
from orchestration.text.wording import listed
from orchestration.understand.clauses import is_question, split
from orchestration.understand.conditions import field_on, plain_choice
from orchestration.understand.naming import hints_in
from orchestration.understand.spans import Sentence, Span

_READ_ONLY = "I only read NetBox, so I can't make that change."
_ADDING = frozenset({"add", "create", "reserve", "allocate", "register", "provision", "book", "claim", "grab"})
_DELETING = frozenset({"delete", "remove", "purge", "erase", "nuke", "release"})
_STATUS_VERBS = {"decommission": "decommissioning", "decom": "decommissioning", "reserve": "reserved"}
_BEFORE_AN_ORDER = ("and", "then", "you", "please", "pls")
_PADDING = ("filler", "pause", "and", "only")
_POLITE = frozenset({"go", "ahead", "lets", "to", "now", "then", "also", "someone", "somebody", "like"})

Values = dict[str, tuple[str, str]]  # form field to its value and how that reads


def write_verb(sentence: Sentence) -> Span | None:
    """The verb of an order to change something: "set sw01 offline", but not "who set sw01 offline"."""
    clauses = split(sentence)
    for clause in clauses:
        verb = clause.first(lambda span: span.has("write") or not (span.has(*_PADDING) or span.key in _POLITE))
        if verb and _is_an_order(clause, verb, any(is_question(other) for other in clauses if other is not clause)):
            return verb
    verbs = Sentence(span for span in sentence if span.has("write") and not span.fields and not span.choice)
    return verbs.first(lambda span: sentence.beside(span, -1).key in _BEFORE_AN_ORDER)


def _is_an_order(clause: Sentence, verb: Span, asks_too: bool) -> bool:
    if not verb.has("write") or clause.beside(verb, 1).key in ("of", "for", "on", "and", "by", ""):
        return False
    names_one = any(span.entries and not span.is_role for span in clause) and not any(span.plural for span in clause)
    if verb.choice and (not names_one or clause.has("those") or is_question(clause)):
        return False  # "shut ports on sw01" describes them
    narrows = verb.key == "remove" and any(span.key == "ones" for span in clause)
    states_a_plan = verb.has("outage") or any(span.key in ("i", "we", "need", "want") for span in clause)
    return not narrows and not (asks_too and states_a_plan)


def refuse_write(turn: Turn, sentence: Sentence, verb: Span) -> Reply:
    rest = Sentence(span for span in sentence[sentence.index(verb) + 1 :])
    try:
        form = _add_form(turn, rest, verb) if verb.key in _ADDING else None
        form = form or _edit_form(turn, rest, verb)
    except NotFound:
        form = None
    if form is None or not turn.netbox.web_root:
        reply = Reply(kind="refusal", headline=f"{_READ_ONLY} Make it in NetBox, under your own login.")
        reply.link = turn.netbox.web_root
        return reply
    label, url, values = form
    filled = listed(text for _, text in values.values())
    query = urlencode({name: value for name, (value, _) in values.items()})
    return Reply(
        kind="refusal",
        headline=f"{_READ_ONLY} Use “{label}”{f'. The form is filled in with {filled}' if filled else ''}.",
        notes=["Check it before you save: nothing changes until you do, under your own rights."],
        actions=[Action(label=label, kind="link", text=f"{url}?{query}" if query else url)],
    )


def _add_form(turn: Turn, rest: Sentence, verb: Span) -> tuple[str, str, Values] | None:
    noun = rest.first(lambda span: span.type or span.is_role or span.shape in ("address", "prefix") or span.entries)
    if noun is None or (noun.entries and not (noun.type or noun.is_role or noun.shape == "prefix")):
        return None
    by_shape = {"address": ADDRESS, "prefix": "ipam.prefix"}
    object_type = turn.netbox.schema.types[by_shape.get(noun.shape) or noun.type or DEVICE]
    if noun.type == "extras.tag" or (noun.type == ADDRESS and not any(span.shape == "address" for span in rest)):
        rest = Sentence(span for span in rest if span.shape != "prefix")
    values = _values(turn, object_type, rest, verb)
    own = name_field(object_type.name)
    for span in rest:
        before = rest.beside(span, -1)
        if span.shape in by_shape and by_shape[span.shape] == object_type.name:
            values[own] = (span.text, span.text)
        elif span.shape == "number" and "vid" in object_type.fields and before is noun:
            values["vid"] = (span.value, f"VLAN ID {span.value}")
        elif before.has("named") or (before is noun and span.is_unknown and span.shape != "word"):
            values[own] = (span.text, f"{spoken(object_type, own)} {span.text}")
    return f"Add {object_type.singular} in NetBox", f"{turn.netbox.list_link(object_type.name, {})}add/", values


def _edit_form(turn: Turn, rest: Sentence, verb: Span) -> tuple[str, str, Values] | None:
    named = Sentence(span for span in rest if span.entries and span.entries[0].type != "extras.tag")
    subject = named.first(lambda span: not span.is_role)
    if subject is None:
        return None
    entries = subject.entries[:1] if subject.recalled else narrowed(subject.entries, hints_in(turn, rest))
    if len(entries) != 1:
        return None
    target = entries[0].ref
    page = turn.netbox.link(target.type, target.id)
    if verb.key in _DELETING:
        # "Remove the tag from sw01" must not lead to the page that deletes sw01.
        whole = rest.leftovers()[0] is subject or rest.leftovers()[0].type == target.type
        label, url = (f"Open {target.label} in NetBox", page) if whole else (f"Edit {target.label}", f"{page}edit/")
        return label, str(url), {}
    object_type = turn.netbox.schema.types[target.type]
    own_place = [entries[0].context["site"]] if "site" in entries[0].context else []
    wanted = Sentence(span for span in rest if span is not subject and not any(e.ref in own_place for e in span.names))
    values = _values(turn, object_type, wanted, verb, own_place)
    literals = Sentence(span for span in wanted if span.is_unknown or span.shape == "number")
    new = literals.first(lambda span: wanted.beside(span, -1).key in ("to", "set to"))
    said = next((name for span in wanted if (name := field_on(object_type, span))), None)
    field = name_field(target.type) if verb.key == "rename" else said
    spec = object_type.fields.get(field or "")
    if new and field and spec and spec.kind in ("text", "number"):
        values[field] = (new.text, f"{spoken(object_type, field)} {new.text}")
    return f"Edit {target.label} in NetBox", f"{page}edit/", values


def _values(turn: Turn, object_type: ObjectType, spans: Sentence, verb: Span, places: Sequence[Ref] = ()) -> Values:
    values: Values = {}
    status = Span(_STATUS_VERBS.get(verb.key, ""), _STATUS_VERBS.get(verb.key, ""))
    for span in [status, *spans]:
        if span is not status and spans.beside(span, -1, "filler").key in ("from", "not", "named", "called"):
            continue
        if choice := plain_choice(object_type, span):
            values[choice[0]] = (choice[1], f"{spoken(object_type, choice[0])} {choice[1]}")
        for name, spec in object_type.fields.items():
            entries = [entry for entry in span.names if entry.type == spec.related and spec.kind == "object"]
            entries = narrowed(entries, hints_in(turn, spans) or list(places))
            if len(entries) == 1 and not span.recalled:
                values[name] = (str(entries[0].ref.id), f"{spoken(object_type, name)} {entries[0].ref.label}")
                site = entries[0].context.get("site")
                if site and site not in places and "site" in object_type.fields:
                    values.setdefault("site", (str(site.id), f"site {site.label}"))
                break
    return values
