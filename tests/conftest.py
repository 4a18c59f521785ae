"""Fixtures for every test. Those of one area live in that area's own conftest."""

import gc
import os
import shutil
import socket
import subprocess
import time
from types import SimpleNamespace

import pytest
from cachetools import TTLCache, cached

from benchmarks import redis_server
from bot.sample import sample_netbox
from bot.sample.recording import Recording
from orchestration.assistant import open_assistant
from orchestration.settings import Settings, variable

pytest.register_assert_rewrite("tests.truth")
pytest_plugins = ["tests.fixtures.audit_log", "tests.fixtures.model", "tests.fixtures.plans"]

# Read before `clean_environment` hides them from the code under test.
LAB = {name: value for name, value in os.environ.items() if name.startswith(("LAB_", "NETBOX_URL", "NETBOX_TOKEN"))}

gc.set_threshold(50_000, 10, 2)  # as the command does; the default takes a fifth of the tests' time


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter.stats.get("skipped"):
        reporter.write_line("A skipped test fails CI.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """Keep the developer's settings, `.env` and proxies out of the tests."""
    for name in [*map(variable, Settings.model_fields), "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"]:
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.lower(), raising=False)
    monkeypatch.setenv("NETBOX_BOT_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def shared_recording():
    """Reading the recording is a third of a short test's time. Its clock may lag by half a minute."""
    read = cached(TTLCache(maxsize=1, ttl=30), key=lambda _: "sample")(Recording.read)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bot.sample.server.Recording", SimpleNamespace(read=read))
        yield


@pytest.fixture(scope="session")
def lab():
    """The variables that `netbox-lab up` exported."""
    if "LAB_TOKEN_V1" not in LAB:
        pytest.skip("the lab is not running")
    return LAB


@pytest.fixture
def lab_settings(lab):
    return Settings(netbox_url=lab["NETBOX_URL"], netbox_token=lab["NETBOX_TOKEN"], http_port=0)


@pytest.fixture
async def sample_settings():
    async with sample_netbox(Settings(http_port=0)) as settings:
        yield settings


@pytest.fixture
async def assistant(sample_settings):
    """The whole pipeline, on the sample estate."""
    async with open_assistant(sample_settings) as opened:
        yield opened


@pytest.fixture
def free_port():
    return redis_server.free_port()


@pytest.fixture
def redis_url(tmp_path):
    """An empty redis-server of this test's own."""
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    port = redis_server.free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", str(tmp_path)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        for _ in range(200):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.025)
        yield f"redis://127.0.0.1:{port}/0"
        server.terminate()
