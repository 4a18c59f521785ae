"""The lists that are a button away from an object's card, as the tabs of its page in NetBox are."""

from collections.abc import Collection

from orchestration.netbox.schema.types import Object, ObjectType, Schema
from orchestration.objects.attributes import spoken
from orchestration.objects.cells import label
from orchestration.objects.description import Tab
from orchestration.objects.descriptions import description_of
from orchestration.objects.relations import filter_name, link_field
from orchestration.objects.type_names import VRF
from orchestration.reply import Action
from orchestration.steps import Filter, Ref, list_plan
from orchestration.text.wording import capitalised

_MOST_TABS = 20
_OF_NETBOX_ITSELF = ("core.", "extras.", "users.")


def tab_fields(object_type: ObjectType) -> list[str]:
    """The object's fields that `tab_actions` reads."""
    return [
        name for tab in _described(object_type.name) for name in (tab.counter, tab.by) if name in object_type.fields
    ]


def tab_actions(schema: Schema, target: Ref, item: Object, of_plugins: Collection[str] = ()) -> list[Action]:
    """A list that is known to be empty gets no button. `of_plugins` are the plugins' types that are not."""
    pointing = [
        tab for tab in _pointing_at(schema, target.type) if tab.type in of_plugins or not schema.types[tab.type].plugin
    ]
    if description_of(target.type).tabs is not None:
        pointing = [tab for tab in pointing if schema.types[tab.type].plugin]
    actions = []
    for tab in [*_described(target.type), *pointing]:
        part = schema.types.get(tab.type)
        if part and item.get(tab.counter, True) and (filters := _filters(schema, part, tab, target, item)):
            actions.append(Action(label=tab.label or capitalised(part.plural), plan=list_plan(part.name, *filters)))
    return actions[:_MOST_TABS]


def _described(object_type: str) -> list[Tab]:
    return [Tab(tab) if isinstance(tab, str) else tab for tab in description_of(object_type).tabs or ()]


def _pointing_at(schema: Schema, target_type: str) -> list[Tab]:
    """A tab for each field by which the schema says that other objects belong to one of this type."""
    tabs = []
    for part in schema.types.values():
        if part.name.startswith(_OF_NETBOX_ITSELF) or (part.name.endswith("template") and not part.plugin):
            continue
        links = [name for name, spec in part.fields.items() if spec.related == target_type and filter_name(part, name)]
        for name in links:
            if part.name == target_type and name == "parent":
                tabs.append(Tab(part.name, name, f"Child {part.plural}"))
            else:
                by = f" by {spoken(part, name)}" if len(links) > 1 else ""
                tabs.append(Tab(part.name, name, capitalised(part.plural) + by))
    return tabs


def _filters(schema: Schema, part: ObjectType, tab: Tab, target: Ref, item: Object) -> list[Filter]:
    """None if this NetBox cannot select the tab's objects."""
    if tab.by:
        return [Filter(field=tab.field, values=[item[tab.by]]), *_same_vrf(item)]
    field = tab.field or link_field(schema, part, target.type)
    if not field or (tab.field and not filter_name(part, field)):
        return []
    return [Filter(field=field, values=[target])]


def _same_vrf(block: Object) -> list[Filter]:
    """As in NetBox, an aggregate or a global container holds what any VRF has inside it."""
    if vrf := block.get("vrf"):
        return [Filter(field="vrf", values=[Ref(type=VRF, id=vrf["id"], label=label(vrf))])]
    holds_all = "vrf" not in block or block["status"]["value"] == "container"
    return [] if holds_all else [Filter(field="vrf", op="empty")]
