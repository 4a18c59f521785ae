"""Device types with their ports, and the devices."""

import hashlib
from collections.abc import Iterator

from orchestration.netbox.schema.types import Object
from scripts.sample.api import Api, named, ref, slug, table
from scripts.sample.company import SITE_OF

# model | manufacturer | height | platform | power ports | watts allocated to each
MODELS = """
MX204          | Juniper  | 1 | Junos    | 2 | 200
C8200-1N-4T    | Cisco    | 1 | IOS XE   | 1 | 60
FortiGate 600F | Fortinet | 1 | FortiOS  | 2 | 130
7050CX3-32S    | Arista   | 1 | EOS      | 2 | 190
7020SR-24C2    | Arista   | 1 | EOS      | 2 | 110
C9200L-24P-4X  | Cisco    | 1 | IOS XE   | 1 | 240
AP-515         | Aruba    | 0 | ArubaOS  | 0 | 0
OM1208         | Opengear | 1 |          | 1 | 30
PowerEdge R660 | Dell     | 1 | ESXi     | 2 | 520
PowerEdge R760 | Dell     | 2 | Debian   | 2 | 600
FAS2820        | NetApp   | 2 | ONTAP    | 2 | 450
PX3-5260R      | Raritan  | 0 |          | 1 | 0
5PX 1500       | Eaton    | 2 |          | 1 | 0
FHD 12 LC      | FS       | 1 |          | 0 | 0
Cat6 12-port   | FS       | 1 |          | 0 | 0
Blanking plate | FS       | 1 |          | 0 | 0
"""
# model | kind of port | name | first and last number | type
PORTS = """
MX204          | interface | et-0/0/{}            | 0 3  | 100gbase-x-qsfp28
MX204          | interface | xe-0/1/{}            | 0 7  | 10gbase-x-sfpp
MX204          | interface | fxp0                 |      | 1000base-t
MX204          | interface | lo0                  |      | virtual
C8200-1N-4T    | interface | GigabitEthernet0/0/{} | 0 3 | 1000base-t
C8200-1N-4T    | interface | Vlan10               |      | virtual
FortiGate 600F | interface | x{}                  | 1 4  | 10gbase-x-sfpp
FortiGate 600F | interface | mgmt                 |      | 1000base-t
7050CX3-32S    | interface | Ethernet{}           | 1 32 | 100gbase-x-qsfp28
7050CX3-32S    | interface | Management1          |      | 1000base-t
7020SR-24C2    | interface | Ethernet{}           | 1 24 | 10gbase-x-sfpp
7020SR-24C2    | interface | Ethernet{}           | 25 26 | 100gbase-x-qsfp28
7020SR-24C2    | interface | Management1          |      | 1000base-t
C9200L-24P-4X  | interface | GigabitEthernet1/0/{} | 1 24 | 1000base-t
C9200L-24P-4X  | interface | TenGigabitEthernet1/1/{} | 1 4 | 10gbase-x-sfpp
C9200L-24P-4X  | interface | Vlan10               |      | virtual
AP-515         | interface | eth0                 |      | 2.5gbase-t
AP-515         | interface | radio0               |      | ieee802.11ax
OM1208         | interface | net1                 |      | 1000base-t
PowerEdge R660 | interface | eno{}                | 1 2  | 10gbase-x-sfpp
PowerEdge R660 | interface | idrac                |      | 1000base-t
PowerEdge R760 | interface | eno{}                | 1 2  | 10gbase-x-sfpp
PowerEdge R760 | interface | idrac                |      | 1000base-t
FAS2820        | interface | e0a                  |      | 10gbase-x-sfpp
FAS2820        | interface | e0b                  |      | 10gbase-x-sfpp
FAS2820        | interface | e0M                  |      | 1000base-t
MX204          | console-port | Console           |      | rj-45
FortiGate 600F | console-port | Console           |      | rj-45
7050CX3-32S    | console-port | Console           |      | rj-45
OM1208         | console-server-port | Port {}    | 1 8  | rj-45
PX3-5260R      | power-outlet | Outlet {}         | 1 12 | iec-60320-c13
5PX 1500       | power-outlet | Outlet {}         | 1 4  | iec-60320-c13
FHD 12 LC      | rear-port  | MPO{}               | 1 2  | mpo
FHD 12 LC      | front-port | Front {}            | 1 12 | lc
Cat6 12-port   | rear-port  | Rear {}             | 1 12 | 110-punch
Cat6 12-port   | front-port | Front {}            | 1 12 | 8p8c
"""
MANAGEMENT_PORTS = ("fxp0", "mgmt", "Management1", "idrac", "e0M")
FIBRES_PER_TRUNK = 6

ROLES = {
    "Edge Router": "9c27b0",
    "Firewall": "f44336",
    "Spine Switch": "3f51b5",
    "Leaf Switch": "2196f3",
    "Office Switch": "00bcd4",
    "Management Switch": "009688",
    "Access Point": "8bc34a",
    "Console Server": "607d8b",
    "Hypervisor": "4caf50",
    "Server": "cddc39",
    "Storage": "ff9800",
    "PDU": "795548",
    "UPS": "ffc107",
    "Patch Panel": "9e9e9e",
    "Filler": "111111",
}
# site | name | role | model | rack | unit | tenant | tags | status, unless active
DEVICES = """
ams | ams-pp-01     | Patch Panel       | FHD 12 LC      | R101 | 42 |             |               |
ams | ams-edge-01   | Edge Router       | MX204          | R101 | 40 | Platform    | monitored     |
ams | ams-edge-02   | Edge Router       | MX204          | R101 | 39 | Platform    | monitored     |
ams | ams-fw-01     | Firewall          | FortiGate 600F | R101 | 37 | Platform    | monitored pci |
ams | ams-fw-02     | Firewall          | FortiGate 600F | R101 | 36 | Platform    | monitored pci |
ams | ams-spine-01  | Spine Switch      | 7050CX3-32S    | R101 | 34 | Platform    | monitored     |
ams | ams-spine-02  | Spine Switch      | 7050CX3-32S    | R101 | 33 | Platform    | monitored     |
ams | ams-oob-01    | Management Switch | C9200L-24P-4X  | R101 | 31 | Platform    |               |
ams | ams-con-01    | Console Server    | OM1208         | R101 | 30 | Platform    |               |
ams | ams-pdu-01    | PDU               | PX3-5260R      | R101 |    |             |               |
ams | ams-pdu-02    | PDU               | PX3-5260R      | R101 |    |             |               |
ams | ams-pp-02     | Patch Panel       | FHD 12 LC      | R102 | 42 |             |               |
ams | ams-leaf-01   | Leaf Switch       | 7020SR-24C2    | R102 | 41 | Platform    | monitored     |
ams | ams-leaf-02   | Leaf Switch       | 7020SR-24C2    | R102 | 40 | Platform    | monitored     |
ams | ams-esx-01    | Hypervisor        | PowerEdge R660 | R102 | 10 | Platform    | monitored     |
ams | ams-esx-02    | Hypervisor        | PowerEdge R660 | R102 | 11 | Platform    | monitored     |
ams | ams-db-01     | Server            | PowerEdge R760 | R102 | 5  | Logistics   | monitored pci |
ams | ams-backup-01 | Server            | PowerEdge R760 | R102 | 1  | Back Office | end-of-life   |
ams | ams-pdu-03    | PDU               | PX3-5260R      | R102 |    |             |               |
ams | ams-pdu-04    | PDU               | PX3-5260R      | R102 |    |             |               |
ams | ams-pp-03     | Patch Panel       | FHD 12 LC      | R103 | 42 |             |               |
ams | ams-leaf-03   | Leaf Switch       | 7020SR-24C2    | R103 | 41 | Platform    | monitored     |
ams | ams-leaf-04   | Leaf Switch       | 7020SR-24C2    | R103 | 40 | Platform    | monitored     |
ams | ams-esx-03    | Hypervisor        | PowerEdge R660 | R103 | 10 | Platform    | monitored     |
ams | ams-esx-04    | Hypervisor        | PowerEdge R660 | R103 | 11 | Platform    | monitored     |
ams | ams-db-02     | Server            | PowerEdge R760 | R103 | 5  | Logistics   | monitored pci |
ams | ams-nas-01    | Storage           | FAS2820        | R103 | 1  | Platform    | monitored     |
ams | ams-pdu-05    | PDU               | PX3-5260R      | R103 |    |             |               |
ams | ams-pdu-06    | PDU               | PX3-5260R      | R103 |    |             |               |
ams | ams-leaf-05   | Leaf Switch       | 7020SR-24C2    | R104 |    |             |               | inventory
chi | chi-pp-01     | Patch Panel       | FHD 12 LC      | R201 | 42 |             |               |
chi | chi-edge-01   | Edge Router       | MX204          | R201 | 40 | Platform    | monitored     |
chi | chi-fw-01     | Firewall          | FortiGate 600F | R201 | 38 | Platform    | monitored pci |
chi | chi-leaf-01   | Leaf Switch       | 7020SR-24C2    | R201 | 36 | Platform    | monitored     |
chi | chi-leaf-02   | Leaf Switch       | 7020SR-24C2    | R201 | 35 | Platform    | monitored     |
chi | chi-oob-01    | Management Switch | C9200L-24P-4X  | R201 | 33 | Platform    |               |
chi | chi-esx-01    | Hypervisor        | PowerEdge R660 | R201 | 10 | Platform    | monitored     |
chi | chi-esx-02    | Hypervisor        | PowerEdge R660 | R201 | 11 | Platform    | monitored     |
chi | chi-db-01     | Server            | PowerEdge R760 | R201 | 5  | Logistics   | monitored     |
chi | chi-pdu-01    | PDU               | PX3-5260R      | R201 |    |             |               |
chi | chi-pdu-02    | PDU               | PX3-5260R      | R201 |    |             |               |
chi | chi-esx-03    | Hypervisor        | PowerEdge R660 |      |    | Platform    |               | planned
mtl | mtl-pp-01     | Patch Panel       | Cat6 12-port   | CAB1 | 12 |             |               |
mtl | mtl-edge-01   | Edge Router       | C8200-1N-4T    | CAB1 | 11 | Back Office | monitored     |
mtl | mtl-sw-01     | Office Switch     | C9200L-24P-4X  | CAB1 | 10 | Back Office | monitored     |
mtl | mtl-sw-02     | Office Switch     | C9200L-24P-4X  | CAB1 | 9  | Back Office | end-of-life   |
mtl | ups-01        | UPS               | 5PX 1500       | CAB1 | 1  |             |               |
mtl | mtl-ap-01     | Access Point      | AP-515         |      |    | Back Office |               |
mtl | mtl-ap-02     | Access Point      | AP-515         |      |    | Back Office |               |
mtl | mtl-ap-03     | Access Point      | AP-515         |      |    | Back Office |               | offline
mtl | mtl-ap-04     | Access Point      | AP-515         |      |    | Back Office |               | decommissioning
mal | mal-pp-01     | Patch Panel       | Cat6 12-port   | CAB1 | 8  |             |               |
mal | mal-edge-01   | Edge Router       | C8200-1N-4T    | CAB1 | 7  | Logistics   | monitored     |
mal | mal-sw-01     | Office Switch     | C9200L-24P-4X  | CAB1 | 6  | Logistics   | monitored     |
mal | mal-sw-02     | Office Switch     | C9200L-24P-4X  | CAB1 | 5  | Logistics   | monitored     |
mal |               | Filler            | Blanking plate | CAB1 | 4  |             |               |
mal | ups-01        | UPS               | 5PX 1500       | CAB1 | 1  |             |               |
mal | mal-ap-01     | Access Point      | AP-515         |      |    | Logistics   |               |
mal | mal-ap-02     | Access Point      | AP-515         |      |    | Logistics   |               |
mal | mal-ap-03     | Access Point      | AP-515         |      |    | Logistics   |               |
"""
WITHOUT_SERIAL = ("", "ams-backup-01", "chi-esx-03", "mtl-ap-03")
REAR_MOUNTED = ("ams-oob-01", "chi-oob-01")
WARRANTIES = {"ams": "2029-03-31", "chi": "2028-09-30", "mtl": "2026-06-30", "mal": "2030-01-31"}


def load_hardware(api: Api) -> None:
    models = table(MODELS)
    api.name_all("dcim/manufacturers", *sorted({row[1] for row in models}))
    api.name_all("dcim/platforms", *sorted({row[3] for row in models} - {""}), "Windows Server")
    api.create("dcim/device-roles", [named(name, color=colour) for name, colour in ROLES.items()])
    types = [
        {"model": model, "slug": slug(model), "manufacturer": ref(maker), "u_height": int(height)}
        | {"is_full_depth": maker in ("Dell", "NetApp", "Eaton")}
        for model, maker, height, *_ in models
    ]
    api.create("dcim/device-types", types)
    api.create("dcim/power-port-templates", list(_power_ports()))
    for kind in dict.fromkeys(row[1] for row in table(PORTS)):
        api.create(f"dcim/{kind}-templates", list(_ports(api, kind)))
    api.create("dcim/devices", [device(api, *row) for row in table(DEVICES)])


def _power_ports() -> Iterator[Object]:
    for model, *_, count, watts in table(MODELS):
        for number in range(1, int(count) + 1):
            # A port without a draw of its own passes on that of the outlets behind it.
            draws = {"allocated_draw": int(watts), "maximum_draw": int(watts) * 3 // 2} if int(watts) else {}
            yield {"device_type": {"model": model}, "name": f"PSU{number}" if draws else "Inlet", **draws}


def _ports(api: Api, wanted: str) -> Iterator[Object]:
    for model, kind, name, numbers, port_type in table(PORTS):
        if kind != wanted:
            continue
        first, last = map(int, (numbers or "0 0").split())
        for number in range(first, last + 1):
            port: Object = {"device_type": {"model": model}, "name": name.format(number), "type": port_type}
            if kind == "interface":
                port["mgmt_only"] = name in MANAGEMENT_PORTS
            elif kind == "power-outlet":
                port["power_port"] = api.id("dcim/power-port-templates", "Inlet", model)
            elif port_type == "mpo":
                port["positions"] = FIBRES_PER_TRUNK
            elif kind == "front-port":
                trunk, fibre = divmod(number - 1, FIBRES_PER_TRUNK)
                rear, position = (f"MPO{trunk + 1}", fibre + 1) if port_type == "lc" else (f"Rear {number}", 1)
                rear_id = api.id("dcim/rear-port-templates", rear, model)
                port["rear_ports"] = [{"position": 1, "rear_port": rear_id, "rear_port_position": position}]
            yield port


def device(api: Api, *row: str) -> Object:
    """The request for one row of DEVICES."""
    code, name, role, model, rack, unit, tenant, tags, status = row
    maker, platform = next((known[1], known[3]) for known in table(MODELS) if known[0] == model)
    serial = maker[:2] + hashlib.sha256(f"{code} {name}".encode()).hexdigest()[:8]
    support = {"support_plan": "24x7" if code in ("ams", "chi") else "nbd", "warranty_ends": WARRANTIES[code]}
    return {
        "name": name or None,
        "site": ref(SITE_OF[code]),
        "role": ref(role),
        "device_type": {"model": model},
        "platform": ref(platform),
        "rack": api.id("dcim/racks", rack, SITE_OF[code]) if rack else None,
        "position": int(unit) if unit else None,
        "face": ("rear" if name in REAR_MOUNTED else "front") if unit else None,
        "tenant": ref(tenant),
        "tags": [ref(tag) for tag in tags.split()],
        "status": status or "active",
        "serial": "" if name in WITHOUT_SERIAL else serial.upper(),
        "asset_tag": f"HF-{int(serial[2:], 16) % 90000 + 10000}" if maker == "Dell" else None,
        "custom_fields": support if platform else {},
    }
