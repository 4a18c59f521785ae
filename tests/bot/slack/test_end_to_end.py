"""Each way in and each button: over a WebSocket, through the graph and MCP, to the sample estate and to the lab."""

import copy
from contextlib import nullcontext

import pytest
import pytest_asyncio
from pydantic import SecretStr

from bot.sample import sample_netbox
from bot.slack_standin import CHANNEL, USER, Channel, Message, User
from bot.slack_standin.workspace import nodes
from orchestration.settings import Settings
from tests.bot.slack.driving import csv_rows, first_column, menu, office, read_estate, shown

# One bot serves all these tests, because a real NetBox takes seconds to warm it up.
pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(
    scope="module", loop_scope="module", params=["sample", pytest.param("lab", marks=pytest.mark.lab)]
)
async def estate(request, tmp_path_factory):
    settings = Settings.model_construct(state_dir=tmp_path_factory.mktemp("state"), user_questions_per_hour=1000)
    if request.param == "lab":
        lab = request.getfixturevalue("lab")
        settings.netbox_url, settings.netbox_token = lab["NETBOX_URL"], SecretStr(lab["NETBOX_TOKEN"])
    async with nullcontext(settings) if request.param == "lab" else sample_netbox(settings) as settings:
        yield await read_estate(settings)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def slack(estate):
    async with office(estate.settings) as running:
        yield running


@pytest.fixture(autouse=True)
def slack_accepts_everything(slack):
    slack.api.rejections.clear()
    yield
    assert not [problem for problem in slack.api.rejections if "channel_not_found" not in problem]


async def test_a_mention_and_a_direct_message_are_answered_once_in_their_threads(slack, estate):
    device = estate.device
    for ask in (slack.mention, slack.dm):
        question = await ask(f"what’s the serial of `{device['name']}`?")
        await slack.idle()
        slack.announce(question)
        slack.announce(question, edited=True)
        await slack.idle()
        _, answer = slack.thread(question)
        assert device["serial"] in shown(answer.blocks[0])


async def test_a_command_posts_one_message_whose_thread_takes_follow_ups(slack, estate):
    device = estate.device
    answer = await slack.answer(slack.command(f"serial of {device['name']}"))
    assert (answer.channel, answer.thread_ts, answer.visible_to) == (CHANNEL, None, None)
    assert answer.edits == 0  # an edit would notify nobody
    assert f"serial of {device['name']}" in shown(answer.blocks[0])
    assert device["serial"] in shown(answer.blocks[1])
    follow_up = await slack.answer(slack.say("which rack is it in?", under=answer))
    assert follow_up.thread_ts == answer.ts
    assert device["rack"]["name"] in shown(follow_up.blocks[0])


async def test_a_command_is_private_on_request_and_where_the_bot_cannot_post(slack, estate):
    question = f"serial of {estate.device['name']}"
    places = [Channel("C1", "a", has_bot=False), Channel("C2", "b", "private", has_bot=False)]
    places += [Channel("C3", "c", "mpim", has_bot=False), Channel("D4", "d", "im", has_bot=False)]
    commands = [(f"Private {question}", CHANNEL), *((question, slack.add_channel(place)) for place in places)]
    for text, channel in commands:
        answer = await slack.answer(slack.command(text, channel=channel))
        assert (answer.channel, answer.visible_to) == (channel, USER)
        assert estate.device["serial"] in shown(answer)


async def test_help_and_app_home_offer_examples_that_work(slack, estate):
    help_message = await slack.answer(slack.command())
    example = next(node for node in nodes(help_message.blocks) if node.get("action_id", "").startswith("ask"))
    answer = await slack.answer(slack.interact(help_message, example["action_id"]))
    assert help_message.visible_to == answer.visible_to == USER
    assert "Open in NetBox" in shown(answer)

    await slack.outcome(slack.open_home())
    answer = await slack.answer(slack.click(None, "Ask"))
    assert answer.channel == slack.dm_channel()
    assert "Open in NetBox" in shown(answer)
    assert "Status of" in shown(await slack.answer(slack.say("what is its status?", under=answer)))


async def test_a_follow_up_sent_before_the_answer_is_answered_after_it(slack, estate):
    device = estate.device
    question = await slack.mention(f"serial of {device['name']}")
    first, second = await slack.outcome(slack.say("which rack is it in?", under=question))
    assert device["serial"] in shown(first.blocks[0])
    assert device["rack"]["name"] in shown(second.blocks[0])


async def test_an_alert_is_looked_up_from_a_mention_a_shortcut_or_a_forward(slack, estate):
    device = estate.device
    attachment = {"title": "[FIRING:1] HostDown", "fields": [{"title": "instance", "value": device["name"]}]}
    monitor = slack.add_user(User("U0MON", "alertmanager", "bot"))
    outside = slack.add_channel(Channel("C0ALERTS", "alerts", has_bot=False))

    def alert(channel=CHANNEL):
        return slack.send(Message(channel, monitor, "", attachments=[attachment]))

    async def forward():
        blocks = [{"type": "section", "text": {"type": "mrkdwn", "text": f"*HostDown* instance: {device['name']}"}}]
        shared = {"is_share": True, "message_blocks": [{"channel": outside, "message": {"blocks": blocks}}]}
        slack.send(Message(slack.dm_channel(), USER, "", attachments=[shared]))

    first, second = alert(), alert()
    deeds = [slack.mention("", under=first), slack.shortcut(second), slack.shortcut(alert(outside)), forward()]
    answers = [await slack.answer(deed) for deed in deeds]
    assert all(device["site"]["name"] in shown(answer) for answer in answers)
    assert [answer.thread_ts for answer in answers[:2]] == [first.ts, second.ts]
    assert [answer.visible_to for answer in answers] == [None, None, USER, None]


@pytest.mark.parametrize("command", ["list devices", "private list devices"])
async def test_pages_turn_in_place(slack, estate, command):
    page = await slack.answer(slack.command(command))
    first = first_column(page)
    assert f"1–10 of {len(estate.devices)}" in shown(page)
    assert await slack.answer(slack.click(page, "Next")) is page
    assert f"11–20 of {len(estate.devices)}" in shown(page)
    assert first_column(page) != first
    await slack.answer(slack.click(page, "Previous"))
    assert first_column(page) == first
    assert page.visible_to or "list devices" in shown(page.blocks[0])


async def test_a_list_can_be_narrowed_summarised_opened_and_exported(slack, estate):
    page = await slack.answer(slack.mention("list devices"))

    site = next(label for label in menu(page, "Narrow down") if label.startswith("Site: "))
    at_site = [device for device in estate.devices if f"Site: {device['site']['name']}" == site]
    narrowed = await slack.answer(slack.click(page, site))
    assert shown(narrowed).startswith(f"{len(at_site)} device")
    assert narrowed.thread_ts == page.thread_ts

    summary = await slack.answer(slack.click(page, "By site"))
    name = site.removeprefix("Site: ")
    assert f"{name}: {len(at_site)}" in summary.text

    row = menu(page, "Details")[0]
    headline = shown((await slack.answer(slack.click(page, row))).blocks[0])
    name, _, namesakes_site = row.removesuffix(")").partition(" (")
    assert headline.startswith(name) and namesakes_site in headline

    upload = await slack.answer(slack.click(page, "CSV"))
    assert len(csv_rows(slack, upload)) == len(estate.devices)
    assert upload.thread_ts == page.thread_ts


async def test_every_button_of_a_card_gives_an_answer(slack, estate):
    card = await slack.answer(slack.mention(estate.device["name"]))
    labels = slack.labels(card.blocks)
    assert "Interfaces" in labels
    for label in labels:
        answer, *_ = await slack.outcome(slack.click(card, label))
        assert answer.thread_ts == card.thread_ts, label
        assert "⚠️" not in shown(answer.blocks[0]), label


async def test_an_elevation_comes_with_its_picture(slack, estate):
    device = await slack.answer(slack.mention(estate.device["name"]))
    where = f"rack {estate.device['rack']['name']} at {estate.device['site']['name']}"
    rack = await slack.answer(slack.mention(where, under=device))
    answer, picture = await slack.outcome(slack.click(rack, "Elevation"))
    assert estate.device["rack"]["name"] in shown(answer)
    assert slack.files[picture.files[0]].content.startswith(b"\x89PNG")


async def test_a_diagram_comes_with_its_picture(slack, estate):
    answer, picture = await slack.outcome(slack.mention(f"diagram of {estate.device['name']}"))
    assert estate.device["name"] in shown(answer)
    assert slack.files[picture.files[0]].content.startswith(b"\x89PNG")


async def test_a_choice_is_settled_once_and_shows_what_was_chosen(slack, estate):
    device = estate.namesakes[1]
    sam = slack.add_user(User("U0SAM", "sam"))
    question = await slack.answer(slack.mention(f"where is {device['name']}?"))
    as_first_seen = copy.deepcopy(question)
    labels = slack.labels(question.blocks)
    chosen = next(label for label in labels if device["site"]["name"] in label)

    settled, answer = await slack.outcome(slack.click(question, chosen))
    assert settled is question
    assert chosen in shown(settled)
    assert not slack.labels(settled.blocks)
    assert device["site"]["name"] in shown(answer)

    late = await slack.answer(slack.click(as_first_seen, next(x for x in labels if x != chosen), user=sam))
    assert late.visible_to == sam
    assert "settled" in shown(late)


async def test_a_typed_reply_settles_a_choice_and_removes_its_buttons(slack, estate):
    device = estate.namesakes[0]
    question = await slack.answer(slack.mention(f"where is {device['name']}?"))
    settled, answer = await slack.outcome(slack.say(device["site"]["name"], under=question))
    assert (settled, slack.labels(settled.blocks)) == (question, [])
    assert device["site"]["name"] in shown(answer)
