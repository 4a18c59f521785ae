"""VLANs, prefixes, addresses, and the virtual machines that hold some of them."""

from collections import Counter

from orchestration.netbox.schema.types import Object
from scripts.sample.api import Api, named, ref, table
from scripts.sample.company import SITE_OF
from scripts.sample.hardware import MANAGEMENT_PORTS

# site | id | name
VLANS = """
ams | 10  | Mgmt
ams | 110 | Hosts
ams | 120 | Apps
ams | 130 | NFS
chi | 10  | Mgmt
chi | 110 | Hosts
chi | 120 | Apps
mtl | 10  | Mgmt
mtl | 40  | Desks
mtl | 60  | Visitors
mal | 10  | Mgmt
mal | 50  | Scanners
"""
# prefix | status | site | VLAN | role | tenant | VRF | flag | description
PREFIXES = """
10.20.0.0/16        | container | ams |          |            |             |            |  | Amsterdam
10.20.0.0/24        | active    | ams | Mgmt     | Management | Platform    |            |  | Management ports
10.20.10.0/24       | active    | ams | Hosts    | Production | Platform    |            |  | Physical servers
10.20.20.0/24       | active    | ams | Apps     | Production | Platform    |            |  | Virtual machines
10.20.30.0/29       | active    | ams | NFS      | Production | Platform    |            |  | Storage
10.20.64.0/20       | active    | ams |          | Production | Platform    |  | mark_utilized | Container pods
10.20.255.0/31      | active    | ams |          | Links      |             |            |  | Amsterdam to Chicago
10.21.0.0/16        | container | chi |          |            |             |            |  | Chicago
10.21.0.0/24        | active    | chi | Mgmt     | Management | Platform    |            |  | Management ports
10.21.10.0/24       | active    | chi | Hosts    | Production | Platform    |            |  | Physical servers
10.21.20.0/24       | active    | chi | Apps     | Production | Platform    |            |  | Virtual machines
10.22.0.0/16        | container | mtl |          |            |             |            |  | Montréal
10.22.0.0/24        | active    | mtl | Mgmt     | Management | Back Office |            |  | Management ports
10.22.40.0/24       | active    | mtl | Desks    | Clients    | Back Office |            |  | Desks
10.23.0.0/16        | container | mal |          |            |             |            |  | Malmö
10.23.0.0/24        | active    | mal | Mgmt     | Management | Logistics   |            |  | Management ports
10.23.50.0/24       | active    | mal | Scanners | Clients    | Logistics   |            |  | Hand scanners
192.168.50.0/24     | active    | mtl | Visitors | Clients    | Back Office | Visitors   |  | Visitor Wi-Fi
192.168.50.0/24     | active    | mal |          | Clients    | Logistics   | Telematics |  | Truck gateways
198.51.100.0/28     | active    | ams |          | Production | Platform    |      | is_pool | Public NAT pool
2001:db8:20::/48    | container | ams |          |            |             |            |  | Amsterdam
2001:db8:20:10::/64 | active    | ams | Hosts    | Production | Platform    |            |  | Physical servers
2001:db8:20:20::/64 | active    | ams | Apps     | Production | Platform    |            |  | Virtual machines
"""
# name | host | tenant | platform | vCPUs | memory in GB | disk in GB | status | address
MACHINES = """
tracking-web-01 | ams-esx-01 | Logistics   | Debian         | 4 | 8  | 60  | active  | 10.20.20.11/24
tracking-web-02 | ams-esx-03 | Logistics   | Debian         | 4 | 8  | 60  | active  | 10.20.20.12/24
tracking-api-01 | ams-esx-01 | Logistics   | Debian         | 8 | 16 | 80  | active  | 10.20.20.21/24
tracking-api-02 | ams-esx-04 | Logistics   | Debian         | 8 | 16 | 80  | active  | 10.20.20.22/24
billing-01      | ams-esx-02 | Back Office | Windows Server | 8 | 32 | 500 | active  | 10.20.20.31/24
payroll-01      | ams-esx-04 | Back Office | Windows Server | 4 | 16 | 200 | active  | 10.20.20.32/24
dns-01          | ams-esx-02 | Platform    | Debian         | 2 | 4  | 20  | active  | 10.20.20.53/24
metrics-01      | ams-esx-03 | Platform    | Debian         | 8 | 64 | 900 | active  | 10.20.20.60/24
tracking-web-03 | chi-esx-01 | Logistics   | Debian         | 4 | 8  | 60  | active  | 10.21.20.11/24
tracking-api-03 | chi-esx-02 | Logistics   | Debian         | 8 | 16 | 80  | active  | 10.21.20.21/24
dns-02          | chi-esx-01 | Platform    | Debian         | 2 | 4  | 20  | active  | 10.21.20.53/24
sandbox-01      | chi-esx-02 |             | Debian         | 2 | 4  | 40  | offline |
"""
# Management addresses are numbered in `_management`. address | device | port | VRF | status | role | description
ADDRESSES = """
10.20.10.1/24         | ams-fw-01     | x2       |            | active   | vrrp | Gateway
10.20.10.1/24         | ams-fw-02     | x2       |            | active   | vrrp | Gateway
10.20.10.11/24        | ams-db-01     | eno1     |            | active   |      |
10.20.10.12/24        | ams-db-02     | eno1     |            | active   |      |
10.20.10.13/24        | ams-backup-01 | eno1     |            | active   |      |
10.21.10.11/24        | chi-db-01     | eno1     |            | active   |      |
2001:db8:20:10::11/64 | ams-db-01     | eno1     |            | active   |      |
2001:db8:20:10::12/64 | ams-db-02     | eno1     |            | active   |      |
10.20.30.1/29         | ams-nas-01    | e0a      |            | active   |      |
10.20.30.2/29         | ams-esx-01    | eno2     |            | active   |      |
10.20.30.3/29         | ams-esx-02    | eno2     |            | active   |      |
10.20.30.4/29         | ams-esx-03    | eno2     |            | active   |      |
10.20.30.5/29         | ams-esx-04    | eno1     |            | active   |      |
10.20.255.0/31        | ams-edge-01   | xe-0/1/1 |            | active   |      |
10.20.255.1/31        | chi-edge-01   | xe-0/1/1 |            | active   |      |
198.51.100.2/28       | ams-fw-01     | x1       |            | active   |      | Outbound NAT
198.51.100.1/28       |               |          |            | active   | vip  | Tracking portal
10.20.0.1/24          |               |          |            | reserved |      | Gateway
10.21.0.1/24          |               |          |            | reserved |      | Gateway
192.168.50.1/24       | mtl-edge-01   | GigabitEthernet0/0/2 | Visitors   | active | | Gateway
192.168.50.1/24       | mal-edge-01   | GigabitEthernet0/0/2 | Telematics | active | | Gateway
192.168.50.20/24      |               |          | Telematics | active   |      | Gate 2 reader
192.168.50.20/24      |               |          | Telematics | active   |      | Weighbridge
172.31.9.9/24         |               |          |            | deprecated |    | Old VPN concentrator
"""
WITHOUT_ADDRESS = ("ams-leaf-05", "chi-esx-03", "mtl-ap-03", "mtl-ap-04")
DOMAIN = "halyard.example"


def load_addressing(api: Api) -> None:
    _vlans(api)
    _prefixes(api)
    _machines(api)
    primaries = _management(api)
    hosted = [
        {"address": address, "dns_name": f"{name}.{DOMAIN}", "tenant": ref(tenant), **_machine_port(api, name)}
        for name, _, tenant, *_, address in table(MACHINES)
        if address
    ]
    portal = {"address": "2001:db8:20:20::11/64", **_machine_port(api, "tracking-web-01")}
    others = [
        {"address": address, "vrf": ref(vrf), "status": status, "role": role or None, "description": description}
        | (_device_port(api, device, port) if device else {})
        for address, device, port, vrf, status, role, description in table(ADDRESSES)
    ]
    api.create("ipam/ip-addresses", [*primaries.values(), *hosted, portal, *others])
    _set_primaries(api, "dcim/devices", {name: row["address"] for name, row in primaries.items()})
    _set_primaries(api, "virtualization/virtual-machines", {row[0]: row[-1] for row in table(MACHINES) if row[-1]})
    database = {"id": api.id("dcim/devices", "ams-db-01")}
    api.update("dcim/devices", [database | {"primary_ip6": api.id("ipam/ip-addresses", "2001:db8:20:10::11/64")}])
    _macs(api)
    _port_vlans(api)
    _services(api)


def _site_scope(api: Api, code: str) -> Object:
    return {"scope_type": "dcim.site", "scope_id": api.id("dcim/sites", SITE_OF[code])}


def _vlan(api: Api, code: str, name: str) -> int:
    return api.id("ipam/vlans", name, SITE_OF[code])


def _device_port(api: Api, device: str, port: str) -> Object:
    return {"assigned_object_type": "dcim.interface", "assigned_object_id": api.id("dcim/interfaces", port, device)}


def _machine_port(api: Api, machine: str) -> Object:
    port = api.id("virtualization/interfaces", "eth0", machine)
    return {"assigned_object_type": "virtualization.vminterface", "assigned_object_id": port}


def _vlans(api: Api) -> None:
    groups = [named(f"{code.upper()} VLANs", vid_ranges=[[10, 199]], **_site_scope(api, code)) for code in SITE_OF]
    api.create("ipam/vlan-groups", groups)
    vlans = [
        {"vid": int(vid), "name": name, "site": ref(SITE_OF[code]), "group": ref(f"{code.upper()} VLANs")}
        for code, vid, name in table(VLANS)
    ]
    api.create("ipam/vlans", vlans)


def _prefixes(api: Api) -> None:
    api.create("ipam/rirs", [named("Private space", is_private=True), named("RIPE NCC")])
    blocks = {"10.16.0.0/12": "Private space", "198.51.100.0/24": "RIPE NCC", "2001:db8::/32": "RIPE NCC"}
    api.create("ipam/aggregates", [{"prefix": prefix, "rir": ref(rir)} for prefix, rir in blocks.items()])
    api.create("ipam/asns", [{"asn": 64500, "rir": ref("RIPE NCC"), "sites": [api.id("dcim/sites", "Amsterdam")]}])
    api.name_all("ipam/roles", "Management", "Production", "Clients", "Links")
    visitors = {"name": "Visitors", "rd": "64500:60", "tenant": ref("Back Office")}
    telematics = {"name": "Telematics", "rd": "64500:50", "tenant": ref("Logistics"), "enforce_unique": False}
    api.create("ipam/vrfs", [visitors, telematics])
    prefixes = [
        {"prefix": prefix, "status": status, "vlan": _vlan(api, code, vlan) if vlan else None, "role": ref(role)}
        | {"tenant": ref(tenant), "vrf": ref(vrf), "description": description, **_site_scope(api, code)}
        | ({flag: True} if flag else {})
        for prefix, status, code, vlan, role, tenant, vrf, flag, description in table(PREFIXES)
    ]
    api.create("ipam/prefixes", prefixes)
    desks = {"start_address": "10.22.40.50/24", "end_address": "10.22.40.249/24", "description": "Desk DHCP"}
    scanners = {"start_address": "10.23.50.100/24", "end_address": "10.23.50.149/24", "description": "Scanner leases"}
    api.create("ipam/ip-ranges", [desks | {"mark_utilized": True, "mark_populated": True}, scanners])


def _machines(api: Api) -> None:
    api.name_all("virtualization/cluster-types", "vSphere")
    clusters = [
        {"name": f"{code}-compute", "type": ref("vSphere"), "tenant": ref("Platform"), **_site_scope(api, code)}
        for code in ("ams", "chi")
    ]
    api.create("virtualization/clusters", clusters)
    hosts = api.all("dcim/devices", role="hypervisor", status="active", fields="id,name")
    api.update("dcim/devices", [{"id": host["id"], "cluster": ref(f"{host['name'][:3]}-compute")} for host in hosts])
    machines = [
        {"name": name, "device": ref(host), "cluster": ref(f"{host[:3]}-compute"), "site": ref(SITE_OF[host[:3]])}
        | {"tenant": ref(tenant), "platform": ref(platform), "status": status}
        | {"vcpus": int(cpus), "memory": int(memory) * 1024, "disk": int(disk) * 1000}
        | {"tags": [ref("pci")] if name == "billing-01" else []}
        for name, host, tenant, platform, cpus, memory, disk, status, _ in table(MACHINES)
    ]
    api.create("virtualization/virtual-machines", machines)
    api.create(
        "virtualization/interfaces", [{"virtual_machine": ref(row[0]), "name": "eth0"} for row in table(MACHINES)]
    )


def _management(api: Api) -> dict[str, Object]:
    """An address for each managed device, from .11 upwards in its site's management prefix."""
    used: Counter[str] = Counter()
    addresses = {}
    for port in api.all("dcim/interfaces", fields="name,device", ordering="id"):
        device = port["device"]["name"]
        if port["name"] in (*MANAGEMENT_PORTS, "Vlan10", "net1", "eth0") and device not in WITHOUT_ADDRESS:
            code = device[:3]
            used[code] += 1
            address = f"10.{20 + list(SITE_OF).index(code)}.0.{10 + used[code]}/24"
            holder = _device_port(api, device, port["name"])
            addresses[device] = {"address": address, "dns_name": f"{device}.{DOMAIN}", **holder}
    return addresses


def _set_primaries(api: Api, endpoint: str, addresses: dict[str, str]) -> None:
    rows = [
        {"id": api.id(endpoint, name), "primary_ip4": api.id("ipam/ip-addresses", ip)} for name, ip in addresses.items()
    ]
    api.update(endpoint, rows)


def _macs(api: Api) -> None:
    hosts = ("ams-esx-01", "ams-esx-02", "ams-db-01", "ams-db-02", "ams-backup-01", "chi-db-01")
    ports = [*(_device_port(api, host, "eno1") for host in hosts), _machine_port(api, "tracking-web-01")]
    macs = [{"mac_address": f"00:00:5E:00:53:{0xA1 + n:02X}", **port} for n, port in enumerate(ports)]
    api.create("dcim/mac-addresses", macs)
    for mac in api.all("dcim/mac-addresses", ordering="id"):
        physical = mac["assigned_object_type"] == "dcim.interface"
        endpoint = "dcim/interfaces" if physical else "virtualization/interfaces"
        api.update(endpoint, [{"id": mac["assigned_object_id"], "primary_mac_address": mac["id"]}])


def _port_vlans(api: Api) -> None:
    wifi = {"ssid": "Halyard-Visitors", "vlan": _vlan(api, "mtl", "Visitors"), "auth_type": "open"}
    api.create("wireless/wireless-lans", [wifi | _site_scope(api, "mtl")])
    networks = [network["id"] for network in api.all("wireless/wireless-lans", fields="id")]
    access = {"mode": "access", "untagged_vlan": _vlan(api, "ams", "Hosts")}
    trunk = {"mode": "tagged", "tagged_vlans": [_vlan(api, "ams", "Apps"), _vlan(api, "ams", "NFS")], "mtu": 9000}
    ports: dict[tuple[str, str], Object] = {
        ("ams-leaf-01", "Ethernet1"): trunk | {"description": "ams-esx-01"},
        ("ams-leaf-01", "Ethernet2"): trunk | {"description": "ams-esx-02"},
        ("ams-leaf-01", "Ethernet3"): access | {"description": "ams-db-01"},
        ("ams-leaf-01", "Ethernet4"): access | {"description": "ams-backup-01"},
        ("mtl-ap-01", "radio0"): {"rf_role": "ap", "wireless_lans": networks},
    }
    rows = [{"id": api.id("dcim/interfaces", port, device), **fields} for (device, port), fields in ports.items()]
    api.update("dcim/interfaces", rows)


def _services(api: Api) -> None:
    database = {"parent_object_type": "dcim.device", "parent_object_id": api.id("dcim/devices", "ams-db-01")}
    machine = api.id("virtualization/virtual-machines", "tracking-web-01")
    web = {"parent_object_type": "virtualization.virtualmachine", "parent_object_id": machine}
    services = [
        database | {"name": "postgres", "port_mappings": ["tcp/5432"]},
        web | {"name": "https", "port_mappings": ["tcp/443"]},
    ]
    api.create("ipam/services", services)
