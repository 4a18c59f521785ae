"""What was asked of an impact, the effects that answer it, and the sentence that says so."""

from typing import Literal

from pydantic import Field

from orchestration.netbox.client.netbox import NetBox
from orchestration.objects.type_names import DEVICE, INTERFACE, MODULE_BAY, PROVIDER, SITE, TENANT, VLAN, VM, VRF
from orchestration.reports.impact import wording
from orchestration.reports.impact.assess import Impact
from orchestration.reports.impact.effects import Effect, Severity
from orchestration.reports.impact.wording import NOUNS, VERBS
from orchestration.reports.kit.spec import Args
from orchestration.reports.kit.subjects import named
from orchestration.steps import Ref
from orchestration.text.wording import capitalised, counted, listed

Loses = Literal["power", "service", "network", "redundancy"]
_OWNERS = (SITE, TENANT, VRF, VLAN)
_SAID_WITHOUT_TYPE = (DEVICE, VM, INTERFACE, PROVIDER, MODULE_BAY)
_AFFECTED = ("is affected", "are affected")
_MOST_NAMED = 5


class ImpactArgs(Args):
    only: str | None = Field(None, description="list just the affected objects of a type: dcim.device, tenancy.tenant")
    loses: Loses | None = Field(
        None,
        description="service: goes down; network: is cut off; power: is fed by it and goes dark. "
        "Without it, the list has all of these, also what is only cut off",
    )
    alone: bool = Field(False, description="a stack's master fails without the other members")


def answering(impact: Impact, args: ImpactArgs) -> list[Effect]:
    if args.only in _OWNERS:
        effects = [_on_owner(impact, owner, own) for owner, own in impact.by_owner(args.only).items()]
    else:
        effects = [effect for effect in impact.effects if effect.ref.type == args.only] if args.only else impact.listed
    return [effect for effect in effects if impact.is_usage or _is_asked(effect, args.loses)]


def _is_asked(effect: Effect, loses: Loses | None) -> bool:
    match loses:
        case "power":
            return effect.severity == Severity.DOWN and effect.ref.type in (DEVICE, VM)
        case "service" if effect.ref.type not in _OWNERS:
            return effect.severity == Severity.DOWN
        case "service" | "network":  # what goes down loses its network too, and a site that is cut off is down
            return effect.is_loss
        case "redundancy":
            return effect.severity == Severity.REDUNDANCY
        case None:
            return True


def _on_owner(impact: Impact, owner: Ref, own: list[Effect]) -> Effect:
    """What happens to its things, as one effect on a site, a tenant, a VRF or a VLAN."""
    worst, everything = own[0].severity, wording.things([effect.ref for effect in own])
    if impact.is_usage:
        return Effect(owner, worst, everything)
    if owner in impact.lost_sites:
        return Effect(owner, impact.lost_sites[owner], f"with {everything}")
    what = wording.plain_losses(own) or "; ".join(wording.lesser_of(own))
    if owner.type == SITE and own[0].is_loss:
        return Effect(owner, Severity.TOUCHED, wording=what)  # the site as a whole stays in reach
    return Effect(owner, worst, wording=what)


def headline(netbox: NetBox, impact: Impact, args: ImpactArgs, shown: list[Effect], found: list[Ref]) -> str:
    """`found` are the objects of the reply's rows."""
    subject = _subject(netbox, impact)
    if impact.is_usage:
        return _usage(subject, impact, args, found)
    opening = f"If {subject} {'fails' if len(impact.subjects) == 1 else 'fail'}"
    is_whole = not (args.only or args.loses)
    is_just_lost_sites = bool(found) and impact.lost_sites.keys() - set(impact.subjects) == set(found)
    if is_whole or is_just_lost_sites:
        return f"{opening}, {wording.in_short(impact)}."
    answer = _answer(args, shown, found)
    # A narrow question must not hide the rest of the damage.
    if others := wording.besides(impact, shown):
        hit = [site.label for site, own in impact.by_owner(SITE).items() if own[0].is_loss]
        if args.only == SITE and hit and not found:
            return f"{opening}, no site is lost as a whole, but at {listed(hit, most=3)} {others}."
        return f"{opening}, {answer}{'; ' if found else ', but '}{others}."
    has_said_it = not found and args.loses == "service" and not impact.gaps
    if has_said_it or impact.has_losses or any(effect.is_loss for effect in shown):
        return f"{opening}, {answer}."
    return f"{opening}, {answer}, and {wording.all_clear(impact)}."


def _subject(netbox: NetBox, impact: Impact) -> str:
    titles = {unit.named: unit.title for unit in impact.stacks}
    subjects = [one.model_copy(update={"label": titles.get(one, one.label)}) for one in impact.subjects]
    kind, names = netbox.schema.types[subjects[0].type], named(netbox, subjects)
    is_one_kind = all(one.type == kind.name for one in subjects)
    if titles or not is_one_kind or kind.name in _SAID_WITHOUT_TYPE or subjects[0].label not in names:
        return names
    return f"{NOUNS.get(kind.name, (kind.singular, kind.plural))[len(subjects) > 1]} {names}"


def _answer(args: ImpactArgs, shown: list[Effect], found: list[Ref]) -> str:
    verb = _verbs(args, shown)[len(found) > 1]
    if args.only:
        return f"{_counted(args.only, found)} {verb}"
    return f"{wording.things(found) or 'nothing'} {verb}"


def _verbs(args: ImpactArgs, shown: list[Effect]) -> tuple[str, str]:
    severities = {effect.severity for effect in shown}
    if args.loses == "power" and not any(effect.ref.type == VM for effect in shown):
        return "loses all power", "lose all power"
    if args.only == TENANT and args.loses in ("service", "network"):
        return "loses service", "lose service"
    if len(severities) == 1 and (args.only not in _OWNERS or args.loses):
        return VERBS.get(severities.pop(), _AFFECTED)
    if args.loses == "network":
        return "loses connectivity", "lose connectivity"
    if args.loses == "redundancy":
        return VERBS[Severity.REDUNDANCY]
    return VERBS[Severity.DOWN] if args.loses else _AFFECTED


def _counted(kind: str, found: list[Ref]) -> str:
    if not found:
        return f"no {NOUNS[kind][0]}"
    names = f" ({listed(one.label for one in found)})" if len(found) <= _MOST_NAMED else ""
    return counted(len(found), *NOUNS[kind]) + names


def _usage(subject: str, impact: Impact, args: ImpactArgs, found: list[Ref]) -> str:
    be = "is" if len(impact.subjects) == 1 else "are"
    if impact.tied and not (args.only and impact.effects):
        users = [wording.things(found, most=0), impact.tied] if found else [impact.tied]
        return f"{capitalised(subject)} {be} in use, by {', and by '.join(users)}."
    if impact.gaps and not impact.effects:
        return f"I found nothing that uses {subject}, but I could not look everywhere."
    if not impact.effects:
        return f"NetBox records nothing that uses {subject}."
    if args.only:
        return f"{capitalised(subject)} {be} used by {_counted(args.only, found)}."
    return f"{capitalised(subject)} {be} in use, by {wording.things(found, most=0)}."
