"""A reading in words that the grammar reads back, so that a button both says and teaches its question."""

import re

from orchestration.conversation.turn import Turn
from orchestration.names.index import CATEGORIES
from orchestration.objects.attributes import spoken
from orchestration.objects.plugin_links import is_only_a_link
from orchestration.objects.type_names import ADDRESS, DEVICE, PREFIX, SITE, VLAN, VM, VM_INTERFACE
from orchestration.reports.catalog import REPORTS
from orchestration.text.ports import PORT_TYPES
from orchestration.text.wording import figure, listed
from orchestration.understand.meanings import ANYWHERE, Linked, Name, Query, Run, Test, Things
from orchestration.understand.words.plugin_words import certain_noun
from orchestration.understand.words.vocabulary import FLAGS, plural_of

_KNOWN_BY_SHAPE = (DEVICE, VM, SITE, ADDRESS, PREFIX, VM_INTERFACE, *PORT_TYPES)  # their names need no noun
_PREPOSITIONS = {
    **dict.fromkeys(["region", "site_group", "location", "rack", "cluster", "vrf", "group", "parent", "within"], "in"),
    **dict.fromkeys(["device", "virtual_machine", "interface", "vlan"], "on"),
    "site": "at",
    "within_include": "matching",
    "provider": "from",
    "manufacturer": "from",
}
_OPERATORS = {"gt": "over", "gte": "at least", "lt": "under", "lte": "at most", "is": ""}
_TEXT_OPERATORS = {"contains": "containing", "starts": "starting with", "ends": "ending with", "is": "="}
_UNITS = {"memory": " MB", "disk": " MB", "commit_rate": " kbps", "speed": " kbps", "port_speed": " kbps"}


def label_of(turn: Turn, reading: Query | Run) -> str:
    if isinstance(reading, Run):
        subjects = listed(say(turn, things) for things in reading.subjects) or "anywhere"
        args = {name: value.text if isinstance(value, Name) else value for name, value in reading.args.items()}
        args.pop("lead", None)  # it only words the headline
        if own_label := REPORTS[reading.report].phrasing.label:
            return own_label(subjects, args)
        given = ", ".join(f"{name} {value}" for name, value in args.items() if isinstance(value, str | int))
        question = f"{REPORTS[reading.report].phrasing.title or reading.report.replace('_', ' ')} {subjects}"
        return f"{question} ({given})" if given else question
    form, things = reading.form, say(turn, reading.things)
    object_type = turn.netbox.schema.types[reading.things.type]
    fields = listed(spoken(object_type, name) for name in form.get("fields", ()))
    by = spoken(object_type, form["group_by"]) if "group_by" in form else ""
    total = f"{'average' if form.get('average') else 'total'} {fields or 'number'} of {things}"
    match form.get("show"):
        case "count":
            return f"how many {things}"
        case "sum":
            return f"{total} per {by}" if by else total
        case "group" if "limit" in form:
            groups = say(turn, reading.among) if reading.among else by
            return f"which {groups} has the {'fewest' if form.get('fewest') else 'most'} {things}"
        case "group":
            return f"{total} by {by}" if fields else f"{things} by {by}"
        case "share" | "all" if reading.among:
            said = " and ".join(_after(turn, reading.things, test) for test in reading.things.tests)
            whole = say(turn, reading.among)
            return f"are all {whole} {said}" if form["show"] == "all" else f"what share of {whole} are {said}"
    for key in form.get("order", ()):
        field, is_descending = spoken(object_type, key.lstrip("-")), key.startswith("-")
        if "limit" in form:
            return f"{'top' if is_descending else 'bottom'} {form['limit']} {things} by {field}"
        return f"{things} sorted by {field}" + (" descending" if is_descending else "")
    return f"{fields} of {things}" if fields else things


def say(turn: Turn, things: Things) -> str:
    if things.named:
        return listed(_name(turn, name, with_noun=True) for name in things.named)
    object_type = turn.netbox.schema.types[things.type]
    match things.tests:
        case (Test(field="id", values=(Linked(things=owner, column=column),), negate=False),) if (
            things.origin == "fact"
        ):
            return f"the {spoken(turn.netbox.schema.types[owner.type], column)} of {say(turn, owner)}"
    noun, before, after = certain_noun(turn.netbox.schema, object_type, plural=things.plural), [], []
    for test in sorted(things.tests, key=_goes_last):
        roles = [value for value in test.values if isinstance(value, Name) and test.field == "role" and not test.negate]
        if roles and things.type == DEVICE:
            words = [_as_a_noun(name) for name in roles]
            noun = listed(word if word.endswith("s") or not things.plural else plural_of(word) for word in words)
        elif word := _adjective(test):
            before.append(word)
        elif test.field != "kind":
            after.append(_after(turn, things, test))
    return " ".join([*before, noun, *after])


def _goes_last(test: Test) -> bool:
    """A condition with a noun of its own, because whatever followed it could be taken to describe that noun."""
    return any(isinstance(value, Linked) for value in test.values) or (test.negate and test.field in ("role", "id"))


def _as_a_noun(role: Name) -> str:
    if role.doubt:
        return f"{listed((entry.ref.label for entry in role.found), 'or')} devices"
    return role.found[0].ref.label if len(role.found) == 1 and role.text != role.text.lower() else role.text


def _adjective(test: Test) -> str:
    words = [value for value in test.values if isinstance(value, str)]
    if test.field in ("status", "type") and words and not test.negate:
        families = dict.fromkeys(re.sub(r"(?<=\dg)base-.*|(?<=^dac|^smf|^mmf)-.*", "", word) for word in words)
        return " or ".join(families if len(words) > 3 else words)
    if test.field in ("family", "mask_length") and not test.negate:
        return f"{'IPv' if test.field == 'family' else '/'}{str(test.values[0]).removeprefix('ipv')}"
    flags = (word for word, flag in FLAGS.items() if flag == (test.field, test.values, test.negate))
    return next(flags, "") if test.field not in ("status", "kind") else ""


def _after(turn: Turn, things: Things, test: Test) -> str:
    if test == ANYWHERE:
        return "anywhere"
    field, no = spoken(turn.netbox.schema.types[things.type], test.field), "not " if test.negate else ""
    if test.op == "empty":
        article = "an" if field.startswith(("a", "e", "i", "o")) else "a"
        return f"with {article} {field}" if test.negate else f"with no {field}"
    first = test.values[0]
    if isinstance(first, Linked):
        return _linked(turn, things, test, first)
    if isinstance(first, Name):
        names = [value for value in test.values if isinstance(value, Name)]
        text = listed((_name(turn, name, with_noun=test.field != "tag") for name in names), "or")
        if test.field == "id":
            return f"except {text}" if test.negate else f"of {text}"
        if (test.field, things.type) == ("role", DEVICE) and test.negate:
            return f"except {listed(map(_as_a_noun, names))}"
        if test.field in ("role", "platform", "device_type", "type"):
            return f"{no}with {field} {listed((_name(turn, name, with_noun=False) for name in names), 'or')}"
        return f"{no}{'tagged' if test.field == 'tag' else _PREPOSITIONS.get(test.field, 'of')} {text}"
    if test.field in _PREPOSITIONS:
        return f"{no}{_PREPOSITIONS[test.field]} {first}"
    if word := _adjective(Test(test.field, test.values)):
        return f"{no}{word}"
    if isinstance(first, bool):
        return f"{no}with {field} {str(first).lower()}"
    if isinstance(first, int | float):
        return " ".join(f"{no}with {field} {_OPERATORS[test.op]} {figure(first)}{_UNITS.get(test.field, '')}".split())
    if re.match(r"\d{4}-\d\d-\d\d", first):
        return f"{no}with {field} {'since' if test.op.startswith('g') else 'before'} {first[:10]}"
    texts = listed((f'"{value}"' for value in test.values), "or")
    return f"{no}with {field} {_TEXT_OPERATORS.get(test.op, '=')} {texts}"


def _linked(turn: Turn, things: Things, test: Test, link: Linked) -> str:
    inner = say(turn, _beyond_a_mere_link(turn, link.things))
    if link.things.type == things.type:
        return f"except ({inner})" if test.negate else f"that are {inner}"
    if link.column == "id":
        preposition = f"{'not ' if test.negate else ''}{_PREPOSITIONS.get(test.field, 'of')}"
        return f"{preposition} ({inner})" if " with " in inner or " at " in inner else f"{preposition} {inner}"
    inner = f"({inner})" if " with " in inner or " tagged " in inner else inner
    if link.at_least > 1:
        return f"with {'fewer than' if test.negate else 'at least'} {link.at_least} {inner}"
    return f"with no {inner}" if test.negate else f"with {inner}"


def _beyond_a_mere_link(turn: Turn, things: Things) -> Things:
    """Assignments that have a contract are spoken of as contracts."""
    via = turn.netbox.schema.types[things.type]
    match things.tests:
        case (Test(field=field, op="empty", negate=True),) if is_only_a_link(via) and field in via.fields:
            return Things(related) if (related := via.fields[field].related) else things
    return things


def _name(turn: Turn, name: Name, *, with_noun: bool) -> str:
    kind = name.types[0]
    if kind == VLAN and name.text.isdigit():
        text = name.text
    else:
        is_several = name.together and name.cued and len(name.found) > 1
        text = listed(e.ref.label for e in name.found) if is_several or len(name.found) == 1 else name.text
    if (
        len(name.found) == 1
        and kind not in CATEGORIES
        and len(turn.directory.exact(name.found[0].ref.label, [kind])) > 1
    ):
        place = turn.directory.entry(name.found[0].ref).context.get("site")
        text += f" in {place.label}" if place else ""
    elif len(name.found) == 1 and kind in (PREFIX, ADDRESS) and (vrf := name.found[0].context.get("vrf")):
        text += f" in VRF {vrf.label}"
    needs_noun = with_noun and kind not in _KNOWN_BY_SHAPE and (name.found or name.cued)
    if name.code in ("serial", "asset_tag") and name.sought:
        return f"{name.code.replace('_', ' ')} {text}"
    return f"{turn.netbox.schema.types[kind].singular} {text}" if needs_noun else text
