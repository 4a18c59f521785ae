"""Gaps and contradictions in the records."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Literal

from orchestration.conversation.turn import Turn
from orchestration.errors import Forbidden, TooManyRows
from orchestration.netbox.schema.types import Object, Params
from orchestration.objects.cells import count_of, label
from orchestration.objects.listing import list_fields, object_rows, usual_columns
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import ADDRESS, DEVICE, PREFIX, RACK, SITE, TENANT, name_field
from orchestration.reply import Action, Cell, Reply, Section
from orchestration.reports.addresses.ip_numbers import covering, number_of, run_of
from orchestration.reports.addresses.ip_space import vrf_phrase
from orchestration.reports.kit import runs
from orchestration.reports.kit.phrasing import Button, Phrasing
from orchestration.reports.kit.reader import Reader, choice, id_of, ids, reading, ref_ids
from orchestration.reports.kit.spec import Args, ReportSpec
from orchestration.reports.kit.tables import without_empty_columns
from orchestration.steps import Plan, report_plan
from orchestration.text.wording import capitalised, listed

_SHARED_ROLES = {"anycast", "vip", "vrrp", "hsrp", "glbp", "carp"}  # NetBox lets these repeat
_ADDRESS_FIELDS = ("address", "vrf", "role")

Check = Literal[
    "duplicate_addresses",
    "addresses_outside_prefixes",
    "missing_primary_ip",
    "missing_serial",
    "missing_rack",
    "empty_sites",
    "empty_racks",
    "duplicate_names",
]


class AuditArgs(Args):
    check: Check | None = None


@dataclass(frozen=True)
class _Finding:
    params: Params  # the objects at fault
    names: tuple[str, ...] = ()  # what they have in common, for duplicates


@dataclass(frozen=True)
class _Scope:
    reader: Reader
    params: Params  # site_id, tenant_id, both or neither

    async def addresses(self) -> list[Object]:
        """Addresses have no site. A site's are those on its devices and VMs, and those in its prefixes."""
        reader, tenant = self.reader, {name: value for name, value in self.params.items() if name == "tenant_id"}
        if "site_id" not in self.params:
            return await reader.every(ADDRESS, tenant, *_ADDRESS_FIELDS)
        site = {"site_id": self.params["site_id"]}
        devices, vms, prefixes = await asyncio.gather(
            reader.every(DEVICE, site, "name"),
            reader.optional("virtualization.virtualmachine", site, "name"),
            reader.every(PREFIX, site, "prefix", "vrf"),
        )
        ways = [{"device_id": ids(devices)}, {"virtual_machine_id": ids(vms)}]
        ways.append({"parent": covering(run_of(prefix["prefix"]) for prefix in prefixes)})
        *assigned, nearby = await asyncio.gather(
            *(reader.every(ADDRESS, way | tenant, *_ADDRESS_FIELDS) for way in ways)
        )
        found = [*assigned, filter(_inside(prefixes), nearby)]
        return list({address["id"]: address for addresses in found for address in addresses}.values())


def _inside(prefixes: Iterable[Object]) -> Callable[[Object], bool]:
    """A test of whether an address is in one of `prefixes` of its own VRF."""
    by_vrf = defaultdict(list)
    for prefix in prefixes:
        by_vrf[id_of(prefix["vrf"])].append(run_of(prefix["prefix"]))
    covered = {vrf: runs.merged(own) for vrf, own in by_vrf.items()}
    return lambda address: runs.contains(covered.get(id_of(address["vrf"]), []), number_of(address["address"]))


def _repeats(items: Iterable[Object], key: Callable[[Object], Hashable]) -> list[list[Object]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return [group for group in groups.values() if len(group) > 1]


async def _duplicate_addresses(scope: _Scope) -> _Finding:
    own = everyone = await scope.addresses()
    if scope.params:  # the other copy may be anyone's
        hosts = (number_of(address["address"]) for address in own)
        everyone = await scope.reader.every(
            ADDRESS, {"parent": covering((host, host) for host in hosts)}, *_ADDRESS_FIELDS
        )
    own_ids = {address["id"] for address in own}
    groups = [
        group
        for group in _repeats(everyone, lambda one: (id_of(one["vrf"]), one["address"].partition("/")[0]))
        if any(one["id"] in own_ids for one in group) and any(choice(one, "role") not in _SHARED_ROLES for one in group)
    ]
    names = (f"{first['address'].partition('/')[0]} ({vrf_phrase(first)})" for first, *_ in groups)
    return _Finding({"id": ids(one for group in groups for one in group)}, tuple(names))


async def _outside_prefixes(scope: _Scope) -> _Finding:
    addresses, prefixes = await asyncio.gather(scope.addresses(), scope.reader.every(PREFIX, {}, "prefix", "vrf"))
    inside = _inside(prefixes)
    return _Finding({"id": ids(address for address in addresses if not inside(address))})


async def _duplicate_names(scope: _Scope) -> _Finding:
    devices = await scope.reader.every(DEVICE, scope.params, "name")
    groups = _repeats((device for device in devices if device["name"]), lambda device: device["name"].casefold())
    return _Finding({"id": ids(one for group in groups for one in group)}, tuple(label(group[0]) for group in groups))


def _devices_with(**params: str) -> Callable[[_Scope], Awaitable[_Finding]]:
    async def find(scope: _Scope) -> _Finding:
        await scope.reader.netbox.depends_on(DEVICE)
        return _Finding(scope.params | {name: [value] for name, value in params.items()})

    return find


def _empty(object_type: str) -> Callable[[_Scope], Awaitable[_Finding]]:
    async def find(scope: _Scope) -> _Finding:
        params = dict(scope.params)
        if object_type == SITE and "site_id" in params:
            params["id"] = params.pop("site_id")
        # NetBox's own count takes in hidden devices, so a place that holds only those is not called empty.
        places = await scope.reader.every(object_type, params, "device_count")
        return _Finding({"id": ids(place for place in places if not place["device_count"])})

    return find


@dataclass(frozen=True)
class _Check:
    type: str
    title: str
    of_one: str
    of_many: str
    find: Callable[[_Scope], Awaitable[_Finding]]
    note: str = ""


_CHECKS: dict[Check, _Check] = {
    "duplicate_addresses": _Check(
        ADDRESS,
        "duplicate addresses",
        "is recorded twice within a VRF",
        "are recorded twice within a VRF",
        _duplicate_addresses,
        "Anycast, VIP and FHRP addresses may repeat, and do not count.",
    ),
    "addresses_outside_prefixes": _Check(
        ADDRESS,
        "addresses outside any prefix",
        "lies outside every prefix of its VRF",
        "lie outside every prefix of their VRF",
        _outside_prefixes,
    ),
    "missing_primary_ip": _Check(
        DEVICE,
        "devices without a primary IP",
        "has no primary IP",
        "have no primary IP",
        _devices_with(has_primary_ip="false"),
    ),
    "missing_serial": _Check(
        DEVICE, "devices without a serial", "has no serial", "have no serial", _devices_with(serial__empty="true")
    ),
    "missing_rack": _Check(
        DEVICE, "devices in no rack", "is in no rack", "are in no rack", _devices_with(rack_id="null")
    ),
    "empty_sites": _Check(SITE, "empty sites", "has no devices", "have no devices", _empty(SITE)),
    "empty_racks": _Check(RACK, "empty racks", "has no devices", "have no devices", _empty(RACK)),
    "duplicate_names": _Check(
        DEVICE,
        "devices that share a name",
        "shares a name",
        "share a name",
        _duplicate_names,
        "Unnamed devices do not count.",
    ),
}


async def _one_check(scope: _Scope, check: _Check) -> Reply:
    netbox = scope.reader.netbox
    kind, finding = netbox.schema.types[check.type], await check.find(scope)
    # Often only its description tells a stray address from its twin.
    columns = [*usual_columns(kind), *(["description"] if check.type == ADDRESS else [])]
    fields, order = list_fields(kind, columns), [name_field(check.type)]
    objects = await netbox.all(check.type, finding.params, fields=fields, order=order)
    count = count_of(len(objects), kind) if objects else f"No {kind.plural}"
    headline = f"{count} {check.of_one if len(objects) == 1 else check.of_many}."
    if finding.names:
        verb = "is" if len(finding.names) == 1 else "are"
        headline = f"{listed(finding.names)} {verb} recorded more than once: {count} in all."
    return Reply(
        headline=headline,
        rows=without_empty_columns(object_rows(netbox, kind, objects, columns)),
        total=len(objects),
        notes=[check.note] if check.note else [],
        link=netbox.list_link(check.type, finding.params) if objects else None,
    )


async def _count(scope: _Scope, check: _Check) -> int | str:
    """The number at fault, or why it is not known."""
    try:
        finding = await check.find(scope)
        if "id" in finding.params:
            return len(finding.params["id"])
        return await scope.reader.netbox.count(check.type, finding.params)
    except Forbidden:
        return "not checked: this token may not read what it needs"
    except TooManyRows as error:
        return f"not checked: it needs {error.count:,} records, and my limit is {error.limit:,}"


async def _all_checks(scope: _Scope, plan: Callable[[Check], Plan]) -> Reply:
    counts = dict(zip(_CHECKS, await asyncio.gather(*(_count(scope, one) for one in _CHECKS.values())), strict=True))
    done = {name: count for name, count in counts.items() if isinstance(count, int)}
    failed = [name for name, count in done.items() if count]
    skipped = f"; {len(counts) - len(done)} more could not be run" if len(done) < len(counts) else ""
    facts = {
        capitalised(_CHECKS[name].title): Cell(text=f"{count:,}", number=count)
        if isinstance(count, int)
        else Cell(text=count)
        for name, count in counts.items()
    }
    return Reply(
        headline=f"{len(failed) or 'None'} of {len(done)} checks found something{skipped}.",
        sections=[Section(facts=facts)],
        actions=[Action(label=capitalised(_CHECKS[name].title), plan=plan(name), menu="Show") for name in failed],
    )


async def _audit(turn: Turn, selections: list[Selection], args: AuditArgs) -> Reply:
    reader = Reader(turn.netbox)
    sites, tenants = await reader.refs(selections, SITE), await reader.refs(selections, TENANT)
    scope = _Scope(reader, {name: ref_ids(own) for name, own in (("site_id", sites), ("tenant_id", tenants)) if own})
    subjects = [*sites, *tenants]
    if args.check:
        reply = await _one_check(scope, _CHECKS[args.check])
    else:
        reply = await _all_checks(scope, lambda check: report_plan("audit", *subjects, check=check))
        reply.subjects = subjects
    reply.reading = reading(selections, "audit", _CHECKS[args.check].title if args.check else "")
    return reply


AUDIT = ReportSpec(
    name="audit",
    summary="Duplicate or stray addresses, devices missing a primary IP, serial or rack, empty sites and racks, and "
    "duplicate device names: one check, or the counts of all.",
    run=_audit,
    args=AuditArgs,
    subjects=frozenset({SITE, TENANT}),
    needs_subject=False,
    button=Button("Audit", [SITE]),
    phrasing=Phrasing(
        title="audit",
        words={
            "ips": "ips|ip addresses|addresses|ip",
            "any": "[any|are there any|do we have any|<which>]",
            "at": "[(in|at|for|of) {subject:object}|<anywhere> {anywhere=true}]",
        },
        frames=[
            "[run] [an] (audit|data quality check|hygiene check) [{subject:object}|<at>]",
            "<any> ((duplicate|duplicated|dupe|dup|conflicting) <ips>|<ips> (conflicts|duplicates|"
            "[<be>] (duplicated|used twice|used more than once))) <at> {check=duplicate_addresses}",
            "<any> (duplicate|duplicated) (device names|hostnames) <at> {check=duplicate_names}",
            "<any> (device names|hostnames) <be> (duplicated|used twice|used more than once) <at> "
            "{check=duplicate_names}",
            "<any> (<ips> [that] [<be>] (outside [of]|not in|without) [any|a] [parent] prefix|(orphan|orphaned) <ips>) "
            "<at> {check=addresses_outside_prefixes}",
        ],
        guesses={
            "audit [{named}]": "audit|hygiene|quality|gaps|inconsistencies",
            "duplicate ips": "duplicate|duplicates|duplicated|dupes|twice|conflict|conflicts|more than once & ip|ips|"
            "address|addresses",
            "duplicate device names": "duplicate|duplicates|duplicated|dupes|twice|same|more than once & name|names|"
            "hostnames",
        },
        examples=["duplicate ips", "audit {site}"],
        follows_the_thread=True,
    ),
)
