"""One object's card."""

from collections.abc import Sequence

from orchestration.conversation.turn import Turn
from orchestration.fetch.plugin_facts import plugin_facts
from orchestration.fetch.tabs import tab_actions, tab_fields
from orchestration.fetch.units import unit_field, unit_of, with_units
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import CUSTOM_FIELD, Object, ObjectType
from orchestration.objects.attributes import (
    CUSTOM,
    expand_visible,
    fact_cell,
    facts_in,
    title_of,
    value_of,
)
from orchestration.objects.cells import label, nested_ref, objects_in, text_of
from orchestration.objects.description import plain_fields
from orchestration.objects.descriptions import description_of
from orchestration.objects.listing import list_fields, whole_name
from orchestration.objects.type_names import DEVICE
from orchestration.reply import Action, Cell, Reply, Section
from orchestration.steps import Plan, Ref, fetch_ref
from orchestration.text.wording import listed, shortened

_PLACED_BY = ("device", "virtual_machine", "site", "scope", "vrf")
# Of other flags, a card shows only those that are set.
_TELLING_WHEN_FALSE = ("enabled", "enforce_unique")
LONGEST_FACT = 200


async def answer_card(turn: Turn, target: Ref) -> Reply:
    netbox = turn.netbox
    object_type = netbox.schema.types[target.type]
    names = _card_facts(object_type)
    if "custom_fields" in object_type.fields:
        netbox.needs_definitions(CUSTOM_FIELD)
    item = await netbox.get(target.type, target.id, fields=card_fields(object_type))
    [item] = await expand_visible(netbox, object_type, [item], names)
    of_plugins, plugin_types = await plugin_facts(turn, target)
    cells = {name: cell_with_unit(netbox, object_type, item, name) for name in names if _is_telling(item, name)}
    facts = {
        title_of(object_type, name): fact.model_copy(update={"text": shortened(fact.text, LONGEST_FACT)})
        for name, fact in cells.items()
        if fact.text
    }
    linked = [fact for fact in facts.values() if fact.link]
    facts |= {title: fact for title, fact in of_plugins.items() if title not in facts and fact not in linked}
    cut = [name for name, fact in cells.items() if len(fact.text) > LONGEST_FACT]
    in_full = [
        Action(label=title_of(object_type, name) + (" in full" if name in cut else ""), plan=_facts_plan(target, name))
        for name in [*cut, *(["comments"] if item.get("comments") else [])]
    ]
    name = whole_name(netbox, object_type, item)
    return Reply(
        headline=f"{name}: {_kind(netbox, object_type, item)}.",
        sections=[Section(facts=facts)] if facts else [],
        reading=f"{object_type.singular} {name}",
        link=netbox.link(target.type, target.id),
        actions=[*in_full, *tab_actions(netbox.schema, target, item, plugin_types)],
        subjects=[target, *owners_of(turn, item)],
    )


def _kind(netbox: NetBox, object_type: ObjectType, item: Object) -> str:
    """`active Router at Lisbon`. The site is left out where the card's facts do not reach it."""
    state = "disabled" if item.get("enabled") is False else text_of(item.get("status")).lower()
    role = text_of(item.get("role")) if object_type.name == DEVICE else ""
    sites = [label(site) for site in objects_in(value_of(netbox, object_type, item, "site"))]
    words = [state, role or object_type.singular, text_of(item.get("vid")), f"at {listed(sites)}" if sites else ""]
    return " ".join(filter(None, words))


def _is_telling(item: Object, name: str) -> bool:
    if name == "link_peers":  # the same as the far end, unless a panel or a circuit lies between
        return text_of(item[name]) != text_of(item.get("connected_endpoints"))
    return item.get(name) is not False or name in _TELLING_WHEN_FALSE


def cell_with_unit(netbox: NetBox, object_type: ObjectType, item: Object, name: str) -> Cell:
    found = fact_cell(netbox, object_type, item, name)
    if found.text and unit_field(object_type, name):
        found.text = f"{found.text} {unit_of(netbox, object_type, item, name)}".strip()
    return found


def _facts_plan(target: Ref, name: str) -> Plan:
    return Plan(steps=[fetch_ref(target).model_copy(update={"fields": [name]})])


def card_fields(object_type: ObjectType) -> list[str]:
    extras = [name for name in ("comments", *tab_fields(object_type)) if name in object_type.fields]
    return fields_to_show(object_type, [*_card_facts(object_type), *extras])


def _card_facts(object_type: ObjectType) -> list[str]:
    own = description_of(object_type.name).card.split() or plain_fields(object_type)
    custom = [CUSTOM + name for name in object_type.custom_fields]
    return list(dict.fromkeys([*facts_in(object_type, " ".join([*own, "description", "tags"])), *custom]))


def fields_to_show(object_type: ObjectType, names: Sequence[str]) -> list[str]:
    naming = [name for name in ("display", *_PLACED_BY) if name in object_type.fields]
    return list_fields(object_type, [*naming, *with_units(object_type, names)])


def owners_of(turn: Turn, item: Object) -> list[Ref]:
    nested = (item[name] for name in _PLACED_BY if isinstance(item.get(name), dict))
    return [ref for each in nested if (ref := nested_ref(turn.netbox, each))]
