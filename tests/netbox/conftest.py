import time
from contextlib import asynccontextmanager

import pytest
from pydantic import SecretStr

from orchestration.netbox import retry
from orchestration.netbox.cache import changelog, results
from orchestration.netbox.client import token_session
from orchestration.netbox.client.gateway import open_gateway
from orchestration.principal import Principal
from orchestration.settings import Settings
from orchestration.state.store import open_store
from tests.netbox.standin import TOKEN, StandIn


@pytest.fixture(autouse=True)
def no_retry_pauses(monkeypatch):
    monkeypatch.setattr(retry, "RETRY_PAUSES", (0, 0))


@pytest.fixture
async def standin():
    async with StandIn().serving() as serving:
        yield serving


@pytest.fixture
def gateway_to():
    @asynccontextmanager
    async def gateway_to(url=None, **values):
        settings = Settings(**({"netbox_url": url, "netbox_token": TOKEN} if url else {}) | values)
        async with open_store(settings) as store, open_gateway(settings, store) as gateway:
            yield gateway

    return gateway_to


@pytest.fixture
def connect(gateway_to):
    """`async with connect(url, **settings) as netbox`"""

    @asynccontextmanager
    async def connect(url=None, token=None, **values):
        async with gateway_to(url, **values) as gateway:
            yield await gateway.open(Principal(token=token and SecretStr(token)))

    return connect


@pytest.fixture
async def netbox(standin, connect):
    async with connect(standin.url) as netbox:
        yield netbox


@pytest.fixture(scope="session")
def lab_state(tmp_path_factory):
    """One state folder for the lab's tests, so that each NetBox's schema is downloaded once."""
    return tmp_path_factory.mktemp("lab-state")


@pytest.fixture
def connect_lab(lab, lab_state, connect):
    def connect_lab(token="NETBOX_TOKEN", url="NETBOX_URL", **values):
        return connect(lab[url], netbox_token=lab[token], state_dir=lab_state, **{"cache_mb": 0} | values)

    return connect_lab


@pytest.fixture
async def on_lab(connect_lab):
    async with connect_lab() as netbox:
        yield netbox


class Clock:
    """The cache's view of time, which moves only when told to."""

    def __init__(self):
        self.now = time.time()

    def time(self):
        self.now += 1e-4
        return self.now

    monotonic = time

    def advance(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    clock.now -= clock.now % 3600  # the start of every lifetime's period
    for module in (results, changelog, token_session):
        monkeypatch.setattr(module, "time", clock)
    return clock
