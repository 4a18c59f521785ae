"""A request to change NetBox is refused, with links to NetBox's own forms. Only a whole request fills them in."""

import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlencode

from orchestration.conversation.choosing import pick_one
from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import Turn, Unsure
from orchestration.errors import Forbidden, NotFound, OverLimit
from orchestration.names.entries import Entry, distinct_labels
from orchestration.names.index import CATEGORIES
from orchestration.netbox.schema.versions.forms import in_form_units, site_as_scope
from orchestration.objects.attributes import spoken, with_unit
from orchestration.objects.type_names import ADDRESS, DEVICE, OBJECT_TYPE, PREFIX
from orchestration.reply import Action, Reply, suggestion
from orchestration.text.wording import listed, shortened
from orchestration.understand.context import Context, Topic, topics_of
from orchestration.understand.frames import GRAMMAR
from orchestration.understand.frames.requests import Request, Value, Verb
from orchestration.understand.lookups import look_up_addresses
from orchestration.understand.meanings import Name, parts
from orchestration.understand.patterns import Parser
from orchestration.understand.words.spans import LITERALS, Sentence
from orchestration.understand.words.tokens import PAUSE

READ_ONLY = "I only read NetBox, so I can't make that change."
_NOT_WHOLE = "I couldn't turn the whole request into the form's fields"
_MOST_LINKS = 10
_LONGEST_URL = 3000  # Slack's limit for a button
_ASKING = "what which who where when why how is are does do any anything if".split()
_CODES = ("identifier", "length", *LITERALS)
# After these a verb changes nothing: "add up", "create a list", "set of", "remove the offline ones".
_NO_CHANGE = re.compile(
    r"((a|an|me a) )?(\w+ )?(list|report|table|csv|chart|graph|summary|diagram|spreadsheet|column|filter|total|ticket"
    r"|reminder)s?\b"
    r"|(of|on|by|for|and|or|me|us|is|are|history|log|dates?|events|,)( |$)|(\w+ )?(date|reason|history) (of|for)\b"
    r"|up\b(?! (a|an|new) )|.*\b(ones|together)\b|$"
)

Values = dict[str, Value | Entry]


async def refusal_of_request(turn: Turn, sentence: Sentence, focus: Focus) -> Reply | None:
    """For a request whose every word is understood. Raises `NeedsChoice`."""
    parsers = await _parsers(turn, sentence, focus)
    if not (requests := _requests(parsers)):
        return None
    request = requests[0]
    targets = list(dict.fromkeys(entry for each in requests for name in each.targets for entry in name.found))
    if missing := next((name for name in parts(request, Name) if not name.found), None):
        noun = "" if missing.sought[1:] else f"{turn.netbox.schema.types[missing.sought[0]].singular} "
        why = missing.absence.removesuffix(".") or f"I found no {noun}“{missing.text}” in NetBox"
        return _plain(turn, request.verb, request.type, targets, why)
    if not _has_forms(turn, request.verb, request.type, targets) and turn.netbox.web_root:
        return _plain(turn, request.verb, request.type, targets, "I don't know where this plugin keeps its pages")
    if requests[1:] or request.verb == "delete" or not turn.netbox.web_root:
        return _plain(turn, request.verb, request.type, targets, "the request can be read in more than one way")
    return await _filled(turn, request, targets, parsers[0].sentence)


async def refusal_of_order(turn: Turn, sentence: Sentence, focus: Focus) -> Reply | None:
    """For a message that is no question and no whole request. Raises `Unsure` if it may only be a remark."""
    parser = (await _parsers(turn, sentence, focus))[0]
    with suppress(OverLimit):
        for wish in parser.whole("wish")[:1]:
            headline = "I can't tell whether that asks for a change to NetBox. Did you mean this?"
            raise Unsure(Reply(kind="unsure", headline=headline, actions=[suggestion(wish)]), keeps_focus=False)
        if order := _order(parser, focus):
            refusal = _of_its_object(turn, parser, *order)
            if turn.model:  # it may find a question there, or reword the request so that it fills a form
                raise Unsure(refusal, keeps_focus=False)
            return refusal
    return None


async def is_an_order(turn: Turn, sentence: Sentence, focus: Focus) -> bool:
    parsers = await _parsers(turn, sentence, focus)
    return bool(_requests(parsers) or _order(parsers[0], focus))


async def _parsers(turn: Turn, sentence: Sentence, focus: Focus) -> list[Parser]:
    def parsers(sentence: Sentence) -> list[Parser]:
        topics, *rivals = topics_of(turn, focus)
        topics = [Topic()] if rivals else topics  # no form for an "it" that could be one of several
        return [Parser(GRAMMAR, sentence, Context(turn, sentence, topic)) for topic in topics]

    # A question about an address is spared the look-up.
    found = parsers(sentence)
    if any(span.shape == "address" for span in sentence.spans) and (_requests(found) or _order(found[0], focus)):
        return parsers(await look_up_addresses(turn, sentence))
    return found


def _requests(parsers: Sequence[Parser]) -> list[Request]:
    """The best names, and then the least free text: a phrase that is a field's value ends a name."""

    def doubt(request: Request) -> tuple[int, int]:
        return max((name.doubt for name in parts(request, Name)), default=0), -len(request.values)

    with suppress(OverLimit):
        for parser in parsers:
            if found := parser.whole("request"):
                return [request for request in found if doubt(request) == min(map(doubt, found))]
    return []


def _order(parser: Parser, focus: Focus) -> tuple[Verb, int] | None:
    """The verb of a clause that surely bids a change, and where that clause starts."""
    sentence = parser.sentence
    keys = [token.key for token in sentence.tokens]
    joins = (PAUSE,) if keys and keys[0] in (*_ASKING, "list", "show", "count") else (PAUSE, "and", "then", "so")
    starts = [0, *(index + 1 for index, key in enumerate(keys[:-1]) if key in joins)]
    for start in starts:
        # "I need to move sw01, where is there room?" only gives a reason for asking.
        if any(keys[later] in _ASKING and keys[later - 1] == PAUSE for later in starts if later > start):
            continue
        for end, verb in parser.read("order", start):
            last = sentence.ending_at(end)
            has_its_object = keys[end - 1] in ("it", "them") or any(s.names or s.ports or s.fields for s in last)
            rest = [span for span in sentence.spans if span.start >= start]
            is_about_netbox = any(span.is_vocabulary or span.names or span.shape in _CODES for span in rest)
            is_about_netbox |= bool({"it", "them", "those", "everything", "netbox"} & set(keys[start:]))
            if focus.plan and keys[end - 1] in ("add", "remove") and _may_adjust_an_answer(sentence):
                continue
            if is_about_netbox and (has_its_object or not _NO_CHANGE.match(" ".join(keys[end:]))):
                return verb, start
    return None


def _may_adjust_an_answer(sentence: Sentence) -> bool:
    """ "Add the serial" and "remove Lisbon" are as likely about the last list as about NetBox."""
    names_one = any(entry.type not in CATEGORIES for span in sentence.spans for entry in span.entries)
    has_a_code = any(token.shape not in ("word", "mark") for token in sentence.tokens)
    return not (names_one or has_a_code or sentence.says("a", "an", "new", "it", "its", "netbox"))


def _of_its_object(turn: Turn, parser: Parser, verb: Verb, start: int) -> Reply:
    """Links the first thing that the order names. What stands before it tells whether the order is about all of it."""
    sentence = parser.sentence
    opening = min(end for end, _ in parser.read("order", start))
    for at in range(start + 1, len(sentence.tokens)):
        before = [span for span in sentence.spans if start < span.start and span.end <= at]
        if verb == "add" and at == opening:
            shape = {"address": ADDRESS, "prefix": PREFIX}.get(sentence.tokens[at].shape)
            kind = shape or next((kind for _, (kind, _) in reversed(parser.read("new_kind", at))), None)
            if kind and not sentence.says("reserve rack"):
                return _plain(turn, verb, kind, [], _NOT_WHOLE)
        _, targets = max(parser.read("targets", at), key=lambda match: match[0], default=(0, ()))
        entries = [entry for name in targets for entry in name.entries if entry.type not in CATEGORIES]
        # In "sw01 is dead, delete it", the thread's subject is not meant.
        if any(name.sought or (name.together and start) for name in targets):
            break
        if not entries and any(span.ports for span in sentence.starting_at[at]):
            break
        if entries:
            changes_a_field = any((span.fields and not span.noun) or span.noun == "extras.tag" for span in before)
            is_an_edit = changes_a_field or (verb == "edit" and not any(span.noun or span.roles for span in before))
            return _plain(turn, "edit" if is_an_edit else "delete", "", entries, _NOT_WHOLE)
    return _plain(turn, "edit", "", [], "")


def _plain(turn: Turn, verb: Verb, kind: str, targets: Sequence[Entry], why: str) -> Reply:
    reply = _reply(_links(turn, verb, kind, targets, {}), targets)
    if not reply.actions:
        reply.headline += " Make it in NetBox, under your own login."
        reply.notes = [f"No form is filled in, because {why or 'I am not certain which object is to change, or how'}."]
        reply.link = turn.netbox.web_root
        reply.actions = [Action(label="Open NetBox", kind="link", text=reply.link)] if reply.link else []
    elif verb == "delete":
        reply.headline += " Make it in NetBox, under your own login."
    else:
        reply.headline += f" The form is not filled in, because {why}."
    return reply


async def _filled(turn: Turn, request: Request, targets: Sequence[Entry], sentence: Sentence) -> Reply:
    object_type = turn.netbox.schema.types[request.type]
    values, notes, version = _settled(turn, request, targets), [], turn.netbox.schema.version
    query = {field: str(value.ref.id if isinstance(value, Entry) else value) for field, value in values.items()}
    if query.get("enabled") == "False":
        query["enabled"] = ""  # any text ticks the box
    if isinstance(scope := values.get("scope"), Entry):
        del query["scope"]
        type_id = await _id_of_type(turn, scope.type)
        if in_form := site_as_scope(version, scope.ref.id, type_id, adding=request.verb == "add"):
            query |= in_form
        else:
            del values["scope"]
            notes.append(f"Choose {scope.ref.label} as the scope yourself: I can't put that in a link to this NetBox.")
    for field, name in request.values:
        if field == "role" and field not in values and isinstance(name, Name):
            notes.append(f"Choose the role yourself: {len(name.found)} match “{name.text}”.")
    if request.type == ADDRESS and "/" not in str(values.get("address", "/")):
        notes.append("Add the prefix length to the address: NetBox needs one.")
    for span in sentence.spans if request.verb == "add" else ():
        if span.text in values.values() and span.shape != "word":
            notes += [f"NetBox already has {each.qualified}." for each in span.entries if each.type == request.type][:1]

    actions = _links(turn, request.verb, request.type, targets, in_form_units(version, request.type, query))
    if any(len(action.text) > _LONGEST_URL for action in actions):
        return _plain(turn, request.verb, request.type, targets, "the text is too long for a link")
    reply = _reply(actions, targets)
    said = listed((_said(spoken(object_type, field), field, value) for field, value in values.items()), most=20)
    forms = "Each form is" if actions[1:] else "The form is"
    reply.headline += f" {forms} filled in with {said}." if said else " Make it in NetBox, under your own login."
    reply.notes += [*notes, "Check it before you save: nothing changes until you do, under your own rights."]
    return reply


def _settled(turn: Turn, request: Request, targets: Sequence[Entry]) -> Values:
    """One object for each name. Of racks that share a name, the one at the site in question is meant."""
    values: Values = dict(request.values)
    names = {field: name for field, name in request.values if isinstance(name, Name)}
    said_site = names.get("site") or names.get("scope")
    sites = {each.ref for each in said_site.found} if said_site else {each.context.get("site") for each in targets}
    for field, name in names.items():
        found = [entry for entry in name.found if entry.context.get("site") in sites - {None}] or name.found
        if field == "role" and request.verb == "add" and found[1:]:  # "a switch" does not say which kind
            del values[field]
        else:
            values[field] = pick_one(turn, name.text, found)
    return _with_its_place(values, targets) if request.type == DEVICE else values


def _with_its_place(values: Values, targets: Sequence[Entry]) -> Values:
    """A device goes to its rack's site and location, and what it leaves behind must not stay in the form."""
    levels = ["site", "location", "rack", "position"]
    field = next((level for level in reversed(levels[:3]) if level in values), "")
    place = values.get(field)
    if not isinstance(place, Entry) or (targets and all(each.context.get(field) == place.ref for each in targets)):
        return values
    implied: Values = {}
    for level in levels:
        ref = place.context.get(level)
        if level == "position" or {each.context.get(level) for each in targets} != {ref}:
            implied |= {level: Entry(ref)} if ref else {level: ""} if targets else {}
    implied |= {"face": ""} if targets and field != "rack" else {}
    return values | {level: value for level, value in implied.items() if level not in values}


async def _id_of_type(turn: Turn, kind: str) -> str | None:
    if OBJECT_TYPE not in turn.netbox.schema.types:
        return None
    app, _, model = kind.partition(".")
    with suppress(Forbidden, NotFound):
        for item in await turn.netbox.all(OBJECT_TYPE, {"app_label": [app], "model": [model]}, fields=["id"]):
            return str(item["id"])
    return None


def _said(title: str, field: str, value: Value | Entry) -> str:
    if field == "enabled":
        return f"“Enabled” {'on' if str(value) == 'True' else 'off'}"
    if isinstance(value, Entry):
        return f"{title} {value.qualified if field == 'rack' else value.ref.label}"
    if isinstance(value, int | float):
        return f"{title} {value if field in ('vid', 'mtu') else with_unit(field, value)}"
    return f"{title} “{shortened(str(value), 80)}”" if value else f"no {title}"


def _has_forms(turn: Turn, verb: Verb, kind: str, targets: Sequence[Entry]) -> bool:
    kinds = [kind] if verb == "add" else [each.type for each in targets]
    return all(turn.netbox.schema.types[each].has_web_pages for each in kinds)


def _links(turn: Turn, verb: Verb, kind: str, targets: Sequence[Entry], query: dict[str, str]) -> list[Action]:
    netbox, search = turn.netbox, f"?{urlencode(query)}" if query else ""
    if not netbox.web_root or not _has_forms(turn, verb, kind, targets):
        return []
    if verb == "add":
        url = f"{netbox.list_link(kind, {})}add/{search}"
        return [Action(label=f"Add {netbox.schema.types[kind].singular} in NetBox", kind="link", text=url)]
    word, page = ("Open", "") if verb == "delete" else ("Edit", f"edit/{search}")
    labels = [each.ref.label for each in targets]
    labels = labels if len(set(labels)) == len(labels) else distinct_labels(netbox, targets)
    return [
        Action(label=f"{word} {label} in NetBox", kind="link", text=f"{netbox.link(each.type, each.ref.id)}{page}")
        for each, label in zip(targets, labels, strict=True)
    ]


def _reply(actions: list[Action], targets: Sequence[Entry]) -> Reply:
    notes = [f"Only the first {_MOST_LINKS} of {len(actions)} have a link."] if actions[_MOST_LINKS:] else []
    subjects = [each.ref for each in targets] if len(targets) == 1 else []
    return Reply(kind="refusal", headline=READ_ONLY, actions=actions[:_MOST_LINKS], notes=notes, subjects=subjects)
