"""The next unused VLAN ids in a group or at a site."""

import asyncio

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import label, ref, text_of
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import SITE, VLAN, VLAN_GROUP
from orchestration.objects.vlan_places import groups_at
from orchestration.reply import Reply
from orchestration.reports.capacity.gauges import VLAN_GROUP_FIELDS, vid_runs
from orchestration.reports.kit import runs
from orchestration.reports.kit.offers import MOST_OFFERED, NOT_RESERVED, add_form, facts_section, next_free, pick_one
from orchestration.reports.kit.phrasing import Button, Phrasing
from orchestration.reports.kit.reader import Reader, ids, link_to, none_match, reading, type_of_all
from orchestration.reports.kit.runs import Run
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.text.wording import listed

_ALL_IDS = (1, 4094)


class FreeVlanArgs(Args):
    count: int = Field(1, gt=0, le=MOST_OFFERED)
    above: int | None = Field(None, ge=0, description="only ids greater than this")


def _pick(turn: Turn, object_type: str, items: list[Object]) -> Object:
    def described(item: Object) -> str:
        return " · ".join(filter(None, [label(item), text_of(item.get("scope"))]))

    return pick_one(turn, object_type, {ref(object_type, item): (described(item), item) for item in items})


def _runs_text(shown: list[Run]) -> str:
    return listed((str(first) if first == last else f"{first}–{last}" for first, last in shown), most=5)


async def _free_vlans(turn: Turn, selections: list[Selection], args: FreeVlanArgs) -> Reply:
    reader, subject = Reader(turn.netbox, fresh=True), type_of_all(turn.netbox, selections)
    if not (items := await reader.subjects(selections, *VLAN_GROUP_FIELDS)):
        raise none_match(turn.netbox, selections)
    item, notes = _pick(turn, subject, items), []
    group: Object | None
    if subject == SITE:
        groups, usable, inside = await asyncio.gather(
            reader.optional(VLAN_GROUP, {"site": ids([item])}, *VLAN_GROUP_FIELDS),
            reader.every(VLAN, {"available_at_site": ids([item])}, "vid"),
            groups_at(turn.netbox, "site", ids([item])),
        )
        # NetBox's filter leaves out the groups of the site's locations, racks and clusters.
        further = [each for each in inside if each not in ids(groups)]
        vlans = [*usable, *await reader.every(VLAN, {"group_id": further}, "vid")]
        group = _pick(turn, VLAN_GROUP, groups) if groups else None
        place = label(item) + (f" (VLAN group {label(group)})" if group else "")
        notes.append("Ids of regional and global VLANs that are available at the site count as taken.")
    else:
        group, place = item, f"VLAN group {label(item)}"
        vlans = await reader.every(VLAN, {"group_id": ids([item])}, "vid")
    used = runs.merged((vlan["vid"], vlan["vid"]) for vlan in vlans)
    allowed = vid_runs(group) if group else [_ALL_IDS]
    too_low = (0, args.above or 0)
    free = [run for bounds in allowed for run in runs.gaps(bounds, [*used, too_low])]
    offered = runs.lowest(free, args.count)
    above = f" above {args.above}" if args.above is not None else ""
    reply = next_free([str(vid) for vid in offered], args.count, f"VLAN id{above}", f"VLAN ids{above}", place)
    facts = {
        f"Free{above}": f"{runs.size(free):,}",
        "In use": _runs_text(used) or "none",
        "Allowed": _runs_text(allowed),
    }
    reply.sections = facts_section(facts)
    if offered:
        if offered[0] == 1:
            after = runs.lowest(free, 2)[1:]
            notes.append(
                "VLAN 1 is the default VLAN on most switches." + (f" The next is {after[0]}." if after else "")
            )
        reply.notes = [*notes, NOT_RESERVED]
        owner = {"group": group["id"]} if group else {"site": item["id"]}
        reply.actions = add_form(turn.netbox, VLAN, vid=offered[0], **owner)
    reply.subjects = [ref(subject, item)]
    reply.reading, reply.link = reading(selections, f"free VLAN ids{above}"), link_to(turn.netbox, selections)
    return reply


FREE_VLANS = ReportSpec(
    name="free_vlans",
    summary="The lowest unused VLAN ids in a VLAN group or at a site.",
    run=_free_vlans,
    args=FreeVlanArgs,
    subjects=frozenset({VLAN_GROUP, SITE}),
    button=Button("Next free VLAN", [VLAN_GROUP]),
    phrasing=Phrasing(
        title="next free VLAN id in",
        words={
            # An unused VLAN exists, whereas an unused id does not.
            "id": "vlan id|vlan ids|vid|vids|vlan number|vlan numbers|vlan tag",
            "vlan": "vlan|vlans|<id>",
            "rest": "((in|at|for|from|on) {subject}|(above|over|after|greater than|higher than) {above:integer})*",
        },
        frames=[
            "[{count:integer}] (next [{count:integer}] [<free>]|(first|lowest) [{count:integer}] <free>) <vlan> <rest>",
            "[a|any|{count:integer}] (<free> <id>|(free|available) <vlan>) <rest>",
            "<which> (<id> <be> <free>|<vlan> (<be> (free|available)|(can|should) (i|we) use)) <rest>",
        ],
        guesses={"next free vlan id in {named}": "free|available|next|unused|spare|new|use & vlan|vlans|vid|vids|id"},
        examples=["next free vlan id in {site}"],
    ),
)
