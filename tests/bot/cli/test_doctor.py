import io
import sqlite3
from contextlib import closing

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from pydantic import SecretStr
from rich.console import Console
from structlog.testing import capture_logs

from bot.doctor.checkup import examine, require_ready, show
from bot.slack_standin import SlackStandIn
from bot.terminal.screen import Screen
from orchestration.errors import SettingsError
from orchestration.netbox.cache.visibility import Visibility
from orchestration.netbox.client import token_session
from tests.planner.scripted import fetch, run


@pytest.fixture
async def slack():
    async with SlackStandIn() as slack:
        yield slack


@pytest.fixture
def sound(slack, sample_settings):
    """Settings with nothing wrong but the changes given."""
    return lambda **changes: slack.settings(sample_settings).model_copy(update=changes)


@pytest.fixture
async def answering():
    """Starts a server that gives one answer to everything. Yields its address and the paths that it was asked."""
    servers = []

    async def start(body, status=200):
        paths = []

        async def answer(request):
            paths.append(request.path)
            return web.json_response(body, status=status)

        app = web.Application()
        app.router.add_route("*", "/{path:.*}", answer)
        servers.append(server := Server(app))
        await server.start_server()
        return str(server.make_url("")), paths

    yield start
    for server in servers:
        await server.close()


async def printed(settings):
    screen = Screen(Console(file=io.StringIO()))
    failures = show(await examine(settings), screen)
    lines = [" ".join(line.split()) for line in screen.console.file.getvalue().splitlines()]
    assert failures == sum(line.startswith("FAIL") for line in lines)
    return lines


async def only_failure(settings):
    (failure,) = [line for line in await printed(settings) if line.startswith("FAIL")]
    return failure


async def stops_run(settings):
    """The one failure that `doctor` prints, which `run` must refuse to start with, in the same words."""
    failure = await only_failure(settings)
    with pytest.raises(SettingsError) as refusal:
        await require_ready(settings)
    assert str(refusal.value).partition(": ")[2] in failure
    return failure


async def only_warns_run(settings):
    failure = await only_failure(settings)
    with capture_logs() as logs:
        await require_ready(settings)
    assert [entry["finding"] in failure for entry in logs if entry["event"] == "start_up_check"] == [True]
    return failure


async def test_a_sound_set_up_passes_without_taking_events_from_a_running_bot(sound, slack):
    lines = await printed(sound())
    subjects = ["Settings", "Store", "Slack", "Slack", "NetBox", "Model", "MCP", "MCP", "Names"]
    assert [line.split()[1] for line in lines[:-2]] == subjects
    assert all(line.startswith("ok") for line in lines[:-2])
    assert "ok MCP It uses REST alone, which is slower: NetBox does not serve its API schema." in lines
    assert slack.sockets.opened == 0
    await require_ready(sound())


@pytest.mark.lab
@pytest.mark.parametrize(("graphql", "way"), [(True, "It uses GraphQL where"), (False, "NETBOX_BOT_GRAPHQL is off.")])
async def test_it_says_which_way_a_real_netbox_is_read(slack, lab_settings, graphql, way):
    lines = await printed(slack.settings(lab_settings).model_copy(update={"graphql": graphql}))
    assert any(way in line for line in lines)


@pytest.mark.parametrize(
    ("field", "token", "expected"),
    [
        ("slack_bot_token", None, "SLACK_BOT_TOKEN is not set. Copy the Bot User OAuth Token"),
        ("slack_bot_token", "xapp-swapped", "SLACK_BOT_TOKEN does not look like"),
        ("slack_bot_token", "xoxb-cut…", "SLACK_BOT_TOKEN does not look like"),
        ("slack_bot_token", "xoxb-revoked", "Slack refused SLACK_BOT_TOKEN (invalid_auth). Copy"),
        ("slack_app_token", None, "SLACK_APP_TOKEN is not set. Make an app-level token"),
        ("slack_app_token", "xapp-revoked", "Slack refused SLACK_APP_TOKEN (invalid_auth). Make"),
    ],
)
async def test_a_bad_slack_token_stops_run_and_is_not_shown(sound, field, token, expected):
    failure = await stops_run(sound(**{field: token and SecretStr(token)}))
    assert expected in failure
    assert str(token) not in failure


async def test_a_missing_scope_is_named_with_its_use(sound, slack):
    slack.api.scopes.remove("files:write")
    failure = await stops_run(sound(allowed_groups=frozenset({"S1"})))
    assert "files:write (for CSV files" in failure
    assert "usergroups:read" in failure


async def test_a_netbox_that_is_down_lets_run_start(sound, free_port):
    assert "cannot reach NetBox" in await only_warns_run(sound(netbox_url=f"http://127.0.0.1:{free_port}"))


async def test_https_to_a_plain_port_is_a_tls_failure(sound):
    assert "TLS" in await only_failure(sound(netbox_url=sound().netbox_url.replace("http:", "https:")))


async def test_a_rejected_netbox_token_stops_run(sound, answering):
    url, _ = await answering({"detail": "Invalid v2 token"}, 403)
    assert "NETBOX_TOKEN: NetBox rejected the API token" in await stops_run(sound(netbox_url=url))


async def test_an_old_netbox_stops_run(sound, answering):
    url, _ = await answering({"netbox-version": "3.7.8"})
    assert "This is NetBox 3.7.8" in await stops_run(sound(netbox_url=url))


async def test_an_unusable_store_stops_run(sound, free_port):
    assert "Redis" in await stops_run(sound(redis_url=SecretStr(f"redis://127.0.0.1:{free_port}")))


async def test_a_queue_that_does_not_work_fails_doctor_and_stops_run(sound):
    await require_ready(sound())
    with closing(sqlite3.connect(sound().state_dir / "state.sqlite3")) as file:
        file.execute("DROP TABLE threads")
    assert "no such table: threads" in await stops_run(sound())


async def test_login_without_a_key_stops_run(sound):
    assert "NETBOX_BOT_ENCRYPTION_KEY" in await stops_run(sound(require_login=True))


async def test_a_line_of_dot_env_that_would_be_skipped_stops_run(sound, tmp_path):
    (tmp_path / ".env").write_text('A=1\n\n\nNETBOX_BOT_ALLOWED_USERS="U1\n')
    assert "Line 4 of .env cannot be read" in await stops_run(sound())


async def test_a_misspelt_setting_gets_a_warning(sound, tmp_path):
    (tmp_path / ".env").write_text("NETBOX_BOT_ALOWED_USERS=U1\nTIMEZONE=UTC\nNETBOX_BOT_REDIS_URL=x\nEDITOR=vi\n")
    warnings = [line for line in await printed(sound()) if line.startswith("warn")]
    assert [line.split()[-1] for line in warnings] == [
        "NETBOX_BOT_ALLOWED_USERS?",
        "REDIS_URL?",
        "NETBOX_BOT_TIMEZONE?",
    ]


@pytest.mark.parametrize(("kind", "mark"), [("dcim.rack", "ok"), ("dcim.site", "warn")])
async def test_doctor_asks_both_models_for_a_plan(sound, model, model_url, kind, mark):
    model.will(*[run(fetch("a", kind, show="count"))] * 2)
    lines = await printed(sound(openai_base_url=model_url, model="small", large_model="large"))
    assert [line.split()[2] for line in lines if line.startswith(f"{mark} Model")] == ["small", "large"]
    assert [request["model"] for request in model.requests if "response_format" in request] == ["small", "large"]


@pytest.mark.parametrize(
    ("status", "said", "fix"),
    [
        (200, "", "to a model that can"),
        (400, "reasoning_effort does not support none", "Set NETBOX_BOT_REASONING_EFFORT"),
        (400, "the request exceeds the available context size", "Set NETBOX_BOT_MODEL_CONTEXT_TOKENS"),
        (401, "Incorrect API key provided: hunter2", "Set OPENAI_API_KEY"),
        (404, "There is no such model", "Check NETBOX_BOT_MODEL"),
    ],
)
async def test_a_model_that_cannot_plan_gets_its_fix_and_lets_run_start(sound, answering, status, said, fix):
    url, paths = await answering({"choices": [{"message": {"content": "Ready!"}}], "error": {"message": said}}, status)
    settings = sound(openai_base_url=url, openai_api_key=SecretStr("hunter2"))
    await require_ready(settings)
    assert paths == []
    failure, _ = [line for line in await printed(settings) if line.startswith("FAIL Model")]
    assert fix in failure
    assert said.replace("hunter2", "[masked]") in failure


async def test_a_plan_that_runs_on_to_the_limit_is_a_warning(sound, answering):
    endless = {"message": {"content": '{"reply": {"do": "run", "steps": [{"id": "a"}, {"id'}, "finish_reason": "length"}
    url, _ = await answering({"choices": [endless]}, 200)
    lines = await printed(sound(openai_base_url=url, large_model="gpt-6-luna"))
    assert [line.split()[0] for line in lines if line.split()[1:2] == ["Model"]] == ["warn"]


async def test_a_model_that_is_down_is_a_failure_for_doctor(sound, free_port):
    away = sound(openai_base_url=f"http://127.0.0.1:{free_port}", large_model="gpt-6-luna")
    assert "OPENAI_BASE_URL" in await only_failure(away)


@pytest.mark.lab
async def test_doctor_says_what_a_limited_token_cannot_read(slack, lab_settings, lab):
    tokens = {"netbox_token": SecretStr(lab["LAB_TOKEN_ONE_TENANT"]), "channel_tokens": {"C1": SecretStr("0" * 40)}}
    text = "\n".join(await printed(slack.settings(lab_settings).model_copy(update=tokens)))
    assert "39 devices" in text
    assert "warn MCP It cannot read" in text
    assert "FAIL NetBox NETBOX_BOT_CHANNEL_TOKENS, C1: NetBox rejected" in text


async def test_a_token_that_is_not_known_to_see_every_change_gets_the_way_to_faster_answers(sound, monkeypatch):
    monkeypatch.setattr(token_session, "deduce_visibility", lambda *_: Visibility())
    [warning] = [line for line in await printed(sound()) if line.startswith("warn")]
    assert "Users > Permissions" in warning
