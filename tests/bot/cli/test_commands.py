import asyncio
import csv
import io
import json
import os
import socket
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.slack_standin import SlackStandIn

COMMAND = [sys.executable, "-m", "bot"]
SITES = "how many sites are there?"


def replies(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_help_lists_every_command_without_loading_the_slow_libraries():
    result = subprocess.run([sys.executable, "-X", "importtime", "-m", "bot", "--help"], capture_output=True, text=True)
    listed = {line.split()[0] for line in result.stdout.partition("Commands:\n")[2].splitlines()}
    loaded = {line.split()[-1].partition(".")[0] for line in result.stderr.splitlines()}
    assert listed == {"run", "ask", "chat", "demo", "doctor", "audit", "mcp"}
    assert "typer" in loaded
    assert not loaded & {"aiohttp", "langgraph", "mcp", "openai", "pydantic", "redis", "slack_bolt"}


def test_version_is_the_installed_one(netbox_bot):
    assert netbox_bot("--version").stdout == f"netbox-bot {version('netbox-bot')}\n"


@pytest.mark.parametrize("arguments", [["run"], ["ask", "hello"], ["chat"], ["doctor"], ["mcp"]], ids=" ".join)
def test_a_missing_setting_is_named_with_the_next_step(netbox_bot, arguments):
    result = netbox_bot(*arguments)
    assert result.exit_code == 1
    assert "NETBOX_URL and NETBOX_TOKEN are not set. Set them" in result.output


@pytest.mark.parametrize("arguments", [["run"], ["ask", "x"], ["chat"], ["demo"], ["doctor"], ["audit"], ["mcp"]])
def test_a_malformed_setting_is_named(netbox_bot, monkeypatch, arguments):
    monkeypatch.setenv("NETBOX_URL", "netbox.example.com")
    result = netbox_bot(*arguments)
    assert result.exit_code == 1
    assert "NETBOX_URL: must start with https://" in result.output


def test_in_json_a_missing_setting_is_an_error_reply_to_each_question(netbox_bot):
    asked = netbox_bot("ask", "--json", "hello")
    chatted = netbox_bot("chat", "--json", stdin='{"text": "a"}\n{"text": "b"}\n')
    assert (asked.exit_code, chatted.exit_code) == (1, 1)
    found = [*replies(asked), *replies(chatted)]
    assert [reply["kind"] for reply in found] == ["error"] * 3
    assert all("NETBOX_URL" in reply["text"] and "--sample" in reply["text"] for reply in found)


def test_ask_prints_the_promised_json_and_takes_an_unquoted_question(netbox_bot):
    result = netbox_bot("ask", "--sample", "--json", "list", "sites")
    (reply,) = replies(result)
    assert result.exit_code == 0
    assert list(reply) == ["kind", "text", "total", "rows", "groups", "options", "suggestions", "usage"]
    assert reply["total"] == len(reply["rows"]) > 1
    assert reply["rows"][0]["object"].startswith("dcim.site:")


def test_ask_takes_an_argument_that_is_not_utf_8(netbox_bot):
    result = netbox_bot("ask", "--sample", "--json", os.fsdecode(b"where is sw\xff9"))
    assert replies(result)[0]["kind"] in ("not_found", "unsure")


def test_ask_does_not_remember_an_earlier_run(netbox_bot):
    netbox_bot("ask", "--sample", "list devices")
    assert replies(netbox_bot("ask", "--sample", "--json", "how many of those?"))[0]["kind"] != "answer"


def test_ask_exits_with_1_when_netbox_is_down(netbox_bot, monkeypatch, free_port):
    monkeypatch.setenv("NETBOX_URL", f"http://127.0.0.1:{free_port}")
    monkeypatch.setenv("NETBOX_TOKEN", "abc")
    result = netbox_bot("ask", SITES)
    assert result.exit_code == 1
    assert "cannot reach NetBox" in result.stdout


def test_the_sample_needs_no_redis_and_leaves_the_audit_log_alone(netbox_bot, monkeypatch, free_port):
    monkeypatch.setenv("REDIS_URL", f"redis://127.0.0.1:{free_port}")
    assert netbox_bot("ask", "--sample", SITES).exit_code == 0
    monkeypatch.delenv("REDIS_URL")
    assert netbox_bot("audit").stdout == ""


def test_chat_in_json_gives_one_reply_for_each_line_good_or_bad(netbox_bot):
    good = json.dumps({"thread": 7, "text": SITES}).encode()
    lines = [b"\xef\xbb\xbf" + good, b"", b"  ", b"not json", b"[]", b'{"thread": "t"}', b"\xff\xfe", good]
    found = replies(netbox_bot("chat", "--json", "--sample", stdin=b"\r\n".join(lines)))
    assert [reply["kind"] for reply in found] == ["answer", "error", "error", "error", "error", "answer"]
    assert "text: Field required" in found[3]["text"]


def test_chat_in_json_replies_before_the_next_line_and_keeps_threads_apart():
    environment = {**os.environ, "NETBOX_BOT_LOG_LEVEL": "info"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "chat", "--json", "--sample"], text=True, env=environment, **pipes) as chat:

        def ask(thread, text):
            print(json.dumps({"thread": thread, "text": text}), file=chat.stdin, flush=True)
            return json.loads(chat.stdout.readline())

        sites, devices = ask("a", "list sites"), ask("b", "list devices")
        assert ask("a", "how many of those?")["total"] == sites["total"] != devices["total"]
        rest, log = chat.communicate(timeout=30)
    assert (chat.returncode, rest) == (0, "")
    assert "correlation_id" in log


def test_chat_reads_a_pipe_until_exit(netbox_bot):
    result = netbox_bot("chat", "--sample", stdin=f"{SITES}\nreset\nEXIT\nhow many devices?\n")
    assert result.exit_code == 0
    assert "sites" in result.stdout
    assert "forgotten" in result.stdout
    assert "devices" not in result.stdout


def test_audit_exports_the_questions_asked(netbox_bot, monkeypatch):
    netbox_bot("ask", "--sample", "=1+1")
    monkeypatch.setenv("NETBOX_BOT_STATE_DIR", str(Path(os.environ["NETBOX_BOT_STATE_DIR"], "sample")))
    assert [record["question"] for record in replies(netbox_bot("audit"))] == ["=1+1"]
    assert [row["question"] for row in csv.DictReader(io.StringIO(netbox_bot("audit", "--csv").stdout))] == ["'=1+1"]
    assert netbox_bot("audit", "--since", "2999-01-01").stdout == ""


def test_demo_names_a_port_that_is_taken(netbox_bot):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = netbox_bot("demo", "--no-browser", "--port", str(taken.getsockname()[1]))
    assert result.exit_code == 1
    assert "Choose another with --port" in result.stderr


async def test_run_starts_and_explains_while_netbox_is_down(free_port):
    async with SlackStandIn() as slack:
        netbox = {"NETBOX_URL": f"http://127.0.0.1:{free_port}", "NETBOX_TOKEN": "abc", "NETBOX_BOT_HTTP_PORT": "0"}
        environment = os.environ | slack.environment | netbox
        bot = await asyncio.create_subprocess_exec(*COMMAND, "run", env=environment, stderr=subprocess.PIPE)
        try:
            await slack.connected(timeout=90)
            answer = await slack.reply_to(await slack.mention(SITES), timeout=30)
        finally:
            bot.terminate()
            _, log = await bot.communicate()
    assert "cannot reach NetBox" in answer.text
    assert b"start_up_check" in log
    assert bot.returncode == 0


def test_an_accented_answer_is_printed_in_an_ascii_locale(netbox_bot):
    result = CliRunner(charset="ascii").invoke(app, ["ask", "--sample", "devices in malmo"], catch_exceptions=False)
    assert "Malmö".encode() in result.stdout_bytes
