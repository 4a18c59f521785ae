"""A permission that is granted or withdrawn counts within a minute, whatever is cached or stored."""

from contextlib import AsyncExitStack
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from bot.sample import sample_netbox
from bot.sample.recording import Recording
from orchestration.assistant import open_assistant
from orchestration.netbox.schema.condensed import bundled_schema
from orchestration.settings import Settings
from tests.truth import visible_text

DEVICE, TENANT, CUSTOM_FIELD = "dcim.device", "tenancy.tenant", "extras.customfield"
PERMISSION = "users.objectpermission"
# How the token's user holds the permission, which decides how much of it NetBox shows to the token.
DIRECTLY, BY_A_GROUP, UNSEEN = ("directly", "by a group, and may list permissions", "by a group")


class Estate:
    """The sample estate with an admin, and a bot on it. Like NetBox, it logs no change of a permission."""

    def __init__(self, recording, holding, clock):
        self.recording, self.holding, self.clock = recording, holding, clock
        self.devices = recording.objects[DEVICE]
        self.settings = self.assistant = None
        self.running = AsyncExitStack()
        self.permit()

    def permit(self, *, without=(), hiding=()):
        """Every type but those in `without`, and every device but those in `hiding`."""
        recording, view = self.recording, {"enabled": True, "actions": ["view"], "groups": [{"id": 7}], "users": []}
        recording.forbidden[:] = [*without, *([] if self.holding == BY_A_GROUP else [PERMISSION])]
        recording.objects[DEVICE] = [one for one in self.devices if one["id"] not in hiding]
        whole = bundled_schema().types.keys() - {*recording.forbidden, *([DEVICE] if hiding else [])}
        held = [view | {"id": 1, "object_types": list(whole), "constraints": None}]
        held += [view | {"id": 2, "object_types": [DEVICE], "constraints": {"tenant": 1}}] if hiding else []
        recording.objects[PERMISSION] = held
        own = [{name: one[name] for name in ("id", "enabled", "actions", "object_types")} for one in held]
        user = {"permissions": own} if self.holding == DIRECTLY else {"permissions": [], "groups": [{"id": 7}]}
        recording.replies["authentication-check"] = user

    def id_of(self, name, site="Amsterdam"):
        return next(one["id"] for one in self.devices if (one["name"], one["site"]["name"]) == (name, site))

    async def start(self):
        await self.running.aclose()
        self.assistant = await self.running.enter_async_context(open_assistant(self.settings))

    async def a_minute_later(self, restarts=False):
        self.clock.advance(60)
        if restarts:
            await self.start()

    async def ask(self, text, thread=None):
        return await self.assistant.ask(text, thread=thread or text, rows=5)

    def button(self, reply, label):
        return reply.button(next(action for action in reply.actions if label in action.label))

    async def press(self, reply, label, thread):
        return await self.assistant.press(self.button(reply, label), thread=thread, rows=5)


@pytest.fixture
async def estate(holding, clock, monkeypatch):
    estate = Estate(Recording.read(datetime.now(UTC)), holding, clock)
    monkeypatch.setattr("bot.sample.server.Recording", SimpleNamespace(read=lambda _: estate.recording))
    async with sample_netbox(Settings(http_port=0)) as estate.settings, estate.running:
        await estate.start()
        yield estate


@pytest.mark.parametrize(
    ("holding", "restarts"), [(DIRECTLY, False), (DIRECTLY, True), (BY_A_GROUP, True), (UNSEEN, False)]
)
async def test_a_type_is_withdrawn_and_granted_within_a_minute(estate, restarts):
    questions = ("list tenants", "serial of ams-leaf-01", "devices with support plan 24x7")
    before = [await estate.ask(text) for text in questions]
    assert [reply.kind for reply in before] == ["answer"] * 3

    estate.permit(without=[TENANT, DEVICE, CUSTOM_FIELD])
    await estate.a_minute_later(restarts)
    for text in questions:
        reply = await estate.ask(text)
        assert reply.kind in ("error", "unsure"), reply.text
        assert "token may not" in reply.text

    estate.permit()
    await estate.a_minute_later(restarts)
    assert [visible_text(await estate.ask(text)) for text in questions] == list(map(visible_text, before))


@pytest.mark.parametrize(("holding", "restarts"), [(DIRECTLY, True), (UNSEEN, False)])
async def test_an_object_that_a_new_constraint_hides_is_gone_from_names_threads_and_buttons(estate, restarts):
    impact = await estate.ask("what if ams-pdu-03 fails?", "impact")
    await estate.ask("ams-pdu-03", "subject")
    choice = await estate.ask("serial of ups-01", "choice")
    first_page = await estate.ask("pdus in Amsterdam", "list")
    assert "ams-pdu-06" in visible_text(await estate.press(first_page, "Next", "list"))
    assert "ams-backup-01" in (await estate.ask("ams-bakup-01")).text

    hidden = [*map(estate.id_of, ("ams-pdu-03", "ams-pdu-06", "ams-backup-01")), estate.id_of("ups-01", "Malmö")]
    estate.permit(hiding=hidden)
    await estate.a_minute_later(restarts)

    assert "ams-backup-01" not in (await estate.ask("ams-bakup-01", "anew")).text
    assert "ams-pdu-06" not in visible_text(await estate.press(first_page, "Next", "list"))
    file = await estate.assistant.export(estate.button(first_page, "CSV"))
    assert b"ams-pdu-06" not in file.content
    assert "that this token can see" in file.notes[0]
    for reply in (
        await estate.press(impact, "Next", "impact"),
        await estate.ask("what is its serial?", "subject"),
        await estate.press(choice, "Malmö", "choice"),
    ):
        assert (reply.kind, "this token can see" in reply.headline) == ("not_found", True), reply.text


@pytest.mark.parametrize("holding", [UNSEEN])
async def test_a_namesake_that_comes_into_view_is_offered(estate):
    estate.permit(hiding=[estate.id_of("ups-01", "Malmö")])
    assert (await estate.ask("serial of ups-01")).kind == "answer"
    estate.permit()
    await estate.a_minute_later()
    assert (await estate.ask("serial of ups-01")).kind == "clarify"


@pytest.mark.parametrize("holding", [DIRECTLY])
async def test_none_free_and_harmless_are_not_claimed_beyond_what_the_token_sees(estate):
    estate.permit(hiding=[estate.id_of("ams-leaf-05")])
    for text in ("inventory devices", "free units in R102", "what if ams-pdu-03 fails?", "racks with no devices"):
        assert (await estate.ask(text)).headline.endswith("as far as this token can see."), text
    assert (await estate.ask("how many sites are there?")).notes == []


@pytest.mark.parametrize("holding", [DIRECTLY, UNSEEN])
async def test_one_refusal_by_a_proxy_while_names_load_is_not_remembered(estate):
    estate.recording.forbidden.append(DEVICE)
    await estate.assistant.warm_up()
    estate.permit()
    await estate.a_minute_later(restarts=True)
    assert "AR7Q2K9X41" in (await estate.ask("serial of ams-leaf-01")).headline


@pytest.mark.parametrize(("holding", "requests"), [(DIRECTLY, 0), (BY_A_GROUP, 0), (UNSEEN, 2)])
async def test_unchanged_permissions_cost_a_repeat_at_most_the_names_that_it_uses(estate, requests):
    await estate.ask("how many devices are in Chicago?")
    estate.clock.advance(200)
    await estate.start()
    assert (await estate.ask("how many devices are in Chicago?")).usage.tool_calls == requests
