"""The true answers on the sample estate, to the examples of docs/questions.md and tests/bot/sample/questions.txt.

A key is a thread, with " > " between its messages, and its Truth is about the last reply. To add one, work the answer
out from the tables in scripts/sample; a copy of the bot's reply would prove nothing.
"""

from tests.truth import Truth, numbered

FIREWALLS = ["ams-fw-01", "ams-fw-02", "chi-fw-01"]
AMSTERDAM_LEAVES = numbered("ams-leaf-", 1, 5)
AMSTERDAM_HOSTS = numbered("ams-esx-", 1, 4)
AMSTERDAM_PASSIVE = [*numbered("ams-pdu-", 1, 6), *numbered("ams-pp-", 1, 3)]
MONTREAL_APS, MALMO_APS = numbered("mtl-ap-", 1, 3), numbered("mal-ap-", 1, 4)
MONTREAL_NETWORK = [*MONTREAL_APS, "mtl-edge-01", "mtl-sw-01", "mtl-sw-02"]
MALMO_NETWORK = [*MALMO_APS, "mal-edge-01", "mal-sw-01", "mal-sw-02"]
DUBLIN_ROUTERS = ["pe1.dub.halyard.example", "pe2.dub.halyard.example"]
POWERED_IN_R102 = ["ams-leaf-01", "ams-leaf-02", "ams-esx-01", "ams-esx-02", "ams-db-01", "ams-backup-01"]
POWERED_IN_R103 = ["ams-leaf-03", "ams-leaf-04", "ams-esx-03", "ams-esx-04", "ams-db-02", "ams-nas-01"]
POWERED_IN_R101 = [f"ams-{role}-0{n}" for role in ("edge", "fw", "spine") for n in (1, 2)] + [
    "ams-oob-01",
    "ams-con-01",
]
IN_R102 = [*POWERED_IN_R102, "ams-pp-02", "ams-pdu-03", "ams-pdu-04"]
IN_R103 = [*POWERED_IN_R103, "ams-pp-03", "ams-pdu-05", "ams-pdu-06", "ams-leaf-05"]
ON_ESX_04 = ["payroll-01", "tracking-api-02"]
TRACKING_APIS = numbered("tracking-api-", 1, 3)
FULLEST = ["10.20.64.0/20", "10.20.255.0/31", "10.60.10.0/25", "10.20.30.0/29", "10.22.40.0/24"]

LEAF_01 = Truth(headline=["ams-leaf-01"], shows=["AR7Q2K9X41", "Amsterdam", "R102", "U41", "10.20.0.19/24"])
WHICH_UPS = Truth(kind="clarify", options=["Malmö", "Montréal"])
ON_DB_01 = Truth(headline=["ams-db-01", "eno1"], never=["ams-db-02"])
BY_SITE = Truth(total=67, groups={"Amsterdam": 30, "Chicago": 12, "Malmö": 10, "Montréal": 8, "Dublin": 7})
BY_CLUSTER = Truth(total=12, groups={"ams-compute": 8, "chi-compute": 4})
PCI = Truth(objects=[*FIREWALLS, "ams-db-01", "ams-db-02"])
DUPLICATES = Truth(objects=["192.168.50.20/24"] * 2, shows=["Telematics"], never=["10.20.10.1", "192.168.50.1"])
# Two leaves at 220 W, two hosts at 1,040 W, 1,200 W and one supply of 600 W; two feeds of 230 V x 16 A x 80%.
R102_POWER = Truth(headline=["73.4%"], shows=["4,320", "5,888"])
LEAF_01_UPLINK = Truth(headline=["ams-spine-01 Ethernet1"], shows=["ams-pp-02", "ams-pp-01"], never=["ams-spine-02"])
LEAF_01_NEIGHBOURS = Truth(
    total=9,
    shows=[
        *("ams-esx-01 eno1", "ams-esx-02 eno1", "ams-db-01 eno1", "ams-backup-01 eno1"),
        *("ams-spine-01 Ethernet1", "ams-spine-02 Ethernet1", "ams-oob-01", "ams-pdu-03", "ams-pdu-04"),
    ],
)
# Only ams-backup-01 has no second supply. ams-oob-01 loses its link to it.
PDU_03_FAILS = Truth(headline=["ams-backup-01"], objects=[*POWERED_IN_R102, "ams-oob-01"])

ONE_OBJECT = {
    "ams-fw-01": Truth(headline=["ams-fw-01"], shows=["R101", "U37", "FortiGate 600F", "FO2BD5A104", "10.20.0.13/24"]),
    "ams-leaf-01": LEAF_01,
    "AR7Q2K9X41": LEAF_01,
    "which device has serial AR7Q2K9X41?": Truth(headline=["ams-leaf-01"]),
    "tell me about tracking-web-01": Truth(shows=["ams-compute", "ams-esx-01", "10.20.20.11/24", "Logistics", "8,192"]),
    "show circuit KF-WAVE-2208": Truth(shows=["Kestrel Fibre", "Wavelength", "Amsterdam", "Chicago", "10 Gbit/s"]),
    "VLAN 120 in Chicago": Truth(shows=["Apps", "CHI VLANs"], never=["Amsterdam"]),
    "ams-leaf-09": Truth(kind="clarify", options=AMSTERDAM_LEAVES),
    "serial of ams-leaf-01": Truth(headline=["AR7Q2K9X41"]),
    "what is the serial of ams-leaf-01?": Truth(headline=["AR7Q2K9X41"]),
    "what is the primary IP of ams-edge-01?": Truth(headline=["10.20.0.11/24"]),
    "where is ams-db-01?": Truth(headline=["Amsterdam", "R102", "U5"]),
    "how much ram does billing-01 have?": Truth(headline=["32,768"]),
    # Only the ports to the hosts have an MTU.
    "mtu on ams-leaf-01 Et25": Truth(headline=["no", "MTU", "Ethernet25"], never=["9000", "9,000", "1500", "1,500"]),
    "when does the warranty on ams-leaf-01 expire?": Truth(headline=["2029-03-31"]),
    "serial of the host of payroll-01": Truth(headline=["DE39245C0C"]),
    "gateway for 10.20.10.0/24": Truth(headline=["10.20.10.1/24", "VRRP"]),
    "gateway of 10.20.20.0/24": Truth(headline=["no gateway"], never=["10.20.20.1", "10.20.10.1"]),
    "where does TW-EVPL-01 terminate?": Truth(headline=["ae1.700", "xe-1/0/1.700"]),
    "what optic is in pe1 xe-1/0/0?": Truth(headline=["740-031981"]),
    "route targets of TW-L3": Truth(headline=["64500:7101", "64500:7102"]),
    "mac of app1.test eno1": Truth(headline=["00:00:5E:00:12:AB"]),
    "where is app1.prod?": Truth(headline=["R301", "dub-encl-01 Bay 1"]),
    "who has 10.20.10.11?": ON_DB_01,
    "is 10.20.10.0/25 in use?": Truth(headline=["not itself a prefix", "6 IP addresses"]),
    "is 10.23.50.112/28 free?": Truth(headline=["overlaps an IP range", "10.23.50.0/24"]),
    "0000.5e00.53a3": ON_DB_01,
    "2001:DB8:20:10:0:0:0:11": ON_DB_01,
    "ams-edge-01.halyard.example": Truth(headline=["10.20.0.11", "ams-edge-01", "fxp0"]),
    "what is 10.20.10.200?": Truth(headline=["not", "10.20.10.0/24"], shows=["Amsterdam", "110"]),
    "192.168.50.1": Truth(headline=["mtl-edge-01", "Visitors", "mal-edge-01", "Telematics"]),
    "who do I call for Amsterdam?": Truth(objects=["Femke de Wit", "Halyard NOC"], headline=["+31 20 555 0142"]),
    "contacts for ams-db-01": Truth(objects=["Priya Raman"], shows=["priya.raman@halyard.example"]),
}

LISTS = {
    "firewalls": Truth(objects=FIREWALLS),
    "access points": Truth(objects=MONTREAL_APS + MALMO_APS),
    "access points except in Malmö": Truth(objects=MONTREAL_APS),
    "leaf switches except in Chicago": Truth(objects=AMSTERDAM_LEAVES),
    "which devices are offline?": Truth(objects=["mal-ap-03", "mtl-ap-03"]),
    "devices in EMEA that are not active": Truth(objects=["ams-leaf-05", "mal-ap-03", "mal-ap-04"]),
    "list devices in montreal": Truth(objects=[*MONTREAL_NETWORK, "mtl-pp-01", "ups-01"]),
    "Juniper devices": Truth(objects=["ams-edge-01", "ams-edge-02", "chi-edge-01", *DUBLIN_ROUTERS]),
    "what's in rack R102?": Truth(objects=IN_R102),
    "what is in rack R102?": Truth(objects=IN_R102),
    "devices tagged pci": PCI,
    "contacts by group": Truth(groups={"Staff": 6, "Suppliers": 2}),
    "contacts in Suppliers": Truth(objects=["Kestrel Desk", "Northlight Desk"]),
    "owner of ams-db-01": Truth(headline=["Logistics"]),
    "devices with owner Logistics": Truth(total=9),
    "devices tagged pci and monitored": PCI,
    "devices with esx in the name": Truth(objects=AMSTERDAM_HOSTS + numbered("chi-esx-", 1, 3)),
    "devices with names starting with mal-ap": Truth(objects=MALMO_APS),
    "devices with support plan next business day": Truth(objects=MONTREAL_NETWORK + MALMO_NETWORK),
    "devices whose warranty ends before 2027-01-01": Truth(objects=MONTREAL_NETWORK),
    # Those without a platform: 8 PDUs, 6 panels, 2 UPSs, the console server and the filler; and Dublin's 7.
    "devices with no support plan": Truth(total=25, shows=[*AMSTERDAM_PASSIVE, "ams-con-01"], never=FIREWALLS),
    "devices in Hall 1 without a tenant": Truth(objects=[*AMSTERDAM_PASSIVE, "ams-leaf-05"]),
    "devices without a primary IP in Amsterdam": Truth(objects=[*AMSTERDAM_PASSIVE, "ams-leaf-05"]),
    "devices without a serial": Truth(total=4, shows=["ams-backup-01", "chi-esx-03", "mtl-ap-03", "Blanking plate"]),
    "servers without a serial": Truth(objects=["ams-backup-01", "chi-esx-03"]),
    "sites in Americas": Truth(objects=["Chicago", "Montréal"]),
    "sites with no devices": Truth(objects=["Lisbon"]),
    "empty sites": Truth(objects=["Lisbon"]),
    "racks in Amsterdam": Truth(objects=["R101", "R102", "R103", "R104"]),
    "empty racks": Truth(objects=["R104"]),
    "power feeds in Amsterdam": Truth(objects=["R101-A", "R101-B", "R102-A", "R102-B", "R103-A", "R103-B"]),
    "interfaces on ams-edge-01": Truth(total=14, shows=["et-0/0/3", "xe-0/1/7", "fxp0", "lo0"]),
    "disabled ports on ams-leaf-03": Truth(objects=["ams-leaf-03 Ethernet24"]),
    "disabled interfaces in Amsterdam": Truth(objects=["ams-leaf-03 Ethernet24"]),
    "VMs on ams-esx-01": Truth(objects=["tracking-web-01", "tracking-api-01"]),
    "vms on hypervisors in rack R102": Truth(objects=["tracking-web-01", "tracking-api-01", "billing-01", "dns-01"]),
    "vms with more than 8 gb ram": Truth(objects=[*TRACKING_APIS, "billing-01", "metrics-01", "payroll-01"]),
    "VMs with more than 4 vCPUs": Truth(objects=[*TRACKING_APIS, "billing-01", "metrics-01"]),
    "circuits at Malmö": Truth(objects=["KF-EPL-3310", "NL-WAN-20116"]),
    "circuits from Northlight Telecom": Truth(objects=["NL-IPT-10041", *numbered("NL-WAN-", 20115, 20117)]),
    "VLANs in Amsterdam": Truth(objects=["Mgmt", "Hosts", "Apps", "NFS"], never=["Chicago"]),
    "vlans on ams-leaf-01": Truth(objects=["Hosts", "Apps", "NFS"], never=["Chicago"]),
    "vlan groups at Dublin": Truth(objects=["DUB VLANs"], shows=["200–299"]),
    "planned cables": Truth(total=1, shows=["ams-esx-04 eno2", "ams-leaf-04 Ethernet2"], never=["object_type"]),
    "services on app1.prod": Truth(objects=["mqtt", "syslog"], shows=["tcp/8883", "udp/514"]),
    "asns": Truth(objects=["AS64500", "AS64511"], shows=["64511", "Tidewater Seafoods"]),
    "wireless LANs": Truth(objects=["Halyard-Visitors"]),
    "prefixes in Chicago": Truth(objects=["10.21.0.0/16", "10.21.0.0/24", "10.21.10.0/24", "10.21.20.0/24"]),
    "prefixes in VRF Telematics": Truth(objects=["192.168.50.0/24"], shows=["Malmö"], never=["Visitors"]),
    "IPv6 prefixes": Truth(objects=["2001:db8:20::/48", "2001:db8:20:10::/64", "2001:db8:20:20::/64"]),
    "IP addresses in 10.20.10.0/24": Truth(objects=[f"10.20.10.{host}/24" for host in (1, 1, 11, 12, 13, 14)]),
    "IP addresses of ams-db-01": Truth(objects=["10.20.0.23/24", "10.20.10.11/24", "2001:db8:20:10::11/64"]),
    "IP addresses in Montréal": Truth(objects=[*(f"10.22.0.{host}/24" for host in range(11, 16)), "192.168.50.1/24"]),
    "racks with more than 5 devices": Truth(objects=["R101", "R102", "R103", "R201", "R301", "CAB1"]),
    "sites with firewalls and routers": Truth(objects=["Amsterdam", "Chicago"]),
    "firewalls with their serial and rack": Truth(objects=FIREWALLS, shows=["FO2BD5A104", "R101", "R201"]),
    "circuits over 5 Gbps": Truth(objects=["BF-IPT-7730", "KF-WAVE-2208", "NL-IPT-10041"]),
    "vms with 16 GB ram": Truth(objects=[*TRACKING_APIS, "payroll-01"]),
    "which vm has the most ram?": Truth(headline=["metrics-01"], never=["billing-01"]),
    # Four share third place.
    "top 3 vms by ram": Truth(objects=["metrics-01", "billing-01", "payroll-01", *TRACKING_APIS]),
    "vms sorted by ram descending": Truth(total=12),
    # The gateway, 8 management addresses, chi-db-01 and 3 VMs.
    "10.21.*.*": Truth(total=13, shows=["10.21.0.1/24", "10.21.10.11/24", "10.21.20.53/24"]),
}

COUNTS = {
    "how many devices are there?": Truth(total=67),
    "how many devices in Chicago?": Truth(total=12),
    "how many arista switches in chicago?": Truth(total=2),
    "how many ip addresses at montreal?": Truth(total=6),
    "how many interfaces does ams-leaf-01 have?": Truth(total=27),
    "devices by site": BY_SITE,
    "how many devices per site?": BY_SITE,
    "how many vms per cluster?": BY_CLUSTER,
    "how many VMs per cluster?": BY_CLUSTER,
    "devices by role": Truth(
        groups={"PDU": 8, "Access Point": 7, "Hypervisor": 7, "Leaf Switch": 7, "Patch Panel": 6, "Edge Router": 5}
        | {"Office Switch": 4, "Server": 4, "Firewall": 3, "Management Switch": 2, "Spine Switch": 2, "UPS": 2}
        | {"Console Server": 1, "Filler": 1, "Storage": 1, "PE": 2, "ToR": 2, "Blade": 2, "Enclosure": 1}
    ),
    "count devices by role in Amsterdam": Truth(
        groups={"PDU": 6, "Leaf Switch": 5, "Hypervisor": 4, "Patch Panel": 3, "Server": 3, "Edge Router": 2}
        | {"Firewall": 2, "Spine Switch": 2, "Console Server": 1, "Management Switch": 1, "Storage": 1}
    ),
    "devices by manufacturer": Truth(
        groups={"Dell": 11, "Arista": 9, "Cisco": 10, "Raritan": 8, "Aruba": 7, "FS": 7, "Fortinet": 3, "Juniper": 5}
        | {"HPE": 3, "Eaton": 2, "NetApp": 1, "Opengear": 1}
    ),
    "which site has the most devices?": Truth(headline=["Amsterdam", "30"]),
    "which site has the fewest devices?": Truth(groups={"Lisbon": 0}),
    "average ram of vms": Truth(headline=["16,725.33"]),
    "are all firewalls active?": Truth(headline=["Yes", "3"]),
    "what percentage of devices are in Amsterdam?": Truth(headline=["44.8%", "30", "67"]),
    "total vcpus of the vms in ams-compute": Truth(headline=["46"]),
    "total memory of VMs in ams-compute": Truth(headline=["167,936"]),  # 164 x 1,024 MB
}

WHOLE_LISTS = {
    "10.20.10.11, AR7Q2K9X41, 0000.5e00.53a3, ups-01, KF-WAVE-2208, ams-leaf-09": Truth(
        total=6,
        headline=["5 of 6"],
        shows=["ams-leaf-01", "ams-db-01", "ups-01 (Malmö)", "ups-01 (Montréal)", "circuit", "not found: ams-leaf-09"],
    ),
    "look up 10.20.10.11, ams-fw-01, billing-01 with their rack > add serial": Truth(
        total=3, shows=["R101", "FO2BD5A104", "virtual machine"]
    ),
    "which of these are not in NetBox: ams-fw-01, ams-fw-07, 10.20.10.200": Truth(
        total=2, shows=["ams-fw-07", "lies in 10.20.10.0/24"], never=["ams-fw-01"]
    ),
    "which of these are offline? mal-ap-01, mal-ap-02, mal-ap-03": Truth(objects=["mal-ap-03"]),
}

FOLLOW_UPS = {
    "access points > only the offline ones": Truth(objects=["mal-ap-03", "mtl-ap-03"]),
    "access points > only the offline ones > and in Montréal?": Truth(objects=["mtl-ap-03"]),
    "access points > only the offline ones > and in Montréal? > which rack is it in?": Truth(
        headline=["no", "rack", "mtl-ap-03"], never=["CAB1"]
    ),
    "how many devices in Chicago? > and racks?": Truth(total=1),
    "how many devices in Chicago? > and racks? > list them": Truth(objects=["R201"]),
    "devices by site > and vms?": Truth(groups={"Amsterdam": 8, "Chicago": 4}),
    "serial of ups-01": Truth(kind="clarify", options=["Malmö", "Montréal", "Both"]),
    "serial of ups-01 > the one in Malmö": Truth(headline=["EAF4F4439C"], never=["EA19120F69"]),
    "ups-01": WHICH_UPS,
    "ups-01 > Malmö": Truth(shows=["Malmö", "EAF4F4439C"], never=["Montréal"]),
    "list devices in montreal > only the access points": Truth(objects=MONTREAL_APS),
    "list devices in montreal > only the access points > how many of those are offline?": Truth(total=1),
    "ams-esx-01 > how many vms?": Truth(total=2),
    "ams-esx-01 > which rack is it in?": Truth(headline=["R102"]),
    "ams-esx-01 > which rack is it in? > what is in that rack?": Truth(objects=IN_R102),
}

CAPACITY = {
    "how full is 10.20.30.0/29?": Truth(headline=["83.3%", "5", "6"]),
    "how full is 10.23.50.100-149?": Truth(headline=["0.0%", "50"]),
    "utilisation of 10.16.0.0/12": Truth(headline=["31.3%"], shows=["327,680"]),  # five /16s of sixteen
    "how full is AMS VLANs?": Truth(headline=["2.1%", "4", "190"]),
    "five fullest prefixes": Truth(objects=FULLEST, shows=["100.0%", "83.3%", "78.7%"]),
    "fullest prefixes": Truth(shows=[*FULLEST, "100.0%", "83.3%", "78.7%", "12.5%"]),
    # 7 of 8 units, 22 of 42 and 6 of 12; then 13, 10, 9 and 9 of 42.
    "racks over 20% full": Truth(
        objects=["CAB1", "R301", "CAB1", "R103", "R201", "R101", "R102"],
        shows=["87.5%", "52.4%", "50.0%", "31.0%", "23.8%", "21.4%"],
    ),
    "racks over 80%": Truth(objects=["CAB1"], shows=["Malmö", "87.5%"]),
    "power utilisation of rack R102": R102_POWER,
    "how much power does R102 use?": R102_POWER,
    "power feeds over 80%": Truth(objects=["R102-A"], shows=["83.6%"]),  # 2,460 of 2,944 W
    "next free IP in 10.20.10.0/24": Truth(headline=["10.20.10.2/24"], shows=["249"]),
    "next 3 free ips in 10.20.10.0/24": Truth(
        headline=["10.20.10.2/24", "10.20.10.3/24", "10.20.10.4/24"], never=["10.20.10.5/24"]
    ),
    "next free ip in vlan 10 in Chicago": Truth(headline=["10.21.0.2/24"], shows=["245"]),
    "how many free addresses in 10.22.40.0/24?": Truth(headline=["54"]),  # 254, less a populated range of 200
    "next free IP in 192.168.50.0/24": Truth(kind="clarify", options=["Telematics", "Visitors"]),
    "next free IP in 192.168.50.0/24 > Telematics": Truth(headline=["192.168.50.2/24", "Telematics"], shows=["252"]),
    "next free /24 in 10.20.0.0/16": Truth(headline=["10.20.1.0/24"], shows=["235"]),  # 256, less 5 and a /20
    # Four in each free /24, and three each beside the /29 and the /31.
    "next free /26 in 10.20.0.0/16": Truth(headline=["10.20.1.0/26"], shows=["946"]),
    "next vlan id in AMS VLANs": Truth(headline=["11"], shows=["186"]),
    "next free VLAN in Amsterdam": Truth(headline=["11"], shows=["186"]),
    "free ports on ams-leaf-01": Truth(objects=numbered("Ethernet", 5, 24, digits=1)),
    "free outlets on ams-pdu-03": Truth(objects=numbered("Outlet ", 7, 12, digits=1)),
    "free units in R103": Truth(headline=["29U"]),  # 42, less 9 of devices and 4 reserved
    "is there room for a 4U server in rack R102?": Truth(headline=["U12–U39"]),
    "elevation of rack R102": Truth(objects=IN_R102, shows=["U3–U4", "U7–U9", "U12–U39"]),
    "show the elevation of R103": Truth(objects=IN_R103, shows=["U12–U19", "U20–U23", "Storage expansion", "U24–U39"]),
    "how many hosts in a /22?": Truth(headline=["1,022"]),
    "split 10.0.0.0/22 into /24s": Truth(total=4, shows=[f"10.0.{third}.0/24" for third in range(4)]),
}

WEAK_SPOTS = {
    "weak spots at Amsterdam": Truth(
        facts={"Single-corded": "3 of 20", "Single-homed hosts": "2 of 8", "One circuit": "none of 1"}
    ),
    "single points of failure": Truth(facts={"Single-homed hosts": "3 of 11", "One circuit": "2 of 5"}),
    "single-corded devices in Amsterdam": Truth(objects=["ams-backup-01", "ams-con-01", "ams-oob-01"]),
    "devices with both cords on one PDU": Truth(total=0, headline=["None"]),
    "servers without redundant power": Truth(objects=["ams-backup-01"]),
    "single-homed hosts": Truth(objects=["ams-backup-01", "ams-esx-04", "chi-db-01"], shows=["planned"]),
    "single-homed hypervisors in Chicago > and in Amsterdam?": Truth(objects=["ams-esx-04"]),
    "is ams-esx-01 dual-homed?": Truth(headline=["multi-homed", "ams-leaf-01", "ams-leaf-02"]),
    "sites with one circuit": Truth(objects=["Dublin", "Montréal"], never=["Lisbon"]),
    "sites with only one carrier": Truth(objects=["Dublin", "Montréal"]),
    "firewalls with no console": Truth(objects=["ams-fw-02"], shows=["chi-fw-01"]),
    "mtu mismatches": Truth(total=0, headline=["I can't tell"]),
    "uncabled circuits": Truth(total=0, headline=["None", "8"]),
    "duplicate serials": Truth(total=0, headline=["None", "63", "4"]),
}

AUDITS = {
    "duplicate ips": DUPLICATES,
    "duplicate IP addresses": DUPLICATES,
    "addresses outside any prefix": Truth(objects=["172.31.9.9/24"]),
    "audit": Truth(
        facts={"Duplicate addresses": "2", "Addresses outside any prefix": "1", "Devices without a primary IP": "22"}
        | {"Devices without a serial": "4", "Devices in no rack": "8", "Devices that share a name": "2"}
        | {"Empty sites": "1", "Empty racks": "1"}
    ),
    "audit Amsterdam": Truth(
        facts={"Duplicate addresses": "0", "Addresses outside any prefix": "0", "Devices without a primary IP": "10"}
        | {"Devices without a serial": "1", "Devices in no rack": "0", "Empty racks": "1"}
    ),
}

CABLING = {
    "what's on the other end of ams-leaf-01 Ethernet25?": LEAF_01_UPLINK,
    "trace ams-leaf-01 Et25": LEAF_01_UPLINK,
    "what is connected to ams-edge-01 xe-0/1/1?": Truth(headline=["chi-edge-01 xe-0/1/1"], shows=["KF-WAVE-2208"]),
    "trace KF-WAVE-2208": Truth(headline=["ams-edge-01 xe-0/1/1", "chi-edge-01 xe-0/1/1"]),
    "trace NL-IPT-10041": Truth(headline=["ams-edge-01 xe-0/1/0", "Northlight Backbone"]),
    "trace ams-leaf-03 Ethernet24": Truth(headline=["ams-pp-01 Front 11"], facts={"Path": "incomplete"}),
    "trace chi-leaf-01 Ethernet26": Truth(headline=["chi-pp-01 MPO1"], facts={"Path": "split"}),
    "trace ams-leaf-01 Ethernet10": Truth(headline=["Ethernet10", "no cable"]),
    # ams-esx-04's second cable is planned, which leaves two leaves times two spines.
    "path from ams-esx-01 to ams-esx-04": Truth(
        total=4,
        headline=["4 hops", "ams-leaf-03", "3 others"],
        shows=["ams-pp-03", "not routing"],
        never=["ams-leaf-04"],
    ),
    "uplinks of ams-leaf-01": Truth(total=2, headline=["ams-spine-01", "ams-spine-02"], never=["ams-oob-01"]),
    "what do mtl-ap-01 and mtl-ap-02 have in common?": Truth(
        headline=["mtl-sw-01"], shows=["mtl-edge-01", "NL-WAN-20115"], never=["mtl-sw-02"]
    ),
    "diagram of Malmö": Truth(objects=[name for name in MALMO_NETWORK if name != "mal-ap-04"], headline=["2 circuits"]),
    "draw ams-leaf-01": Truth(headline=["12 devices"], shows=["ams-backup-01", "ams-edge-02"], never=["ams-leaf-03"]),
    "draw the impact of chi-fw-01": Truth(headline=["5 devices", "4 VMs", "cut off"]),
    "what is connected to ams-leaf-01?": LEAF_01_NEIGHBOURS,
    "neighbours of ams-leaf-01": LEAF_01_NEIGHBOURS,
    "which switch port is ams-db-01 on?": Truth(total=2, shows=["ams-leaf-01 Ethernet3", "ams-leaf-02 Ethernet3"]),
    "what powers ams-db-01?": Truth(total=2, headline=["ams-pdu-03", "ams-pdu-04"], never=["ams-leaf-01"]),
}

IMPACT = {
    "stack members of dub-stack": Truth(objects=["dub-tor-1", "dub-tor-2"]),
    "members of Po1 on dub-stack": Truth(total=2, shows=["TenGigabitEthernet1/1/1", "TenGigabitEthernet2/1/1"]),
    "which sites go down if NL-WAN-20115 fails?": Truth(objects=["Montréal"]),
    "is anything using vlan 220?": Truth(shows=["dub-encl-01", "Port-channel1"], never=["app1.test"]),
    "what depends on ams-pdu-03?": PDU_03_FAILS,
    "what happens if ams-pdu-03 fails?": PDU_03_FAILS,
    "what's on feed R102-A?": Truth(shows=["ams-pdu-03", *POWERED_IN_R102], never=POWERED_IN_R103),
    "which active vms are affected if ams-esx-04 fails?": Truth(objects=ON_ESX_04),
    # The second cable of ams-esx-04 is only planned.
    "what depends on ams-leaf-03?": Truth(
        headline=["ams-esx-04", *ON_ESX_04],
        objects=["ams-esx-04", *ON_ESX_04, "ams-esx-03", "ams-db-02", "ams-nas-01", "ams-spine-01", "ams-spine-02"],
    ),
    "impact of KF-WAVE-2208": Truth(objects=["ams-edge-01", "chi-edge-01"], shows=["Kestrel Desk"]),
    # Three PDUs go dark, and with them the three devices that have one supply.
    "what breaks if AMS-PWR-A goes down?": Truth(
        headline=["6"],
        objects=["ams-pdu-01", "ams-pdu-03", "ams-pdu-05", *POWERED_IN_R101, *POWERED_IN_R102, *POWERED_IN_R103],
    ),
    # Every uplink of R102 and R103 passes through it, so their 12 devices and Amsterdam's 8 VMs are cut off.
    "impact of ams-pp-01": Truth(
        headline=["12", "8"], shows=[*POWERED_IN_R102, *POWERED_IN_R103, "ams-spine-01"], never=["chi-edge-01"]
    ),
    "why is mal-ap-03 offline?": Truth(headline=["femke"], shows=["forklift"]),
    "ams-esx-04 is down": Truth(headline=["ams-esx-04"], shows=["R103", *ON_ESX_04], never=["tracking-web-02"]),
    "[FIRING:1] InstanceDown instance=10.20.10.11:9100 severity=critical": Truth(
        headline=["ams-db-01"], shows=["R102", "Priya Raman", "host-down.md"]
    ),
    "[FIRING:1] InterfaceDown instance=10.20.0.11:9100 ifName=xe-0/1/1 severity=critical": Truth(
        headline=["ams-edge-01"], shows=["chi-edge-01 xe-0/1/1", "KF-WAVE-2208"], never=["NL-IPT-10041"]
    ),
    "%LINK-3-UPDOWN: mal-sw-02 Interface Gi1/0/1, changed state to down": Truth(
        headline=["mal-sw-02"], shows=["mal-ap-03 eth0", "forklift", "Nils Åkesson"], never=["mal-ap-01"]
    ),
}

# The log holds 19 changes: the 15 events of scripts/sample/history.py, and the two ports each of the access point
# that was added and the one that was deleted.
HISTORY = {
    "what changed in the last 24 hours?": Truth(
        total=4, shows=["ams-edge-01", "mal-ap-03", "Ethernet24"], never=["10.20.10.14/24"]
    ),
    "what changed in the last 7 days?": Truth(total=13, shows=["ams-edge-01", "ams-leaf-05"], never=["chi-db-01"]),
    "changes except by priya": Truth(total=17, shows=["10.24.0.0/16"], never=["chi-db-01", "10.20.10.14/24"]),
    "what changed on ams-leaf-01?": Truth(total=1, shows=["femke", "AR7Q2K9X41"]),
    "changes at Malmö in the last 7 days": Truth(total=4, shows=["mal-ap-03", "mal-ap-04"], never=["ams-edge-01"]),
    "what did marcus change in the last 30 days?": Truth(
        total=7, shows=["ams-edge-01", "NL-WAN-20117", "mtl-ap-04"], never=["femke", "priya", "10.24.0.0/16"]
    ),
    "which devices were deleted in the last 30 days?": Truth(objects=["mtl-ap-04"], shows=["marcus"]),
    "who set mal-ap-03 to offline?": Truth(total=1, headline=["femke"]),
    "journal for ams-leaf-01": Truth(total=1, shows=["femke", "Chassis swapped after a fan fault"]),
    "journal for mal-ap-03": Truth(total=1, shows=["femke", "Hit by a forklift"]),
}

SUMMARIES = {
    "summary of Amsterdam": Truth(
        shows=[
            *("30 devices", "4 racks", "8 virtual machines", "4 circuits", "11 prefixes", "4 VLANs", "6 power feeds"),
            *("18.5%", "47.9%"),  # 31 of 168 units; 2,350 + 4,320 + 4,620 of 23,552 W
        ]
    ),
    "summary of Logistics": Truth(shows=["9 devices", "2 sites", "6 virtual machines", "3 circuits", "3 prefixes"]),
    "compare Malmö and Montréal": Truth(shows=["Devices | 10 | 8", "Circuits | 2 | 1", "VLANs | 2 | 3"]),
    "compare Amsterdam and Chicago": Truth(shows=["Devices | 30 | 12", "Racks | 4 | 1", "Prefixes | 11 | 4"]),
    "help": Truth(shows=["NetBox", "serial", "alert"]),
}

CHANGES_TO_NETBOX = {
    "set ams-fw-01 to offline": Truth(kind="refusal", form="/dcim/devices/4/edit/?status=offline"),
    "add VLAN 40 called Backup in Chicago": Truth(kind="refusal", form="/ipam/vlans/add/?site=2&vid=40&name=Backup"),
    # Lisbon has no rack.
    "where can I put a new 2U server?": Truth(
        kind="clarify", options=["Amsterdam", "Chicago", "Dublin", "Malmö", "Montréal"]
    ),
    "where can I put a new 2U server? > Chicago": Truth(kind="clarify", options=["Hypervisor", "Server", "None"]),
    # A hypervisor of 1,040 W. R103 has the most power to spare, and U3 and U4 are its lowest free pair.
    "where can I put a new 2U server? > Amsterdam > yes > yes": Truth(
        headline=["R103", "U3–U4"],
        shows=["ams-esx-05", "10.20.0.2/24", "ams-leaf-03 Ethernet5", "ams-leaf-04 Ethernet5"],
    ),
}

TRUE_ANSWERS = (
    ONE_OBJECT
    | LISTS
    | COUNTS
    | FOLLOW_UPS
    | WHOLE_LISTS
    | CAPACITY
    | AUDITS
    | WEAK_SPOTS
    | CABLING
    | IMPACT
    | HISTORY
    | SUMMARIES
    | CHANGES_TO_NETBOX
)
