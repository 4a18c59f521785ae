"""The plugins' objects that point at given objects."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from orchestration.errors import Forbidden, NetBoxError, Refused, TooManyRows
from orchestration.netbox.client.checking import Unchecked
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.plugins import generic_links
from orchestration.netbox.schema.types import ObjectType, Params, Schema
from orchestration.objects.cells import count_of, objects_in, ref
from orchestration.objects.plugin_links import address_fields, is_only_a_link, links
from orchestration.objects.relations import filter_name
from orchestration.steps import Ref
from orchestration.text.wording import listed

_MOST_READ = 1000
_MOST_NAMED = 4


@dataclass(frozen=True)
class Attached:
    type: ObjectType
    objects: Sequence[Ref] = ()
    beyond: Sequence[Ref] = ()  # what these merely link to: an assignment's contract
    dates: Mapping[str, str] = field(default_factory=dict)  # by field, of a lone record that has no name to show
    problem: str = ""  # why there may be objects that are not among them


def attachable(schema: Schema, kinds: Iterable[str]) -> list[ObjectType]:
    """The plugins' types whose objects may point at objects of these types."""
    targets = [Ref(type=kind, id=0, label="") for kind in kinds]
    return [each for each in schema.types.values() if each.plugin and (_queries(each, targets) or _is_opaque(each))]


async def attached(netbox: NetBox, targets: Sequence[Ref], types: Iterable[ObjectType] | None = None) -> list[Attached]:
    """For each type that has objects pointing at `targets`, or that could not be read."""
    types = attachable(netbox.schema, {one.type for one in targets}) if types is None else types
    found = await gathered(_of_type(netbox, each, _queries(each, targets), targets) for each in types if targets)
    return [each for each in found if each.objects or each.problem]


async def with_address(
    netbox: NetBox, host: str, records: Sequence[Ref], among: Iterable[ObjectType] | None = None
) -> list[Attached]:
    """The objects that point at an address's records, or hold it as text, as a DNS record does."""
    queries = {}
    for each in (each for each in netbox.schema.types.values() if each.plugin) if among is None else among:
        queries[each.name] = [*_queries(each, records), *({name: [host]} for name in address_fields(each))]
    types = netbox.schema.types
    found = await gathered(_of_type(netbox, types[kind], each, records) for kind, each in queries.items() if each)
    return [each for each in found if each.objects or each.problem]


def in_words(found: Sequence[Attached]) -> str:
    """`2 BGP sessions (east and west) and 1 asset (A-17)`."""
    return listed(
        f"{count_of(len(each.objects), each.type)} ({listed((one.label for one in each.objects), most=_MOST_NAMED)})"
        for each in found
        if each.objects
    )


def unread(found: Sequence[Attached]) -> Iterator[str]:
    for problem in dict.fromkeys(each.problem for each in found if each.problem):
        plurals = listed((each.type.plural for each in found if each.problem == problem), "or")
        yield f"I can't tell whether any {plurals} are tied to this: {problem}."


def _is_opaque(object_type: ObjectType) -> bool:
    return object_type.plugin is not None and not object_type.plugin.is_defined


def _queries(object_type: ObjectType, targets: Sequence[Ref]) -> list[Params]:
    assert object_type.plugin
    queries = []
    for kind in dict.fromkeys(target.type for target in targets):
        ids = [str(target.id) for target in targets if target.type == kind]
        queries += [{filter_name(object_type, name) or name: ids} for name in links(object_type, kind)]
        open_ended = (stem for stem in generic_links(object_type) if stem not in object_type.plugin.narrowed.values())
        queries += [{f"{stem}_type": [kind], f"{stem}_id": ids} for stem in open_ended]
    return queries


async def _of_type(netbox: NetBox, object_type: ObjectType, queries: list[Params], targets: Sequence[Ref]) -> Attached:
    if _is_opaque(object_type):
        return Attached(object_type, problem="this token may not view the fields of custom object types")
    onward = _onward(netbox.schema, object_type, targets)
    dates = [name for name, spec in object_type.fields.items() if spec.kind == "date" and is_only_a_link(object_type)]
    fields = [name for name in ("display", "name", "fqdn", *onward, *dates) if name in object_type.fields]
    try:
        if queries[1:] and not await netbox.count(object_type.name, {}):
            return Attached(object_type)
        found = await gathered(
            netbox.few(object_type.name, params, fields=fields, most=_MOST_READ) for params in queries
        )
    except Forbidden:
        return Attached(object_type, problem="not visible to this token")
    except (Unchecked, TooManyRows):
        return Attached(object_type, problem="too many to check")
    except (NetBoxError, Refused):  # a broken plugin must not take NetBox's own answers with it
        return Attached(object_type, problem="the plugin failed to answer")
    items = list({item["id"]: item for items in found for item in items}.values())
    beyond = [ref(kind, each) for item in items for name, kind in onward.items() for each in objects_in(item[name])]
    return Attached(
        object_type,
        [ref(object_type.name, item) for item in items],
        [each for each in dict.fromkeys(beyond) if all((each.type, each.id) != (one.type, one.id) for one in targets)],
        {name: items[0][name] for name in dates if items[0][name]} if len(items) == 1 and not beyond else {},
    )


def _onward(schema: Schema, object_type: ObjectType, targets: Sequence[Ref]) -> dict[str, str]:
    """The fields by which a mere link leads on to a plugin's object, or from one."""
    from_a_plugin = any(schema.types[one.type].plugin for one in targets)
    related = {name: schema.types.get(spec.related or "") for name, spec in object_type.fields.items()}
    named = {
        name: each.name
        for name, each in related.items()
        if each and (each.plugin or from_a_plugin) and not is_only_a_link(each) and links(object_type, each.name)
    }
    return named if is_only_a_link(object_type) else {}
