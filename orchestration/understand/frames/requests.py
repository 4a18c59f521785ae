"""Requests to change NetBox: a whole `request`, the opening of an `order`, and a `wish` that may be neither."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

from orchestration.names.index import CATEGORIES
from orchestration.netbox.schema.types import ObjectType
from orchestration.objects import type_names as types
from orchestration.understand.context import Context
from orchestration.understand.frames.grammar import FUNCTION_WORDS, GRAMMAR, frame
from orchestration.understand.frames.names import Names
from orchestration.understand.meanings import Name
from orchestration.understand.words.spans import Span
from orchestration.understand.words.vocabulary import FLAGS, choice_values

RESERVATION = "dcim.rackreservation"
# The fields that each form takes from a link. Tags are left out, because a link would replace those that are there.
FILLABLE = {
    types.DEVICE: "name status role device_type platform serial asset_tag site location rack position face tenant",
    types.VM: "name status role platform site cluster device vcpus memory disk tenant",
    types.INTERFACE: "name device label enabled mtu speed",
    types.VM_INTERFACE: "name virtual_machine enabled mtu",
    types.RACK: "name status role site location serial asset_tag tenant",
    types.SITE: "name status region facility tenant",
    types.VLAN: "vid name status role site group tenant",
    types.PREFIX: "prefix status role scope vrf tenant",
    types.ADDRESS: "address status vrf dns_name tenant",
    types.CIRCUIT: "cid status provider type commit_rate tenant",
    types.TENANT: "name",
    RESERVATION: "rack units tenant",
}
_PROSE = ("description", "comments")
_HOLDERS = tuple("site scope location rack region cluster device virtual_machine vrf group tenant".split())
_NOT_IN_A_NAME = FUNCTION_WORDS | set("because unless until after before once instead now today tomorrow".split())
_SIGN_OFF = re.compile(r"([\s,.]+(please|pls|thanks|thank you|thx)[.!]*)+$", re.IGNORECASE)

GRAMMAR.name(
    bidding="((ok|okay|so|great|now|then|and|also|just|yes|actually) [,]|go ahead and|lets"
    "|(can|could|would|will) (you|u|someone|somebody)|(i|we) (need|want|have|would like) [you] to|need to)*",
    adding="add|create|register|provision|make [a] new",
    reserving="reserve|book",
    deleting="delete|remove|purge|erase",
    setting="set|change|update|edit|modify|mark|make|put|flip",
    moving="move|relocate|put|assign|reassign",
    becomes="[back] (to|as|=|,)",
    more="([,] [and] {+settings:setting})*",
)


@dataclass(frozen=True)
class Text:
    """Words that are to be stored as they were typed."""

    typed: str
    fits: frozenset[str]  # of "code", "name" and "prose"


@dataclass(frozen=True)
class Setting:
    fields: tuple[str, ...]  # those that it could be for
    said: Name | Text | Span | str  # a `str` is stored as it is


Value = Name | bool | int | float | str
Settings = tuple[Setting, ...]
Verb = Literal["add", "edit", "delete"]


@dataclass(frozen=True)
class Request:
    verb: Verb
    type: str
    targets: tuple[Name, ...] = ()
    values: tuple[tuple[str, Value], ...] = ()


@frame("token", "{span}")
def _token(context: Context, span: Span) -> Iterator[Span]:
    if span.end == span.start + 1:
        yield span


@frame("free_text", "({+words:token})+")
def _free_text(context: Context, words: tuple[Span, ...]) -> Iterator[Text]:
    """Courtesies are no tokens, so the text is cut from the message. Only quotes can end prose before its end."""
    text, tokens, first, last = context.sentence.text, context.sentence.tokens, words[0], words[-1]
    if first is last and text[tokens[first.start].start] in "\"'":
        yield Text(first.text, frozenset({"code", "name", "prose"}))
        return
    links_it = first.key in ("to", "as") and tokens[first.start - 1].key not in ("to", "as", "=", ",")
    if links_it or first.shape in ("mark", "text"):
        return
    start = tokens[first.start - 1].end
    if last.end == len(tokens):
        is_asked = tokens[0].key in ("can", "could", "would", "will")
        yield Text(_SIGN_OFF.sub("", text[start:].rstrip("? " if is_asked else " ")).strip(), frozenset({"prose"}))
    if not any(word.key in _NOT_IN_A_NAME or word.shape == "mark" for word in words):
        fits = {"name", "code"} if first is last else {"name"}
        yield Text(text[start : tokens[last.start].end].strip(), frozenset(fits))


@frame("new_value", "{said:name}", "{said:span}", "{said:free_text}")
def _new_value(context: Context, said: Name | Span | Text) -> Iterator[Name | Span | Text]:
    yield said


@frame("setting", "[with|its] {field:span} [<becomes>|of] {said:new_value}", "[with] {said:span} [of] {field:span}")
def _field_and_value(context: Context, field: Span, said: Name | Span | Text) -> Iterator[Setting]:
    if field.fields:
        yield Setting((*field.fields, *(["scope"] if "site" in field.fields else [])), said)


@frame("setting", "(in|at|on|to|into|for) {name}", "(named|called) {text:free_text}")
def _holder_or_name(context: Context, name: Name | None = None, text: Text | None = None) -> Iterator[Setting]:
    if said := name or text:
        yield Setting(_HOLDERS if name else ("name",), said)


@frame("setting", "[at|in|to] {span}")
def _position(context: Context, span: Span) -> Iterator[Setting]:
    if re.fullmatch(r"r?u\d+", span.key):
        yield Setting(("position",), span)


@frame("setting", "as {span}")
@frame("new_state", "[<becomes>|back|in|into] {span}")
def _state(context: Context, span: Span) -> Iterator[Setting]:
    if span.choice:
        yield Setting(("status", "enabled"), span)


def _stored(object_type: ObjectType, field: str, said: Name | Text | Span | str) -> list[Value]:
    """What the form's field would hold. Nothing if the words are no value of it."""
    spec = object_type.fields[field]
    if isinstance(said, str):
        return [said]
    if isinstance(said, Name):
        related = types.SITE if field == "scope" else spec.related
        return [said.of_type(related)] if related and related in said.types else []
    if isinstance(said, Text):
        needed = "prose" if field in _PROSE else "name" if field in ("name", "label") else "code"
        return [said.typed] if spec.kind == "text" and needed in said.fits else []
    if field == "position" and (unit := re.fullmatch(r"r?u(\d+)", said.key)):
        return [int(unit[1])]
    if spec.kind == "number":  # of two sizes for a disk, the lower is in NetBox's own unit
        return [*said.amount.stored_as(field)[:1]] if said.amount else []
    flagged, values, negate = FLAGS.get(said.key, ("", (), False))
    implied = [each for each in values or () if each in spec.choices or spec.kind == "boolean"]
    return [*(choice_values(object_type, field, said.key) or (implied if flagged == field and not negate else []))]


def _requests(context: Context, request: Request, settings: Settings) -> Iterator[Request]:
    """One for each way to give every setting a field of its own."""
    object_type = context.schema.types[request.type]
    fillable = [*FILLABLE[request.type].split(), *_PROSE] if request.type in FILLABLE else []
    ways = []
    for setting in settings:
        fields = [field for field in setting.fields if field in fillable and field in object_type.fields]
        ways.append([(field, value) for field in fields for value in _stored(object_type, field, setting.said)])
    for values in product(*ways):
        if len(dict(values)) == len(values) and _at_one_site(dict(values)):
            yield replace(request, values=values)


def _at_one_site(values: dict[str, Value]) -> bool:
    if not isinstance(site := values.get("site"), Name) or not site.found:
        return True
    sites = {None, *(entry.ref for entry in site.found)}
    names = [name for name in values.values() if isinstance(name, Name) and name.found]
    return all(any(entry.context.get("site") in sites for entry in name.found) for name in names)


@frame("targets", "{names}")
def _targets(context: Context, names: Names) -> Iterator[tuple[Name, ...]]:
    spans = context.sentence.spans
    lone = [name for name in names.members if any(span.ports and span.text == name.text for span in spans)]
    owners = [entry.context for name in names.members if name not in lone for entry in name.found]
    names_a_device = any(entry.type in (types.DEVICE, types.VM) for span in spans for entry in span.entries)
    # A lone port was looked for on every device in the message, and one of those may be a word of a description.
    if names_a_device and any(entry.context not in owners for name in lone for entry in name.found):
        return
    if names.joined != "or":  # an address stands for its own record, and never for the device that holds it
        yield tuple(replace(name, partial=()) if name.code == "address" else name for name in names.members)


@frame(
    "request",
    "<bidding> <setting> {targets} [,] ({+settings:new_state}|{+settings:setting}) <more>",
    "<bidding> <setting> {field:span} (of|on|for) {targets} <becomes> {said:new_value} <more>",
    "<bidding> <moving> {targets} [from {origin:name}] [back|over] {+settings:setting} <more> {moves=true}",
    "<bidding> rename {targets} (to|as) {said:free_text}",
    "<bidding> (decommission|decom|retire) {targets} {status=decommissioning}",
    "<bidding> (disable|shut|shut down|shutdown) {targets} {enabled=False}",
    "<bidding> (enable|no shut|no shutdown|unshut) {targets} {enabled=True}",
)
def _edit(
    context: Context,
    targets: tuple[Name, ...],
    settings: Settings = (),
    field: Span | None = None,
    said: Name | Span | Text | None = None,
    origin: Name | None = None,
    moves: bool = False,
    **fixed: str,
) -> Iterator[Request]:
    if said:
        settings = (Setting(field.fields if field else ("name",), said), *settings)
    if not moves and settings and settings[0].fields == _HOLDERS:
        return  # "change that to Lisbon" corrects a question
    entries = [entry for name in targets for entry in name.found]
    if origin and not all({each.ref for each in origin.found} & set(entry.context.values()) for entry in entries):
        return
    for kind in dict.fromkeys(kind for name in targets for kind in name.types):
        status = context.schema.types[kind].fields.get("status")
        has_the_status = "status" not in fixed or (status and fixed["status"] in status.choices)
        if has_the_status and all(kind in name.types for name in targets):
            request = Request("edit", kind, tuple(name.of_type(kind) for name in targets))
            yield from _requests(context, request, (*(Setting((k,), v) for k, v in fixed.items()), *settings))


@frame("request", "<bidding> <deleting> {targets} [from netbox {surely=true}]")
def _delete(context: Context, targets: tuple[Name, ...], surely: bool = False) -> Iterator[Request]:
    narrows = context.topic.those and context.sentence.says("remove")  # "remove Lisbon", after a list
    if surely or not narrows:
        yield Request("delete", "", targets)


@frame("new_kind", "[a|an|another] [new] {noun:span}")
def _new(context: Context, noun: Span) -> Iterator[tuple[str, Settings]]:
    if noun.roles:
        roles = tuple(role for role in noun.roles if role in noun.entries) or noun.roles
        yield types.DEVICE, () if noun.noun else (Setting(("role",), Name(noun.text, roles)),)
    # A tag or a journal entry is added to an object, and some types have no form.
    elif noun.noun and not noun.noun.startswith(("extras.", "dcim.cabletermination")):
        yield noun.noun, ()


@frame(
    "request",
    "<bidding> (<adding>|<reserving> {reserved=true}) ({new:new_kind} [{own:token}]|{own:token}) <more> [to netbox]",
)
def _add(
    context: Context,
    new: tuple[str, Settings] | None = None,
    own: Span | None = None,
    settings: Settings = (),
    reserved: bool = False,
) -> Iterator[Request]:
    by_shape = {"address": types.ADDRESS, "prefix": types.PREFIX}.get(own.shape) if own else None
    kind, implied = new or (by_shape, ())
    is_described = own or settings or context.sentence.says("a", "an", "new")  # "add the rack" asks for a column
    if not kind or not is_described or any(span.plural and span.noun == kind for span in context.sentence.spans[:4]):
        return
    is_named = kind not in (types.ADDRESS, types.PREFIX)
    if own and kind == types.VLAN and own.shape == "number":
        implied += (Setting(("vid",), own),)
    elif own and (kind == by_shape or (is_named and own.shape in ("identifier", "text"))):
        implied += (Setting((types.name_field(kind),), own.text),)
    elif own:
        return
    if reserved and is_named and kind != types.VLAN:
        return
    status = [Setting(("status",), "reserved")] if reserved else []
    yield from _requests(context, Request("add", kind), (*implied, *status, *settings))


@frame(
    "request",
    "<bidding> <reserving> [unit|units|u] {low:token} [(to|through) {high:token}] (in|of|on) {name} <more>",
    "<bidding> <reserving> {name} [unit|units|u] {low:token} [(to|through) {high:token}] <more>",
)
def _reserve_units(
    context: Context, name: Name, low: Span, high: Span | None = None, settings: Settings = ()
) -> Iterator[Request]:
    typed = f"{low.text}-{high.text}" if high else low.text
    has_the_word = typed[0].isalpha() or context.sentence.tokens[low.start - 1].key in ("unit", "units", "u")
    if has_the_word and (units := re.fullmatch(r"(?:r?u)?(\d+)(?:-(?:r?u)?(\d+))?", typed.lower())):
        numbers = "-".join(sorted(filter(None, units.groups()), key=int))
        place = (Setting(("rack",), name), Setting(("units",), numbers))
        yield from _requests(context, Request("add", RESERVATION), (*place, *settings))


@frame(
    "order",
    "<bidding> (<adding>|reserve|allocate) {verb=add}",
    "<bidding> (<deleting>|wipe|nuke|unassign|deallocate) {verb=delete}",
    "<bidding> (rename|move|relocate|assign|reassign|decommission|retire|deprecate|disable|enable|no shut|unshut|untag"
    "|disconnect|edit|modify|set) {verb=edit}",
    # These are nouns and adjectives too, as in "tag of", "shut ports" and "change log", so their object must follow.
    "<bidding> (<setting>|tag|label|shut|shut down|shutdown|decom|connect|release) {verb=edit} {then:targets}",
    "<bidding> (change|update|mark|tag|shut|decom) {verb=edit} (all|every|everything|it|them|those|these)",
    "<bidding> (change|update|clear|fix|correct) {verb=edit} [its] {field:span}",
)
def _order(context: Context, verb: Verb, then: tuple[Name, ...] = (), field: Span | None = None) -> Iterator[Verb]:
    corrects = context.sentence.says("make it", "make that", "change that", "change it to", "change this to")
    is_a_kind = any(set(name.types) <= set(CATEGORIES) for name in then)  # "tag pci"
    if not (corrects or is_a_kind) and (field is None or field.fields):
        yield verb


@frame("wish", "{names} (should|must|ought to|needs to|need to|has to) be [marked|set|changed] {state:new_state}")
def _wish(context: Context, names: Names, state: Setting) -> Iterator[str]:
    assert isinstance(state.said, Span)
    yield f"set {' and '.join(name.text for name in names.members)} to {state.said.text}"
