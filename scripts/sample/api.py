"""A small blocking client for the NetBox that the estate is loaded into."""

import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import httpx2

from orchestration.netbox.schema.types import Object

# The field that names an object, unless it is `name`; and the one that says whose it is, unless it is `device`.
NAME_FIELDS = {
    "circuits/circuits": "cid",
    "ipam/ip-addresses": "address",
    "users/users": "username",
}
OWNER_FIELDS = {
    "dcim/devices": "site",
    "dcim/power-port-templates": "device_type",
    "dcim/racks": "site",
    "dcim/rear-port-templates": "device_type",
    "ipam/vlans": "site",
    "virtualization/interfaces": "virtual_machine",
}


class LoadError(Exception):
    pass


class Api:
    def __init__(self, url: str, token: str) -> None:
        self.url = url.rstrip("/")
        self.http = httpx2.Client(base_url=f"{self.url}/api/", timeout=300, trust_env=False)
        self._token = self._write_token = token
        self._known: dict[tuple[str, str], list[Object]] = {}

    @contextmanager
    def writing_as(self, token: str) -> Iterator[None]:
        self._write_token = token
        try:
            yield
        finally:
            self._write_token = self._token

    def request(self, method: str, path: str, body: object = None, **params: Any) -> httpx2.Response:
        headers = {"Authorization": f"Token {self._token if method == 'GET' else self._write_token}"}
        return self.http.request(method, f"{path}/", json=body, params=params, headers=headers)

    def send(self, method: str, path: str, body: object = None, **params: Any) -> Any:
        response = self.request(method, path, body, **params)
        if not response.is_success:
            raise LoadError(f"{method} {path} gave {response.status_code}: {response.text[:2000]}")
        return response.json() if response.content else None

    def all(self, endpoint: str, **params: Any) -> list[Object]:
        objects: list[Object] = []
        while True:
            page = self.send("GET", endpoint, limit=1000, offset=len(objects), **params)
            objects += page["results"]
            if not page["next"]:
                return objects

    def create(self, endpoint: str, rows: list[Object]) -> None:
        """Create `rows` in one request. A value of None leaves the field to NetBox."""
        self._known.clear()  # a device brings its ports with it
        given = [{field: value for field, value in row.items() if value is not None} for row in rows]
        self.send("POST", endpoint, given)

    def name_all(self, endpoint: str, *names: str) -> None:
        self.create(endpoint, [named(name) for name in names])

    def update(self, endpoint: str, rows: list[Object]) -> None:
        self.send("PATCH", endpoint, rows)

    def id(self, endpoint: str, name: str, owner: str | None = None) -> int:
        """The id of the one object of that name, within `owner` (its device or site, say) if given."""
        name_field, owner_field = NAME_FIELDS.get(endpoint, "name"), OWNER_FIELDS.get(endpoint, "device")
        fields = f"id,{name_field},{owner_field}" if owner else f"id,{name_field}"
        if (endpoint, fields) not in self._known:
            self._known[endpoint, fields] = self.all(endpoint, fields=fields)
        found = [item for item in self._known[endpoint, fields] if item[name_field] == name]
        found = [item for item in found if not owner or owner in item[owner_field].values()]
        if len(found) != 1:
            raise LoadError(f"{endpoint} holds {len(found)} objects named {name} (of {owner})")
        return int(found[0]["id"])


def run(script: Callable[[Api], None], usage: str | None) -> None:
    """Run a script against the NetBox that the command line names."""
    if len(sys.argv) != 2 or "NETBOX_TOKEN" not in os.environ:
        sys.exit(usage)
    try:
        script(Api(sys.argv[1], os.environ["NETBOX_TOKEN"]))
    except (LoadError, httpx2.RequestError) as error:
        sys.exit(f"{sys.argv[1]}: {error}")


def slug(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"\W+", "-", plain.lower()).strip("-")


def named(name: str, **fields: object) -> Object:
    return {"name": name, "slug": slug(name), **fields}


def ref(name: str | None) -> Object | None:
    """A related object, which NetBox finds by its name."""
    return {"name": name} if name else None


def table(text: str) -> list[list[str]]:
    """The rows of a table written with bars between its cells."""
    return [[cell.strip() for cell in line.split("|")] for line in text.strip().splitlines()]
