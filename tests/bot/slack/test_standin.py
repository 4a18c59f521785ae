"""The stand-in behaves as Slack is documented to, seen through Slack's own client."""

import aiohttp
import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.slack_standin import BOT, CHANNEL, USER, Channel, SlackStandIn


@pytest.fixture
async def slack():
    async with SlackStandIn() as standin:
        yield standin


@pytest.fixture
def client(slack):
    return AsyncWebClient(slack.environment["SLACK_BOT_TOKEN"], base_url=slack.environment["SLACK_API_URL"])


@pytest.fixture
async def socket(slack, client):
    url = (await client.apps_connections_open(app_token=slack.environment["SLACK_APP_TOKEN"]))["url"]
    async with aiohttp.ClientSession() as session, session.ws_connect(url) as connection:
        assert (await connection.receive_json())["type"] == "hello"
        yield connection


async def error_of(call):
    with pytest.raises(SlackApiError) as raised:
        await call
    return raised.value.response["error"]


def plain(text):
    return {"type": "plain_text", "text": text}


def section(text):
    return {"type": "section", "text": plain(text)}


def table(*rows, **extra):
    return {"type": "table", "rows": [[{"type": "raw_text", "text": text} for text in row] for row in rows], **extra}


def actions(*elements):
    return {"type": "actions", "elements": list(elements)}


def button(label="a", action_id="a"):
    return {"type": "button", "text": plain(label), "action_id": action_id}


def menu(size):
    options = [{"text": plain("a"), "value": str(index)} for index in range(size)]
    return {"type": "static_select", "action_id": "a", "options": options}


@pytest.mark.parametrize(
    "blocks",
    [
        [section("a")] * 51,
        [section("")],
        [section("a" * 3001)],
        [{"type": "header", "text": plain("a" * 151)}],
        [{"type": "context", "elements": [plain("a")] * 11}],
        [{"type": "alert", "text": plain("a")}],
        [actions(button("a" * 76))],
        [actions(button(), button())],
        [actions(*(button(action_id=str(index)) for index in range(26)))],
        [actions(menu(101))],
        [table(["a"], [""])],
        [table(*[["a"]] * 101)],
        [table(["a"] * 21)],
        [table(["a" * 10_001])],
        [table(["a"], column_settings=[None])],
        [table(["a"]), table(["a"])],
    ],
)
async def test_blocks_past_a_limit_are_rejected(client, blocks):
    assert await error_of(client.chat_postMessage(channel=CHANNEL, text="a", blocks=blocks)) == "invalid_blocks"


async def test_oversized_messages_are_rejected(client):
    blocks = [section("a" * 3000)] * 5
    assert await error_of(client.chat_postMessage(channel=CHANNEL, text="a", blocks=blocks)) == "msg_blocks_too_long"
    posted = await client.chat_postMessage(channel=CHANNEL, text="a")
    assert await error_of(client.chat_update(channel=CHANNEL, ts=posted["ts"], text="a" * 4001)) == "msg_too_long"


async def test_calls_need_membership_and_scopes(slack, client):
    public = slack.add_channel(Channel("C1", "one", has_bot=False))
    private = slack.add_channel(Channel("C2", "two", "private", has_bot=False))
    assert await error_of(client.chat_postMessage(channel=public, text="a")) == "not_in_channel"
    assert await error_of(client.chat_postMessage(channel=private, text="a")) == "channel_not_found"
    slack.api.scopes.remove("users:read")
    assert await error_of(client.users_info(user=USER)) == "missing_scope"


async def test_typed_text_is_rewritten(slack):
    message = await slack.mention("is sw1.example.com in R&D <lab>? 00:ab:00")
    assert message.text == f"<@{BOT}> is <http://sw1.example.com|sw1.example.com> in R&amp;D &lt;lab&gt;? 00:ab:00"
    assert {"type": "emoji", "name": "ab"} in message.blocks[0]["elements"][0]["elements"]


async def test_a_sockets_url_works_once(slack, client):
    url = (await client.apps_connections_open(app_token=slack.environment["SLACK_APP_TOKEN"]))["url"]
    async with aiohttp.ClientSession() as session:
        await (await session.ws_connect(url)).close()
        with pytest.raises(aiohttp.WSServerHandshakeError):
            await session.ws_connect(url)


async def test_a_mention_arrives_as_two_events(slack, socket):
    await slack.mention("sw1")
    assert [(await socket.receive_json())["payload"]["event"]["type"] for _ in range(2)] == ["app_mention", "message"]


async def test_an_event_is_retried_until_it_is_acknowledged(slack, socket):
    slack.sockets.ack_timeout = 0.01
    message = await slack.say("hello")
    first = await socket.receive_json()
    slack.sockets.ack_timeout = 10
    second = await socket.receive_json()
    assert (first["retry_attempt"], second["retry_attempt"], second["payload"]) == (0, 1, first["payload"])
    assert not message.acknowledged
    await socket.send_json({"envelope_id": second["envelope_id"]})
    assert await slack.wait_for(lambda: message.acknowledged)


async def test_an_upload_becomes_a_message_with_its_file(slack, client):
    await client.files_upload_v2(channel=CHANNEL, filename="a.csv", content=b"a,b")
    assert slack.files[slack.messages[-1].files[0]].content == b"a,b"
