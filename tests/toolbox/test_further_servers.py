import asyncio
import json
import os
import shlex
import signal
import sys

import pytest
import uvicorn
from pydantic import SecretStr
from starlette.responses import Response

from orchestration.principal import Principal
from orchestration.settings import McpServer
from tests.planner.scripted import DEVICE, HARD, call, column, fetch, names, run, sql, where
from tests.toolbox import monitoring_server

TOKEN = "bearer-for-tests"


def tool(name, **arguments):
    return {"id": "t", "tool": f"mon.{name}", "arguments": arguments}


@pytest.fixture
def calls():
    return []


@pytest.fixture
async def server_url(calls, free_port):
    app = monitoring_server.monitoring_server(calls).streamable_http_app(stateless_http=True, json_response=True)

    async def guarded(scope, receive, send):
        allowed = scope["type"] != "http" or (b"authorization", f"Bearer {TOKEN}".encode()) in scope["headers"]
        await (app if allowed else Response(status_code=401))(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(guarded, host="127.0.0.1", port=free_port, log_config=None))
    serving = asyncio.create_task(server.serve())
    while not server.started:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    yield f"http://127.0.0.1:{free_port}/mcp"
    server.should_exit = True
    await serving


@pytest.fixture
async def connect(server_url, open_bot):
    return lambda **options: open_bot(mcp_servers={"mon": McpServer(**{"url": server_url, "token": TOKEN} | options)})


async def test_the_most_relevant_tools_are_offered_and_their_results_join_netbox(connect, model, calls):
    bot = await connect()
    down = fetch("d", DEVICE, where("id", column("computed", "id")))
    joined = sql("SELECT all_devices.id FROM t JOIN all_devices ON name = host WHERE minutes > 5")
    model.will(run(tool("list_alerts"), look=True), run(fetch("all_devices", DEVICE), joined, down))
    assert names(await bot.ask("zorble the devices with firing alerts")) == ["ams-db-01"]
    offered = model.requests[0]["messages"][0]["content"]
    assert "mon.list_alerts(severity?: string)" in offered
    assert "get_weather" not in offered
    assert calls == ["list_alerts"]


async def test_only_tools_marked_read_only_or_listed_are_called(connect, model, calls):
    model.will(run(tool("find_next_available_ip")))
    assert (await (await connect()).ask("zorble the next available ip")).kind == "unsure"
    assert "find_next" not in model.requests[0]["messages"][0]["content"]
    assert calls == []
    model.will(run(tool("find_next_available_ip")))
    assert "192.0.2.9" in (await (await connect(tools=["find_next_available_ip"])).ask(HARD)).text


async def test_results_lose_their_secrets_and_are_cut_with_a_note(connect, model):
    bot = await connect()
    model.will(run(tool("list_alerts")), run(tool("read_log", lines=5000)))
    model.will(run(tool("list_samples"), sql("SELECT sum(ms) FROM t")))
    alerts, log, samples = [await bot.ask(HARD) for _ in range(3)]
    assert alerts.total == 2
    assert "Cut to the first 3,000 of" in log.text
    assert "only 1,000 of the 1,500 results" in samples.text
    assert "hunter2" not in json.dumps([alerts.to_json(), log.to_json(), model.requests])


async def test_a_failed_call_and_an_unknown_argument_go_back_to_the_model(connect, model):
    bot = await connect()
    told = {
        "lines must be positive": run(tool("read_log", lines=-1)),
        "has no argument site": run(tool("list_alerts", site="x")),
        '"severity"': call("describe", types=["mon.list_alerts"]),
    }
    for words, reply in told.items():
        model.will(reply)
        await bot.ask(HARD)
        assert words in model.last_told


async def test_a_server_that_rejects_the_bot_costs_only_its_own_tools(connect, model):
    bot = await connect(token="wrong")
    model.will(run(fetch("a", DEVICE, show="count")), run(tool("list_alerts")))
    assert (await bot.ask(HARD)).total == 67
    assert "The mon MCP server rejected" in (await bot.ask(HARD)).text


async def test_someone_with_a_token_of_their_own_gets_no_further_tools(connect, model, calls):
    model.will(run(tool("list_alerts")))
    reply = await (await connect()).ask(HARD, principal=Principal(token=SecretStr("another")))
    assert (reply.kind, calls) == ("unsure", [])


async def test_a_stdio_server_is_started_again_after_it_dies(open_bot, model):
    command = shlex.join([sys.executable, monitoring_server.__file__])
    bot = await open_bot(mcp_servers={"mon": McpServer(command=command)})
    model.will(run(tool("process_id")), run(tool("process_id")))
    [first] = (await bot.ask(HARD)).sections[0].lines
    os.kill(int(first), signal.SIGKILL)
    [second] = (await bot.ask(HARD)).sections[0].lines
    assert int(second) != int(first)
