"""Circuits, power feeds and every cable."""

from collections import Counter
from collections.abc import Iterator

from orchestration.netbox.schema.types import Object
from scripts.sample.api import Api, ref, table

# id | provider | type | Mbit/s | tenant | A side | Z side: a site, or else a provider's network
CIRCUITS = """
NL-IPT-10041 | Northlight Telecom | IP Transit  | 10000 | Platform    | Amsterdam | Northlight Backbone
BF-IPT-7730  | Bluefin Networks   | IP Transit  | 10000 | Platform    | Amsterdam | Bluefin Backbone
BF-IPT-7731  | Bluefin Networks   | IP Transit  | 5000  | Platform    | Chicago   |
KF-WAVE-2208 | Kestrel Fibre      | Wavelength  | 10000 | Platform    | Amsterdam | Chicago
KF-EPL-3310  | Kestrel Fibre      | Leased Line | 1000  | Logistics   | Amsterdam | Malmö
NL-WAN-20115 | Northlight Telecom | Managed WAN | 500   | Back Office | Montréal  | Northlight Backbone
NL-WAN-20116 | Northlight Telecom | Managed WAN | 200   | Logistics   | Malmö     | Northlight Backbone
NL-WAN-20117 | Northlight Telecom | Managed WAN | 200   | Logistics   |           |
"""
NETWORKS = {"Northlight Backbone": "Northlight Telecom", "Bluefin Backbone": "Bluefin Networks"}

# site | panel | feed | rack | volts | amps | the PDU or UPS on it
FEEDS = """
Amsterdam | AMS-PWR-A | R101-A | R101 | 230 | 16 | ams-pdu-01
Amsterdam | AMS-PWR-B | R101-B | R101 | 230 | 16 | ams-pdu-02
Amsterdam | AMS-PWR-A | R102-A | R102 | 230 | 16 | ams-pdu-03
Amsterdam | AMS-PWR-B | R102-B | R102 | 230 | 16 | ams-pdu-04
Amsterdam | AMS-PWR-A | R103-A | R103 | 230 | 32 | ams-pdu-05
Amsterdam | AMS-PWR-B | R103-B | R103 | 230 | 32 | ams-pdu-06
Chicago   | CHI-PWR-A | R201-A | R201 | 208 | 30 | chi-pdu-01
Chicago   | CHI-PWR-B | R201-B | R201 | 208 | 30 | chi-pdu-02
Malmö     | MAL-PWR   | CAB1-A | CAB1 | 230 | 10 | ups-01
"""
# One row for each cable: device or circuit | port or side | device | port | type
CABLES = """
NL-IPT-10041  | A           | ams-edge-01  | xe-0/1/0   | smf
BF-IPT-7730   | A           | ams-edge-02  | xe-0/1/0   | smf
BF-IPT-7731   | A           | chi-edge-01  | xe-0/1/0   | smf
KF-WAVE-2208  | A           | ams-edge-01  | xe-0/1/1   | smf
KF-WAVE-2208  | Z           | chi-edge-01  | xe-0/1/1   | smf
KF-EPL-3310   | A           | ams-edge-02  | xe-0/1/1   | smf
KF-EPL-3310   | Z           | mal-edge-01  | GigabitEthernet0/0/1 | cat6
NL-WAN-20115  | A           | mtl-edge-01  | GigabitEthernet0/0/0 | cat6
NL-WAN-20116  | A           | mal-edge-01  | GigabitEthernet0/0/0 | cat6
ams-edge-01   | et-0/0/0    | ams-edge-02  | et-0/0/0   | dac-passive
ams-edge-01   | xe-0/1/2    | ams-fw-01    | x1         | dac-passive
ams-edge-02   | xe-0/1/2    | ams-fw-02    | x1         | dac-passive
ams-fw-01     | x2          | ams-spine-01 | Ethernet31 | dac-passive
ams-fw-02     | x2          | ams-spine-02 | Ethernet31 | dac-passive
ams-pp-01     | MPO1        | ams-pp-02    | MPO1       | smf
ams-pp-01     | MPO2        | ams-pp-03    | MPO1       | smf
ams-spine-01  | Ethernet1   | ams-pp-01    | Front 1    | smf
ams-spine-02  | Ethernet1   | ams-pp-01    | Front 2    | smf
ams-spine-01  | Ethernet2   | ams-pp-01    | Front 3    | smf
ams-spine-02  | Ethernet2   | ams-pp-01    | Front 4    | smf
ams-spine-01  | Ethernet3   | ams-pp-01    | Front 7    | smf
ams-spine-02  | Ethernet3   | ams-pp-01    | Front 8    | smf
ams-spine-01  | Ethernet4   | ams-pp-01    | Front 9    | smf
ams-spine-02  | Ethernet4   | ams-pp-01    | Front 10   | smf
ams-leaf-01   | Ethernet25  | ams-pp-02    | Front 1    | smf
ams-leaf-01   | Ethernet26  | ams-pp-02    | Front 2    | smf
ams-leaf-02   | Ethernet25  | ams-pp-02    | Front 3    | smf
ams-leaf-02   | Ethernet26  | ams-pp-02    | Front 4    | smf
ams-leaf-03   | Ethernet25  | ams-pp-03    | Front 1    | smf
ams-leaf-03   | Ethernet26  | ams-pp-03    | Front 2    | smf
ams-leaf-04   | Ethernet25  | ams-pp-03    | Front 3    | smf
ams-leaf-04   | Ethernet26  | ams-pp-03    | Front 4    | smf
ams-leaf-03   | Ethernet24  | ams-pp-03    | Front 5    | smf
ams-esx-01    | eno1        | ams-leaf-01  | Ethernet1  | dac-passive
ams-esx-01    | eno2        | ams-leaf-02  | Ethernet1  | dac-passive
ams-esx-02    | eno1        | ams-leaf-01  | Ethernet2  | dac-passive
ams-esx-02    | eno2        | ams-leaf-02  | Ethernet2  | dac-passive
ams-db-01     | eno1        | ams-leaf-01  | Ethernet3  | dac-passive
ams-db-01     | eno2        | ams-leaf-02  | Ethernet3  | dac-passive
ams-backup-01 | eno1        | ams-leaf-01  | Ethernet4  | dac-passive
ams-esx-03    | eno1        | ams-leaf-03  | Ethernet1  | dac-passive
ams-esx-03    | eno2        | ams-leaf-04  | Ethernet1  | dac-passive
ams-esx-04    | eno1        | ams-leaf-03  | Ethernet2  | dac-passive
ams-esx-04    | eno2        | ams-leaf-04  | Ethernet2  | dac-passive
ams-db-02     | eno1        | ams-leaf-03  | Ethernet3  | dac-passive
ams-db-02     | eno2        | ams-leaf-04  | Ethernet3  | dac-passive
ams-nas-01    | e0a         | ams-leaf-03  | Ethernet4  | dac-passive
ams-nas-01    | e0b         | ams-leaf-04  | Ethernet4  | dac-passive
ams-edge-01   | fxp0        | ams-oob-01   | GigabitEthernet1/0/1 | cat6
ams-edge-02   | fxp0        | ams-oob-01   | GigabitEthernet1/0/2 | cat6
ams-leaf-01   | Management1 | ams-oob-01   | GigabitEthernet1/0/3 | cat6
ams-backup-01 | idrac       | ams-oob-01   | GigabitEthernet1/0/4 | cat6
ams-con-01    | net1        | ams-oob-01   | GigabitEthernet1/0/24 | cat6
ams-edge-01   | Console     | ams-con-01   | Port 1     | cat6
ams-edge-02   | Console     | ams-con-01   | Port 2     | cat6
ams-fw-01     | Console     | ams-con-01   | Port 3     | cat6
chi-edge-01   | xe-0/1/2    | chi-fw-01    | x1         | dac-passive
chi-fw-01     | x2          | chi-leaf-01  | Ethernet24 | dac-passive
chi-fw-01     | x3          | chi-leaf-02  | Ethernet24 | dac-passive
chi-leaf-01   | Ethernet26  | chi-pp-01    | MPO1       | smf
chi-esx-01    | eno1        | chi-leaf-01  | Ethernet1  | dac-passive
chi-esx-01    | eno2        | chi-leaf-02  | Ethernet1  | dac-passive
chi-esx-02    | eno1        | chi-leaf-01  | Ethernet2  | dac-passive
chi-esx-02    | eno2        | chi-leaf-02  | Ethernet2  | dac-passive
chi-db-01     | eno1        | chi-leaf-01  | Ethernet3  | dac-passive
chi-edge-01   | fxp0        | chi-oob-01   | GigabitEthernet1/0/1 | cat6
mtl-edge-01   | GigabitEthernet0/0/2 | mtl-sw-01 | GigabitEthernet1/0/24 | cat6
mtl-sw-01     | TenGigabitEthernet1/1/1 | mtl-sw-02 | TenGigabitEthernet1/1/1 | dac-passive
mtl-sw-01     | GigabitEthernet1/0/1 | mtl-pp-01 | Front 1 | cat6
mtl-sw-01     | GigabitEthernet1/0/2 | mtl-pp-01 | Front 2 | cat6
mtl-pp-01     | Rear 1      | mtl-ap-01    | eth0       | cat6
mtl-pp-01     | Rear 2      | mtl-ap-02    | eth0       | cat6
mtl-sw-02     | GigabitEthernet1/0/1 | mtl-ap-03 | eth0 | cat6
mal-edge-01   | GigabitEthernet0/0/2 | mal-sw-01 | GigabitEthernet1/0/24 | cat6
mal-edge-01   | GigabitEthernet0/0/3 | mal-sw-02 | GigabitEthernet1/0/24 | cat6
mal-sw-01     | GigabitEthernet1/0/1 | mal-pp-01 | Front 1 | cat6
mal-pp-01     | Rear 1      | mal-ap-01    | eth0       | cat6
mal-sw-01     | GigabitEthernet1/0/2 | mal-ap-02 | eth0 | cat6
mal-sw-02     | GigabitEthernet1/0/1 | mal-ap-03 | eth0 | cat6
"""
PORT_TYPES = {
    "Front": ("dcim.frontport", "dcim/front-ports"),
    "Rear": ("dcim.rearport", "dcim/rear-ports"),
    "MPO": ("dcim.rearport", "dcim/rear-ports"),
    "Console": ("dcim.consoleport", "dcim/console-ports"),
    "Port": ("dcim.consoleserverport", "dcim/console-server-ports"),
}
PLANNED = (("ams-esx-04", "eno2"),)
UNPLUGGED = (("ams-backup-01", "PSU2"), ("ams-leaf-05", "PSU1"), ("ams-leaf-05", "PSU2"))


def load_cabling(api: Api) -> None:
    _circuits(api)
    _feeds(api)
    data = [
        {"a_terminations": _end(api, a, a_port), "b_terminations": _end(api, b, b_port), "type": kind}
        | {"label": f"C{1001 + number}", "status": "planned" if (a, a_port) in PLANNED else "connected"}
        for number, (a, a_port, b, b_port, kind) in enumerate(table(CABLES))
    ]
    api.create("dcim/cables", [*data, *_power_cables(api)])


def _circuits(api: Api) -> None:
    circuits = table(CIRCUITS)
    api.name_all("circuits/providers", *sorted({row[1] for row in circuits}))
    api.name_all("circuits/circuit-types", *sorted({row[2] for row in circuits}))
    api.create("circuits/provider-networks", [{"name": name, "provider": ref(by)} for name, by in NETWORKS.items()])
    rows = [
        {"cid": cid, "provider": ref(provider), "type": ref(kind), "commit_rate": int(rate) * 1000}
        | {"tenant": ref(tenant), "status": "active" if a_side else "planned"}
        for cid, provider, kind, rate, tenant, a_side, _ in circuits
    ]
    api.create("circuits/circuits", rows)
    ends = [
        {"circuit": {"cid": row[0]}, "term_side": side, **_place(api, place)}
        for row in circuits
        for side, place in zip("AZ", row[-2:], strict=True)
        if place
    ]
    api.create("circuits/circuit-terminations", ends)


def _place(api: Api, name: str) -> Object:
    if name in NETWORKS:
        network = api.id("circuits/provider-networks", name)
        return {"termination_type": "circuits.providernetwork", "termination_id": network}
    return {"termination_type": "dcim.site", "termination_id": api.id("dcim/sites", name)}


def _feeds(api: Api) -> None:
    panels = {panel: site for site, panel, *_ in table(FEEDS)}
    api.create("dcim/power-panels", [{"name": panel, "site": ref(site)} for panel, site in panels.items()])
    feeds = [
        {"name": name, "power_panel": ref(panel), "rack": api.id("dcim/racks", rack, site)}
        | {"voltage": int(volts), "amperage": int(amps), "type": "redundant" if name.endswith("B") else "primary"}
        for site, panel, name, rack, volts, amps, _ in table(FEEDS)
    ]
    api.create("dcim/power-feeds", feeds)


def _end(api: Api, owner: str, port: str) -> list[Object]:
    if port in ("A", "Z"):
        ends = api.all("circuits/circuit-terminations", circuit_id=api.id("circuits/circuits", owner), term_side=port)
        return _termination("circuits.circuittermination", ends[0]["id"])
    kind, endpoint = PORT_TYPES.get(port.rstrip(" 0123456789"), ("dcim.interface", "dcim/interfaces"))
    return _termination(kind, api.id(endpoint, port, owner))


def _termination(kind: str, object_id: int) -> list[Object]:
    return [{"object_type": kind, "object_id": object_id}]


def _power_cables(api: Api) -> Iterator[Object]:
    """Each feed to its PDU, then each device's first supply to the rack's first PDU and its second to the second."""
    ports = api.all("dcim/power-ports", fields="id,name,device")
    outlets = api.all("dcim/power-outlets", fields="id,device")
    rack_of = {device["id"]: (device["rack"] or {}).get("id") for device in api.all("dcim/devices", fields="id,rack")}
    inlets = [port for port in ports if port["name"] == "Inlet"]

    def cable(port: Object, kind: str, source: int) -> Object:
        ends = {"a_terminations": _termination(kind, source)}
        return ends | {"b_terminations": _termination("dcim.powerport", port["id"]), "type": "power"}

    for site, _, feed, *_, pdu in table(FEEDS):
        pdu_id = api.id("dcim/devices", pdu, site)
        inlet = next(port for port in inlets if port["device"]["id"] == pdu_id)
        yield cable(inlet, "dcim.powerfeed", api.id("dcim/power-feeds", feed))
    used: Counter[int] = Counter()
    for port in ports:
        rack_id = rack_of[port["device"]["id"]]
        if port in inlets or not rack_id or (port["device"]["name"], port["name"]) in UNPLUGGED:
            continue
        pdus = [inlet["device"]["id"] for inlet in inlets if rack_of[inlet["device"]["id"]] == rack_id]
        pdu_id = pdus[int(port["name"].removeprefix("PSU")) - 1]
        outlet = [outlet for outlet in outlets if outlet["device"]["id"] == pdu_id][used[pdu_id]]
        used[pdu_id] += 1
        yield cable(port, "dcim.poweroutlet", outlet["id"])
