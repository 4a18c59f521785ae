"""What three people did to the estate lately. NetBox cannot backdate a change, so the recorder applies the ages."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from scripts.sample.api import Api, ref
from scripts.sample.hardware import device

USERS = {"femke": "Femke de Wit", "marcus": "Marcus Oyelaran", "priya": "Priya Raman"}
LOAD_AGE = timedelta(days=200)
DEVICES, CIRCUITS = "dcim/devices", "circuits/circuits"
TYPES = {DEVICES: "dcim.device", CIRCUITS: "circuits.circuit", "dcim/sites": "dcim.site"}
EDITED_TYPES = (*TYPES.values(), "dcim.interface", "extras.journalentry", "ipam.ipaddress", "ipam.prefix")
RELATED_TYPES = ("dcim.devicerole", "dcim.devicetype", "dcim.location", "dcim.platform", "dcim.rack", "tenancy.tenant")

Request = Callable[[Api], None]


@dataclass(frozen=True)
class Event:
    age: timedelta
    user: str
    request: Request  # exactly one write


def _edit(endpoint: str, name: str, owner: str | None = None, **fields: object) -> Request:
    return lambda api: api.update(endpoint, [{"id": api.id(endpoint, name, owner), **fields}])


def _add(endpoint: str, **fields: object) -> Request:
    return lambda api: api.create(endpoint, [fields])


def _note(endpoint: str, name: str, kind: str, comments: str) -> Request:
    def write(api: Api) -> None:
        subject = {"assigned_object_type": TYPES[endpoint], "assigned_object_id": api.id(endpoint, name)}
        api.create("extras/journal-entries", [subject | {"kind": kind, "comments": comments}])

    return write


def _remove_access_point(api: Api) -> None:
    api.send("DELETE", f"{DEVICES}/{api.id(DEVICES, 'mtl-ap-04')}")


def _add_access_point(api: Api) -> None:
    api.create(DEVICES, [device(api, "mal", "mal-ap-04", "Access Point", "AP-515", "", "", "Logistics", "", "staged")])


def _ago(days: int = 0, hours: int = 0, minutes: int = 0) -> timedelta:
    return timedelta(days=days, hours=hours, minutes=minutes)


HISTORY = (
    Event(
        _ago(days=40), "marcus", _add("ipam/prefixes", prefix="10.24.0.0/16", status="reserved", description="Lisbon")
    ),
    Event(_ago(days=20), "femke", _note("dcim/sites", "Amsterdam", "info", "Cage 7 now needs a badge and a PIN.")),
    Event(_ago(days=12), "marcus", _remove_access_point),
    Event(_ago(days=9), "priya", _edit(DEVICES, "chi-db-01", tenant=ref("Back Office"))),
    Event(_ago(days=6), "femke", _edit(DEVICES, "ams-leaf-05", rack=ref("R103"), location=ref("Cage 7"))),
    Event(_ago(days=5), "femke", _add_access_point),
    Event(_ago(days=4), "marcus", _edit(CIRCUITS, "NL-WAN-20117", status="provisioning", description="For Lisbon")),
    Event(_ago(days=3), "femke", _edit(DEVICES, "ams-leaf-01", serial="AR7Q2K9X41")),
    Event(
        _ago(days=3, minutes=-5),
        "femke",
        _note(
            DEVICES, "ams-leaf-01", "warning", "Chassis swapped after a fan fault. Watch the uplinks for CRC errors."
        ),
    ),
    Event(
        _ago(days=2),
        "marcus",
        _note(CIRCUITS, "KF-WAVE-2208", "info", "Kestrel will move this wave to a new cable next month."),
    ),
    Event(
        _ago(hours=26),
        "priya",
        _add("ipam/ip-addresses", address="10.20.10.14/24", status="reserved", description="ams-db-03"),
    ),
    Event(
        _ago(hours=5),
        "marcus",
        _edit("dcim/interfaces", "Ethernet24", "ams-leaf-03", enabled=False, description="Not patched in R101"),
    ),
    Event(_ago(hours=2), "femke", _edit(DEVICES, "mal-ap-03", status="offline")),
    Event(
        _ago(minutes=25),
        "femke",
        _note(DEVICES, "mal-ap-03", "danger", "Hit by a forklift at dock 3. mal-ap-04 will replace it."),
    ),
    Event(
        _ago(minutes=10), "marcus", _edit(DEVICES, "ams-edge-01", description="Primary transit and the wave to Chicago")
    ),
)


def load_users(api: Api) -> None:
    users = [
        dict(zip(("first_name", "last_name"), name.split(" ", 1), strict=True))
        | {"username": username, "password": f"Aa1-{secrets.token_urlsafe()}"}
        for username, name in USERS.items()
    ]
    api.create("users/users", users)
    holders = {"users": [api.id("users/users", username) for username in USERS]}
    edit = {"name": "Sample: edit", "object_types": EDITED_TYPES, "actions": ["view", "add", "change", "delete"]}
    view = {"name": "Sample: view", "object_types": RELATED_TYPES, "actions": ["view"]}
    api.create("users/permissions", [edit | holders, view | holders])


def load_history(api: Api) -> None:
    """Play HISTORY with a token for each user, which lives only that long."""
    tokens = {user: api.send("POST", "users/tokens", {"user": {"username": user}, "version": 2}) for user in USERS}
    try:
        for event in HISTORY:
            token = tokens[event.user]
            with api.writing_as(f"nbt_{token['key']}.{token['token']}"):
                event.request(api)
    finally:
        for token in tokens.values():
            api.send("DELETE", f"users/tokens/{token['id']}")
