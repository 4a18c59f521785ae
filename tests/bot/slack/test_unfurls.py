"""A pasted link shows its object's card, only where a question about it would be answered in the open."""

import pytest
from pydantic import SecretStr

from bot.slack_standin import CHANNEL, USER, Channel, User
from orchestration.objects.links import links_in
from orchestration.settings import Settings
from orchestration.state.vault import TokenVault
from tests.bot.slack.driving import audited, office, shown

ROOT = "https://netbox.example.com"
KEY = SecretStr("k" * 32)


def link_to(device):
    return f"{ROOT}/dcim/devices/{device['id']}/"


async def unfurls_of(slack, text, **where):
    slack.unfurl_domains.add("example.com")
    message = await slack.say(text, **where)
    await slack.idle()
    return message.unfurls


@pytest.mark.parametrize(
    ("link", "is_to_an_object"),
    [
        ("https://nb.example.com/netbox/dcim/devices/12/", True),
        ("http://NB.example.com:80/netbox/dcim/devices/12", True),
        ("https://nb.example.com/netbox/dcim/devices/12/interfaces/?sort=name#top", True),
        ("https://nb.example.com/netbox/api/plugins/bgp/session/3/", True),
        ("http://inside:8000/ipam/ip-addresses/7/", True),
        ("https://nb.example.com/netbox/dcim/devices/?site_id=1", False),
        ("https://nb.example.com/netbox/dcim/devices/add/", False),
        ("https://nb.example.com/netbox/dcim/devices/12/?_branch=a1b2", False),
        ("https://nb.example.com/netbox-test/dcim/devices/12/", False),
        ("https://nb.example.com/dcim/devices/12/", False),
        ("https://nb.example.com:8443/netbox/dcim/devices/12/", False),
        ("https://test.nb.example.com/netbox/dcim/devices/12/", False),
        ("https://nb.example.com@other.example/netbox/dcim/devices/12/", False),
        ("https://nb.example.com:port/netbox/dcim/devices/12/", False),
    ],
)
def test_only_a_link_to_one_object_of_this_netbox_counts(link, is_to_an_object):
    settings = Settings(public_url="https://nb.example.com/netbox", netbox_url="http://inside:8000")
    assert bool(links_in(link, settings)) == is_to_an_object


async def test_links_to_objects_unfurl_and_are_audited_and_others_are_left_alone(sample):
    device = sample.device
    site = f"{ROOT}/dcim/sites/{device['site']['id']}/?a=1&b=2"
    others = f"{ROOT}/dcim/devices/999999/ {ROOT}/dcim/devices/ https://lab.example.com/dcim/devices/1/"
    async with office(sample.settings, public_url=ROOT) as slack:
        unfurls = await unfurls_of(slack, f"see {link_to(device)}, {site} and {others}")
        assert list(unfurls) == [link_to(device), site]
        assert all(fact in shown(unfurls[link_to(device)]) for fact in (device["name"], device["rack"]["name"]))
        assert shown(unfurls[site]).startswith(device["site"]["name"])
        assert await unfurls_of(slack, site, channel=slack.dm_channel())
        assert await unfurls_of(slack, f"{ROOT}/circuits/circuit-terminations/1/")  # which has no name
        assert not await unfurls_of(slack, f"{ROOT}/dcim/gadgets/1/")
        assert (USER, f"[Link: {site}]") in [(record.user, record.question) for record in await audited(slack)]
        assert not slack.api.rejections


async def test_a_link_sent_as_the_question_gets_the_whole_card_and_becomes_the_subject(sample):
    device = sample.device
    async with office(sample.settings, public_url=ROOT) as slack:
        card = await slack.answer(slack.mention(link_to(device)))
        assert "Interfaces" in slack.labels(card.blocks)
        serial = shown(await slack.answer(slack.say("what is its serial?", under=card)))
        assert f"{device['name']}: {device['serial']}" in serial


async def test_nothing_unfurls_and_nothing_is_said_where_a_question_would_not_be_answered_openly(sample):
    link = link_to(sample.device)
    places = [
        Channel("C0SHARED", "shared", shared=True),
        Channel("C0OUT", "without the bot", has_bot=False),
        Channel("D0PAIR", "two people", "im", has_bot=False),
    ]
    async with office(sample.settings, public_url=ROOT) as slack:
        for place in places:
            assert not await unfurls_of(slack, link, channel=slack.add_channel(place))
        for person in (User("U0GUEST", "g", "guest"), User("U0PARTNER", "p", "external"), User("U0MON", "m", "bot")):
            assert not await unfurls_of(slack, link, user=slack.add_user(person))
        await slack.outcome(slack.draft(link))
        assert not [method for method in slack.api.calls if method.startswith("chat.")]


async def test_a_personal_token_unfurls_only_in_its_owners_direct_messages(sample):
    link = link_to(sample.device)
    async with office(sample.settings, public_url=ROOT, require_login=True, encryption_key=KEY) as slack:
        await TokenVault(slack.bot.assistant.store, slack.bot.assistant.settings).link(
            USER, sample.settings.netbox_token
        )
        assert not await unfurls_of(slack, link)
        assert await unfurls_of(slack, link, channel=slack.dm_channel())


async def test_links_count_towards_the_limit_in_silence(sample):
    async with office(sample.settings, public_url=ROOT, user_questions_per_hour=1) as slack:
        assert [bool(await unfurls_of(slack, link_to(sample.device))) for _ in range(2)] == [True, False]
        assert len(slack.messages) == 2


async def test_a_missing_scope_is_told_once_to_whoever_pasted(sample):
    async with office(sample.settings, public_url=ROOT) as slack:
        slack.api.scopes.remove("links:write")
        for _ in range(2):
            await unfurls_of(slack, link_to(sample.device))
        assert ["links:write" in message.text for message in slack.messages if message.visible_to == USER] == [True]


@pytest.mark.lab
async def test_a_channels_token_unfurls_only_what_it_may_see(lab, lab_estate):
    theirs = next(d for d in lab_estate.devices if "Dunder" in str(d["tenant"]))
    hidden = next(d for d in lab_estate.devices if "Dunder" not in str(d["tenant"]))
    tokens = {CHANNEL: SecretStr(lab["LAB_TOKEN_ONE_TENANT"])}
    async with office(lab_estate.settings, public_url=ROOT, channel_tokens=tokens) as slack:
        both = f"{link_to(theirs)} {link_to(hidden)}"
        assert len(await unfurls_of(slack, both, channel=slack.dm_channel())) == 2
        assert list(await unfurls_of(slack, both)) == [link_to(theirs)]
