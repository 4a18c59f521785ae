"""Who may see what."""

import json
import logging
import math
from dataclasses import asdict

import pytest
import structlog
from pydantic import SecretStr

from bot.slack import roster
from bot.slack_standin import CHANNEL, USER, Channel, User
from bot.slack_standin.workspace import nodes
from tests.bot.slack.driving import audited, office, shown, stored_bytes

KEY = SecretStr("k" * 32)
COUNT = "how many devices?"
GUEST, PARTNER, SAM = User("U0GUEST", "g", "guest"), User("U0PARTNER", "p", "external"), User("U0SAM", "sam")
SHARED, OTHER = Channel("C0SHARED", "shared", shared=True), Channel("C0OTHER", "other")


def populate(slack):
    for user in (GUEST, PARTNER, SAM):
        slack.add_user(user)
    for channel in (SHARED, OTHER):
        slack.add_channel(channel)
    slack.groups["S0NOC"] = [SAM.id]


async def is_answered(slack, user, channel):
    answer = await slack.answer(
        slack.dm(COUNT, user=user) if channel == "dm" else slack.mention(COUNT, user=user, channel=channel)
    )
    if "Open in NetBox" in shown(answer):
        return True
    assert channel == "dm" or answer.visible_to == user
    return False


async def log_in(slack, token, user=USER):
    """The text of the form once the token has been checked."""
    slack.modals.pop(user, None)
    await slack.command("login", user=user)
    await slack.wait_for(lambda: slack.modals.get(user))
    await slack.submit(token, user=user)
    await slack.wait_for(lambda: "Checking" not in shown(slack.modals[user]), 60)
    return shown(slack.modals[user])


@pytest.mark.parametrize(
    ("changes", "answered", "refused"),
    [
        (
            {},
            [(USER, CHANNEL), (USER, "dm")],
            [(GUEST.id, CHANNEL), (GUEST.id, "dm"), (PARTNER.id, CHANNEL), (USER, SHARED.id)],
        ),
        ({"allow_guests": True}, [(GUEST.id, CHANNEL)], [(PARTNER.id, CHANNEL), (GUEST.id, SHARED.id)]),
        ({"allow_shared_channels": True}, [(USER, SHARED.id)], [(PARTNER.id, SHARED.id)]),
        (
            {"allow_shared_channels": True, "allow_external_users": True},
            [(PARTNER.id, SHARED.id)],
            [(GUEST.id, CHANNEL)],
        ),
        ({"allowed_channels": {CHANNEL}}, [(USER, CHANNEL)], [(USER, OTHER.id), (USER, "dm")]),
        (
            {"allowed_channels": {CHANNEL}, "allowed_users": {USER}},
            [(USER, "dm")],
            [(SAM.id, CHANNEL), (USER, OTHER.id)],
        ),
        ({"allowed_groups": {"S0NOC"}}, [(SAM.id, CHANNEL)], [(USER, CHANNEL)]),
        ({"allowed_groups": {"S0GONE"}, "admins": {USER}}, [(USER, CHANNEL)], [(SAM.id, CHANNEL)]),
    ],
)
async def test_the_settings_decide_who_is_answered_where(sample, changes, answered, refused):
    async with office(sample.settings, **changes) as slack:
        populate(slack)
        slack.api.scopes.add("usergroups:read")
        assert [case for case in answered + refused if await is_answered(slack, *case)] == answered


async def test_a_guest_gets_nothing_by_any_way_in(sample):
    async with office(sample.settings) as slack:
        populate(slack)
        page = await slack.answer(slack.mention("list devices"))
        for deed in [
            slack.click(page, "Next", user=GUEST.id),
            slack.click(page, "CSV", user=GUEST.id),
            slack.click(page, "Wrong", user=GUEST.id),
            slack.command("", user=GUEST.id),
            slack.command(COUNT, user=GUEST.id),
            slack.shortcut(page, user=GUEST.id),
        ]:
            refusal = await slack.answer(deed)
            assert (refusal.visible_to, "guests" in shown(refusal)) == (GUEST.id, True)
        assert not await slack.outcome(slack.say("how many of those?", user=GUEST.id, under=page))
        await slack.outcome(slack.open_home(user=GUEST.id))
        assert "guests" in shown(slack.homes[GUEST.id])
        assert not slack.labels(slack.homes[GUEST.id]["blocks"])
        records = await audited(slack)
        assert [record.outcome for record in records if record.user == GUEST.id] == ["refusal"] * 7


async def test_a_command_in_a_shared_channel_is_refused_although_its_payload_does_not_say_so(sample):
    async with office(sample.settings) as slack:
        populate(slack)
        assert "shared with another" in shown(await slack.answer(slack.command(COUNT, channel=SHARED.id)))


async def test_doubt_about_a_person_refuses_and_about_a_channel_makes_the_reply_private(sample, monkeypatch):
    monkeypatch.setattr(roster, "FIRST_PAUSE_SECONDS", 0)
    async with office(sample.settings, allow_guests=True) as slack:
        populate(slack)
        slack.api.fail("conversations.info", "internal_error", math.inf)
        answer = await slack.answer(slack.mention(COUNT))
        assert answer.visible_to == USER
        assert str(len(sample.devices)) in shown(answer)
        assert not await is_answered(slack, GUEST.id, CHANNEL)
        assert not await is_answered(slack, USER, SHARED.id)
        slack.api.fail("users.info", "internal_error", math.inf)
        assert not await is_answered(slack, SAM.id, "dm")
        slack.api.fail("users.info", "internal_error")  # one failure is no reason to refuse
        assert await is_answered(slack, SAM.id, "dm")


async def test_outsiders_cannot_leave_a_bound_channel_for_the_bots_token(sample):
    everyone = {"allow_guests": True, "allow_external_users": True, "allow_shared_channels": True}
    async with office(sample.settings, channel_tokens={OTHER.id: sample.settings.netbox_token}, **everyone) as slack:
        populate(slack)
        cases = [(GUEST.id, OTHER.id), (GUEST.id, "dm"), (PARTNER.id, CHANNEL), (USER, SHARED.id)]
        assert [await is_answered(slack, *case) for case in cases] == [True, False, False, False]


async def test_a_limit_says_when_to_try_again_and_spares_talk_and_paging(sample):
    async with office(sample.settings, user_questions_per_hour=2) as slack:
        page = await slack.answer(slack.command("list devices"))
        await slack.say("thanks, I will drive over after lunch", under=page)
        await slack.answer(slack.click(page, "Next"))
        assert await is_answered(slack, USER, CHANNEL)
        assert "Try again in 60 minutes" in shown(await slack.answer(slack.mention(COUNT)))


async def test_statistics_are_for_admins(sample):
    async with office(sample.settings, admins={USER}) as slack:
        populate(slack)
        await slack.answer(slack.mention("devices that flibber"))
        stats = await slack.answer(slack.command("stats"))
        assert stats.visible_to == USER
        assert "flibber" in shown(stats)
        assert "admins" in shown(await slack.answer(slack.command("stats", user=SAM.id)))


async def test_a_required_login_makes_answers_private_until_logout(sample, caplog):
    caplog.set_level(logging.DEBUG)
    token = sample.settings.netbox_token.get_secret_value()
    with structlog.testing.capture_logs() as logs:
        async with office(sample.settings, require_login=True, encryption_key=KEY) as slack:
            assert "/netbox login" in shown(await slack.answer(slack.mention(COUNT)))
            for wrong in ("tökén", " "):
                assert "does not accept" in await log_in(slack, wrong)
            assert "is linked" in await log_in(slack, f" Bearer {token}\n")
            answer = await slack.answer(slack.mention(COUNT))
            assert (answer.visible_to, str(len(sample.devices)) in shown(answer)) == (USER, True)
            assert token.encode() not in stored_bytes(sample.settings)
            assert "deleted" in shown(await slack.answer(slack.command("logout")))
            assert not await is_answered(slack, USER, "dm")
    assert token not in f"{logs} {caplog.text} {slack.messages}"


async def test_a_token_typed_in_the_open_is_not_kept(sample):
    secret = "nbt_abcdefghijkl.typedinthewrongplace"
    async with office(sample.settings) as slack:
        await slack.command(f"login {secret}")
        await slack.wait_for(lambda: len(slack.messages) == 2)
        assert all(word in str(slack.messages) for word in ("did not keep", "NETBOX_BOT_ENCRYPTION_KEY"))
        assert secret not in shown(await slack.answer(slack.dm(f"use {secret}")))
        assert secret.encode() not in stored_bytes(sample.settings)


@pytest.mark.lab
async def test_nothing_crosses_from_the_bots_token_to_a_channels(lab, lab_estate):
    theirs = [d for d in lab_estate.devices if "Dunder" in (d["tenant"] or {}).get("name", "")]
    hidden = {d["name"] for d in lab_estate.devices if d["name"]} - {d["name"] for d in theirs}
    hidden = {name for name in hidden if len(name) > 6}  # short ones occur in ordinary words
    device = next(
        d for d in lab_estate.devices if d["name"] in hidden and d["serial"] and d not in lab_estate.namesakes
    )
    tokens = {OTHER.id: SecretStr(lab["LAB_TOKEN_ONE_TENANT"])}
    questions = ["list devices", "help", "devices by site", f"serial of {device['name']}", device["name"][:-1] + "x"]
    async with office(lab_estate.settings, channel_tokens=tokens) as slack:
        populate(slack)
        full, *_ = [await slack.answer(slack.mention(question)) for question in questions]  # fills every cache
        seen = [await slack.answer(slack.mention(question, channel=OTHER.id)) for question in questions]
        assert f"of {len(theirs)}" in shown(seen[0])
        export = slack.files[(await slack.answer(slack.click(seen[0], "CSV"))).files[0]].content.decode()
        assert theirs[0]["name"] in export

        seen[0].blocks, own_blocks = full.blocks, seen[0].blocks  # as if the message had been shared into the channel
        for label in ("Next", "CSV", "By site"):
            assert "expired" in shown(await slack.answer(slack.click(seen[0], label)))
        seen[0].blocks = own_blocks

        echo = seen.pop(3)  # repeats the name that was asked for
        assert device["serial"] not in shown(echo)
        everything = json.dumps([asdict(message) for message in seen], ensure_ascii=False) + export
        assert not [name for name in hidden if name in everything]


@pytest.mark.lab
async def test_a_personal_token_is_used_only_where_its_owner_alone_reads(lab, lab_estate):
    everything = str(len(lab_estate.devices))
    async with office(
        lab_estate.settings, encryption_key=KEY, netbox_token=SecretStr(lab["LAB_TOKEN_ONE_TENANT"])
    ) as slack:
        populate(slack)
        assert "does not accept" in await log_in(slack, "nbt_wrong.wrong")
        assert "is linked" in await log_in(slack, lab["LAB_TOKEN_V1"])
        private = [slack.dm(COUNT), slack.command(f"private {COUNT}")]
        public = [slack.mention(COUNT), slack.command(COUNT), slack.dm(COUNT, user=SAM.id)]
        assert [everything in shown(await slack.answer(deed)) for deed in private + public] == [True] * 2 + [False] * 3

        page = await slack.answer(slack.mention("list devices"))
        assert f"of {everything}" not in shown(await slack.answer(slack.click(page, "Next")))
        await slack.outcome(slack.open_home(user=SAM.id))
        examples = " ".join(node["value"] for node in nodes(slack.homes[SAM.id]) if "value" in node)
        hidden = [d["name"] for d in lab_estate.devices if d["name"] and "Dunder" not in str(d["tenant"])]
        assert examples
        assert not [name for name in hidden if name in examples.split()]
