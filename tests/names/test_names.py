"""The name index follows NetBox, survives a restart, and holds a question up only when it may be wrong."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from pydantic import SecretStr

from orchestration.assistant import open_assistant
from orchestration.names import index, keeper
from orchestration.netbox.schema.condensed import bundled_schema
from orchestration.principal import Principal
from orchestration.settings import Settings
from tests.netbox.standin import TOKEN, VIEW_EVERYTHING, device

pytestmark = pytest.mark.usefixtures("clock")

HOURS = 3 * 3600
BOT = Principal()
BOTH = {"dcim/sites", "dcim/devices"}


@pytest.fixture(autouse=True)
def every_indexed_type(standin, monkeypatch):
    types = [*index.CATEGORIES, *index.THINGS]
    standin.tables = {bundled_schema().types[name].endpoint: [] for name in types} | standin.tables
    standin.permissions = [VIEW_EVERYTHING | {"object_types": [*types, "core.objectchange"]}]
    monkeypatch.setattr(keeper, "RENEWAL_DELAY_SECONDS", 1000)


@pytest.fixture
def bot(standin):
    """`async with bot() as count`; `await count(site)` gives the reply's kind and the lists that were read whole."""

    @asynccontextmanager
    async def started(**values):
        async with open_assistant(Settings(netbox_url=standin.url, netbox_token=TOKEN, **values)) as assistant:

            async def count(site="Site 1", principal=BOT):
                standin.requests.clear()
                reply = await assistant.ask(f"how many devices are at {site}?", principal=principal)
                return reply.kind, lists_read(standin)

            yield count

    return started


def lists_read(standin):
    asked = [request for request in standin.requests if "site_id" not in request.query]
    return {request.match_info["path"] for request in asked} & BOTH


@pytest.mark.parametrize(
    ("type", "values", "read"),
    [
        ("dcim.site", {"description": "x"}, set()),
        ("dcim.device", {"status": "offline"}, set()),
        ("dcim.device", {"name": "x"}, {"dcim/devices"}),
        ("dcim.rack", {"facility_id": "x"}, {"dcim/devices"}),
        ("dcim.site", {"slug": "x"}, BOTH),
        ("dcim.interface", {"name": "x"}, set()),
    ],
)
@pytest.mark.parametrize("restarts", [False, True])
async def test_an_edit_reloads_only_the_names_that_it_can_alter(standin, bot, clock, type, values, read, restarts):
    standin.tables |= {"dcim/racks": [{"id": 1, "name": "A01"}], "dcim/interfaces": [{"id": 1, "name": "eth0"}]}
    async with bot() as count:
        assert await count() == ("answer", BOTH)
        standin.edit(type, 1, **values)
        clock.advance(5)
        if not restarts:
            assert await count() == ("answer", read)
            return
    # A new process learns only the types of the changes that it missed.
    async with bot() as count:
        assert await count() == ("answer", {"dcim.site": BOTH, "dcim.interface": set()}.get(type, {"dcim/devices"}))


async def test_a_renamed_site_is_known_by_its_new_name_alone_within_five_seconds(standin, bot, clock):
    async with bot() as count:
        await count()
        standin.edit("dcim.site", 1, name="Porto")
        clock.advance(5)
        assert (await count("Porto"))[0] == "answer"
        assert (await count("Site 1"))[0] != "answer"


async def test_names_that_the_log_vouches_for_are_used_at_once_and_renewed_behind(standin, bot, clock, monkeypatch):
    async with bot() as count:
        await count()
    clock.advance(HOURS)
    async with bot() as count:
        assert await count() == ("answer", set())
    monkeypatch.setattr(keeper, "RENEWAL_DELAY_SECONDS", 0)
    async with bot() as count, asyncio.timeout(30):
        await count()
        while lists_read(standin) != BOTH:  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def test_a_name_that_was_added_without_a_log_entry_is_not_denied_from_overdue_names(standin, bot, clock):
    async with bot() as count:
        await count()
        standin.tables["dcim/sites"].append({"id": 4, "name": "Porto"})
        clock.advance(HOURS)
        assert await count("Porto") == ("answer", BOTH)


@pytest.mark.parametrize("cause", ["may not see all changes", "sees no changes", "a day old", "a flood", "no cache"])
async def test_a_question_waits_for_names_that_nothing_vouches_for(standin, bot, clock, cause):
    if cause == "may not see all changes":
        standin.permissions = None
    if cause == "sees no changes":
        standin.forbidden.add("core/object-changes")
    values = {"cache_mb": 0} if cause == "no cache" else {}
    async with bot(**values) as count:
        await count()
    for id in range(1000, 2001) if cause == "a flood" else ():
        standin.log_change("ipam.vlan", 1, None, {"vid": 1}, id=id)
    clock.advance(25 * 3600 if cause == "a day old" else HOURS)
    async with bot(**values) as count:
        assert await count() == ("answer", BOTH)


async def test_stored_names_serve_no_other_token(standin, bot):
    standin.tokens.add("Token other")
    async with bot() as count:
        await count()
        assert await count(principal=Principal(token=SecretStr("other"))) == ("answer", BOTH)


async def test_a_type_that_outgrows_the_index_is_looked_up_live_and_no_longer_reloaded(
    standin, bot, clock, monkeypatch
):
    monkeypatch.setattr(index, "_MOST_THINGS", 6)
    async with bot() as count:
        await count()
        for id, read in ((7, {"dcim/devices"}), (8, set())):
            standin.tables["dcim/devices"].append(device(id))
            standin.log_change("dcim.device", id, None, device(id))
            clock.advance(5)
            assert await count() == ("answer", read)
