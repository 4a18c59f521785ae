"""NetBox's `q` filter over the recorded objects: where it looks, type by type."""

from contextlib import suppress

from bot.sample.values import host, inside, walk
from orchestration.netbox.schema.types import Object

_PORT = "name label description"
_ORGANISING = "name slug description"
_NESTED = f"{_ORGANISING} comments"
_CIRCUIT_ENDS = " ".join(
    f"termination_{side}.{field}" for side in "az" for field in ("xconnect_id", "pp_info", "description")
)
# Any part of these matches.
SEARCHED = {
    "circuits.circuit": f"cid description comments {_CIRCUIT_ENDS}",
    "circuits.circuittermination": "circuit.cid xconnect_id pp_info description",
    "circuits.circuittype": _ORGANISING,
    "circuits.provider": "name description comments",
    "circuits.providernetwork": "name service_id description comments",
    "core.objectchange": "user_name object_repr message",
    "dcim.cable": "label description",
    "dcim.consoleport": _PORT,
    "dcim.consoleserverport": _PORT,
    "dcim.device": "name virtual_chassis.name serial asset_tag description comments",
    "dcim.devicebay": _PORT,
    "dcim.devicerole": _NESTED,
    "dcim.devicetype": "manufacturer.name model part_number description comments",
    "dcim.frontport": _PORT,
    "dcim.interface": _PORT,
    "dcim.inventoryitem": "name part_id serial asset_tag description",
    "dcim.inventoryitemrole": _ORGANISING,
    "dcim.location": f"{_NESTED} facility",
    "dcim.macaddress": "mac_address description",
    "dcim.manufacturer": _ORGANISING,
    "dcim.module": "device.name serial asset_tag description comments",
    "dcim.modulebay": _PORT,
    "dcim.moduletype": "manufacturer.name model part_number description comments",
    "dcim.platform": _NESTED,
    "dcim.powerfeed": "name power_panel.name description comments",
    "dcim.poweroutlet": _PORT,
    "dcim.powerpanel": "name description",
    "dcim.powerport": _PORT,
    "dcim.rack": "name serial asset_tag facility_id description comments",
    "dcim.rackreservation": "rack.name user.username description",
    "dcim.rackrole": _ORGANISING,
    "dcim.rearport": _PORT,
    "dcim.region": _NESTED,
    "dcim.site": "name facility physical_address shipping_address description comments",
    "dcim.sitegroup": _NESTED,
    "dcim.virtualchassis": "name members.name domain description",
    "extras.journalentry": "comments",
    "extras.tag": _ORGANISING,
    "ipam.aggregate": "prefix description",
    "ipam.asn": "description",
    "ipam.fhrpgroup": "name group_id description",
    "ipam.ipaddress": "dns_name description",
    "ipam.iprange": "start_address end_address description",
    "ipam.prefix": "prefix description",
    "ipam.rir": _ORGANISING,
    "ipam.role": _ORGANISING,
    "ipam.routetarget": "name description",
    "ipam.service": "name description",
    "ipam.vlan": "name description",
    "ipam.vlangroup": "name description",
    "ipam.vrf": "name rd description",
    "tenancy.contact": "name title phone email address link description comments",
    "tenancy.contactgroup": _NESTED,
    "tenancy.contactrole": _ORGANISING,
    "tenancy.tenant": _NESTED,
    "tenancy.tenantgroup": _NESTED,
    "virtualization.cluster": "name description comments",
    "virtualization.clustertype": _ORGANISING,
    "virtualization.virtualmachine": "name serial description comments",
    "virtualization.vminterface": "name description",
    "vpn.l2vpn": "name description",
    "vpn.l2vpntermination": "l2vpn.name",
    "vpn.tunnel": "name description comments",
    "vpn.tunneltermination": "tunnel.name",
    "wireless.wirelesslan": "ssid description",
}
# Only the whole of these matches.
_WHOLE = {
    "dcim.device": "primary_ip4.address primary_ip6.address",
    "dcim.site": "asns.asn",
    "ipam.asn": "asn",
    "ipam.vlan": "vid",
    "virtualization.virtualmachine": "primary_ip4.address primary_ip6.address",
    "vpn.l2vpn": "identifier",
}


def mentions(type_name: str, item: Object, text: str) -> bool:
    def held(paths: str) -> list[str]:
        return [str(value).lower() for path in paths.split() for value in walk(item, path)]

    if any(text in value for value in held(SEARCHED[type_name])):
        return True
    if type_name == "ipam.ipaddress":
        return bool(item["address"].startswith(text))
    if "prefix" in item:
        with suppress(ValueError):
            return inside(text, item["prefix"])
    return text in map(host, held(_WHOLE.get(type_name, "")))
