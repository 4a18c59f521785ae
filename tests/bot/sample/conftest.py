"""The stand-in, and for the contract a real NetBox that holds the same estate."""

import asyncio
import subprocess

import httpx2
import pytest

from orchestration.netbox.schema.condensed import bundled_schema
from orchestration.netbox.schema.types import CHANGES
from orchestration.settings import Settings
from scripts.sample.api import Api
from scripts.sample.history import USERS
from scripts.sample.load import is_empty, load


def client(url, token):
    headers = {"Authorization": f"Token {token}"}
    return httpx2.AsyncClient(base_url=f"{url}/api/", headers=headers, timeout=120, trust_env=False)


@pytest.fixture
async def stand_in(sample_settings):
    async with client(sample_settings.netbox_url, "any") as http:
        yield http


@pytest.fixture(scope="session")
def loaded_url(lab):
    api = Api(lab["LAB_EMPTY_URL"], lab["LAB_TOKEN_WRITE"])
    with api.http:
        if is_empty(api):
            load(api)
    return api.url


@pytest.fixture
async def real_settings(lab, loaded_url, stand_in):
    """Settings for the real NetBox, its history and timestamps made equal to those of the running stand-in."""
    users = ", ".join(f"'{user}'" for user in USERS)
    statements = [f"DELETE FROM core_objectchange WHERE user_name NOT IN ({users})"]
    for name, object_type in bundled_schema().types.items():
        columns = ["time", "object_repr"] if name == CHANGES else ["created", "last_updated"]
        page = await stand_in.get(f"{object_type.endpoint}/", params={"fields": ",".join(["id", *columns]), "limit": 0})
        alike = {}
        for item in page.json().get("results", []):
            alike.setdefault(", ".join(f"{c} = '{item[c]}'" for c in columns if c in item), []).append(str(item["id"]))
        table = name.replace(".", "_")
        statements += [f"UPDATE {table} SET {new} WHERE id IN ({','.join(ids)})" for new, ids in alike.items() if new]
    # NetBox's API cannot backdate anything.
    database = lab["LAB_DATABASE"].rpartition("/")[0] + "/empty"
    command = ["psql", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1", "--file=-", database]
    await asyncio.to_thread(subprocess.run, command, input=";\n".join(statements), text=True, check=True)
    return Settings(netbox_url=loaded_url, netbox_token=lab["LAB_TOKEN_V1"], http_port=0)


@pytest.fixture
async def real(real_settings):
    async with client(real_settings.netbox_url, real_settings.netbox_token.get_secret_value()) as http:
        yield http
