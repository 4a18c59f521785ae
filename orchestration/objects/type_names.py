"""NetBox's names for the object types that the code has rules for, and the field that names an object."""

CIRCUIT = "circuits.circuit"
TERMINATION = "circuits.circuittermination"
PROVIDER = "circuits.provider"
PROVIDER_NETWORK = "circuits.providernetwork"
VIRTUAL_CIRCUIT = "circuits.virtualcircuit"

OBJECT_TYPE = "core.objecttype"

CABLE = "dcim.cable"
CONSOLE_PORT = "dcim.consoleport"
CONSOLE_SERVER_PORT = "dcim.consoleserverport"
DEVICE = "dcim.device"
ROLE = "dcim.devicerole"
DEVICE_TYPE = "dcim.devicetype"
FRONT_PORT = "dcim.frontport"
INTERFACE = "dcim.interface"
INVENTORY_ITEM = "dcim.inventoryitem"
LOCATION = "dcim.location"
MAC = "dcim.macaddress"
MODULE = "dcim.module"
MODULE_BAY = "dcim.modulebay"
FEED = "dcim.powerfeed"
OUTLET = "dcim.poweroutlet"
PANEL = "dcim.powerpanel"
POWER_PORT = "dcim.powerport"
RACK = "dcim.rack"
REAR_PORT = "dcim.rearport"
SITE = "dcim.site"
STACK = "dcim.virtualchassis"

JOURNAL_ENTRY = "extras.journalentry"

AGGREGATE = "ipam.aggregate"
FHRP_GROUP = "ipam.fhrpgroup"
ADDRESS = "ipam.ipaddress"
RANGE = "ipam.iprange"
PREFIX = "ipam.prefix"
SERVICE = "ipam.service"
VLAN = "ipam.vlan"
VLAN_GROUP = "ipam.vlangroup"
VRF = "ipam.vrf"

CONTACT = "tenancy.contact"
CONTACT_GROUP = "tenancy.contactgroup"
ASSIGNMENT = "tenancy.contactassignment"
TENANT = "tenancy.tenant"

USER = "users.user"

CLUSTER = "virtualization.cluster"
VM = "virtualization.virtualmachine"
VM_INTERFACE = "virtualization.vminterface"

L2VPN = "vpn.l2vpn"
TUNNEL = "vpn.tunnel"

WIRELESS_LAN = "wireless.wirelesslan"


_NAME_FIELD = {
    "dcim.devicetype": "model",
    "dcim.moduletype": "model",
    "dcim.racktype": "model",
    "dcim.cable": "label",
    "dcim.macaddress": "mac_address",
    "circuits.circuit": "cid",
    "circuits.virtualcircuit": "cid",
    "wireless.wirelesslan": "ssid",
    "ipam.prefix": "prefix",
    "ipam.aggregate": "prefix",
    "ipam.ipaddress": "address",
    "ipam.asn": "asn",
    "users.user": "username",
}


def name_field(object_type: str) -> str:
    return _NAME_FIELD.get(object_type, "name")
