"""A stand-in NetBox with an invented plugin, whose filters are listed and ignored, and with custom objects."""

from aiohttp import web

from tests.netbox.standin import VIEW_EVERYTHING, StandIn, custom_field, device, nested
from tests.netbox.test_schema import NUMBER, TEXT, document, reference

SECRET = "PLUGIN-SECRET"
DATE = {"type": "string", "format": "date"}
STATE = {"enum": ["lent", "stored"], "description": "* `lent` - Lent\n* `stored` - Stored"}
NAMED = {"name": TEXT, "display": TEXT}
BAYS = {"device_bay_count": 0, "module_bay_count": 0}
KITS, APPS, TYPES = "plugins/depot/kits", "plugins/custom-objects/apps", "plugins/custom-objects/custom-object-types"
PLANS, COVERS, LIFESPANS, RECORDS = (f"plugins/depot/{each}" for each in ("plans", "covers", "lifespans", "records"))
SESSIONS = "plugins/depot/sessions"
FAMILY = {"enum": ["ipv4", "ipv6"], "description": "* `ipv4` - IPv4\n* `ipv6` - IPv6"}
REGISTERED = [
    ("netbox_depot", "kit", KITS),
    ("netbox_custom_objects", "customobjecttype", TYPES),
    ("netbox_custom_objects", "table1model", APPS),
]


def kit(id, name, serial, status, on=None, due=None):
    holder = on and nested("dcim/devices", on, f"sw{on}")
    named = {"id": id, "name": name, "display": name, "serial": serial}
    return named | {"status": status, "device": holder, "warranty_end": due, "unlock_pin": SECRET, "code_word": SECRET}


def definition(id, name, type, related=None, primary=False):
    target = related and dict(zip(("app_label", "model"), related.split("."), strict=True))
    plain = {"label": "", "unique": False, "choice_set": None, "filter_logic": "loose"}
    return plain | {"id": id, "name": name, "type": type, "related_object_type": target, "primary": primary}


def _openapi():
    of_kits = {"serial": TEXT, "status": STATE, "device": reference("BriefDevice"), "warranty_end": DATE}
    of_kits |= {"unlock_pin": TEXT, "code_word": TEXT | {"format": "password"}}
    listed = ["name", "name__ie", "serial", "serial__ie", "status", "device_id", "q", "on_loan"]
    of_devices = NAMED | {"site": reference("BriefSite"), "serial": TEXT} | dict.fromkeys(BAYS, NUMBER)
    of_devices |= {"device_type": reference("BriefDeviceType"), "custom_fields": {"type": "object"}}
    of_lifespans = {"device_type": reference("BriefDeviceType"), "end_of_sale": DATE, "end_of_support": DATE}
    of_sessions = {"device": reference("BriefDevice"), "family": FAMILY}
    openapi = document(
        "4.7.3",
        Site=("dcim/sites", NAMED, ["name"]),
        Device=("dcim/devices", of_devices, ["id__n", "name", "site_id", "device_type_id", "serial", "tag", "tag__n"]),
        DeviceType=("dcim/device-types", {"model": TEXT, "display": TEXT}, ["model"]),
        IPAddress=(
            "ipam/ip-addresses",
            dict.fromkeys(["address", "display", "dns_name"], TEXT) | {"assigned_object": {}},
            ["address"],
        ),
        CustomField=("extras/custom-fields", {}, []),
        ServicePlan=(PLANS, {"display": TEXT, "plan_number": TEXT, "end": DATE}, []),
        Cover=(COVERS, {"display": TEXT, "device": reference("BriefDevice"), "plan": reference("ServicePlan")}, []),
        Lifespan=(LIFESPANS, {"display": TEXT} | of_lifespans, []),
        Record=(RECORDS, NAMED | {"fqdn": TEXT, "value": TEXT, "ipam_address": reference("IPAddress")}, []),
        BGPSession=(SESSIONS, NAMED | of_sessions, []),
        ObjectChange=(
            "core/object-changes",
            {"changed_object_type": TEXT, "changed_object_id": NUMBER, "prechange_data": {}, "postchange_data": {}},
            [],
        ),
        Kit=(KITS, NAMED | of_kits, listed),
        CustomObjectType=(
            TYPES,
            {"name": TEXT, "object_type_name": TEXT, "display_expression": TEXT, "fields": {}},
            [],
        ),
        CustomObject=("plugins/custom-objects/{custom_object_type}", {"display": TEXT}, []),
    )
    paths = openapi["paths"]
    paths["/api/plugins/depot/kit/"] = paths[f"/api/{KITS}/"]
    paths["/api/plugins/depot/dcim/devices/"] = paths["/api/dcim/devices/"]
    return openapi


def with_plugins():
    standin = StandIn()
    standin.plugins, standin.openapi = {"netbox_depot": "1", "netbox_custom_objects": "1"}, _openapi()
    types = [*VIEW_EVERYTHING["object_types"], *(f"{app}.{model}" for app, model, _ in REGISTERED)]
    types += ["dcim.devicetype", "ipam.ipaddress", "extras.customfield"]
    types += [f"netbox_depot.{each}" for each in ("serviceplan", "cover", "lifespan", "record", "bgpsession")]
    standin.permissions = [VIEW_EVERYTHING | {"object_types": types}]
    fields = [
        definition(1, "title", "text", primary=True),
        definition(2, "hosts", "multiobject", "dcim.device"),
        definition(3, "db_password", "text") | {"default": SECRET},
    ]
    app = {"id": 1, "display": "Order Desk", "title": "Order Desk", "db_password": SECRET}
    old, new = (nested("dcim/device-types", id, name) | {"model": name} for id, name in ((1, "OX-1"), (2, "NX-2")))
    plan = {"id": 1, "url": f"/api/{PLANS}/1/", "display": "SP-77", "plan_number": "SP-77", "end": "2040-01-01"}
    sw1, sw2 = (nested("dcim/devices", id, f"sw{id}") for id in (1, 2))
    www = {"id": 1, "name": "www", "display": "www.depot.test", "fqdn": "www.depot.test."}
    standin.tables |= {
        "dcim/devices": [
            device(id, **BAYS, device_type=model, custom_fields={"support_end": "2033-03-03"})
            for id, model in ((1, old), (2, new), (3, new))
        ],
        "dcim/device-types": [old, new],
        "ipam/ip-addresses": [
            {"id": 1, "address": "192.0.2.9", "display": "192.0.2.9", "dns_name": "", "assigned_object": None}
        ],
        "extras/custom-fields": [custom_field(1, "support_end", "date")],
        PLANS: [plan],
        COVERS: [{"id": 1, "display": "sw1: SP-77", "device": sw1, "plan": plan}],
        LIFESPANS: [
            {
                "id": 1,
                "display": "OX-1",
                "device_type": old,
                "end_of_sale": "2020-02-02",
                "end_of_support": "2035-05-05",
            }
        ],
        RECORDS: [www | {"value": "192.0.2.9", "ipam_address": None}],
        SESSIONS: [
            {"id": 1, "name": "east", "display": "east", "device": sw1, "family": "ipv4"},
            {"id": 2, "name": "west", "display": "west", "device": sw2, "family": "ipv6"},
        ],
        "core/object-types": [
            {"app_label": label, "model": model, "rest_api_endpoint": f"/api/{route}/", "is_plugin_model": True}
            | {"model_name": "App", "model_name_plural": "Apps"}
            for label, model, route in REGISTERED
        ],
        KITS: [
            kit(1, "loan-7", "KX100", "lent", on=1, due="2031-05-01"),
            kit(2, "sw2", "KX200", "lent", on=2, due="2030-01-01"),
            kit(3, "sw3", "KX300", "stored"),
        ],
        TYPES: [{"id": 1, "name": "app", "object_type_name": "netbox_custom_objects.table1model", "fields": fields}],
        APPS: [app | {"hosts": [nested("dcim/devices", 1, "sw1")]}],
    }

    async def ignoring_all_but_paging(request):
        path = request.match_info["path"]
        if path.startswith("plugins/") and path != TYPES and path not in standin.forbidden:
            rows, start = standin.tables[path], int(request.query.get("offset", 0))
            return web.json_response({"count": len(rows), "results": rows[start:][: int(request.query["limit"])]})
        return None

    standin.intercept = ignoring_all_but_paging
    return standin
