import asyncio
import json
import re
from pathlib import Path

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot import health
from bot.health import serve_health
from orchestration.errors import SettingsError, StoreError
from orchestration.reply import Usage
from orchestration.settings import Settings

DASHBOARD = Path(__file__).parents[2] / "deploy" / "grafana-dashboard.json"


@pytest.fixture
def settings(free_port):
    return Settings(http_port=free_port)


async def get(settings, path):
    async with aiohttp.request("GET", f"http://127.0.0.1:{settings.http_port}{path}") as response:
        return response.status, await response.text()


async def statuses(settings):
    return [(await get(settings, path))[0] for path in ("/healthz", "/readyz")]


async def scrape(settings):
    async with serve_health(settings, {}):
        _, text = await get(settings, "/metrics")
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


async def test_an_outage_is_unready_at_once_and_unhealthy_only_if_it_lasts(settings, monkeypatch):
    async def socket():
        return is_connected

    async with serve_health(settings, {"socket": socket}):
        is_connected = True
        assert await statuses(settings) == [200, 200]
        is_connected = False
        assert await statuses(settings) == [200, 503]
        monkeypatch.setattr(health, "PATIENCE_SECONDS", 0)
        assert await statuses(settings) == [503, 503]
        is_connected = True
        assert await statuses(settings) == [200, 200]


async def test_a_check_that_raises_or_hangs_is_named_as_failing(settings, monkeypatch):
    async def raises():
        raise StoreError("away")

    monkeypatch.setattr(health, "CHECK_SECONDS", 0.01)
    async with serve_health(settings, {"store": raises, "socket": asyncio.Event().wait}):
        status, text = await get(settings, "/readyz")
    assert (status, json.loads(text)) == (503, {"ok": False, "checks": {"store": False, "socket": False}})


async def test_a_port_in_use_names_the_setting(settings):
    with pytest.raises(SettingsError, match=r"in use.*NETBOX_BOT_HTTP_PORT"):
        async with serve_health(settings, {}), serve_health(settings, {}):
            pass


async def test_a_turn_shows_in_the_metrics(settings, record):
    before = await scrape(settings)
    usage = Usage(planner="model", model_calls=2, tool_calls=3, cache_hits=4, tokens=500, dollars=0.25, ms=1500)
    await record(kind="not_found", usage=usage)
    after = await scrape(settings)

    def growth(name, **labels):
        earlier, later = (
            sum(each.value for each in samples if each.name == f"netbox_bot_{name}" and each.labels == labels)
            for samples in (before, after)
        )
        return pytest.approx(later - earlier)

    assert growth("turns_total", outcome="not_found", planner="model") == 1
    assert growth("turn_seconds_sum", planner="model") == 1.5
    counters = ("model_calls", "tool_calls", "cache_hits", "model_tokens", "model_cost_dollars")
    assert [growth(f"{name}_total") for name in counters] == [2, 3, 4, 500, 0.25]


async def test_the_dashboard_queries_real_metrics_and_labels_and_shows_every_metric(settings, record):
    await record()
    samples, shown = await scrape(settings), set()
    for target in (target for panel in json.loads(DASHBOARD.read_text())["panels"] for target in panel["targets"]):
        query = target["expr"]
        names = set(re.findall(r"netbox_bot_\w+", query))
        assert names and names <= {sample.name for sample in samples}, query
        labels = {pair for sample in samples if sample.name in names for pair in sample.labels.items()}
        assert set(re.findall(r'(\w+)="(\w+)"', query)) <= labels, query
        grouped_by = set(re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query))))
        assert set(re.findall(r"{{(\w+)}}", target["legendFormat"])) <= grouped_by <= dict(labels).keys(), query
        shown |= names
    assert shown >= {sample.name for sample in samples if re.fullmatch(r"netbox_bot_.*(total|bucket)", sample.name)}
