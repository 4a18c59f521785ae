"""What is to be placed, and where: from the question, from the site's own devices, and else by asking."""

import asyncio
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pydantic import Field

from orchestration.conversation.turn import DEFAULT, Option, Quantity, Turn
from orchestration.errors import NotFound, Refused
from orchestration.netbox.schema.types import Object
from orchestration.objects.cells import label, ref
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import DEVICE, DEVICE_TYPE, POWER_PORT, RACK, ROLE, SITE, TENANT
from orchestration.reports.capacity.rack_space import RACK_FIELDS
from orchestration.reports.kit.offers import MOST_OPTIONS
from orchestration.reports.kit.reader import Reader, choice, id_of, ids, ref_ids
from orchestration.reports.kit.spec import Args
from orchestration.steps import Ref
from orchestration.text.wording import figure, fold

_DEVICE_FIELDS = ("name", "role", "device_type", "rack", "status", "primary_ip4", "oob_ip")
_SAME_THING = ({"server", "host", "hypervisor", "compute"}, {"switch", "leaf", "spine"})
_OTHER_THING = {"console", "terminal", "kvm", "transfer"}  # a console server is no server
_RECENT = 200  # devices looked at to guess the site
_UNKNOWN = "unknown"
_RACK_UNITS = dict.fromkeys(["u", "ru", "unit", "units", "rack unit", "rack units"], 1.0)
_WATTS = dict.fromkeys(["w", "watt", "watts"], 1.0) | dict.fromkeys(["kw", "kilowatt", "kilowatts"], 1000.0)
_HEIGHT = Quantity(unit="U", units=_RACK_UNITS, most=100)
_POWER = Quantity(unit="W", units=_WATTS, most=1_000_000)


class PlacementArgs(Args):
    height: int | None = Field(None, gt=0, le=100, description="rack units")
    noun: str = Field("server", max_length=40, description="what it is: server, switch, firewall...")
    watts: int | None = Field(None, ge=0)


@dataclass(frozen=True)
class Brief:
    site: Object
    racks: list[Object]  # those to choose from
    devices: list[Object]  # all at the site
    peers: list[Object]  # those of the same role
    height: float
    role: Ref | None
    model: Ref | None
    like: Object | None  # the peer whose model is suggested, if none was named
    tenant: Ref | None


def _ask(turn: Turn, topic: str, text: str, options: Sequence[Option], quantity: Quantity | None = None) -> str:
    """The first option is the default."""
    first = options[0].model_copy(update={"aliases": [*options[0].aliases, DEFAULT]})
    question = f"{text} I'd suggest {first.label}."
    return turn.choose(f"placement:{topic}", question, [first, *options[1:]], remember=False, quantity=quantity)


def _by_frequency(items: Iterable[Object]) -> list[Object]:
    found = list(items)
    counts = Counter(item["id"] for item in found)
    return sorted({item["id"]: item for item in found}.values(), key=lambda item: -counts[item["id"]])


def _roles_for(noun: str, roles: Sequence[Object]) -> list[Object]:
    """The roles that such a thing could have, the closest name first."""
    words = set(fold(noun).split())
    kinds = next((same for same in _SAME_THING if words & same), words)
    named = [(role, set(re.findall(r"\w+", fold(label(role))))) for role in roles]
    fitting = [(role, own) for role, own in named if own & kinds and own & _OTHER_THING <= words]
    if len(words) > 1:  # "access switch"
        fitting = [(role, own) for role, own in fitting if words <= own] or fitting
    return [role for role, own in sorted(fitting, key=lambda pair: len(pair[1] ^ words))]


async def _site(
    turn: Turn, reader: Reader, named: list[Ref], roles: list[str], tenant: Ref | None, noun: str
) -> Object:
    sites = await reader.lookup(SITE, {"id": ref_ids(named)} if named else {}, "name", "slug", "status", "rack_count")
    if not named:
        sites = [site for site in sites if site["rack_count"] and choice(site, "status") != "retired"]
    if not sites:
        raise NotFound("I found no site with a rack.")
    if len(sites) == 1:
        return sites[0]
    alike = {"role_id": roles} | ({"tenant_id": ref_ids([tenant])} if tenant else {})
    recent = await turn.netbox.page(DEVICE, alike, fields=["site"], order=["-id"], limit=_RECENT)
    counts = Counter(device["site"]["id"] for device in recent.objects)
    sites.sort(key=lambda site: (-counts[site["id"]], -site["rack_count"]))
    options = [
        Option(label=label(site), value=str(site["id"]), aliases=[site["slug"]]) for site in sites[:MOST_OPTIONS]
    ]
    others = " For one that is not listed, ask again and name it." if len(sites) > MOST_OPTIONS else ""
    chosen = _ask(turn, "site", f"At which site should the {noun} go?{others}", options)
    return next(site for site in sites if str(site["id"]) == chosen)


def _role(turn: Turn, fitting: list[Object], devices: list[Object]) -> Ref | None:
    """A role that the site already uses for such a thing needs no question, if there is only one."""
    wanted = {role["id"] for role in fitting}
    roles = _by_frequency(device["role"] for device in devices if device["role"]["id"] in wanted) or fitting
    if len(roles) < 2:
        return ref(ROLE, roles[0]) if roles else None
    options = [Option(label=label(role), value=str(role["id"])) for role in roles[: MOST_OPTIONS - 1]]
    chosen = _ask(turn, "role", "Which role will it have?", [*options, Option(label="None of these", value=_UNKNOWN)])
    return next((ref(ROLE, role) for role in roles if str(role["id"]) == chosen), None)


def _height(turn: Turn, usual: Iterable[float]) -> float:
    heights = dict.fromkeys([*filter(None, usual), 1.0, 2.0, 4.0])
    options = [Option(label=f"{figure(one)}U", value=str(one), aliases=[figure(one)]) for one in heights]
    return float(_ask(turn, "height", "How many rack units does it take?", options, _HEIGHT))


async def ask_watts(turn: Turn, reader: Reader, brief: Brief) -> int | None:
    """The default is what the site has allocated to such a device before."""
    alike = [peer for peer in brief.peers if brief.model and peer["device_type"]["id"] == brief.model.id] or brief.peers
    draws: dict[int, int] = defaultdict(int)
    for port in await reader.extra(POWER_PORT, {"device_id": ids(alike)}, "device", "allocated_draw"):
        draws[port["device"]["id"]] += port["allocated_draw"] or 0
    usual = [watts for watts, _ in Counter(filter(None, draws.values())).most_common(1)]
    options = [
        Option(label=f"{watts:,} W", value=str(watts), aliases=[str(watts), f"{watts}W", "watts"])
        for watts in dict.fromkeys([*usual, 500, 250, 750, 1000, 2000])
    ]
    text = "How much power will it draw?" + (f" Its peers at the site are allocated {usual[0]:,} W." if usual else "")
    options.append(Option(label="I don't know", value=_UNKNOWN, aliases=["skip"]))
    chosen = _ask(turn, "watts", text, options, _POWER)
    return None if chosen == _UNKNOWN else int(float(chosen))


async def _only(reader: Reader, selections: Sequence[Selection], object_type: str) -> Ref | None:
    targets = await reader.refs(selections, object_type)
    if len(targets) > 1:
        raise Refused(f"A new device has one {reader.netbox.schema.types[object_type].singular}. Name just one.")
    return targets[0] if targets else None


async def settle_brief(turn: Turn, reader: Reader, selections: Sequence[Selection], args: PlacementArgs) -> Brief:
    role, model, tenant = [await _only(reader, selections, kind) for kind in (ROLE, DEVICE_TYPE, TENANT)]
    named_racks = await reader.lookup(RACK, {"id": ref_ids(await reader.refs(selections, RACK))}, "site")
    sites = await reader.refs(selections, SITE) or [ref(SITE, rack["site"]) for rack in named_racks]
    fitting = [] if role else _roles_for(args.noun, await reader.extra(ROLE, {}, "name"))
    site = await _site(turn, reader, sites, ref_ids([role]) if role else ids(fitting), tenant, args.noun)
    at_site = {"site_id": ids([site])}
    racks, devices = await asyncio.gather(
        reader.every(RACK, at_site | ({"id": ids(named_racks)} if named_racks else {}), *RACK_FIELDS, "tenant"),
        reader.every(DEVICE, at_site, *_DEVICE_FIELDS),
    )
    if not racks:
        raise NotFound(f"NetBox records no {'such ' if named_racks else ''}rack at {label(site)}.")
    twins = [device for device in devices if model and device["device_type"]["id"] == model.id]
    role = role or _role(turn, _by_frequency(twin["role"] for twin in twins) or fitting, devices)
    peers = [device for device in devices if role and id_of(device["role"]) == role.id]
    usual = _by_frequency(peer["device_type"] for peer in peers)
    found = await reader.every(DEVICE_TYPE, {"id": ref_ids([model]) if model else ids(usual)}, "u_height")
    heights = {one["id"]: float(one["u_height"]) for one in found}
    if model:
        height = heights.get(model.id, 0)
        if not height or args.height not in (None, height):
            raise Refused(f"NetBox records {model.label} as {figure(height)}U, so I can't place it as asked.")
        return Brief(site, racks, devices, peers, height, role, model, None, tenant)
    height = args.height or _height(turn, (heights.get(one["id"], 0) for one in usual))
    same = next((one for one in usual if heights.get(one["id"]) == height), None)
    like = next((peer for peer in peers if id_of(peer["device_type"]) == id_of(same)), None)
    return Brief(site, racks, devices, peers, height, role, ref(DEVICE_TYPE, same) if same else None, like, tenant)
