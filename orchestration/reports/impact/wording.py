"""An impact in words: clauses with no capital and no full stop, for a caller to make a sentence of."""

from collections.abc import Sequence

from orchestration.objects import type_names as types
from orchestration.reports.impact.assess import Impact
from orchestration.reports.impact.effects import PARTLY, Effect, Severity
from orchestration.steps import Ref
from orchestration.text.wording import counted, listed

_MOST_NAMED = 4
NOUNS = {
    types.DEVICE: ("device", "devices"),
    types.VM: ("VM", "VMs"),
    types.CIRCUIT: ("circuit", "circuits"),
    types.VIRTUAL_CIRCUIT: ("virtual circuit", "virtual circuits"),
    types.L2VPN: ("L2VPN", "L2VPNs"),
    types.TUNNEL: ("tunnel", "tunnels"),
    types.FHRP_GROUP: ("VIP", "VIPs"),
    types.SERVICE: ("service", "services"),
    types.INTERFACE: ("interface", "interfaces"),
    types.VM_INTERFACE: ("VM interface", "VM interfaces"),
    types.ADDRESS: ("address", "addresses"),
    types.PREFIX: ("prefix", "prefixes"),
    types.RANGE: ("IP range", "IP ranges"),
    types.WIRELESS_LAN: ("wireless LAN", "wireless LANs"),
    types.VLAN: ("VLAN", "VLANs"),
    types.VRF: ("VRF", "VRFs"),
    types.SITE: ("site", "sites"),
    types.TENANT: ("tenant", "tenants"),
    types.CONTACT: ("contact", "contacts"),
}
_HOSTS = (types.DEVICE, types.VM)
_KNOWN_BY_NAME = (*_HOSTS, types.SITE, types.TENANT, types.INTERFACE)
VERBS = {
    Severity.DOWN: ("goes down", "go down"),
    Severity.CUT_OFF: ("is cut off", "are cut off"),
    Severity.REDUNDANCY: ("loses redundancy", "lose redundancy"),
}


def what_is_lost(impact: Impact) -> str:
    """What goes down and what is cut off, or that nothing does."""
    return _losses(impact, impact.listed) or all_clear(impact)


def in_short(impact: Impact) -> str:
    """As `what_is_lost`; where nothing is lost, the worst of the rest follows."""
    return _losses(impact, impact.listed) or "; ".join([all_clear(impact), *lesser_losses(impact)[:1]])


def all_clear(impact: Impact) -> str:
    """A port that was asked about may itself be a customer's service."""
    ports = [effect for effect in impact.own if effect.ref.type == types.INTERFACE and not effect.is_detail]
    served = list(dict.fromkeys(one for port in ports for one in port.owners if one.type == types.TENANT))
    nothing = "nothing else" if served else "nothing"
    rest = f"{nothing} that I can follow goes down" if impact.gaps else f"{nothing} goes down"
    rest += f", but it is tied to {impact.tied}" if impact.tied else ""
    return f"{said_of(served, ('loses', 'lose'))} that service, and {rest}" if served else rest


def besides(impact: Impact, told: Sequence[Effect]) -> str:
    """The losses that an answer about `told` leaves out."""
    rest = [effect for effect in _weighty([one for one in impact.listed if one.is_loss]) if effect not in told]
    return _losses(impact, rest, most=2) or said_of(_cut_off_sites(impact), VERBS[Severity.CUT_OFF])


def _cut_off_sites(impact: Impact) -> list[Ref]:
    return [site for site, severity in impact.lost_sites.items() if severity == Severity.CUT_OFF]


def _losses(impact: Impact, effects: Sequence[Effect], most: int = _MOST_NAMED) -> str:
    """Empty if none of `effects` is a loss. A site that is cut off comes first, and stands for what it holds."""
    lost = [effect for effect in effects if effect.is_loss]
    sites = _cut_off_sites(impact)
    if not (sites and lost):
        return plain_losses(lost, most)
    hosts = [one for one in lost if one.ref.type in _HOSTS and one.severity == Severity.CUT_OFF]
    held = [one for one in hosts if not set(sites).isdisjoint(one.owners)]
    contents = f" ({things([one.ref for one in held], most=0)})" if held else ""
    # A VIP or a VPN that is cut off has no site, and is told by the site that it is cut off with.
    rest = [one for one in lost if one.severity == Severity.DOWN or (one in hosts and one not in held)]
    further = plain_losses([one for one in rest if not one.is_minor], most=1)
    return said_of(sites, VERBS[Severity.CUT_OFF]) + contents + (f", and {further}" if further else "")


def plain_losses(effects: Sequence[Effect], most: int = _MOST_NAMED) -> str:
    lost = _weighty([effect for effect in effects if effect.is_loss])
    most = min(most, 2) if len({effect.severity for effect in lost}) > 1 else most
    partly = [effect for effect in lost if effect.wording == PARTLY]
    whole = [effect for effect in lost if effect not in partly]
    clauses = [_clause(whole, severity, most) for severity in (Severity.DOWN, Severity.CUT_OFF)]
    clauses.append(said_of([effect.ref for effect in partly], (f"is {PARTLY}", f"are {PARTLY}"), most=1))
    return ", and ".join(filter(None, clauses))


def _weighty(effects: list[Effect]) -> list[Effect]:
    return [effect for effect in effects if not effect.is_minor] or effects


def lesser_losses(impact: Impact) -> list[str]:
    """What loses redundancy, then what loses only a link or its console."""
    return lesser_of(impact.listed)


def lesser_of(effects: Sequence[Effect]) -> list[str]:
    lesser = _weighty([effect for effect in effects if not effect.is_loss])
    clauses = [_clause(lesser, Severity.REDUNDANCY, _MOST_NAMED)]
    touched = [effect for effect in lesser if effect.severity == Severity.TOUCHED]
    for wording in dict.fromkeys(effect.wording for effect in touched):
        plural = wording.replace("loses", "lose").replace("its", "their")
        clauses.append(said_of([one.ref for one in touched if one.wording == wording], (wording, plural)))
    return list(filter(None, clauses))


def _clause(effects: Sequence[Effect], severity: Severity, most: int) -> str:
    return said_of([effect.ref for effect in effects if effect.severity == severity], VERBS[severity], most)


def said_of(subjects: Sequence[Ref], verbs: tuple[str, str], most: int = _MOST_NAMED) -> str:
    return f"{things(subjects, most)} {verbs[len(subjects) > 1]}" if subjects else ""


def things(subjects: Sequence[Ref], most: int = _MOST_NAMED) -> str:
    """`sw1, sw2 and 6 VMs`: by name while `most` allows, and from there on by number."""
    parts = []
    for kind, (singular, plural) in NOUNS.items():
        if not (names := [one.label for one in subjects if one.type == kind]):
            continue
        if len(names) > most:
            parts.append(counted(len(names), singular, plural))
            most = 0
            continue
        most -= len(names)
        if kind not in _KNOWN_BY_NAME:
            names[0] = f"{plural if len(names) > 1 else singular} {names[0]}"
        parts += names
    return listed(parts, most=len(NOUNS))
