"""Where words occur: in names, identifiers, descriptions and comments, the journal and the change log."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import Field

from orchestration.conversation.turn import Turn
from orchestration.errors import BotError, Forbidden, NetBoxError, NotFound, Refused
from orchestration.names.identifiers import identified, places_for
from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.client.row_tests import searched_fields
from orchestration.netbox.schema.types import CHANGES, Object, Params
from orchestration.netbox.schema.versions.features import mac_types
from orchestration.objects.attributes import spoken
from orchestration.objects.cells import full_label, nested_ref
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import JOURNAL_ENTRY, name_field
from orchestration.reply import Action, Cell, Reply, Row
from orchestration.reports.history.log_entries import WHOLE, read_changes, visible
from orchestration.reports.kit.deletions import deletion_of
from orchestration.reports.kit.phrasing import Phrasing
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.steps import Ref, card_plan, report_plan
from orchestration.text.addresses import mac_parts
from orchestration.text.wording import counted, listed, shortened

# By type, the fields that NetBox's own search covers besides the name and the description. It has no search of all.
_SEARCHED = {
    "dcim.device": "serial asset_tag comments",
    "virtualization.virtualmachine": "serial comments",
    "dcim.interface": "label",
    "virtualization.vminterface": "",
    "dcim.frontport": "label",
    "dcim.cable": "",
    "dcim.module": "serial asset_tag comments",
    "dcim.inventoryitem": "part_id serial asset_tag",
    "circuits.circuit": "comments",
    "circuits.circuittermination": "xconnect_id pp_info",
    "circuits.provider": "comments",
    "dcim.site": "facility physical_address comments",
    "dcim.rack": "facility_id serial asset_tag comments",
    "ipam.prefix": "",
    "ipam.iprange": "",
    "ipam.ipaddress": "dns_name",
    "ipam.vlan": "",
    "ipam.vrf": "rd",
    "ipam.asn": "",
    "ipam.service": "",
    "vpn.tunnel": "comments",
    "vpn.l2vpn": "",
    "virtualization.cluster": "comments",
    "tenancy.tenant": "comments",
    "tenancy.contact": "phone email comments",
}
_MOST_PER_TYPE = 200
_SHORTEST, _LONGEST = 2, 100
_SHORTEST_MAC_PART = 4
_EXCERPT = 160


class SearchArgs(Args):
    text: str = Field(description="words that must all occur in one field")
    journal_only: bool = False


@dataclass(frozen=True)
class _Hit:
    target: Ref
    place: str  # "description", "journal"
    text: str
    exists: bool = True


@dataclass
class _Search:
    turn: Turn
    text: str
    cut_short: list[str] = field(default_factory=list)
    failures: dict[str, BotError] = field(default_factory=dict)  # by a plugin's type

    @property
    def netbox(self) -> NetBox:
        return self.turn.netbox

    @property
    def query(self) -> Params:
        """NetBox looks for one run of characters, so it gets the most telling word, and the others are checked here."""
        return {"q": [max(self.text.split(), key=lambda word: (not word.isalpha() and len(word) > 3, len(word)))]}

    def excerpt(self, value: object) -> str:
        """The text around the words; nothing unless it holds them all. 7731 is not found in 77310."""
        text = " ".join(str(value or "").split())
        edges = ((r"(?<!\d)" * word[0].isdigit(), word, r"(?!\d)" * word[-1].isdigit()) for word in self.text.split())
        found = [re.search(before + re.escape(word) + after, text, re.IGNORECASE) for before, word, after in edges]
        if not all(found):
            return ""
        start = max(0, min(match.start() for match in found if match) - _EXCERPT // 3) if len(text) > _EXCERPT else 0
        return shortened(("…" if start else "") + text[start:], _EXCERPT)

    async def matches(self, kind: str, params: Params, *fields: str) -> list[Object]:
        known = [name for name in dict.fromkeys(fields) if name in self.netbox.schema.types[kind].fields]
        try:
            page = await self.netbox.page(kind, params, fields=known, limit=_MOST_PER_TYPE)
        except Forbidden:
            return []
        self.cut_short += [kind] if page.count > len(page.objects) else []
        return page.objects

    async def in_type(self, kind: str) -> list[_Hit]:
        described = self.netbox.schema.types[kind]
        more = searched_fields(described) if described.plugin else _SEARCHED[kind].split()
        names = [name_field(kind), "description", *sorted(more, key=lambda name: name == "display")]
        hits = []
        for item in await self.matches(kind, self.query, *names, *_naming(kind)):
            texts = {name: text for name in names if (text := self.excerpt(item.get(name)))}
            for name in list(texts)[:1]:
                hits.append(_Hit(_ref(kind, item), spoken(self.netbox.schema.types[kind], name), texts[name]))
        return hits

    async def in_plugin_type(self, kind: str) -> list[_Hit]:
        """A plugin's own search may leave out its identifiers."""
        named = [_Hit(entry.ref, "identifier", self.text) for entry in self.turn.directory.exact(self.text, [kind])]
        try:
            hits = await self.in_type(kind)
        except (NetBoxError, Refused) as error:
            self.failures[kind], hits = error, []
        return [*hits, *(hit for hit in named if all(hit.target != other.target for other in hits))]

    async def in_identifiers(self) -> list[_Hit]:
        """Exact matches in what NetBox's own search leaves out, custom fields among them."""
        types = self.netbox.schema.types
        places = [] if " " in self.text else places_for(self.netbox.schema, self.text)
        found = await identified(self.netbox, self.text, places)
        hits = [_Hit(entry.ref, "identifier", self.text) for entry in found.entries]
        for each in (each for each in found.shared if each.field.startswith("cf_")):
            key = f"{each.field}__ie" if "ie" in types[each.type].filters[each.field].lookups else each.field
            items = await self.matches(each.type, {key: [self.text]}, *_naming(each.type))
            hits += [_Hit(_ref(each.type, item), spoken(types[each.type], each.field), self.text) for item in items]
        return hits

    async def in_macs(self) -> list[_Hit]:
        parts = mac_parts(self.text, "contains") if len(self.text) >= _SHORTEST_MAC_PART else []
        if not parts or " " in self.text or self.text.isalpha():
            return []
        hits = []
        for kind in mac_types(self.netbox.schema):
            fields = ("mac_address", "assigned_object", *_naming(kind))
            for item in await self.matches(kind, {"mac_address__ic": parts}, *fields):
                port = nested_ref(self.netbox, item.get("assigned_object") or {}) or _ref(kind, item)
                hits.append(_Hit(port, "MAC address", item["mac_address"]))
        return hits

    async def in_journal(self) -> list[_Hit]:
        items = await self.matches(JOURNAL_ENTRY, self.query, "assigned_object", "comments", "created")
        about = [(nested_ref(self.netbox, item["assigned_object"] or {}), item) for item in items]
        shown = await visible(self.netbox, ((target.type, target.id) for target, _ in about if target))
        return [
            _Hit(target, f"journal, {_day(item['created'], self.turn.now)}", text)
            for target, item in about
            if target and (target.type, target.id) in shown and (text := self.excerpt(item["comments"]))
        ]

    async def in_change_log(self) -> list[_Hit]:
        """The reasons that people gave for changes, and the names of deleted objects."""
        try:
            found = await read_changes(self.turn, [self.query], WHOLE, _MOST_PER_TYPE)
        except Forbidden:
            return []
        self.cut_short += [] if found.whole else [CHANGES]
        hits = []
        for change in found.changes:
            current, logged = change["changed_object"], change["object_repr"]
            name = full_label(current) if current else logged
            target = Ref(type=change["changed_object_type"], id=change["changed_object_id"], label=name)
            place = f"change log, {_day(change['time'], self.turn.now)}"
            if text := self.excerpt(change.get("message")):
                hits.append(_Hit(target, place, text, exists=bool(current)))
            elif change["action"]["value"] == "delete" and self.excerpt(logged):
                hits.append(_Hit(target, place, f"Deleted by {change['user_name']}", exists=False))
        return hits

    def caveats(self) -> list[str]:
        types, notes = self.netbox.schema.types, []
        if self.failures:
            notes.append(f"There may be more: I could not search {listed(types[k].plural for k in self.failures)}.")
        if self.cut_short:
            which = listed(sorted({types[kind].plural for kind in self.cut_short}))
            notes.append(f"There may be more: I read only {_MOST_PER_TYPE} matches among {which}. Use a rarer word.")
        return notes


def _naming(kind: str) -> list[str]:
    return [name_field(kind), "display", *([] if kind.endswith(".virtualmachine") else ["device", "virtual_machine"])]


def _ref(kind: str, item: Object) -> Ref:
    return Ref(type=kind, id=item["id"], label=full_label(item))


def _day(moment: str, now: datetime) -> str:
    return datetime.fromisoformat(moment).astimezone(now.tzinfo).date().isoformat()


def _kind(netbox: NetBox, hit: _Hit) -> str:
    known = netbox.schema.types.get(hit.target.type)
    return ("" if hit.exists else "deleted ") + (known.singular if known else hit.target.type)


def _row(netbox: NetBox, hit: _Hit) -> Row:
    link = netbox.link(hit.target.type, hit.target.id) if hit.exists else None
    cells = {
        "Object": Cell(text=hit.target.label, link=link),
        "Type": Cell(text=_kind(netbox, hit)),
        "Found in": Cell(text=hit.place),
        "Text": Cell(text=hit.text),
    }
    return Row(object=hit.target if hit.exists else None, cells=cells)


async def _search(turn: Turn, _: list[Selection], args: SearchArgs) -> Reply:
    netbox, search = turn.netbox, _Search(turn, " ".join(args.text.split()))
    if not _SHORTEST <= len(search.text) <= _LONGEST:
        raise Refused(f"I search for text of {_SHORTEST} to {_LONGEST} characters.")
    if args.journal_only:
        if not (hits := await search.in_journal()):
            raise NotFound("\n".join([f"I found no “{search.text}” in the journal.", *search.caveats()]))
        return _reply(netbox, search, hits)
    kinds = [kind for kind in _SEARCHED if kind in netbox.schema.types]
    searches = [*map(search.in_type, kinds), search.in_macs(), search.in_journal(), search.in_change_log()]
    await turn.directory.load()
    of_plugins = [each.name for each in netbox.schema.types.values() if each.plugin]
    turn.directory.found_none_among(filter(turn.directory.has_none, of_plugins))
    searches += [search.in_plugin_type(kind) for kind in of_plugins if not turn.directory.has_none(kind)]
    exact, *others = await gathered([search.in_identifiers(), *searches])
    hits = [hit for found in others for hit in found]
    hits = [*(hit for hit in exact if all(hit.target != other.target for other in hits)), *hits]
    if not hits and search.failures:
        raise next(iter(search.failures.values()))
    if not hits:
        plurals = listed((netbox.schema.types[kind].plural for kind in kinds), most=30)
        looked = (
            "I searched identifiers, custom fields, the journal, the change log, and the names, descriptions and "
            f"searchable comments of {plurals}{', and the objects of plugins' if of_plugins else ''}."
        )
        raise NotFound("\n".join([f"I found no “{search.text}” in NetBox.", looked, *search.caveats()]))
    reply = _reply(netbox, search, hits)
    if not any(hit.exists for hit in hits):
        reply.headline = await deletion_of(turn, search.text) or reply.headline
    return reply


def _reply(netbox: NetBox, search: _Search, hits: list[_Hit]) -> Reply:
    named = list({hit.target: hit for hit in hits}.values())
    objects = listed((f"{_kind(netbox, hit)} {hit.target.label}" for hit in named), most=3)
    headline = f"“{search.text}” is recorded on {objects if len(named) <= 3 else counted(len(named), 'object')}."
    existing = [hit.target for hit in named if hit.exists]
    buttons = [Action(label=target.label, plan=card_plan(target)) for target in existing]
    buttons += [
        Action(label=f"History of {hit.target.label}", plan=report_plan("changes", name=hit.target.label))
        for hit in named
        if not hit.exists
    ]
    return Reply(
        headline=headline,
        rows=[_row(netbox, hit) for hit in hits],
        total=len(hits),
        notes=search.caveats(),
        reading=f"search · {search.text}",
        actions=buttons if len(buttons) <= 3 else [],
        subjects=existing if len(named) == 1 else [],
    )


SEARCH = ReportSpec(
    name="search",
    summary="Where a word, ticket or unknown identifier occurs: names, descriptions, comments, journal, change log.",
    run=_search,
    args=SearchArgs,
    needs_subject=False,
    phrasing=Phrasing(
        title="search",
        words={
            "prose": "netbox|everything|everywhere|descriptions|comments|notes|descriptions (and|or) comments",
            "journal": "(journal|journals|journal entries|journal notes) {journal_only=true}",
            "mentions": "mentions|mention|mentioning|references|referencing|refers to|referring to",
        },
        frames=[
            "(search [for]|grep [for]|look for) {text:unknown_words} [anywhere|everywhere]",
            "(search|grep) (<prose>|<journal>) for {text:words}",
            "(search [for]|grep [for]|look for|find) {text:words} in (<prose>|<journal>)",
            "[any|<which>|anything in] <journal> [that] (<mentions>|containing) {text:words}",
            "(what|anything|everything|does anything|is there anything) [that] <mentions> {text:words}",
            "[any] (mentions|mention|references) (of|to) {text:words}",
            "where is {text:words} (mentioned|referenced)",
        ],
        examples=["what mentions {site}?"],
    ),
)
