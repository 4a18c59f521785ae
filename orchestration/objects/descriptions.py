"""What matters about each type: its columns, its card, the facts that lie a hop away, and its tabs."""

from orchestration.objects.description import Description, Tab
from orchestration.objects.gateways import Gateways
from orchestration.objects.held import Held
from orchestration.objects.type_names import (
    ADDRESS,
    AGGREGATE,
    ASSIGNMENT,
    CABLE,
    CIRCUIT,
    CLUSTER,
    CONSOLE_PORT,
    CONSOLE_SERVER_PORT,
    CONTACT,
    DEVICE,
    DEVICE_TYPE,
    FEED,
    FHRP_GROUP,
    FRONT_PORT,
    INTERFACE,
    INVENTORY_ITEM,
    JOURNAL_ENTRY,
    L2VPN,
    LOCATION,
    MAC,
    MODULE,
    MODULE_BAY,
    OUTLET,
    PANEL,
    POWER_PORT,
    PREFIX,
    PROVIDER,
    PROVIDER_NETWORK,
    RACK,
    RANGE,
    REAR_PORT,
    ROLE,
    SERVICE,
    SITE,
    STACK,
    TENANT,
    TERMINATION,
    TUNNEL,
    VIRTUAL_CIRCUIT,
    VLAN,
    VLAN_GROUP,
    VM,
    VM_INTERFACE,
    VRF,
    WIRELESS_LAN,
)

_FHRP_MEMBER, _L2VPN_END, _TUNNEL_END = "ipam.fhrpgroupassignment", "vpn.l2vpntermination", "vpn.tunneltermination"
_HOLDERS = ("assigned_object.device", "assigned_object.virtual_machine")
_ON_A_PORT = {"device": _HOLDERS[:1], "virtual_machine": _HOLDERS[1:], "interface": ("assigned_object",)}
_SCOPED = {"site": ("scope",)}
_PORT = Description(columns="device type link_peers description")
_ROUTE_TARGETS = {"route_targets": ("import_targets", "export_targets")}
_PORT_CARD = "mode untagged_vlan tagged_vlans vrf l2vpn fhrp_groups mtu mac_addresses"


def _at_both_ends(name: str) -> tuple[str, ...]:
    return f"termination_a.{name}", f"termination_z.{name}"


def _held_by_port(kind: str, by_id: str) -> dict[str, Held]:
    return {
        "subinterfaces": Held(kind, "parent"),
        "addresses": Held(ADDRESS, "assigned_object", counter="count_ipaddresses", filter=by_id),
        "fhrp_groups": Held(_FHRP_MEMBER, "interface", "group", ("priority priority",), counter="count_fhrp_groups"),
    }


_HARDWARE = {
    DEVICE: Description(
        columns="status role site rack device_type primary_ip",
        card="status role site location rack position bay manufacturer device_type platform primary_ip4 "
        "primary_ip6 oob_ip serial asset_tag tenant cluster virtual_chassis stack_members modules blades",
        called="unnamed {device_type}",
        titles={"parent_device": "Chassis", "bay": "Installed in", "virtual_chassis": "Stack", "blades": "In its bays"},
        derived={
            "manufacturer": ("device_type.manufacturer",),
            "u_height": ("device_type.u_height",),
            "part_number": ("device_type.part_number",),
            "physical_address": ("site.physical_address",),
            "bay": ("parent_device.device_bay",),
            "stack_members": ("virtual_chassis.members",),
        },
        otherwise={"position": "bay"},
        held={
            "modules": Held(MODULE, "device", "module_type", ("module_bay",), counter="module_bay_count"),
            "blades": Held("dcim.devicebay", "device", "installed_device", ("name",), counter="device_bay_count"),
        },
        tabs=(
            Tab(INTERFACE, counter="interface_count"),
            ADDRESS,
            VM,
            Tab(MODULE, counter="module_bay_count"),
            Tab(MODULE_BAY, counter="module_bay_count"),
            Tab("dcim.devicebay", counter="device_bay_count"),
            Tab(INVENTORY_ITEM, counter="inventory_item_count"),
            Tab(FRONT_PORT, counter="front_port_count"),
            Tab(REAR_PORT, counter="rear_port_count"),
            Tab(CONSOLE_PORT, counter="console_port_count"),
            Tab(CONSOLE_SERVER_PORT, counter="console_server_port_count"),
            Tab(POWER_PORT, counter="power_port_count"),
            Tab(OUTLET, counter="power_outlet_count"),
            CABLE,
            SERVICE,
        ),
    ),
    STACK: Description(
        columns="master members domain",
        card="master members site domain",
        where="",  # where its members are
        derived={"site": ("master.site",)},
        held={"members": Held(DEVICE, "virtual_chassis")},
        tabs=(Tab(DEVICE, label="Members"), Tab(INTERFACE, "virtual_chassis")),
    ),
    DEVICE_TYPE: Description(columns="manufacturer part_number u_height", tabs=(DEVICE,)),
    ROLE: Description(columns="parent description", tabs=(DEVICE, VM)),
    "dcim.platform": Description(columns="manufacturer description", tabs=(DEVICE, VM)),
    "dcim.manufacturer": Description(tabs=(DEVICE, DEVICE_TYPE, "dcim.moduletype", INVENTORY_ITEM, "dcim.platform")),
    "dcim.devicebay": Description(columns="device installed_device description"),
    MODULE_BAY: Description(columns="device installed_module description"),
    "dcim.moduletype": Description(columns="manufacturer part_number description", tabs=(MODULE,)),
    MODULE: Description(
        columns="module_type device module_bay status serial",
        card="status device module_bay manufacturer module_type part_number serial asset_tag module_ports",
        called="{module_type} in {device} {module_bay}",
        derived={"manufacturer": ("module_type.manufacturer",), "part_number": ("module_type.part_number",)},
        titles={"module_ports": "Ports"},
        held={"module_ports": Held(INTERFACE, "module")},
        tabs=(INTERFACE,),
    ),
    INVENTORY_ITEM: Description(
        columns="device part_id serial status role component",
        card="status device component role manufacturer part_id serial asset_tag label",
        titles={"part_id": "Part number", "component": "Installed in"},
        tabs=(Tab(INVENTORY_ITEM, "parent", "Parts inside"),),
    ),
}

_CABLING = {
    INTERFACE: Description(
        columns="device type enabled link_peers description",
        card="device type enabled connected_endpoints link_peers lag_members lag parent subinterfaces addresses "
        f"{_PORT_CARD} speed module optic bridge wireless_lans poe_mode mgmt_only label",
        titles={"lag_members": "Members"},
        derived={"l2vpn": ("l2vpn_termination.l2vpn",)},
        otherwise={"optic": "module"},
        held={
            **_held_by_port(INTERFACE, "interface_id"),
            "lag_members": Held(INTERFACE, "lag", of_kind="lag"),
            "optic": Held(
                INVENTORY_ITEM,
                "component",
                remarks=("part_id", "description", "serial serial"),
                if_none="No inventory item is assigned to the port. An optic can also be recorded as a module.",
            ),
        },
        fuller={"mac_address": "mac_addresses"},
        tabs=(
            Tab(ADDRESS, counter="count_ipaddresses"),
            Tab(INTERFACE, "lag", "Members", counter="lag_members"),
            Tab(INTERFACE, "parent", "Subinterfaces", counter="subinterfaces"),
        ),
    ),
    CABLE: Description(
        columns="a_terminations b_terminations type status",
        card="status a_terminations b_terminations type length tenant bundle",
        where="a_terminations b_terminations",
        called="{a_terminations} to {b_terminations}",
        tabs=(),
    ),
    "dcim.cabletermination": Description(columns="termination cable_end", called="cable end at {termination}"),
    **dict.fromkeys([CONSOLE_PORT, CONSOLE_SERVER_PORT, FRONT_PORT, REAR_PORT], _PORT),
    POWER_PORT: Description(columns="device link_peers allocated_draw maximum_draw"),
    OUTLET: Description(columns="device link_peers type power_port feed_leg"),
    FEED: Description(
        columns="power_panel rack status voltage amperage link_peers", derived={"site": ("power_panel.site",)}
    ),
    PANEL: Description(columns="site location description", tabs=(FEED,)),
    MAC: Description(columns="assigned_object is_primary description", derived=_ON_A_PORT, tabs=()),
    WIRELESS_LAN: Description(columns="status vlan auth_type group scope", tabs=(INTERFACE,)),
    "wireless.wirelesslink": Description(
        columns="interface_a interface_b status ssid", called="{interface_a} to {interface_b}"
    ),
}

_PLACES = {
    SITE: Description(
        columns="status region tenant facility",
        where="region physical_address",
        tabs=(DEVICE, RACK, PREFIX, VLAN, CIRCUIT, VM, LOCATION, PANEL),
    ),
    "dcim.region": Description(tabs=(SITE, DEVICE, CIRCUIT, PREFIX)),
    "dcim.sitegroup": Description(tabs=(SITE, DEVICE, CIRCUIT, PREFIX)),
    LOCATION: Description(columns="site parent status tenant description", tabs=(DEVICE, RACK, PANEL)),
    RACK: Description(columns="site location status role u_height", tabs=(DEVICE, FEED, "dcim.rackreservation")),
    "dcim.rackreservation": Description(
        columns="rack units description user tenant", card="rack units status user tenant", called="{rack} {units}"
    ),
    TENANT: Description(tabs=(SITE, DEVICE, PREFIX, CIRCUIT, VM, RACK, ADDRESS, VLAN, VRF, L2VPN, TUNNEL, "ipam.asn")),
    CONTACT: Description(columns="title phone email", titles={"groups": "Group"}, tabs=(ASSIGNMENT,)),
    "tenancy.contactgroup": Description(tabs=(Tab(CONTACT, "group"),)),
    ASSIGNMENT: Description(columns="contact object role priority", called="{contact} for {object}"),
}

_ADDRESSING = {
    ADDRESS: Description(
        columns="assigned_object status vrf role dns_name",
        card="status assigned_object routers nat_inside inside_holder nat_outside vrf role dns_name tenant",
        derived={
            **_ON_A_PORT,
            "holder": _HOLDERS,
            "site": tuple(f"{holder}.site" for holder in _HOLDERS),
            "inside_holder": ("nat_inside.assigned_object",),
            "routers": ("assigned_object.routers",),
        },
        held={"gateway": Gateways()},
        tabs=(Tab(SERVICE, "ip_address"),),
    ),
    PREFIX: Description(
        columns="status vrf scope vlan role description",
        card="status vrf scope vlan gateway role tenant is_pool mark_utilized",
        derived=_SCOPED,
        held={"gateway": Gateways()},
        tabs=(Tab(ADDRESS, "parent", by="prefix"), Tab(PREFIX, "within", "Child prefixes", by="prefix")),
    ),
    AGGREGATE: Description(tabs=(Tab(PREFIX, "within_include", by="prefix"),)),
    RANGE: Description(
        columns="size status vrf role description", card="status size vrf role tenant mark_utilized mark_populated"
    ),
    VLAN: Description(
        columns="vid status site group role",
        card="vid status site group subnets role tenant l2vpn qinq_role qinq_svlan",
        derived={"l2vpn": ("l2vpn_termination.l2vpn",), "gateway": ("subnets.gateway",)},
        held={"subnets": Held(PREFIX, "vlan")},
        tabs=(PREFIX, INTERFACE, VM_INTERFACE, WIRELESS_LAN),
    ),
    VLAN_GROUP: Description(
        columns="scope vid_ranges description",
        card="scope vid_ranges tenant",
        derived=_SCOPED,
        tabs=(VLAN,),
    ),
    "ipam.role": Description(columns="description", card="description", tabs=(PREFIX, VLAN, RANGE)),
    VRF: Description(
        columns="rd tenant import_targets export_targets description",
        derived=_ROUTE_TARGETS,
        tabs=(PREFIX, ADDRESS, INTERFACE, VM_INTERFACE, RANGE),
    ),
    "ipam.routetarget": Description(
        card="imported_by exported_by tenant",
        held={"imported_by": Held(VRF, "import_targets"), "exported_by": Held(VRF, "export_targets")},
        titles={"imported_by": "Imported by VRFs", "exported_by": "Exported by VRFs"},
        tabs=(
            Tab(VRF, "import_target", "Importing VRFs"),
            Tab(VRF, "export_target", "Exporting VRFs"),
            Tab(L2VPN, "import_target", "Importing L2VPNs"),
            Tab(L2VPN, "export_target", "Exporting L2VPNs"),
        ),
    ),
    "ipam.asn": Description(
        columns="description providers tenant used_at rir",
        card="asn providers tenant used_at role rir",
        titles={"used_at": "Sites"},
        held={
            "providers": Held(PROVIDER, "asns", counter="provider_count"),
            "used_at": Held(SITE, "asns", counter="site_count"),
        },
        tabs=(Tab(SITE, "asn", counter="site_count"), Tab(PROVIDER, "asn", counter="provider_count")),
    ),
    FHRP_GROUP: Description(
        columns="protocol group_id ip_addresses routers",
        card="protocol group_id ip_addresses routers auth_type",
        where="routers",
        called="{protocol} group {group_id}",
        titles={"ip_addresses": "Virtual IPs"},
        held={"routers": Held(_FHRP_MEMBER, "group", "interface", ("priority priority",))},
        tabs=(Tab(_FHRP_MEMBER, label="Routers"), Tab(ADDRESS, "fhrpgroup")),
    ),
    _FHRP_MEMBER: Description(columns="interface group priority", called="{interface} in {group}"),
    SERVICE: Description(
        columns="holder port_mappings ipaddresses description",
        card="holder port_mappings ipaddresses",
        where="holder",
        titles={"holder": "Host"},
        derived={"holder": ("parent",)},
        fuller={"ports": "port_mappings", "protocol": "port_mappings"},
    ),
}

_CARRIERS = {
    CIRCUIT: Description(
        columns="provider type status site commit_rate",
        card="status provider type a_side z_side cabled_to commit_rate port_speed xconnect_id pp_info "
        "provider_account tenant install_date termination_date distance",
        derived={
            "site": _at_both_ends("termination"),
            "xconnect_id": _at_both_ends("xconnect_id"),
            "port_speed": _at_both_ends("port_speed"),
            "pp_info": _at_both_ends("pp_info"),
            "cabled_to": _at_both_ends("link_peers"),
            "a_side": ("termination_a.termination",),
            "z_side": ("termination_z.termination",),
        },
        tabs=(TERMINATION,),
    ),
    TERMINATION: Description(
        columns="circuit term_side termination link_peers xconnect_id pp_info",
        called="{circuit} side {term_side}",
        titles={"term_side": "Side", "termination": "Ends at"},
        tabs=(),
    ),
    PROVIDER: Description(
        columns="asns accounts description",
        tabs=(CIRCUIT, PROVIDER_NETWORK, "circuits.provideraccount"),
    ),
    "circuits.provideraccount": Description(columns="provider account description", called="{provider} {account}"),
    PROVIDER_NETWORK: Description(tabs=(CIRCUIT, VIRTUAL_CIRCUIT)),
    "circuits.circuitgroupassignment": Description(columns="member group priority", called="{member} in {group}"),
    VIRTUAL_CIRCUIT: Description(
        columns="provider_network type status ends tenant",
        card="status provider_network type ends provider_account tenant",
        where="ends",
        held={"ends": Held("circuits.virtualcircuittermination", "virtual_circuit", "interface", ("role",))},
    ),
    "circuits.virtualcircuittermination": Description(
        columns="interface virtual_circuit role", called="{virtual_circuit} on {interface}"
    ),
    TUNNEL: Description(
        columns="ends status encapsulation tenant",
        card="status encapsulation ends ipsec_profile tunnel_id group tenant",
        where="ends",
        held={"ends": Held(_TUNNEL_END, "tunnel", "termination", ("role", "outside outside_ip"))},
    ),
    _TUNNEL_END: Description(columns="termination tunnel role outside_ip", called="{tunnel} on {termination}"),
    L2VPN: Description(
        columns="type identifier tenant ends",
        card="status type identifier ends tenant import_targets export_targets",
        where="ends",
        derived=_ROUTE_TARGETS,
        held={"ends": Held(_L2VPN_END, "l2vpn", "assigned_object")},
    ),
    _L2VPN_END: Description(columns="assigned_object l2vpn", called="{l2vpn} on {assigned_object}"),
}

_VIRTUAL = {
    VM: Description(
        columns="status cluster device primary_ip vcpus memory",
        card="status role site cluster device platform primary_ip4 primary_ip6 vcpus memory disk serial tenant",
        where="site cluster device rack",
        titles={"device": "Host"},
        derived={"rack": ("device.rack",), "cluster_group": ("cluster.group",), "cluster_type": ("cluster.type",)},
        tabs=(VM_INTERFACE, ADDRESS, Tab("virtualization.virtualdisk", counter="virtual_disk_count"), SERVICE),
    ),
    VM_INTERFACE: Description(
        columns="virtual_machine enabled addresses mac_addresses description",
        card=f"virtual_machine enabled parent subinterfaces addresses {_PORT_CARD} bridge",
        derived={"l2vpn": ("l2vpn_termination.l2vpn",)},
        held=_held_by_port(VM_INTERFACE, "vminterface_id"),
        fuller={"mac_address": "mac_addresses"},
        tabs=(Tab(ADDRESS, counter="count_ipaddresses"),),
    ),
    "virtualization.virtualdisk": Description(
        columns="virtual_machine disk description",
        card="virtual_machine disk",
        titles={"disk": "Size"},
        derived={"disk": ("size",)},  # for its unit
        fuller={"size": "disk"},
    ),
    CLUSTER: Description(columns="type group status tenant", derived=_SCOPED, tabs=(VM, DEVICE)),
}

_RECORDS = {
    "extras.tag": Description(
        columns="description", card="description", tabs=(DEVICE, VM, SITE, PREFIX, ADDRESS, INTERFACE, CIRCUIT)
    ),
    "extras.taggeditem": Description(columns="object tag", called="{tag} on {object}"),
    JOURNAL_ENTRY: Description(columns="assigned_object kind comments", card="assigned_object kind"),
}

_DESCRIPTIONS = _HARDWARE | _CABLING | _PLACES | _ADDRESSING | _CARRIERS | _VIRTUAL | _RECORDS
_UNDESCRIBED = Description()


def description_of(object_type: str) -> Description:
    return _DESCRIPTIONS.get(object_type, _UNDESCRIBED)
