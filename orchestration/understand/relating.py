"""The tests that tie things to a name or to other things, and the rules for putting tests together."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from orchestration.names.entries import Entry
from orchestration.netbox.schema.types import ObjectType, Schema
from orchestration.objects.attributes import paths_of, spec_of
from orchestration.objects.relations import FILTER_TYPES, PLACES, filter_name, link_field
from orchestration.objects.type_names import (
    ADDRESS,
    AGGREGATE,
    CIRCUIT,
    CLUSTER,
    DEVICE,
    DEVICE_TYPE,
    INTERFACE,
    PREFIX,
    PROVIDER,
    PROVIDER_NETWORK,
    RACK,
    RANGE,
    ROLE,
    SITE,
    STACK,
    TENANT,
    TUNNEL,
    VLAN,
    VM,
    VM_INTERFACE,
    VRF,
    WIRELESS_LAN,
)
from orchestration.text.ports import PORT_TYPES
from orchestration.understand.context import Context
from orchestration.understand.meanings import ANYWHERE, Linked, Name, Test, Things
from orchestration.understand.plugin_relating import tied_to

Tests = tuple[Test, ...]
Condition = Callable[[Things], Iterable[Tests]]  # gives each way in which its words apply to these things

INSIDE = {ADDRESS: "parent", RANGE: "parent", PREFIX: "within"}
# Several of these matching one word are a family, not a doubt: "switches", "Ubuntu".
_FAMILIES = (ROLE, "dcim.platform", DEVICE_TYPE)
_KINDS_OF_DEVICE = (*_FAMILIES, "dcim.manufacturer")
_SHARED_ADDRESS_WORDS = ("vip", "vips", "virtual ip", "virtual ips", "vrrp", "hsrp", "glbp", "carp")
_OF_DEVICES_TOO = ("dcim.manufacturer", "extras.tag", TENANT)
# An object points only at its nearest region or location, which would leave the parents out.
_HIERARCHIES = ("dcim.region", "dcim.sitegroup", "dcim.location", "tenancy.tenantgroup", "tenancy.contactgroup")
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


def by_name(
    context: Context, members: Sequence[Name], joined: str = "", types: Collection[str] | None = None
) -> Condition:
    """Things that are at, on or of these objects. `types` are those that the preposition can go with."""

    def condition(things: Things) -> Iterator[Tests]:
        kinds = [kind for kind in members[0].types if types is None or kind in types]
        kinds = [kind for kind in kinds if all(kind in member.types for member in members)]
        options = [test for kind in kinds if (test := _test_by(context, things, kind, members))]
        if not options:
            yield from _through_devices(context, things, members, joined, types)
            yield from _through_their_ends(context, things, members, joined, types)
            return
        # A whole name goes before part of one, except that VLANs, roles and descriptions share their words.
        least = min(map(_doubt, options))
        first, *rivals = [test for test in options if _doubt(test) == least or things.type == PREFIX]
        if things.type == PREFIX and first.field in ("role", "vlan") and len(members) == 1 and not members[0].cued:
            rivals.append(Test("description", (members[0].text,)))
        at_each = tuple(replace(first, values=(value,)) for value in first.values)
        has_many = first.field in ("tag", "contact") or (things.type in (CIRCUIT, PROVIDER) and first.field in PLACES)
        if has_many and joined in ("and", "both"):
            yield at_each
        if joined in ("", "or") or (joined == "and" and first.field != "tag"):
            yield (replace(first, rivals=tuple(rivals), with_and=joined == "and"),)

    return condition


def _doubt(test: Test) -> int:
    return max((value.doubt for value in test.values if isinstance(value, Name)), default=0)


def _test_by(context: Context, things: Things, kind: str, members: Sequence[Name]) -> Test | None:
    object_type, is_bare = context.type_of(things), not members[0].cued
    takes_all = kind in _FAMILIES or (kind == VLAN and is_bare)
    names = tuple(replace(member.of_type(kind), together=member.together or takes_all) for member in members)
    if kind in (PREFIX, AGGREGATE) and things.type in INSIDE:
        return Test(INSIDE[things.type], names) if len(names) == 1 and names[0].found else None
    if kind == VLAN and is_bare and things.type != PREFIX:
        return Test("id", names) if things.type == VLAN and things.plural else None
    stack = context.stack_of(names[0], only_as_master=True) if len(names) == 1 else None
    if stack and things.type in (INTERFACE, VLAN):
        kind, names = STACK, (stack,)
    if things.type == VLAN and kind in (DEVICE, STACK):
        ports = Things(INTERFACE, (Test("device" if kind == DEVICE else "virtual_chassis", names),))
        return Test("id", (Linked(ports, "untagged_vlan"), Linked(ports, "tagged_vlans")))
    if things.type == WIRELESS_LAN and kind in (SITE, DEVICE, *_HIERARCHIES[:3]):
        return _broadcast_at(context, kind, names)
    if things.type == VRF and kind == DEVICE and things.plural:
        on_it = (Test("device", names),)
        return Test("id", (Linked(Things(INTERFACE, on_it), "vrf"), Linked(Things(ADDRESS, on_it), "vrf")))
    # "The ip of sw01" is a fact of sw01, and no list.
    if things.word and not things.plural and context.fields_named(Things(kind), things.word):
        return None
    if not things.plural and things.type in members[0].types:
        return None  # "the Echo VRF" is that VRF, and not one that is tagged Echo
    if test := tied_to(context.schema, things.type, Things(kind, named=names, origin="name")):
        return test
    field = link_field(context.schema, object_type, kind)
    may_be_shared = things.type == ADDRESS and context.sentence.says(*_SHARED_ADDRESS_WORDS)
    if field and may_be_shared and (field in PLACES or kind in (DEVICE, VM)):
        return _with_shared_addresses(Test(field, names))
    # A guess at a partial name is not carried through a second relation.
    guessed = names[0].doubt == 1 and kind not in (SITE, TENANT)
    if not field or (guessed and not filter_name(object_type, field)) or (kind == ADDRESS and things.type != ADDRESS):
        return None
    # "Management VLANs" need not mean an IPAM role that no VLAN has.
    is_a_loose_word = is_bare and kind in ("ipam.role", "virtualization.clustertype")
    # A server's "outlets" are those that it is plugged into.
    is_a_port = things.word is not None and things.type in PORT_TYPES
    is_a_port &= things.type != INTERFACE or "port" in (things.word.key if things.word else "")
    # "Fibre circuits" are more than those of type Dark Fibre, and "wireless devices" than the role Wireless Bridge.
    if names[0].doubt and (kind == "circuits.circuittype" or (kind == ROLE and is_bare and things.type != VM)):
        return Test(field, names, doubtful=True)
    # "Dell racks" and "sites with pci" are more likely about what these hold.
    is_of_its_contents = is_bare and things.type in (SITE, RACK, CLUSTER) and kind in _OF_DEVICES_TOO
    needs_a_device_with_some = kind == DEVICE and (is_a_port or things.type == VM)  # "VMs on" a PDU are not its guests
    return Test(field, names, checked=is_a_loose_word or is_of_its_contents or needs_a_device_with_some)


def _broadcast_at(context: Context, kind: str, names: tuple[Name, ...]) -> Test:
    """Few estates give a wireless LAN a place of its own, so it is also wherever its radios are."""
    fields = (link_field(context.schema, context.schema.types[each], kind) for each in (INTERFACE, WIRELESS_LAN))
    of_radios, own = (field and Test(field, names) for field in fields)
    links = [Linked(Things(INTERFACE, (of_radios, Test("kind", ("wireless",)))), "wireless_lans")] if of_radios else []
    return Test("id", (*links, *([Linked(Things(WIRELESS_LAN, (own,)))] if own else [])))


def _with_shared_addresses(where: Test) -> Test:
    """A VRRP or HSRP address is on no interface, and is wherever the routers of its group are."""
    groups = Linked(Things("ipam.fhrpgroupassignment", (where,)), "group")
    either = (Things(ADDRESS, (where,)), Things(ADDRESS, (Test("fhrpgroup", (groups,)),)))
    return Test("id", tuple(map(Linked, either)))


def _through_devices(
    context: Context, things: Things, members: Sequence[Name], joined: str, types: Collection[str] | None
) -> Iterator[Tests]:
    """The vendors in Lisbon are those of the devices there."""
    if things.type not in _KINDS_OF_DEVICE or not things.plural:
        return

    def used_by(names: Sequence[Name]) -> Test | None:
        users = [
            Linked(Things(kind, tests), column)
            for kind in (DEVICE, VM)
            if (column := column_pointing_at(context.schema, kind, things.type))
            for tests in by_name(context, names, "or", types)(Things(kind))
        ]
        return Test("id", tuple(users)) if users else None

    if joined != "both" and (at_any := used_by(members)):
        yield (at_any,)
    if joined in ("and", "both") and all(at_each := [used_by([member]) for member in members]):
        yield tuple(test for test in at_each if test)


def _through_their_ends(
    context: Context, things: Things, members: Sequence[Name], joined: str, types: Collection[str] | None
) -> Iterator[Tests]:
    """A tunnel or an L2VPN is wherever it ends, and a site is on the carriers whose circuits end there."""

    def at_the_names(kind: str, only: Collection[str]) -> list[Things]:
        allowed = [each for each in only if types is None or each in types]
        return [Things(kind, tests) for tests in by_name(context, members, "or", allowed)(Things(kind))]

    links = []
    if things.type == SITE:
        links = [Linked(each, "site") for each in at_the_names(CIRCUIT, (PROVIDER, PROVIDER_NETWORK))]
        if all(member.cued and VLAN in member.types for member in members):  # each site has a VLAN 10 of its own
            vlans = tuple(replace(member.of_type(VLAN), together=True) for member in members)
            links.append(Linked(Things(VLAN, named=vlans), "site"))
    elif things.type == "vpn.l2vpn":
        links = [Linked(each, "l2vpn") for each in at_the_names("vpn.l2vpntermination", (DEVICE, VM, SITE, VLAN))]
    elif things.type == TUNNEL:
        ports = [*at_the_names(INTERFACE, (DEVICE, SITE)), *at_the_names(VM_INTERFACE, (VM, SITE))]
        ends = [Test(each.type.partition(".")[2], (Linked(each),)) for each in ports]
        links = [Linked(Things("vpn.tunneltermination", (end,)), "tunnel") for end in ends]
    if links and joined in ("", "or"):
        yield (Test("id", tuple(links)),)


def belonging_to(context: Context, inner: Things) -> Condition:
    """ "VMs on hypervisors": these things point at the inner ones."""

    def condition(things: Things) -> Iterator[Tests]:
        field = link_field(context.schema, context.type_of(things), inner.type)
        if test := tied_to(context.schema, things.type, inner):
            yield (test,)
        elif field and inner.type not in (things.type, ADDRESS):
            is_a_fact = bool(paths_of(context.type_of(things), field))
            if is_a_fact and not inner.tests and not inner.named:
                yield (Test(field, op="empty", negate=True),)
            else:
                yield (Test(field, (Linked(inner),)),)

    return condition


def holding(context: Context, inner: Things, at_least: int = 1) -> Condition:
    """ "Sites with routers": the inner things point at these. Failing that, the other way round."""

    def condition(things: Things) -> Iterator[Tests]:
        object_type, held = context.type_of(things), inner
        if (things.type, inner.type) == (VM, INTERFACE):
            held = replace(inner, type=VM_INTERFACE)
        if held.type == things.type:
            return
        column = column_pointing_at(context.schema, held.type, things.type)
        if test := tied_to(context.schema, things.type, held, at_least):
            yield (test,)
        elif len(columns := _fields_pointing_at(context.schema, held.type, things.type)) > 1:
            # A port holds a VLAN whether it is tagged or not.
            yield from [(Test("id", tuple(Linked(held, each) for each in columns)),)] if at_least == 1 else []
        elif column and things.type not in _HIERARCHIES and not _points_at(context.schema, object_type, held.type):
            yield (Test("id", (Linked(held, column, at_least),)),)
        elif at_least == 1:
            yield from belonging_to(context, inner)(things)

    return condition


def _points_at(schema: Schema, object_type: ObjectType, target: str) -> bool:
    return target != ADDRESS and link_field(schema, object_type, target) in object_type.fields


def _fields_pointing_at(schema: Schema, source: str, target: str) -> list[str]:
    return [name for name, spec in schema.types[source].fields.items() if spec.related == target]


def column_pointing_at(schema: Schema, source: str, target: str) -> str | None:
    if source == ADDRESS and target in (INTERFACE, VM_INTERFACE):
        return "interface"
    if len(_fields_pointing_at(schema, source, target)) > 1:
        return None
    object_type = schema.types[source]
    names = [*object_type.fields, *(name for name in FILTER_TYPES if paths_of(object_type, name))]
    specs = ((name, spec_of(schema, object_type, name)) for name in names)
    return next((name for name, spec in specs if spec and spec.related == target), None)
