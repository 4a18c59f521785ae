"""Where a VLAN is. NetBox gives most VLANs no site, and scopes their group instead."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from orchestration.errors import Forbidden
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object, Params
from orchestration.objects.type_names import CLUSTER, LOCATION, RACK, SITE, VLAN, VLAN_GROUP
from orchestration.steps import Filter, Ref
from orchestration.text.wording import counted

_WITHIN_A_SITE = (LOCATION, RACK, CLUSTER)
_AREAS = {"region": "dcim.region", "site_group": "dcim.sitegroup"}


async def with_sites(netbox: NetBox, vlans: list[Object]) -> list[Object]:
    """`vlans`, each with its group's site if it has none of its own."""
    groups = {vlan["group"]["id"] for vlan in vlans if vlan.get("group") and not vlan.get("site")}
    sites = await _sites_of(netbox, await _scopes(netbox, {"id": [str(each) for each in sorted(groups)]}))
    return [
        vlan | {"site": sites.get(vlan["group"]["id"])} if vlan.get("group") and not vlan.get("site") else vlan
        for vlan in vlans
    ]


async def groups_at(netbox: NetBox, field: str, places: Sequence[str]) -> list[str]:
    """The ids of the VLAN groups scoped to these sites, regions or site groups, or to anything inside them."""
    scopes = await _scopes(netbox, {})
    sites, areas = set(places), set[str]()
    if scopes and field in _AREAS:
        inner_sites, inner_areas = await asyncio.gather(
            _readable(netbox, SITE, {"group_id" if field == "site_group" else "region_id": list(places)}),
            _readable(netbox, _AREAS[field], {_below(netbox, _AREAS[field]): list(places)}),
        )
        sites, areas = {str(site["id"]) for site in inner_sites}, {*places, *(str(one["id"]) for one in inner_areas)}
    found = [group for group, site in (await _sites_of(netbox, scopes)).items() if str(site["id"]) in sites]
    found += [
        group for group, scope in scopes.items() if str(scope["id"]) in areas and netbox.type_of(scope) == _AREAS[field]
    ]
    return [str(group) for group in sorted(found)]


async def through_groups(netbox: NetBox, condition: Filter) -> Filter:
    """A condition on the place of VLANs, as one that their groups can meet too."""
    if condition.field == "site" and condition.op == "empty":
        vlans = await with_sites(netbox, await netbox.all(VLAN, {"site_id": ["null"]}, fields=["group"]))
        ids = [vlan["id"] for vlan in vlans if not vlan.get("site")]
        return Filter(field="id", values=ids, negate=condition.negate)
    places = [str(value.id) for value in condition.values if isinstance(value, Ref)]
    if condition.field not in ("site", *_AREAS) or not places:
        return condition
    if not (groups := await groups_at(netbox, condition.field, places)):
        return condition
    own, grouped = await asyncio.gather(
        netbox.all(VLAN, {f"{condition.field}_id": places}, fields=()),
        netbox.all(VLAN, {"group_id": groups}, fields=()),
    )
    own_ids, grouped_ids = {vlan["id"] for vlan in own}, {vlan["id"] for vlan in grouped}
    # Where one filter says it all, the answer's link to NetBox stays short.
    if grouped_ids <= own_ids:
        return condition
    if own_ids <= grouped_ids:
        return Filter(field="group", values=[*map(int, groups)], negate=condition.negate)
    return Filter(field="id", values=[*sorted(own_ids | grouped_ids)], negate=condition.negate)


async def by_scope(netbox: NetBox, condition: Filter) -> Filter:
    """A condition on the site of VLAN groups, as one that a group scoped to a rack there meets too."""
    sites = [str(value.id) for value in condition.values if isinstance(value, Ref)]
    if condition.field != "site" or not sites:
        return condition
    return Filter(field="id", values=[*map(int, await groups_at(netbox, "site", sites))], negate=condition.negate)


async def vlan_notes(netbox: NetBox, conditions: Sequence[Filter]) -> list[str]:
    """What an answer about the VLANs at a site leaves out."""
    sites = [value for each in conditions if each.field == "site" and not each.negate for value in each.values]
    if len(sites) != 1 or not isinstance(site := sites[0], Ref):
        return []
    try:
        await netbox.count(VLAN_GROUP, {})
    except Forbidden:
        return ["VLANs that are at the site through a VLAN group are left out."]
    elsewhere = {"available_at_site": [str(site.id)], "site_id": ["null"]}
    if groups := await groups_at(netbox, "site", [str(site.id)]):
        elsewhere["group_id__n"] = groups
    count = await netbox.count(VLAN, elsewhere)
    return [f"Left out: {counted(count, 'regional or global VLAN')} that {site.label} may also use."] if count else []


def _below(netbox: NetBox, area_type: str) -> str:
    return "ancestor_id" if "ancestor_id" in netbox.schema.types[area_type].filters else "parent_id"


async def _scopes(netbox: NetBox, params: Params) -> dict[int, Object]:
    groups = await _readable(netbox, VLAN_GROUP, params, "scope")
    return {group["id"]: group["scope"] for group in groups if group["scope"]}


async def _sites_of(netbox: NetBox, scopes: dict[int, Object]) -> dict[int, Object]:
    """By group, the site that its scope is or lies in."""
    inner: dict[str, list[str]] = defaultdict(list)
    for scope in scopes.values():
        if (kind := netbox.type_of(scope) or "") in _WITHIN_A_SITE:
            inner[kind].append(str(scope["id"]))
    sites = {group: scope for group, scope in scopes.items() if netbox.type_of(scope) == SITE}
    for kind, ids in inner.items():
        items = await _readable(netbox, kind, {"id": ids}, "site", "scope")
        around = {item["id"]: outer for item in items if (outer := item.get("site") or item.get("scope"))}
        of_kind = {group: scope["id"] for group, scope in scopes.items() if netbox.type_of(scope) == kind}
        sites |= await _sites_of(netbox, {group: around[each] for group, each in of_kind.items() if each in around})
    return sites


async def _readable(netbox: NetBox, object_type: str, params: Params, *fields: str) -> list[Object]:
    known = [name for name in fields if name in netbox.schema.types[object_type].fields]
    try:
        return await netbox.all(object_type, params, fields=known)
    except Forbidden:
        return []
