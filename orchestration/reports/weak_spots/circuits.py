"""Sites that rely on one circuit or one carrier, and circuits that reach no port."""

from collections import defaultdict
from collections.abc import Callable

from orchestration.netbox.schema.types import Object, Params
from orchestration.objects.cells import dig, label, ref, text_of
from orchestration.objects.type_names import CIRCUIT, LOCATION, PROVIDER_NETWORK, SITE, TERMINATION
from orchestration.reports.cabling import path_text
from orchestration.reports.cabling.cable_paths import CableMap, Node, Path
from orchestration.reports.impact.network import Network, in_service
from orchestration.reports.kit.reader import choice, id_of, ids
from orchestration.reports.weak_spots.findings import Finding, Findings, Judgement, Verdict
from orchestration.reports.weak_spots.scope import Scope
from orchestration.text.wording import listed

Landing = tuple[Node, Node]  # a circuit, and its termination at a site


async def one_circuit(scope: Scope) -> Findings:
    return await _judged_sites(scope, lambda circuit: circuit.id)


async def one_carrier(scope: Scope) -> Findings:
    return await _judged_sites(scope, lambda circuit: circuit.item["provider"]["id"])


async def _judged_sites(scope: Scope, key: Callable[[Node], int]) -> Findings:
    params = scope.params_for(SITE)
    await scope.require(SITE, params)
    sites = await scope.reader.every(SITE, params, "name", "status", "tenant")
    in_use = [site for site in sites if _is_open(site) or scope.singles_out(SITE, "status")]
    network = Network(scope.reader)
    landings = await _landings(scope, network.cable_map, {"site_id": ids(in_use)} if params else {})
    usable = await _usable(network, [end for site in in_use if (own := landings[site["id"]])[1:] for _, end in own])
    each = [Finding(ref(SITE, site), *_by_circuits(site, landings[site["id"]], usable, key)) for site in in_use]
    findings = Findings(each, idle=len(sites) - len(in_use))
    if findings.that_are(Verdict.WEAK):
        findings.notes.append("Only circuits count here, and not a cable or a radio link of your own to another site.")
    return findings


def _is_open(site: Object) -> bool:
    return in_service(site) and choice(site, "status") != "retired"


async def _with_terminations(scope: Scope, cable_map: CableMap, params: Params) -> dict[Node, list[Node]]:
    """Circuits, each with its ends other than those on a provider's network."""
    netbox = scope.reader.netbox
    await scope.require(CIRCUIT, params)
    circuits = await cable_map.find(CIRCUIT, params)
    wanted = {
        circuit: [
            (TERMINATION, end["id"])
            for end in _ends(circuit)
            if end["termination"] and netbox.type_of(end["termination"]) != PROVIDER_NETWORK
        ]
        for circuit in circuits
    }
    numbers = [str(number) for keys in wanted.values() for _, number in keys]
    found = {end.key: end for end in await cable_map.find(TERMINATION, {"id": sorted(numbers)}, required=True)}
    await netbox.depends_on(TERMINATION)
    return {circuit: [found[key] for key in keys if key in found] for circuit, keys in wanted.items()}


def _ends(circuit: Node) -> list[Object]:
    return [end for side in "az" if (end := circuit.item[f"termination_{side}"])]


async def _landings(scope: Scope, cable_map: CableMap, params: Params) -> dict[int, list[Landing]]:
    """By site. A circuit with both ends at one site is no way out of it."""
    reader = scope.reader
    circuits = await _with_terminations(scope, cable_map, params)
    places = [end.place for ends in circuits.values() for end in ends if end.place]
    rooms = {"id": ids(place for place in places if reader.netbox.type_of(place) == LOCATION)}
    site_of = {(LOCATION, room["id"]): room["site"]["id"] for room in await reader.every(LOCATION, rooms, "site")}
    site_of |= {(SITE, place["id"]): place["id"] for place in places if reader.netbox.type_of(place) == SITE}
    landings = defaultdict(list)
    for circuit, ends in circuits.items():
        sites = [site_of.get((reader.netbox.type_of(end.place or {}) or "", id_of(end.place) or 0)) for end in ends]
        for site, end in zip(sites, ends, strict=True):
            if site and sites.count(site) == 1:
                landings[site].append((circuit, end))
    return landings


async def _usable(network: Network, ends: list[Node]) -> set[Node]:
    """Those of the terminations through which a link runs that an impact answer counts on."""
    ports = dict.fromkeys(port for path in await network.cable_map.outward(ends) for port in path.ends)
    paths = await network.paths_by_device([port for port in ports if port.device_id])
    kept = network.loss(path for own in paths.values() for path in own).kept
    return {node for path in kept for node in path.nodes} | {end for end in ends if end.item["mark_connected"]}


def _by_circuits(site: Object, landings: list[Landing], usable: set[Node], key: Callable[[Node], int]) -> Judgement:
    working = [(circuit, end) for circuit, end in landings if in_service(circuit.item)]
    idle = [f"{one.ref.label} is {_status(one)}" for one, _ in landings if not in_service(one.item)]
    if not working:
        return Verdict.UNKNOWN, listed(idle, most=3) or "no circuit is recorded"
    names = listed((_described(circuit) for circuit, _ in working), most=4)
    if len({key(circuit) for circuit, _ in working}) == 1:
        return Verdict.WEAK, "; ".join(filter(None, [f"only {names}", listed(idle, most=3)]))
    # Where no circuit has a cable, that says how the site is documented, and nothing of its circuits.
    records_cables = any(end.linked for _, end in working)
    doubts = {one: _doubt(site, one, end, is_usable=end in usable or not records_cables) for one, end in working}
    if len({key(circuit) for circuit, doubt in doubts.items() if not doubt}) > 1:
        return Verdict.SOUND, names
    return Verdict.UNKNOWN, listed(filter(None, doubts.values()), most=3)


def _doubt(site: Object, circuit: Node, end: Node, *, is_usable: bool) -> str:
    """Why it may be no fallback."""
    own, other = dig(site, "tenant.id"), dig(circuit.item, "tenant.id")
    if own and other and own != other and len(_ends(circuit)) == 1:
        return f"{circuit.ref.label} may be a customer's line"
    if is_usable:
        return ""
    return f"I find no usable link over {circuit.ref.label}" if end.linked else f"{circuit.ref.label} has no cable here"


def _described(circuit: Node) -> str:
    status = "" if choice(circuit.item, "status") == "active" else f", {_status(circuit)}"
    return f"{circuit.ref.label} ({label(circuit.item['provider'])}{status})"


def _status(circuit: Node) -> str:
    return text_of(circuit.item["status"]).lower()


async def uncabled_circuits(scope: Scope) -> Findings:
    cable_map = CableMap(scope.reader)
    circuits = await _with_terminations(scope, cable_map, scope.params_for(CIRCUIT))
    is_asked_for = scope.singles_out(CIRCUIT, "status")
    in_use = {circuit: ends for circuit, ends in circuits.items() if is_asked_for or in_service(circuit.item)}
    paths = defaultdict(list)
    for path in await cable_map.outward(end for ends in in_use.values() for end in ends):
        paths[path.origin].append(path)
    each = [Finding(circuit.ref, *_by_cables({end: paths[end] for end in ends})) for circuit, ends in in_use.items()]
    return Findings(each, idle=len(circuits) - len(in_use))


def _by_cables(ends: dict[Node, list[Path]]) -> Judgement:
    if not ends:
        return Verdict.UNKNOWN, "no end at a site is recorded"
    # A trunk gives a path for each strand, and one that arrives is enough.
    best = [min(paths, key=lambda path: bool(_fault(path))) for paths in ends.values()]
    if faults := [f"{_side(path)} {_fault(path)}" for path in best if _fault(path)]:
        return Verdict.WEAK, "; ".join(faults)
    if any(path.state == "hidden" for path in best):
        return Verdict.UNKNOWN, f"its cable leads to {path_text.UNSEEN}"
    return Verdict.SOUND, "; ".join(f"{_side(path)} to {path_text.far_end(path)}" for path in best)


def _side(path: Path) -> str:
    return f"side {path.origin.item['term_side']} at {text_of(path.origin.place)}"


def _fault(path: Path) -> str:
    if path.state == "uncabled":
        return "" if path.is_link else "has no cable"
    if path.idle_cables:
        return f"has only a {text_of(path.idle_cables[0].item['status']).lower()} cable"
    return f"stops at {path_text.stop(path)}" if path.state == "incomplete" and not path.circuits else ""
