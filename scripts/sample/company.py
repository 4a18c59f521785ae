"""Halyard Freight: its tenants, sites, racks and people. Every name, number and address is invented."""

from scripts.sample.api import Api, named, ref, table

SITE_OF = {"ams": "Amsterdam", "chi": "Chicago", "mtl": "Montréal", "mal": "Malmö"}

# name | status | region | group | tenant | time zone | facility | address
SITES = """
Amsterdam | active  | Benelux        | Data centres | Platform    | Europe/Amsterdam | Dokhaven 2  | Kraanweg 900
Chicago   | active  | Midwest        | Data centres | Platform    | America/Chicago  | Lakeshore 1 | 4100 Canal Row
Montréal  | active  | Eastern Canada | Branches     | Back Office | America/Toronto  |             | 75 rue du Quai
Malmö     | active  | Nordics        | Branches     | Logistics   | Europe/Stockholm |             | Lastkajen 12
Lisbon    | planned | Iberia         | Branches     | Logistics   | Europe/Lisbon    |             |
"""
# site | name | location | role | height | status
RACKS = """
Amsterdam | R101 | Cage 7 | Network | 42 | active
Amsterdam | R102 | Cage 7 | Servers | 42 | active
Amsterdam | R103 | Cage 7 | Servers | 42 | active
Amsterdam | R104 | Hall 1 | Servers | 42 | planned
Chicago   | R201 | Suite 300 | Servers | 42 | active
Montréal  | CAB1 |        | Network | 12 | active
Malmö     | CAB1 |        | Network | 8  | active
"""
# name | group | title | phone | email
CONTACTS = """
Halyard NOC     | Staff     | Network operations, 24x7 | +1 312 555 0100  | noc@halyard.example
Femke de Wit    | Staff     | Data centre manager      | +31 20 555 0142  | femke.dewit@halyard.example
Marcus Oyelaran | Staff     | Platform engineer        | +1 312 555 0117  | marcus.oyelaran@halyard.example
Élodie Gagnon   | Staff     | Office manager           | +1 514 555 0163  | elodie.gagnon@halyard.example
Nils Åkesson    | Staff     | Warehouse lead           | +46 40 628 0410  | nils.akesson@halyard.example
Priya Raman     | Staff     | Database administrator   |                  | priya.raman@halyard.example
Northlight Desk | Suppliers | Carrier support          | +44 20 7946 0321 | support@northlight.example
Kestrel Desk    | Suppliers | Carrier support          | +44 20 7946 0877 | noc@kestrel.example
"""
# type | endpoint | object | contact | role | priority
ASSIGNMENTS = """
dcim.site         | dcim/sites         | Amsterdam          | Femke de Wit    | On-site    | primary
dcim.site         | dcim/sites         | Amsterdam          | Halyard NOC     | Escalation | secondary
dcim.site         | dcim/sites         | Chicago            | Marcus Oyelaran | On-site    | primary
dcim.site         | dcim/sites         | Chicago            | Halyard NOC     | Escalation | secondary
dcim.site         | dcim/sites         | Montréal           | Élodie Gagnon   | On-site    | primary
dcim.site         | dcim/sites         | Malmö              | Nils Åkesson    | On-site    | primary
dcim.device       | dcim/devices       | ams-db-01          | Priya Raman     | Technical  | primary
tenancy.tenant    | tenancy/tenants    | Platform           | Marcus Oyelaran | Technical  | primary
tenancy.tenant    | tenancy/tenants    | Logistics          | Nils Åkesson    | Escalation | primary
circuits.provider | circuits/providers | Northlight Telecom | Northlight Desk | Support    | primary
circuits.circuit  | circuits/circuits  | KF-WAVE-2208       | Kestrel Desk    | Support    | primary
"""


def load_company(api: Api) -> None:
    tags = {"pci": "e91e63", "monitored": "4caf50", "end-of-life": "795548"}
    api.create("extras/tags", [named(name, color=colour) for name, colour in tags.items()])
    _custom_fields(api)
    api.name_all("tenancy/tenant-groups", "Business units")
    tenants = ("Platform", "Logistics", "Back Office")
    api.create("tenancy/tenants", [named(name, group=ref("Business units")) for name in tenants])
    _sites(api)
    _racks(api)


def _custom_fields(api: Api) -> None:
    plans = [["24x7", "Around the clock"], ["nbd", "Next business day"]]
    api.create("extras/custom-field-choice-sets", [{"name": "Support plans", "extra_choices": plans}])
    devices = {"object_types": ["dcim.device"]}
    plan = {"name": "support_plan", "label": "Support plan", "type": "select", "choice_set": ref("Support plans")}
    warranty = {"name": "warranty_ends", "label": "Warranty ends", "type": "date"}
    cost = {"name": "cost_centre", "label": "Cost centre", "type": "text", "object_types": ["dcim.site"]}
    api.create("extras/custom-fields", [devices | plan, devices | warranty, cost])


def _sites(api: Api) -> None:
    regions = {"EMEA": ("Benelux", "Iberia", "Nordics"), "Americas": ("Eastern Canada", "Midwest")}
    api.name_all("dcim/regions", *regions)
    api.create("dcim/regions", [named(name, parent=ref(parent)) for parent in regions for name in regions[parent]])
    api.name_all("dcim/site-groups", "Data centres", "Branches")
    sites = [
        named(name, status=status, region=ref(region), group=ref(group), tenant=ref(tenant), time_zone=zone)
        | {"facility": facility, "physical_address": address and f"{address}, {name}"}
        | {"custom_fields": {"cost_centre": f"CC-{410 + n}"}}
        for n, (name, status, region, group, tenant, zone, facility, address) in enumerate(table(SITES))
    ]
    api.create("dcim/sites", sites)
    api.create("dcim/locations", [named("Hall 1", site=ref("Amsterdam")), named("Suite 300", site=ref("Chicago"))])
    api.create("dcim/locations", [named("Cage 7", site=ref("Amsterdam"), parent=ref("Hall 1"))])


def _racks(api: Api) -> None:
    api.create("dcim/rack-roles", [named("Network", color="2196f3"), named("Servers", color="4caf50")])
    racks = [
        {"site": ref(site), "name": name, "location": ref(location), "role": ref(role)}
        | {"u_height": int(height), "status": status}
        for site, name, location, role, height, status in table(RACKS)
    ]
    api.create("dcim/racks", racks)
    reservation = {"units": [20, 21, 22, 23], "user": {"username": "femke"}, "description": "Storage expansion"}
    api.create("dcim/rack-reservations", [{"rack": ref("R103"), **reservation}])


def load_contacts(api: Api) -> None:
    api.name_all("tenancy/contact-groups", "Staff", "Suppliers")
    api.name_all("tenancy/contact-roles", "On-site", "Escalation", "Technical", "Support")
    contacts = [
        {"name": name, "groups": [api.id("tenancy/contact-groups", group)], "title": title}
        | {"phone": phone, "email": email}
        for name, group, title, phone, email in table(CONTACTS)
    ]
    api.create("tenancy/contacts", contacts)
    assignments = [
        {"object_type": kind, "object_id": api.id(endpoint, name)}
        | {"contact": ref(contact), "role": ref(role), "priority": priority}
        for kind, endpoint, name, contact, role, priority in table(ASSIGNMENTS)
    ]
    api.create("tenancy/contact-assignments", assignments)
