"""A stand-in NetBox with an invented plugin, whose filters are listed and ignored, and with custom objects."""

from aiohttp import web

from tests.netbox.standin import VIEW_EVERYTHING, StandIn, device, nested
from tests.netbox.test_schema import NUMBER, TEXT, document, reference

SECRET = "PLUGIN-SECRET"
DATE = {"type": "string", "format": "date"}
STATE = {"enum": ["lent", "stored"], "description": "* `lent` - Lent\n* `stored` - Stored"}
NAMED = {"name": TEXT, "display": TEXT}
BAYS = {"device_bay_count": 0, "module_bay_count": 0}
KITS, APPS, TYPES = "plugins/depot/kits", "plugins/custom-objects/apps", "plugins/custom-objects/custom-object-types"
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
    openapi = document(
        "4.7.3",
        Site=("dcim/sites", NAMED, ["name"]),
        Device=("dcim/devices", of_devices, ["id__n", "name", "site_id", "serial", "tag", "tag__n"]),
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
    standin.permissions = [VIEW_EVERYTHING | {"object_types": types}]
    fields = [
        definition(1, "title", "text", primary=True),
        definition(2, "hosts", "multiobject", "dcim.device"),
        definition(3, "db_password", "text") | {"default": SECRET},
    ]
    app = {"id": 1, "display": "Order Desk", "title": "Order Desk", "db_password": SECRET}
    standin.tables |= {
        "dcim/devices": [device(id, **BAYS) for id in (1, 2, 3)],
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
        if path in (KITS, APPS) and path not in standin.forbidden:
            rows, start = standin.tables[path], int(request.query.get("offset", 0))
            return web.json_response({"count": len(rows), "results": rows[start:][: int(request.query["limit"])]})
        return None

    standin.intercept = ignoring_all_but_paging
    return standin
