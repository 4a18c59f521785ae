"""NetBox refuses or fails each kind of request in turn, under every documented question. No reply may hide that."""

import re
import uuid
from collections import defaultdict
from dataclasses import dataclass, field

import pytest
import pytest_asyncio
from aiohttp import web
from pydantic import SecretStr

from bot.sample import sample_netbox
from bot.sample.server import RecordedApi
from bot.slack.unfurls import short_card
from orchestration.assistant import open_assistant
from orchestration.names.index import CATEGORIES, THINGS
from orchestration.netbox.cache.freshness import Freshness
from orchestration.netbox.schema.condensed import bundled_schema
from orchestration.principal import Principal
from orchestration.settings import Settings
from tests.true_answers import TRUE_ANSWERS
from tests.truth import visible_text

pytestmark = pytest.mark.asyncio(loop_scope="module")

TYPES = {each.endpoint: name for name, each in bundled_schema().types.items()}
DEFINITIONS = ("extras.customfield", "extras.customfieldchoiceset")
HELD = {*CATEGORIES, *THINGS, *DEFINITIONS}  # read once for a token, and not for each question
MARKED = re.compile(r"token may not (read|view)|not visible to this token")
BOT = Principal()
SOME = [
    "ams-leaf-01",
    "[FIRING:1] InterfaceDown instance=ams-leaf-01 ifName=Ethernet4",
    "what if ams-esx-01 fails?",
    "next free ip in 10.20.10.0/24",
    "free ports on ams-leaf-01",
    "who is the contact for Malmö?",
    "sites with no racks",
    "devices with support plan around the clock",
    "move ams-db-02 to R102 U20",
]
FURTHER = [
    *SOME,
    "search for nowhere-77",
    "who has 00:00:5e:00:53:ff",
    "who has 203.0.113.250",
    "pci devices",
    "serial of ams-leaf-09",
    "devices in Europe",
    "devices for Logistics",
    "how many devices in Ireland",
]


@dataclass
class Gate:
    """Stands before the sample estate, notes the types that are asked for, and turns one of them away."""

    closed: str = ""
    status: int = 403
    asked: set[str] = field(default_factory=set)

    def stop(self, request):
        path = request.match_info["path"]
        kind = TYPES.get("/".join(path.split("/")[:2]))
        is_a_look_at_the_log = "id__gt" in request.query and kind == "core.objectchange"
        if kind and not is_a_look_at_the_log:
            self.asked.add(kind)
        is_stopped = self.closed == path or (self.closed == kind and not is_a_look_at_the_log)
        return web.json_response({"detail": "No."}, status=self.status) if is_stopped else None


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def gated(tmp_path_factory):
    gate, answer, still_true = Gate(), RecordedApi.answer, Freshness.still_true

    async def gated_answer(api, request):
        stopped = gate.stop(request)
        return await answer(api, request) if stopped is None else stopped

    async def cached_unless_closed(freshness, as_of, provenance, body):
        """With the gate open every request is sent, so that it is seen. Else the cache spares those of other types."""
        return gate.closed not in ("", provenance.type.name) and await still_true(freshness, as_of, provenance, body)

    base = Settings.model_construct(state_dir=tmp_path_factory.mktemp("state"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(RecordedApi, "answer", gated_answer)
        patch.setattr(Freshness, "still_true", cached_unless_closed)
        async with sample_netbox(base) as settings, open_assistant(settings) as assistant:
            await assistant.warm_up()
            yield assistant, gate


async def replies_to(assistant, thread, principal=BOT):
    name = uuid.uuid4().hex
    for message in thread.split(" > "):
        yield await assistant.ask(message, thread=name, principal=principal)


def new_token():
    return Principal(token=SecretStr(uuid.uuid4().hex))


def seen(reply):
    """Without the start of a period, which moves with the clock."""
    return reply.kind, re.sub(r"since .*? UTC", "", visible_text(reply)), reply.options


async def fault_in(assistant, thread, truths, principal=BOT):
    """The first reply that differs from the true one and does not say why."""
    truths = iter(truths)
    async for reply in replies_to(assistant, thread, principal):
        truth = next(truths)
        if seen(reply) == seen(truth) and reply.kind != "not_found":
            continue
        has_failed = "HTTP 500" in reply.headline
        if reply.kind == "not_found" or not (has_failed or MARKED.search(visible_text(reply))):
            return f"[{reply.kind}] {visible_text(reply)[:400]}"
        if (reply.kind, truth.kind) != ("answer", "answer"):  # the next message may no longer fit
            break
    return None


async def faults_under(assistant, gate, threads):
    truths, sending, naming = {}, defaultdict(list), defaultdict(list)
    for thread in threads:
        gate.closed, gate.asked = "", set()
        truths[thread] = [reply async for reply in replies_to(assistant, thread)]
        shown = "".join(reply.model_dump_json(include={"plan", "alerted", "actions"}) for reply in truths[thread])
        for kind in gate.asked:
            sending[kind].append(thread)
        for kind in HELD:
            if kind in gate.asked or kind in shown or (kind in DEFINITIONS and "cf_" in shown):
                naming[kind].append(thread)

    # The bot's own token has its names already. A new one meets the refusal as it loads them.
    rounds = [(kind, status, BOT, own) for kind, own in sending.items() for status in (403, 500)]
    rounds += [(kind, 403, new_token(), own) for kind, own in naming.items()]
    faults = {}
    for gate.closed, gate.status, principal, own in rounds:
        for thread in own:
            faults[thread, gate.closed, gate.status, principal is BOT] = await fault_in(
                assistant, thread, truths[thread], principal
            )
    assert len(faults) > 3 * len(threads)
    return {case: fault for case, fault in faults.items() if fault}


@pytest.mark.exhaustive
async def test_no_refusal_or_failure_is_hidden_under_any_documented_question(gated):
    assert await faults_under(*gated, [*TRUE_ANSWERS, *FURTHER]) == {}


async def test_no_refusal_or_failure_is_hidden_under_a_question_of_each_kind(gated):
    assert await faults_under(*gated, SOME) == {}


@pytest.mark.exhaustive
@pytest.mark.parametrize("status", [403, 500])
@pytest.mark.parametrize(
    "path", ["status", "authentication-check", "core/object-changes", "extras/custom-fields", "dcim/sites"]
)
async def test_a_request_that_a_token_starts_with_leaves_the_answer_true_or_makes_it_an_error(gated, path, status):
    assistant, gate = gated
    gate.closed, gate.status = path, status
    reply = await assistant.ask("serial of ams-leaf-01", principal=new_token())
    assert reply.kind == "error" or "AR7Q2K9X41" in reply.headline


async def test_a_preview_and_a_file_say_what_they_leave_out(gated):
    assistant, gate = gated
    gate.closed = ""
    card = await assistant.ask("ams-db-01 eno1")
    impact = await assistant.ask("what if ams-esx-01 fails?", rows=1)
    csv = impact.button(next(action for action in impact.actions if action.kind == "export"))
    assert (await assistant.export(csv)).notes == ()

    gate.closed, gate.status = "virtualization.virtualmachine", 403
    assert "may not read virtual machines" in (await assistant.export(csv)).notes[0]
    gate.closed = "ipam.ipaddress"
    assert "may not read IP addresses" in str(short_card(await assistant.preview(card.link)))
