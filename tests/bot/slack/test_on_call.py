"""An alert's card and its thread, with two people in it."""

from bot.slack_standin import User
from tests.bot.slack.driving import office, shown

LINK_DOWN = "%LINK-3-UPDOWN: mtl-edge-01 Interface Gi0/0/0, changed state to down"
NOTICE = "Dear customer, NL-WAN-20116 and NL-WAN-20115 will be affected by planned maintenance on Friday."
CARRIERS_DESK = "+44 20 7946 0321"
A_PHONES_SCREEN = 600  # characters


async def test_a_card_opens_with_the_loss_and_anyone_may_press_its_buttons(sample):
    async with office(sample.settings) as slack:
        sam = slack.add_user(User("U0SAM", "sam"))
        card = await slack.answer(slack.mention(LINK_DOWN))
        text = shown(card)

        assert text.startswith("Montréal is cut off")
        places = [text.index(words) for words in (CARRIERS_DESK, "Élodie Gagnon", "No changes", "Runbook: Interface")]
        assert places == sorted(places)
        assert text.index("Contacts") < A_PHONES_SCREEN  # a button
        assert "reseat the cable" not in text

        for label, words in [("Runbook", "reseat the cable"), ("Impact", "mtl-sw-01"), ("Contacts", CARRIERS_DESK)]:
            assert words in shown(await slack.answer(slack.click(card, label, user=sam)))
        assert "GigabitEthernet0/0/0" in shown(await slack.answer(slack.say("what changed lately?", under=card)))


async def test_follow_ups_under_a_monitors_message_are_about_all_that_it_named(sample):
    async with office(sample.settings) as slack:
        monitor, sam = slack.add_user(User("U0MON", "monitor", "bot")), slack.add_user(User("U0SAM", "sam"))
        alert = await slack.say(NOTICE, user=monitor)

        async def sam_asks(question):
            return shown(await slack.answer(slack.say(question, user=sam, under=alert)))

        assert CARRIERS_DESK in shown(await slack.answer(slack.mention("whom do I call?", under=alert)))
        assert "Montréal is cut off" in await sam_asks("anything else affected?")
        assert "no change to NL-WAN-20116 and NL-WAN-20115" in await sam_asks("what changed lately?")
        assert "Carrier outage" in await sam_asks("is there a runbook?")
        assert not await slack.outcome(slack.say("I will ring them now", user=sam, under=alert))
        assert "ams-leaf-01" in await sam_asks("serial of ams-leaf-01?")
        assert "NL-WAN" not in await sam_asks("what changed lately?")
