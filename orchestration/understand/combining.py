"""The rules for putting tests together: which may follow which, which replace each other, and their negation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from orchestration.names.entries import Entry
from orchestration.objects.relations import PLACES, link_field
from orchestration.objects.type_names import (
    CIRCUIT,
    DEVICE,
    INTERFACE,
    PREFIX,
    PROVIDER,
    SITE,
    VLAN,
    VM,
    VM_INTERFACE,
)
from orchestration.understand.context import Context
from orchestration.understand.meanings import ANYWHERE, Linked, Name, Test, Things

Tests = tuple[Test, ...]
Condition = Callable[[Things], Iterable[Tests]]  # gives each way in which its words apply to these things

_PLACED_BY = {
    SITE: ("region", "site_group"),
    **dict.fromkeys(["dcim.rack", VLAN, PREFIX, "virtualization.cluster", "dcim.location"], PLACES - {"rack"}),
    **dict.fromkeys([DEVICE, VM, INTERFACE], PLACES),
}


def narrowed(context: Context, things: Things, conditions: Sequence[Condition]) -> list[Things]:
    """Each way in which all the conditions apply."""
    found = _narrowed(context, things, conditions)
    if not found and things.type == INTERFACE:  # people call a VM's interfaces just that
        of_vms = _narrowed(context, replace(things, type=VM_INTERFACE), conditions)
        return [each for each in of_vms if any(test.field == "virtual_machine" for test in each.tests)]
    return found


def _narrowed(context: Context, things: Things, conditions: Sequence[Condition]) -> list[Things]:
    found = [things]
    for condition in conditions:
        found = [
            _with(context, things, each, tests)
            for each in found
            for tests in condition(each)
            if _may_follow(context, each, tests)
        ]
    return found


def _with(context: Context, start: Things, things: Things, tests: Tests) -> Things:
    """ "How many are offline?" after the active ones asks for others. "Of those" does not, and would find none."""
    dropped = [old for old in things.tests if any(excludes(things.type, old, new) for new in tests)]
    is_in_doubt = context.sentence.says("those", "them", "these") or any(old not in start.tests for old in dropped)
    kept = tuple(old for old in things.tests if old not in dropped)
    return replace(things, tests=(*kept, *tests), doubtful=things.doubtful or (bool(dropped) and is_in_doubt))


def excludes(kind: str, one: Test, other: Test) -> bool:
    """Whether no object can pass both."""
    if one.field != other.field or not one.field:
        return False
    if one.negate != other.negate:
        wanted, barred = (other, one) if one.negate else (one, other)
        return one.op == other.op and all(value in _members(barred) for value in _members(wanted))
    holds_many = one.field in ("id", "tag", "contact") or (kind in (CIRCUIT, PROVIDER) and one.field in PLACES)
    if one.negate or holds_many or any(isinstance(value, Linked) for value in (*one.values, *other.values)):
        return False
    if "empty" in (one.op, other.op):
        return one.op != other.op
    if one.op == other.op == "is":
        return not any(value in _members(other) for value in _members(one))
    return _is_above(one, other) or _is_above(other, one)


def _members(test: Test) -> list[object]:
    return [*(entry.ref for entry in _entries(test)), *(each for each in test.values if not isinstance(each, Name))]


def _is_above(one: Test, other: Test) -> bool:
    """Whether all that one comparison allows is above all that the other does."""
    if one.op not in ("gt", "gte", "is") or other.op not in ("lt", "lte", "is"):
        return False
    is_strict = one.op == "gt" or other.op == "lt"
    match one.values[0], other.values[0]:
        case (int() | float() as low, int() | float() as high):
            return low > high or (is_strict and low == high)
        case (str(first), str(last)):  # dates
            return first > last or (is_strict and first == last)
    return False


def _may_follow(context: Context, things: Things, tests: Tests) -> bool:
    pairs = [(old, new) for old in things.tests for new in tests]
    if things.origin != "thread" and any(_clash(*pair) or excludes(things.type, *pair) for pair in pairs):
        return False  # two values for one field are two questions: "Cisco routers and Arista switches"
    if things.type != CIRCUIT and any(_compares(*pair) and not excludes(things.type, *pair) for pair in pairs):
        return False
    if not things.tests or things.origin == "thread" or len(tests) != 1 or not is_place(tests[0]):
        return True
    # In "VMs on hosts in Lisbon" the place is the hosts'. That reading exists too, so this one would only repeat it.
    last, places = things.tests[-1], {entry.ref for entry in _entries(tests[0])}
    match last.values:
        case (Linked(things=inner),) if not last.negate and inner.origin == "noun":
            return not link_field(context.schema, context.type_of(inner), next(iter(places)).type) if places else True
        case (Name() as name,) if not last.negate and not name.together and things.origin == "noun":
            return not any(places & set(entry.context.values()) for entry in name.found if entry.type != SITE)
    return True


def _compares(one: Test, other: Test) -> bool:
    """ "VLANs at Lisbon but not at Porto" compares them by id or name, since no record is at both."""
    is_held_once = one.field == other.field and one.field in ("site", "rack", "device", "cluster", "vrf", "group")
    return is_held_once and one.negate != other.negate and len(_entries(other if one.negate else one)) == 1


def _clash(one: Test, other: Test) -> bool:
    if one.field == other.field and "empty" in (one.op, other.op) and not (other.op == "is" and other.negate):
        return True  # "with status offline" is one condition, and not "with a status" and "offline"
    if (one.field, one.op, one.negate) == ("owner", "empty", True) and other.field == "tenant":
        return True  # likewise "with owner Acme", where the owner is a tenant
    if one.field != other.field or one.field in ("", "tag", "id") or one.op != "is" or other.op != "is":
        return False
    if one.negate or other.negate:
        return one.values == other.values
    return not set(_entries(one)) & set(_entries(other))


def _entries(test: Test) -> list[Entry]:
    return [entry for value in test.values if isinstance(value, Name) for entry in value.found]


def is_place(test: Test) -> bool:
    return test.field in PLACES and not test.negate and bool(_entries(test))


def negated(condition: Condition) -> Condition:
    def opposite(things: Things) -> Iterator[Tests]:
        for tests in condition(things):
            if len(tests) > 1 and ANYWHERE not in tests:  # "not Cisco routers" leaves out only what is both
                yield (Test("id", (Linked(Things(things.type, tests)),), negate=True),)
                if all(test.field in ("id", "tag") and not test.negate for test in tests):  # or "neither"
                    yield tuple(map(_opposite, tests))
            elif len(tests) == 1 and tests[0] != ANYWHERE and not _has_a_stray_place(things, tests[0]):
                yield (_opposite(tests[0]),)

    return opposite


def _has_a_stray_place(things: Things, test: Test) -> bool:
    """In "racks with no devices in Lisbon" the place is the racks'. Were it the devices', all others would count."""
    match test.values:
        case (Linked(things=inner, column=column),) if column != "id" and inner.tests and not test.negate:
            return inner.tests[-1].field in _PLACED_BY.get(things.type, ()) and is_place(inner.tests[-1])
    return False


def _opposite(test: Test) -> Test:
    if len(test.values) == 1 and isinstance(test.values[0], bool) and not test.field.startswith("cf_"):
        return replace(test, values=(not test.values[0],))
    return replace(test, negate=not test.negate, rivals=tuple(map(_opposite, test.rivals)))


def doubted(condition: Condition) -> Condition:
    return lambda things: [tuple(replace(test, doubtful=True) for test in tests) for tests in condition(things)]


def all_of(context: Context, conditions: Sequence[Condition]) -> Condition:
    """The conditions as one, so that a negation can reach over all of them."""

    def condition(things: Things) -> Iterator[Tests]:
        bare = replace(things, tests=(), origin="noun")
        yield from (each.tests for each in _narrowed(context, bare, conditions))

    return condition
