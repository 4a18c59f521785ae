"""The official server in place of ours, and ours for other clients."""

import asyncio
import json
import os
import shlex
import signal
import socket
import sys
import uuid
from contextlib import asynccontextmanager

import httpx2
import pytest
import uvicorn
from aiohttp import web
from aiohttp.test_utils import TestServer as LoopbackServer
from mcp import Client, StdioServerParameters
from mcp.server.mcpserver import MCPServer
from starlette.responses import Response

from orchestration.errors import BadToken, Forbidden, NetBoxError, Refused, Unreachable
from orchestration.netbox.client.connection import Connection, result_text
from orchestration.netbox.client.stdio import GuardedSource
from orchestration.netbox.server.tools import build_server
from orchestration.principal import Principal
from tests.netbox import official_contract
from tests.netbox.standin import TOKEN, device, nested

BEARER = "mcp-bearer"


@asynccontextmanager
async def over_http(server, port):
    app = server.streamable_http_app(json_response=True)

    async def guarded(scope, receive, send):
        allowed = scope["type"] != "http" or (b"authorization", f"Bearer {BEARER}".encode()) in scope["headers"]
        await (app if allowed else Response(status_code=401))(scope, receive, send)

    running = uvicorn.Server(uvicorn.Config(guarded, log_config=None, timeout_graceful_shutdown=0.1))
    with socket.create_server(("127.0.0.1", port)) as listener:
        serving = asyncio.create_task(running.serve([listener]))
        try:
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            running.should_exit = True
            await serving


@pytest.fixture
async def official_url(standin, free_port):
    async with over_http(official_contract.build(standin.url, TOKEN), free_port) as url:
        yield url


@pytest.fixture
async def official(official_url, connect):
    async with connect(netbox_mcp_url=official_url, mcp_token=BEARER) as netbox:
        yield netbox


async def test_lists_pass_the_official_servers_hundred_rows_and_lose_their_secrets(standin, official):
    standin.tables["dcim/devices"] = [device(id, custom_fields={"bmc_password": "SECRET"}) for id in range(1, 251)]
    devices = await official.all("dcim.device", {}, fields=["custom_fields"])
    assert (len(devices), official.calls) == (250, 3)
    assert "SECRET" not in json.dumps(devices)
    assert official.link("dcim.device", 1) is None


async def test_what_the_official_server_cannot_do_is_explained(official):
    for attempt, message in [
        (official.trace("dcim.interface", 1), "cannot trace cables"),
        (official.status(), "version and health"),
        (official.count("dcim.coolingfeed", {}), "does not offer this object type"),
        (official.count("dcim.device", {"site__name": ["x"]}), "no filter"),
    ]:
        with pytest.raises(Refused, match=message):
            await attempt


async def test_the_official_servers_errors_are_neither_hidden_nor_quoted(standin, official):
    standin.forbidden.add("dcim/sites")
    with pytest.raises(Forbidden, match="may not view sites"):
        await official.count("dcim.site", {})
    for status, error in ((400, Refused), (503, Unreachable)):

        async def failing(request, status=status):
            return web.Response(status=status)

        standin.intercept = failing
        with pytest.raises(error) as raised:
            await official.count("dcim.device", {})
        assert "127.0.0.1" not in str(raised.value)


async def test_a_request_that_timed_out_in_the_official_server_is_not_repeated(official, monkeypatch):
    attempts = []

    async def time_out(self, url, **_):
        attempts.append(url)
        raise httpx2.ReadTimeout("timed out")

    monkeypatch.setattr(httpx2.AsyncClient, "get", time_out)
    with pytest.raises(Unreachable, match="too slow"):
        await official.count("dcim.device", {})
    assert attempts.count("dcim/devices/") == 1


async def test_a_netbox_older_than_the_snapshot_is_not_trusted_with_newer_filters(standin, official):
    standin.tables["ipam/prefixes"] = [{"id": 1, "site": nested("dcim/sites", 2, "Site 2")}]
    (prefix,) = await official.all("ipam.prefix", {"site_id": ["2"]}, fields=["scope"])
    assert prefix["scope"]["name"] == "Site 2"
    for params in ({"scope_id": ["2"]}, {"scope_id__n": ["2"]}, {"mark_utilized": ["true"]}):
        with pytest.raises(Refused, match="ignores the filter"):
            await official.count("ipam.prefix", params)


async def test_any_of_several_tags_works_although_the_official_server_rejects_the_lookup(standin, official):
    standin.tables["dcim/devices"] = [device(1, tags=[{"slug": "a"}]), device(2, tags=[{"slug": "b"}]), device(3)]
    assert await official.count("dcim.device", {"tag__any": ["a", "b"]}) == 2


async def test_a_wrong_or_missing_bearer_is_named(official_url, connect):
    for bearer, error in (("wrong", BadToken), (None, NetBoxError)):
        with pytest.raises(error, match="bearer token"):
            async with connect(netbox_mcp_url=official_url, mcp_token=bearer):
                pass


async def test_a_server_without_netboxs_tools_is_named(connect, free_port):
    async with over_http(MCPServer("other", log_level=None), free_port) as url:
        with pytest.raises(NetBoxError, match="no netbox_get_objects"):
            async with connect(netbox_mcp_url=url, mcp_token=BEARER):
                pass


async def test_an_http_server_is_reconnected_after_a_restart(standin, gateway_to, free_port):
    async with gateway_to(netbox_mcp_url=f"http://127.0.0.1:{free_port}/mcp", mcp_token=BEARER) as gateway:
        for _ in range(2):
            with pytest.raises(Unreachable, match="MCP server"):
                await (await gateway.open(Principal(), fresh=True)).count("dcim.device", {})
            async with over_http(official_contract.build(standin.url, TOKEN), free_port):
                assert await (await gateway.open(Principal(), fresh=True)).count("dcim.device", {}) == 6


class ForgetfulServer:
    """Keeps sessions, and answers one that it does not know with 400, as the TypeScript SDK's examples do."""

    def __init__(self, refusal):
        self.sessions, self._refusal = set(), refusal

    async def handle(self, request):
        message = await request.json()

        def result(value, **more):
            return web.json_response({"jsonrpc": "2.0", "id": message["id"], "result": value}, **more)

        if message["method"] == "initialize":
            self.sessions.add(session := uuid.uuid4().hex)
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "forgetful", "version": "1"}}
            return result({"protocolVersion": "2025-06-18", **about}, headers={"Mcp-Session-Id": session})
        if request.headers.get("Mcp-Session-Id") not in self.sessions:
            return web.Response(status=400, **self._refusal)
        return result({"content": [{"type": "text", "text": "up"}]}) if "id" in message else web.Response(status=202)


NO_SESSION = json.dumps({"jsonrpc": "2.0", "id": None, "error": {"code": -32000, "message": "No valid session ID"}})


@pytest.mark.parametrize("refusal", [{"text": "Bad Request"}, {"text": NO_SESSION, "content_type": "application/json"}])
async def test_a_restarted_server_that_answers_the_old_session_with_400_is_found_again(refusal):
    server, app = ForgetfulServer(refusal), web.Application()
    app.router.add_post("/mcp", server.handle)
    async with LoopbackServer(app) as http, Connection(str(http.make_url("/mcp")), name="It", timeout=30) as connection:
        for _ in range(3):
            results = await asyncio.gather(*(connection.call_tool("status", {}) for _ in range(3)))
            assert [result_text(result) for result in results] == ["up"] * 3
            assert len(server.sessions) == 1
            server.sessions.clear()


async def test_a_stdio_server_is_started_again_after_it_dies(standin, connect, tmp_path):
    pid_file = tmp_path / "pid"
    command = shlex.join([sys.executable, official_contract.__file__])
    env = {"NETBOX_URL": standin.url, "NETBOX_TOKEN": TOKEN, "PID_FILE": str(pid_file)}
    async with connect(netbox_mcp_command=command, mcp_env=env, request_seconds=60) as netbox:
        first = int(pid_file.read_text())
        os.kill(first, signal.SIGKILL)
        assert await netbox.count("dcim.device", {}) == 6
        assert int(pid_file.read_text()) != first


@pytest.mark.parametrize("command", ["./no-such-program", shlex.join([sys.executable, "-c", "pass"])])
async def test_a_command_that_serves_nothing_is_named(connect, command):
    with pytest.raises(Unreachable, match="did not start"):
        async with connect(netbox_mcp_command=command):
            pass


@pytest.fixture
async def guarded(standin, gateway_to):
    async with gateway_to(standin.url) as gateway:
        yield build_server(GuardedSource(gateway))


async def test_our_basic_tools_take_the_official_arguments_and_all_are_read_only(guarded):
    async with Client(guarded) as ours, Client(official_contract.build("http://127.0.0.1:1", "")) as theirs:
        tools = {tool.name: tool for tool in (await ours.list_tools()).tools}
        for tool in (await theirs.list_tools()).tools:
            assert tools[tool.name].input_schema["properties"].keys() == tool.input_schema["properties"].keys()
            assert tools[tool.name].input_schema["required"] == tool.input_schema["required"]
    assert all(tool.annotations.read_only_hint for tool in tools.values())


async def test_other_clients_get_answers_from_every_tool(standin, guarded):
    standin.log_change("dcim.device", 1, {"name": "a", "local_context_data": "SECRET"}, None)
    devices = {"object_type": "dcim.device"}
    async with Client(guarded) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(f"netbox_{tool}", arguments)
            assert not result.is_error, result_text(result)
            return result.structured_content

        page = await call("get_objects", **devices, filters={"site_id": [2, 3]}, ordering="-name", limit=1, brief=True)
        assert (page["count"], page["results"][0]["name"], page["next"]) == (4, "sw5", "offset=1")
        assert (await call("get_object_by_id", **devices, object_id=2, fields=["name"]))["name"] == "sw2"
        assert len((await call("search_objects", query="sw2", object_types=["dcim.device"]))["dcim.device"]) == 1
        assert (await call("get_changelogs", filters={"limit": 1}))["results"][0]["prechange_data"] == {"name": "a"}
        assert "offline" in (await call("get_schema", **devices))["filters"]["status"]["choices"]
        assert (await call("get_status"))["netbox-version"] == "4.7.3"
        assert "dcim.device" in (await call("get_permissions"))["fully_visible"]


async def test_the_stdio_server_guards_its_clients(standin, tmp_path):
    env = {"NETBOX_URL": standin.url, "NETBOX_TOKEN": TOKEN, "NETBOX_BOT_STATE_DIR": str(tmp_path)}
    program = "from bot.cli import app; app(['mcp'])"
    async with Client(StdioServerParameters(command=sys.executable, args=["-c", program], env=env)) as client:
        good, bad = [
            await client.call_tool("netbox_get_objects", {"object_type": "dcim.device", "filters": filters})
            for filters in ({"name": "SW1"}, {"site__name": "Site 1"})
        ]
    assert good.structured_content["count"] == 1
    assert bad.is_error
    assert "no filter" in result_text(bad)
