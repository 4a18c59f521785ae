"""What the stand-in promises by itself. The contract tests hold its filters equal to NetBox's."""

import gzip
from datetime import UTC, datetime, timedelta

import httpx2
import pytest

from bot.sample import recording, sample_netbox
from bot.sample.recording import Recording
from orchestration.errors import SettingsError
from orchestration.settings import Settings


async def names(stand_in, request):
    reply = await stand_in.get(request)
    assert reply.status_code == 200, reply.text
    return [item["display"] for item in reply.json()["results"]]


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("dcim/devices/?status=offline", ["mal-ap-03", "mtl-ap-03"]),
        ("dcim/devices/?region=americas&role=edge-router", ["chi-edge-01", "mtl-edge-01"]),
        ("dcim/devices/?name=AMS-LEAF-01", ["ams-leaf-01"]),
        ("dcim/devices/?tag=pci&tag=monitored&site=chicago", ["chi-fw-01"]),
        ("dcim/devices/?cf_warranty_ends__lt=2027-01-01&name__ic=SW", ["mtl-sw-01", "mtl-sw-02"]),
        ("dcim/interfaces/?site=amsterdam&enabled=false", ["Ethernet24"]),
        ("dcim/sites/?tenant__n=platform&ordering=-name&limit=2&offset=1", ["Malmö", "Lisbon"]),
        ("ipam/prefixes/?contains=10.20.10.11", ["10.20.0.0/16", "10.20.10.0/24"]),
        ("ipam/ip-addresses/?address=2001:DB8:20:10:0::11", ["2001:db8:20:10::11/64"]),
        ("wireless/wireless-links/?status=connected", []),
        ("circuits/circuits/?q=xc-0917", ["CU-DIA-5120"]),
        ("ipam/services/?port=8883", ["mqtt"]),
    ],
)
async def test_filters_select_from_the_recording(stand_in, request_, expected):
    assert await names(stand_in, request_) == expected


@pytest.mark.parametrize(
    "query",
    [
        "colour=red",
        "name__icontains=leaf",
        "name=",
        "status=Offline",
        "site=nowhere",
        "site_id=999",
        "position=high",
        "has_primary_ip=no",
        "name__regex=(",
        "cf_nosuch=1",
        "created_by_request=1",
        "ordering=bogus",
        "limit=many",
        "start=5",
    ],
)
async def test_a_parameter_that_it_cannot_apply_is_refused_by_name(stand_in, query):
    reply = await stand_in.get(f"dcim/devices/?{query}")
    assert (reply.status_code, list(reply.json())) == (400, [query.partition("=")[0]])


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("schema/", 404),
        ("dcim/devices/999/", 404),
        ("users/users/", 403),
        ("core/jobs/", 400),
        ("ipam/prefixes/1/available-ips/", 400),
    ],
)
async def test_what_was_not_recorded_is_not_made_up(stand_in, path, status):
    assert (await stand_in.get(path)).status_code == status


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
async def test_nothing_can_be_written(stand_in, method):
    assert (await stand_in.request(method, "dcim/devices/1/", json={"name": "x"})).status_code == 405


async def test_next_links_lead_through_every_object_once(stand_in):
    link, seen = "dcim/devices/?fields=id&limit=25", []
    while link:
        page = (await stand_in.get(link)).json()
        link, seen = page["next"], seen + page["results"]
    assert len({item["id"] for item in seen}) == len(seen) == page["count"] == 67


async def test_a_link_in_a_reply_says_that_this_is_the_sample(assistant, stand_in):
    page = await stand_in.get((await assistant.ask("ams-leaf-01")).link)
    assert page.status_code == 200
    assert "sample estate" in page.text


def test_the_history_is_recent_on_any_day():
    now = datetime(2031, 3, 4, 12, tzinfo=UTC)
    objects = Recording.read(now).objects
    newest = datetime.fromisoformat(objects["core.objectchange"][0]["time"])
    assert newest.replace(microsecond=0) == now - timedelta(minutes=10)
    assert objects["extras.journalentry"][0]["display"] == "2031-03-04 11:35 (Danger)"


def test_the_recording_names_no_server_or_token():
    text = gzip.decompress(recording.FILE.read_bytes()).decode()
    assert [word for word in ("127.0.0.1", "localhost", "nbt_", '"password"') if word in text] == []


def test_a_recording_of_another_format_is_refused(monkeypatch):
    monkeypatch.setattr(recording, "FORMAT", recording.FORMAT + 1)
    with pytest.raises(SettingsError, match="another version"):
        Recording.read(datetime.now(UTC))


async def test_the_sample_replaces_the_users_netbox_and_keeps_their_runbooks(tmp_path):
    own = Settings(
        netbox_mcp_url="http://127.0.0.1:9/mcp",
        netbox_token="own",
        public_url="http://127.0.0.1:9",
        runbooks_dir=tmp_path,
    )
    async with sample_netbox(own) as settings:
        assert settings.netbox_url.startswith("http://127.0.0.1:")
        assert settings.netbox_token.get_secret_value() != "own"
        assert (settings.external_server, settings.public_url, settings.runbooks_dir) == (False, None, tmp_path)
    async with httpx2.AsyncClient(trust_env=False) as http:
        with pytest.raises(httpx2.ConnectError):
            await http.get(settings.netbox_url)
