"""The tests that tie things to a name or to other things."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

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
from orchestration.understand.combining import Condition, Tests
from orchestration.understand.context import Context
from orchestration.understand.meanings import Linked, Name, Test, Things
from orchestration.understand.plugin_relating import tied_to

INSIDE = {ADDRESS: "parent", RANGE: "parent", PREFIX: "within"}
# Several of these matching one word are a family, not a doubt: "switches", "Ubuntu".
_FAMILIES = (ROLE, "dcim.platform", DEVICE_TYPE)
_KINDS_OF_DEVICE = (*_FAMILIES, "dcim.manufacturer")
_SHARED_ADDRESS_WORDS = ("vip", "vips", "virtual ip", "virtual ips", "vrrp", "hsrp", "glbp", "carp")
_OF_DEVICES_TOO = ("dcim.manufacturer", "extras.tag", TENANT)
# An object points only at its nearest region or location, which would leave the parents out.
_HIERARCHIES = ("dcim.region", "dcim.sitegroup", "dcim.location", "tenancy.tenantgroup", "tenancy.contactgroup")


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
