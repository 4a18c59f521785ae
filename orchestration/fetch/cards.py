"""One object: its card, or just the facts that were asked for."""

from collections.abc import Sequence

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden
from orchestration.netbox.schema.types import Object, ObjectType, Params
from orchestration.objects.attributes import CUSTOM, expand, fact_cell, fields_for, paths_of, spoken, title_of, value_of
from orchestration.objects.cells import full_label, label, nested_ref, text_of
from orchestration.objects.relations import filter_name, link_field
from orchestration.objects.type_names import ADDRESS, MAC, name_field
from orchestration.reply import Action, Reply, Section
from orchestration.steps import Ref, card_plan
from orchestration.text.wording import capitalised, listed, shortened

_FACTS = {
    "dcim.device": "status role site location rack position manufacturer device_type platform primary_ip4 primary_ip6 "
    "oob_ip serial asset_tag tenant cluster virtual_chassis",
    "virtualization.virtualmachine": "status role site cluster device platform primary_ip4 primary_ip6 vcpus memory "
    "disk serial tenant",
    "dcim.interface": "device type enabled mtu speed mac_address mode untagged_vlan tagged_vlans lag vrf "
    "connected_endpoints",
    "circuits.circuit": "status provider type site commit_rate xconnect_id tenant install_date termination_date",
}
_NOT_ON_CARDS = frozenset(
    "id url display display_url slug created last_updated comments custom_fields color family children".split()
)
_PLACED_BY = ("device", "virtual_machine", "site", "scope", "vrf")
_PRIMARY_OF: dict[str, tuple[str, Params]] = {
    "primary_ip": (ADDRESS, {}),
    "primary_ip4": (ADDRESS, {"family": ["4"]}),
    "primary_ip6": (ADDRESS, {"family": ["6"]}),
    "mac_address": (MAC, {}),
}
_LONGEST_FACT = 300


async def answer_card(turn: Turn, target: Ref) -> Reply:
    netbox = turn.netbox
    object_type = netbox.schema.types[target.type]
    names = _card_facts(object_type)
    item = await _fetch(turn, target, names)
    cells = {title_of(object_type, name): fact_cell(netbox, object_type, item, name) for name in names}
    facts = {
        title: fact.model_copy(update={"text": shortened(fact.text, _LONGEST_FACT)})
        for title, fact in cells.items()
        if fact.text
    }
    role = text_of(item.get("role")) if target.type == "dcim.device" else ""
    kind = " ".join(filter(None, [text_of(item.get("status")).lower(), role or object_type.singular]))
    site = text_of(value_of(netbox, object_type, item, "site")) if "site" in names else ""
    kind += f" {item['vid']}" if "vid" in item else ""
    kind += f" at {site}" if site else ""
    return Reply(
        headline=f"{full_label(item)}: {kind}.",
        sections=[Section(facts=facts)] if facts else [],
        reading=f"{object_type.singular} {full_label(item)}",
        link=netbox.link(target.type, target.id),
        subjects=[target, *_owners(turn, item)],
    )


async def answer_facts(turn: Turn, target: Ref, names: Sequence[str]) -> Reply:
    netbox = turn.netbox
    object_type = netbox.schema.types[target.type]
    # NetBox's `primary_ip` is only one of the two, by default the IPv6 one.
    both = {name: [f"{name}4", f"{name}6"] for name in names if name.endswith("primary_ip")}
    item = await _fetch(turn, target, [*names, *(each for pair in both.values() for each in pair)])
    values = {name: value_of(netbox, object_type, item, name) for name in names}
    texts = {name: " ".join(fact_cell(netbox, object_type, item, name).text.split()) for name in names}
    for name, pair in both.items():
        texts[name] = ", ".join(filter(None, (text_of(value_of(netbox, object_type, item, each)) for each in pair)))
    known = {name: text for name, text in texts.items() if text}
    unknown = listed((spoken(object_type, name) for name in names if name not in known), "or")
    subject = _told_apart(turn, target, item)
    if not known and (others := await _not_primary(turn, target, names)):
        headline = f"{subject} has no primary {unknown.removeprefix('primary ')}, but it has {listed(others)}."
    elif not known:
        headline = f"NetBox records no {unknown} for {subject}."
    elif len(known) == 1 and isinstance(values[names[0]], bool):
        headline = f"{subject} is {'' if values[names[0]] else 'not '}{spoken(object_type, names[0])}."
    elif len(known) == 1:
        [(name, text)] = known.items()
        headline = f"{title_of(object_type, name)} of {subject}: {text}"
    else:
        headline = f"{subject}: " + " · ".join(f"{spoken(object_type, name)} {text}" for name, text in known.items())
    related = [ref for value in values.values() if isinstance(value, dict) and (ref := nested_ref(netbox, value))]
    return Reply(
        headline=headline,
        notes=[f"No {unknown} is recorded."] if known and unknown else [],
        reading=f"{object_type.singular} {subject} · {listed(spoken(object_type, name) for name in names)}",
        link=netbox.link(target.type, target.id),
        actions=[
            Action(label="All details", plan=card_plan(target)),
            *(Action(label=capitalised(f"about {ref.label}"), plan=card_plan(ref)) for ref in related[:2]),
        ],
        subjects=[target, *related, *_owners(turn, item)],
    )


async def _not_primary(turn: Turn, target: Ref, names: Sequence[str]) -> list[str]:
    """Who asks for an object's IP or MAC address wants one, whether or not it is marked as the primary."""
    kind, family = _PRIMARY_OF.get(names[0], ("", {})) if len(names) == 1 else ("", {})
    object_type = turn.netbox.schema.types.get(kind)
    link = link_field(turn.netbox.schema, object_type, target.type) if object_type else None
    if not link or not object_type or not (by_id := filter_name(object_type, link)):
        return []
    try:
        items = await turn.netbox.all(kind, {by_id: [str(target.id)], **family}, fields=[name_field(kind)])
    except Forbidden:
        return []
    return [label(item) for item in items]


def likely_fields(object_type: ObjectType, mentioned: Sequence[str]) -> list[str]:
    """What a card needs, and the facts that a question mentions."""
    facts = [name for name in mentioned if paths_of(object_type, name)]
    return _fields(object_type, [*_card_facts(object_type), *facts])


def _card_facts(object_type: ObjectType) -> list[str]:
    plain = (
        name
        for name, spec in object_type.fields.items()
        if name not in _NOT_ON_CARDS and spec.kind != "json" and not name.endswith(("_count", "_id", "_type"))
        if name[0] != "_" and name != name_field(object_type.name)
    )
    kept = ("auth_type", "rack_type", "module_type", "device_type", "facility_id")
    names = _FACTS[object_type.name].split() if object_type.name in _FACTS else [*plain, *kept]
    custom = (CUSTOM + name for name in object_type.custom_fields)
    return [name for name in dict.fromkeys([*names, "description", "tags", *custom]) if paths_of(object_type, name)]


async def _fetch(turn: Turn, target: Ref, names: Sequence[str]) -> Object:
    object_type = turn.netbox.schema.types[target.type]
    item = await turn.netbox.get(target.type, target.id, fields=_fields(object_type, names))
    [item] = await expand(turn.netbox, object_type, [item], names)
    return item


def _fields(object_type: ObjectType, names: Sequence[str]) -> list[str]:
    naming = [name for name in (name_field(object_type.name), "display", *_PLACED_BY) if name in object_type.fields]
    return fields_for(object_type, [*naming, *names])


def _owners(turn: Turn, item: Object) -> list[Ref]:
    nested = (item[name] for name in _PLACED_BY if isinstance(item.get(name), dict))
    return [ref for each in nested if (ref := nested_ref(turn.netbox, each))]


def _told_apart(turn: Turn, target: Ref, item: Object) -> str:
    """The object's name, with its place if another bears the same one."""
    place = next((label(item[name]) for name in ("vrf", "site", "scope") if item.get(name)), "")
    return f"{full_label(item)} ({place})" if place and not turn.directory.is_unique(target) else full_label(item)
