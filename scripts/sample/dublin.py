"""Dublin, a company that Halyard bought. It kept its own habits: FQDNs, stacks, blades, line cards and customers."""

from orchestration.netbox.schema.types import Object
from scripts.sample.api import Api, named, ref, slug, table

SITE, CUSTOMER = "Dublin", "Tidewater Seafoods"
PE1, PE2 = "pe1.dub.halyard.example", "pe2.dub.halyard.example"
PROD, TEST = "app1.prod.halyard.example", "app1.test.halyard.example"
STACK, MASTER, MEMBER = "dub-stack", "dub-tor-1", "dub-tor-2"
CHASSIS, CIRCUIT = "dub-encl-01", "CU-DIA-5120"

# model | manufacturer | height | parent or child
MODELS = """
MX240         | Juniper | 5 |
C9300L-24T-4X | Cisco   | 1 |
Synergy 12000 | HPE     | 10 | parent
Synergy 480   | HPE     | 0 | child
"""
# name | role | model | unit | platform | serial | firmware
DEVICES = f"""
{PE1}     | PE        | MX240         | 30 | Junos  | JN51D0A771 | 22.4R3-S2
{PE2}     | PE        | MX240         | 24 | Junos  | JN51D0A802 | 23.2R2-S1
{MASTER}  | ToR       | C9300L-24T-4X | 42 | IOS XE | FC27D1B310 | 17.12.4
{MEMBER}  | ToR       | C9300L-24T-4X | 41 | IOS XE | FC27D1B344 | 17.12.4
{CHASSIS} | Enclosure | Synergy 12000 | 1  |        | CZ39D2C005 |
{PROD}    | Blade     | Synergy 480   |    | Debian | CZ39D2C118 |
{TEST}    | Blade     | Synergy 480   |    | Debian | CZ39D2C119 |
"""
# The ports of a router's line card are in its module type. device | name | type | the parent of a subinterface
INTERFACES = f"""
{PE1}     | fxp0                    | 1000base-t     |
{PE1}     | ae1                     | lag            |
{PE1}     | gr-0/0/0                | virtual        |
{PE2}     | fxp0                    | 1000base-t     |
{MASTER}  | GigabitEthernet1/0/1    | 1000base-t     |
{MASTER}  | GigabitEthernet1/0/2    | 1000base-t     |
{MASTER}  | GigabitEthernet1/0/3    | 1000base-t     |
{MASTER}  | TenGigabitEthernet1/1/1 | 10gbase-x-sfpp |
{MASTER}  | Port-channel1           | lag            |
{MASTER}  | Vlan220                 | virtual        |
{MEMBER}  | GigabitEthernet2/0/1    | 1000base-t     |
{MEMBER}  | GigabitEthernet2/0/2    | 1000base-t     |
{MEMBER}  | GigabitEthernet2/0/3    | 1000base-t     |
{MEMBER}  | TenGigabitEthernet2/1/1 | 10gbase-x-sfpp |
{MEMBER}  | TenGigabitEthernet2/1/2 | 10gbase-x-sfpp |
{CHASSIS} | mgmt                    | 1000base-t     |
{PROD}    | eno1                    | 1000base-t     |
{PROD}    | eno2                    | 1000base-t     |
{TEST}    | eno1                    | 1000base-t     |
{TEST}    | gre0                    | virtual        |
{PE1}     | ae1.210                 | virtual        | ae1
{PE1}     | ae1.700                 | virtual        | ae1
{PE1}     | ae1.710                 | virtual        | ae1
{PE2}     | xe-1/0/1.210            | virtual        | xe-1/0/1
{PE2}     | xe-1/0/1.700            | virtual        | xe-1/0/1
"""
# the LAG's device | LAG | the member's device | member
LAG_MEMBERS = f"""
{PE1}    | ae1           | {PE1}    | xe-1/0/1
{PE1}    | ae1           | {PE1}    | xe-1/0/2
{MASTER} | Port-channel1 | {MASTER} | TenGigabitEthernet1/1/1
{MASTER} | Port-channel1 | {MEMBER} | TenGigabitEthernet2/1/1
"""
# device | port | device | port | type
CABLES = f"""
{PE1}     | xe-1/0/1 | {MASTER} | TenGigabitEthernet1/1/1 | mmf
{PE1}     | xe-1/0/2 | {MEMBER} | TenGigabitEthernet2/1/1 | mmf
{PE2}     | xe-1/0/1 | {MEMBER} | TenGigabitEthernet2/1/2 | mmf
{PROD}    | eno1     | {MASTER} | GigabitEthernet1/0/1    | cat6
{PROD}    | eno2     | {MEMBER} | GigabitEthernet2/0/1    | cat6
{TEST}    | eno1     | {MEMBER} | GigabitEthernet2/0/2    | cat6
{CHASSIS} | mgmt     | {MASTER} | GigabitEthernet1/0/2    | cat6
"""
VLANS = {210: "DUB-APP", 220: "DUB-OOB", 230: "DUB-LEGACY"}
# prefix | status | VLAN | VRF | flag | description
PREFIXES = """
10.60.0.0/16    | container |     |       |               | Dublin
10.60.0.0/24    | active    |     | TW-L3 |               | Tidewater handoff
10.60.10.0/24   | active    |     |       |               | Build farm
10.60.10.0/25   | active    |     |       | mark_utilized | Leased by the build farm itself
10.60.21.0/24   | active    | 210 |       |               | Applications
10.60.22.0/24   | active    | 220 |       |               | Management ports
203.0.113.0/27  | active    |     |       |               | Curlew handoff
"""
# address | device | port | VRF | primary
ADDRESSES = f"""
10.60.22.11/24 | {PE1}     | fxp0         |       | primary
10.60.22.12/24 | {PE2}     | fxp0         |       | primary
10.60.22.13/24 | {MASTER}  | Vlan220      |       | primary
10.60.22.14/24 | {CHASSIS} | mgmt         |       | primary
10.60.21.2/24  | {PE1}     | ae1.210      |       |
10.60.21.3/24  | {PE2}     | xe-1/0/1.210 |       |
10.60.21.11/24 | {PROD}    | eno1         |       | primary
10.60.21.12/24 | {TEST}    | eno1         |       | primary
10.60.0.1/24   | {PE1}     | ae1.710      | TW-L3 |
203.0.113.2/27 | {PE1}     | xe-1/0/0     |       |
"""


def load_dublin(api: Api) -> None:
    for stage in (_site, _devices, _line_cards, _interfaces, _cables, _addresses, _gateway, _services, _vpns):
        stage(api)


def _port(api: Api, device: str, name: str) -> int:
    return api.id("dcim/interfaces", name, device)


def _on_port(api: Api, device: str, name: str, field: str = "assigned_object") -> Object:
    return {f"{field}_type": "dcim.interface", f"{field}_id": _port(api, device, name)}


def _at_site(api: Api, field: str = "scope") -> Object:
    return {f"{field}_type": "dcim.site", f"{field}_id": api.id("dcim/sites", SITE)}


def _site(api: Api) -> None:
    api.name_all("tenancy/tenant-groups", "Customers")
    api.create("tenancy/tenants", [named(CUSTOMER, group=ref("Customers"))])
    api.create("dcim/regions", [named("Ireland", parent=ref("EMEA"))])
    place = {"region": ref("Ireland"), "group": ref("Data centres"), "time_zone": "Europe/Dublin"}
    api.create("dcim/sites", [named(SITE, tenant=ref("Platform"), facility="Quayside 4", **place)])
    api.create("dcim/racks", [{"site": ref(SITE), "name": "R301", "role": ref("Network"), "u_height": 42}])


def _devices(api: Api) -> None:
    firmware = {"name": "firmware", "label": "Firmware", "type": "text", "object_types": ["dcim.device"]}
    hardened = {"name": "hardened", "label": "Hardened", "type": "boolean", "object_types": ["dcim.device"]}
    api.create("extras/custom-fields", [firmware, hardened])
    api.create("extras/tags", [named("hardened", color="607d8b")])
    api.name_all("dcim/manufacturers", "HPE")
    api.name_all("dcim/device-roles", "PE", "ToR", "Enclosure", "Blade")
    types = [
        {"model": model, "slug": slug(model), "manufacturer": ref(maker), "u_height": int(height)}
        | {"subdevice_role": nesting or None}
        for model, maker, height, nesting in table(MODELS)
    ]
    api.create("dcim/device-types", types)
    # The tag and the field of one name disagree, as two ways to record one thing come to.
    devices = [
        {"name": name, "site": ref(SITE), "role": ref(role), "device_type": {"model": model}, "serial": serial}
        | {"rack": ref("R301"), "position": int(unit) if unit else None, "face": "front" if unit else None}
        | {"platform": ref(platform), "tenant": ref("Platform"), "tags": [ref("hardened")] if role == "PE" else []}
        | {"custom_fields": {"firmware": version or None, "hardened": name in (PE1, PROD) or None}}
        for name, role, model, unit, platform, serial, version in table(DEVICES)
    ]
    api.create("dcim/devices", devices)
    bays = [
        {"device": ref(CHASSIS), "name": f"Bay {number}", "installed_device": ref(blade)}
        for number, blade in enumerate((PROD, TEST, None), start=1)
    ]
    api.create("dcim/device-bays", bays)
    api.create("dcim/virtual-chassis", [{"name": STACK}])
    members = [
        {"id": api.id("dcim/devices", name), "virtual_chassis": ref(STACK), "vc_position": position}
        for position, name in enumerate((MASTER, MEMBER), start=1)
    ]
    api.update("dcim/devices", members)
    api.update("dcim/virtual-chassis", [{"id": api.id("dcim/virtual-chassis", STACK), "master": ref(MASTER)}])


def _line_cards(api: Api) -> None:
    card = {"model": "MPC7E-10G"}
    api.create("dcim/module-types", [card | {"manufacturer": ref("Juniper"), "part_number": "750-056519"}])
    ports = [{"module_type": card, "name": f"xe-1/0/{number}", "type": "10gbase-x-sfpp"} for number in range(4)]
    api.create("dcim/interface-templates", ports)
    api.create("dcim/module-bays", [{"device": ref(pe), "name": f"FPC {slot}"} for pe in (PE1, PE2) for slot in (1, 2)])
    modules = [
        {"device": ref(pe), "module_bay": api.id("dcim/module-bays", "FPC 1", pe), "module_type": card}
        | {"serial": serial}
        for pe, serial in ((PE1, "CAFD4410"), (PE2, "CAFD4487"))
    ]
    api.create("dcim/modules", modules)
    api.name_all("dcim/inventory-item-roles", "Optic")
    optic = {"device": ref(PE1), "name": "Xcvr 1/0/0", "role": ref("Optic"), "manufacturer": ref("Juniper")}
    identity = {"part_id": "740-031981", "serial": "AD1712LR55", "description": "10GBASE-LR"}
    api.create("dcim/inventory-items", [optic | identity | _on_port(api, PE1, "xe-1/0/0", "component")])


def _interfaces(api: Api) -> None:
    for subinterfaces in (False, True):
        ports = [
            {"device": ref(device), "name": name, "type": kind, "mgmt_only": name in ("fxp0", "mgmt")}
            | {"parent": _port(api, device, parent) if parent else None}
            for device, name, kind, parent in table(INTERFACES)
            if bool(parent) == subinterfaces
        ]
        api.create("dcim/interfaces", ports)
    members = [
        {"id": _port(api, device, member), "lag": _port(api, lag_device, lag)}
        for lag_device, lag, device, member in table(LAG_MEMBERS)
    ]
    api.update("dcim/interfaces", members)
    api.create("dcim/mac-addresses", [{"mac_address": "00:00:5E:00:12:AB", **_on_port(api, TEST, "eno1")}])


def _cables(api: Api) -> None:
    api.name_all("circuits/providers", "Curlew Carrier")
    api.create("circuits/provider-networks", [{"name": "Curlew Core", "provider": ref("Curlew Carrier")}])
    circuit = {"cid": CIRCUIT, "provider": ref("Curlew Carrier"), "type": ref("IP Transit"), "commit_rate": 2_000_000}
    api.create("circuits/circuits", [circuit | {"tenant": ref("Platform")}])
    near = {"term_side": "A", "xconnect_id": "QS4-XC-0917", "pp_info": "MMR 2, panel 14, ports 3 and 4"}
    network = api.id("circuits/provider-networks", "Curlew Core")
    far = {"term_side": "Z", "termination_type": "circuits.providernetwork", "termination_id": network}
    ends = [{"circuit": {"cid": CIRCUIT}, **end} for end in (near | _at_site(api, "termination"), far)]
    handoff = api.send("POST", "circuits/circuit-terminations", ends)[0]

    def end(device: str, port: str) -> Object:
        return _on_port(api, device, port, "object")

    links = [(end(a, a_port), end(b, b_port), kind) for a, a_port, b, b_port, kind in table(CABLES)]
    links += [({"object_type": "circuits.circuittermination", "object_id": handoff["id"]}, end(PE1, "xe-1/0/0"), "smf")]
    cables = [
        {"a_terminations": [a], "b_terminations": [b], "type": kind, "label": f"D{2001 + number}"}
        for number, (a, b, kind) in enumerate(links)
    ]
    api.create("dcim/cables", cables)


def _addresses(api: Api) -> None:
    api.create("ipam/vlan-groups", [named("DUB VLANs", vid_ranges=[[200, 299]], **_at_site(api))])
    api.create("ipam/vlans", [{"vid": vid, "name": name, "group": ref("DUB VLANs")} for vid, name in VLANS.items()])
    vlans = {vid: api.id("ipam/vlans", name) for vid, name in VLANS.items()}
    api.create("ipam/route-targets", [{"name": f"64500:{number}", "tenant": ref(CUSTOMER)} for number in (7101, 7102)])
    own, shared = (api.id("ipam/route-targets", f"64500:{number}") for number in (7101, 7102))
    targets = {"import_targets": [own, shared], "export_targets": [own]}
    api.create("ipam/vrfs", [{"name": "TW-L3", "rd": "64500:710", "tenant": ref(CUSTOMER), **targets}])
    api.create("ipam/asns", [{"asn": 64511, "rir": ref("RIPE NCC"), "tenant": ref(CUSTOMER)}])
    prefixes = [
        {"prefix": prefix, "status": status, "vlan": vlans[int(vid)] if vid else None, "vrf": ref(vrf)}
        | {"tenant": ref(CUSTOMER if vrf else None), "description": description, **_at_site(api)}
        | ({flag: True} if flag else {})
        for prefix, status, vid, vrf, flag, description in table(PREFIXES)
    ]
    api.create("ipam/prefixes", prefixes)
    addresses = [
        {"address": address, "vrf": ref(vrf), **_on_port(api, device, port)}
        for address, device, port, vrf, _ in table(ADDRESSES)
    ]
    api.create("ipam/ip-addresses", addresses)
    primaries = [
        {"id": api.id("dcim/devices", device), "primary_ip4": api.id("ipam/ip-addresses", address)}
        for address, device, *_, primary in table(ADDRESSES)
        if primary
    ]
    api.update("dcim/devices", primaries)
    access = {"mode": "access", "untagged_vlan": vlans[210]}
    settings: dict[tuple[str, str], Object] = {
        (MASTER, "GigabitEthernet1/0/1"): access,
        (MEMBER, "GigabitEthernet2/0/1"): access,
        (MEMBER, "GigabitEthernet2/0/2"): access,
        (MASTER, "GigabitEthernet1/0/2"): {"mode": "access", "untagged_vlan": vlans[220]},
        (MASTER, "Port-channel1"): {"mode": "tagged", "tagged_vlans": [vlans[210], vlans[220]]},
        (PE1, "ae1.710"): {"vrf": ref("TW-L3")},
    }
    api.update("dcim/interfaces", [{"id": _port(api, *port), **fields} for port, fields in settings.items()])


def _gateway(api: Api) -> None:
    group = api.send("POST", "ipam/fhrp-groups", {"name": "dub-app-gw", "protocol": "vrrp3", "group_id": 21})
    routers = [
        {"group": group["id"], "priority": priority, **_on_port(api, device, port, "interface")}
        for device, port, priority in ((PE1, "ae1.210", 200), (PE2, "xe-1/0/1.210", 100))
    ]
    api.create("ipam/fhrp-group-assignments", routers)
    holder = {"assigned_object_type": "ipam.fhrpgroup", "assigned_object_id": group["id"]}
    api.create("ipam/ip-addresses", [{"address": "10.60.21.1/24", "role": "vrrp", **holder}])


def _services(api: Api) -> None:
    inside = api.id("ipam/ip-addresses", "10.60.21.11/24")
    api.create("ipam/ip-addresses", [{"address": "203.0.113.10/27", "nat_inside": inside}])
    host = {"parent_object_type": "dcim.device", "parent_object_id": api.id("dcim/devices", PROD)}
    services = [
        host | {"name": "mqtt", "port_mappings": ["tcp/1883", "tcp/8883"], "ipaddresses": [inside]},
        host | {"name": "syslog", "port_mappings": ["udp/514"]},
    ]
    api.create("ipam/services", services)


def _vpns(api: Api) -> None:
    api.create("vpn/l2vpns", [named("TW-EVPL-01", type="evpl", identifier=70001, tenant=ref(CUSTOMER))])
    circuit_ends = ((PE1, "ae1.700"), (PE2, "xe-1/0/1.700"))
    api.create("vpn/l2vpn-terminations", [{"l2vpn": ref("TW-EVPL-01"), **_on_port(api, *end)} for end in circuit_ends])
    api.create("vpn/tunnels", [{"name": "dub-test-gre", "status": "active", "encapsulation": "gre", "tunnel_id": 41}])
    tunnel_ends = ((PE1, "gr-0/0/0", "hub", "10.60.21.2/24"), (TEST, "gre0", "spoke", "10.60.21.12/24"))
    ends = [
        {"tunnel": ref("dub-test-gre"), "role": role, "outside_ip": api.id("ipam/ip-addresses", address)}
        | _on_port(api, device, port, "termination")
        for device, port, role, address in tunnel_ends
    ]
    api.create("vpn/tunnel-terminations", ends)
