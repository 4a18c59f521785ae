"""The gateway of a prefix, or of an address's subnet. Only an address that is marked as one counts."""

import asyncio
import re
from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Network, ip_interface, ip_network

from orchestration.netbox.client.netbox import NetBox
from orchestration.netbox.schema.types import Object, Params
from orchestration.objects.cells import dig, with_remark
from orchestration.objects.type_names import ADDRESS, FHRP_GROUP

_FHRP_ROLES = ["vrrp", "hsrp", "glbp", "carp"]
# A payment gateway or a VPN gateway is a host like any other.
_SAYS_GATEWAY = re.compile(r"(^|\b(default|anycast|subnet|v?lan ?\d*) )(gateway|gw)\b", re.IGNORECASE)
_FIELDS = ("address", "vrf", "role", "description", "assigned_object_type")


class Gateways:
    type = ADDRESS
    needs = ("prefix", "address", "vrf", "status")
    if_none = "Only a first-hop redundancy address, such as VRRP's, or one described as the gateway counts."

    async def find(self, netbox: NetBox, owner_type: str, owners: Sequence[Object]) -> dict[int, list[Object]]:
        marks: list[Params] = [{"role": _FHRP_ROLES}, {"description__ic": ["gateway", "gw"]}]
        if "assigned_object_type" in netbox.schema.types[ADDRESS].filters:
            marks.append({"assigned_object_type": [FHRP_GROUP]})
        inside = {"parent": [str(_subnet(owner)) for owner in owners]}
        found = await asyncio.gather(*(netbox.all(ADDRESS, inside | mark, fields=_FIELDS) for mark in marks))
        marked = [with_remark(item, mark) for items in found for item in items if (mark := _mark(item))]
        # Each router of a VRRP pair may have its own record of the one address.
        return {
            owner["id"]: list({item["address"]: item for item in marked if _serves(item, owner)}.values())
            for owner in owners
        }


def _mark(address: Object) -> str:
    """Why an address is taken for a gateway, if it is."""
    if dig(address, "role.value") in _FHRP_ROLES:
        return str(address["role"]["label"])
    if address["assigned_object_type"] == FHRP_GROUP:
        return "of an FHRP group"
    return f"described as “{address['description']}”" if _SAYS_GATEWAY.search(address["description"]) else ""


def _subnet(owner: Object) -> IPv4Network | IPv6Network:
    return ip_network(owner.get("prefix") or owner["address"], strict=False)


def _serves(address: Object, owner: Object) -> bool:
    """The gateway of a child prefix is not its parent's. A virtual address is often recorded with a host's mask."""
    held, network = ip_interface(address["address"]), _subnet(owner)
    is_single = held.network.num_addresses == 1 and dig(owner, "status.value") != "container"
    fits = held.network == network or (is_single and held.ip in network)
    return fits and dig(address, "vrf.id") == dig(owner, "vrf.id")
