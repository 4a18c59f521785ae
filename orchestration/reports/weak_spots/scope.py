"""The devices, sites and circuits that a question covers, read within limits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from orchestration.errors import TooManyRows
from orchestration.netbox.client.paging import gathered
from orchestration.netbox.schema.types import Object, Params
from orchestration.objects.cells import label
from orchestration.objects.selection import Selection
from orchestration.objects.type_names import CIRCUIT, DEVICE, PROVIDER, ROLE, SITE, STACK
from orchestration.reports.impact.network import DEVICE_FIELDS, Network, in_service, is_end_role
from orchestration.reports.kit.reader import Reader, ids, numbers, ref_ids, type_of_all
from orchestration.reports.kit.subjects import HOLDERS, MOST_SUBJECTS, check_size

MOST_RECORDS = 5_000  # ports, circuits or sites for one check

_FILTERS = {**HOLDERS, STACK: "virtual_chassis_id", PROVIDER: "provider_id"}
SUBJECTS = frozenset({DEVICE, CIRCUIT, *_FILTERS})
_FIELDS = (*DEVICE_FIELDS, "rack", "console_port_count", "power_outlet_count", "interface_count", "rear_port_count")


@dataclass(frozen=True)
class Devices:
    in_use: list[Object]
    idle: int  # not in service
    unread: int  # in a scope too large to read whole, those with no port or cable of the kind that matters


@dataclass(frozen=True)
class Scope:
    reader: Reader
    network: Network  # shared by the checks that read links, which must not run at the same time
    type: str | None = None  # of the subjects; None for the whole estate
    params: Params = field(default_factory=dict)  # that select the subjects
    is_named: bool = False
    only_hosts: bool = False

    @property
    def of_hosts(self) -> "Scope":
        return replace(self, only_hosts=True)

    def covers(self, kind: str) -> bool:
        """A rack has devices, but no sites or circuits."""
        if self.type in (None, kind):
            return True
        return self._filter_for(kind) in self.reader.netbox.schema.types[kind].filters

    def params_for(self, kind: str) -> Params:
        return self.params if self.type in (None, kind) else {self._filter_for(kind): self.params["id"]}

    def _filter_for(self, kind: str) -> str:
        name = _FILTERS.get(self.type or "", "")
        return "group_id" if (kind, name) == (SITE, "site_group_id") else name

    def singles_out(self, kind: str, by: str) -> bool:
        """What is named, or asked for by its status or role, is judged even if such are usually left out."""
        return self.type == kind and (self.is_named or by in self.params)

    async def count(self, kind: str) -> int:
        return await self.reader.netbox.count(kind, self.params_for(kind))

    async def require(self, kind: str, params: Params) -> None:
        """Raises TooManyRows, or Forbidden, so that a type which may not be read never passes for unrecorded."""
        netbox = self.reader.netbox
        if (count := await netbox.count(kind, params)) > MOST_RECORDS:
            raise TooManyRows(netbox.schema.types[kind].plural, count, MOST_RECORDS)

    async def device_queries(self) -> list[Params]:
        """No device matches two of them."""
        params = self.params_for(DEVICE)
        if not self.only_hosts:
            return [params]
        roles = ids(role for role in await self.reader.every(ROLE, {}, "name") if is_end_role(label(role)))
        in_a_cluster = params | {"cluster_id__n": [*params.get("cluster_id__n", ()), "null"]}
        if not roles:
            return [in_a_cluster]
        own_roles = [role for role in roles if role in params.get("role_id", roles)]
        return [params | {"role_id": own_roles}, in_a_cluster | {"role_id__n": [*params.get("role_id__n", ()), *roles]}]

    async def devices(self, port_type: str, *, even_uncabled: bool = False) -> Devices:
        """Of a large scope, only those with such a port in use. There is nothing to read about the rest."""
        queries, ports = await self.device_queries(), {} if even_uncabled else {"occupied": ["true"]}
        total = sum(await gathered(self.reader.netbox.count(DEVICE, params) for params in queries))
        if total > MOST_SUBJECTS:
            holders = await self._holders(port_type, ports, total)
            queries = [params | {"id": [n for n in holders if n in params.get("id", (n,))]} for params in queries]
        found = await gathered(self.reader.every(DEVICE, params, *_FIELDS) for params in queries)
        devices = [device for own in found for device in own]
        in_use = [device for device in devices if in_service(device) or self.singles_out(DEVICE, "status")]
        await self.require(port_type, {"device_id": ids(in_use), **ports})
        return Devices(in_use, len(devices) - len(in_use), total - len(devices) if total > MOST_SUBJECTS else 0)

    async def _holders(self, port_type: str, ports: Params, total: int) -> list[str]:
        netbox, places = self.reader.netbox, ("site_id", "region_id", "site_group_id")
        params = {name: own for name, own in self.params_for(DEVICE).items() if name in places} | ports
        if await netbox.count(port_type, params) > MOST_RECORDS:
            raise TooManyRows(netbox.schema.types[DEVICE].plural, total, MOST_SUBJECTS)
        return numbers(port["device"]["id"] for port in await self.reader.every(port_type, params, "device"))


async def scope_of(reader: Reader, selections: Sequence[Selection], *, only_hosts: bool) -> Scope:
    if all(selection.type == SITE and not selection.params for selection in selections):
        return Scope(reader, Network(reader), only_hosts=only_hosts)
    kind, is_named = type_of_all(reader.netbox, selections), all(selection.refs for selection in selections)
    if len(selections) == 1 and kind in (DEVICE, CIRCUIT):
        return Scope(reader, Network(reader), kind, selections[0].params, is_named, only_hosts)
    await check_size(reader.netbox, selections)
    return Scope(reader, Network(reader), kind, {"id": ref_ids(await reader.refs(selections))}, is_named, only_hosts)
