"""Reading `watch …` and `every …`, and the times and dates that follow from them."""

from datetime import UTC, datetime, timedelta

import pytest

from orchestration.assistant import open_assistant
from orchestration.errors import Refused
from orchestration.principal import Principal
from orchestration.watches.runs import plan_at
from orchestration.watches.watch import Terms
from orchestration.watches.wish import asks_for_the_list, wish_in

PARIS = "Europe/Paris"


def schedule_in(text):
    [only] = wish_in(text).timing.readings(PARIS)
    return only


@pytest.mark.parametrize(
    ("typed", "question"),
    [
        ("WATCH  Offline devices", "Offline devices"),
        ("Could you please watch out for changes at Malmö", "changes at Malmö"),
        ("watch:\r\nsw1", "sw1"),
        ("watch sw1 for changes.", "changes to sw1"),
        ("monitor sw1", "sw1"),
        ("set up a watch for offline devices", "offline devices"),
        ("watch everything", "changes"),
        ("notify us when sw1 changes", "changes to sw1"),
        ("let me know when it changes, please", "it"),
        ("tell me when the serial of sw1 changes", "the serial of sw1"),
        ("tell me if anything changes at Malmö", "changes at Malmö"),
        ("ping me if sw1 goes offline!", "is sw1 offline"),
        ("notify me when sw1 is back online", "is sw1 online"),
        ("alert me if a prefix is over 80% full", "which prefixes are over 80% full"),
        ("tell me when a switch in Malmö goes down", "which switches in Malmö are down"),
        ("notify me when a new VLAN is added", "which VLANs were added"),
        ("warn us whenever someone deletes a device", "which devices were deleted"),
        ("watch out of warranty devices", "out of warranty devices"),
        ("watch devices at Everyday Foods", "devices at Everyday Foods"),
    ],
)
def test_the_question_in_a_watch(typed, question):
    assert (wish_in(typed).question, wish_in(typed).timing) == (question, None)


@pytest.mark.parametrize(
    "typed",
    [
        "watch-01",
        "watchdog devices",
        "watch out, that is prod",
        "every device in Amsterdam",
        "each site's contacts",
        "which VMs are backed up every day",
        "tell me when sw1 was created",
        "tell me if sw1 is offline",
        "monitor-01",
        "on weekends who is the contact for Malmö",
        "monthly cost of circuits",
        "on Monday what changed?",
        "send me the devices at Malmö",
    ],
)
def test_an_ordinary_message_is_no_wish(typed):
    assert wish_in(typed) is None and not asks_for_the_list(typed)


@pytest.mark.parametrize(
    ("typed", "when"),
    [
        ("every Monday at 9 post 10 racks", "every Monday at 09:00"),
        ("Every MON, wed & Fri at 8.30am: 10 racks", "every Monday, Wednesday and Friday at 08:30"),
        ("each weekday 5:15 pm, send me 10 racks", "every weekday at 17:15"),
        ("every sat-mon at noon and 1800 post 10 racks", "every Monday, Saturday and Sunday at 12:00 and 18:00"),
        ("every Friday evening at 7 post 10 racks", "every Friday at 19:00"),
        ("every morning 10 racks", "every day at 09:00"),
        ("at 12am every day post 10 racks", "every day at 00:00"),
        ("weekly on Thursdays post 10 racks", "every Thursday at 09:00"),
        ("post 10 racks every week, please", "every Monday at 09:00"),
        ("10 racks every day at 9 o’clock", "every day at 09:00"),
        ("every month on the 15th post 10 racks", "every month on day 15 at 09:00"),
        ("on the last day of every month post 10 racks", "every month on its last day at 09:00"),
        ("every 1st of the month post 10 racks", "every month on day 1 at 09:00"),
        ("Mondays 9 post 10 racks", "every Monday at 09:00"),
        ("weekdays at 8h my time, remind us of 10 racks", "every weekday at 08:00"),
        ("everyday at 9, 13 and 17 CET post 10 racks", "every day at 09:00, 13:00 and 17:00"),
        ("every day at 9, 10 racks", "every day at 09:00"),
        ("every day at 05:00 post 10 racks", "every day at 05:00"),
        ("every night at 2 post 10 racks", "every day at 02:00"),
        ("every Monday and every Friday post 10 racks at 10am.", "every Monday and Friday at 10:00"),
        ("every 8 hours post 10 racks", "every day at 00:00, 08:00 and 16:00"),
    ],
)
def test_a_schedule_as_people_say_it(typed, when):
    assert (schedule_in(typed).text, wish_in(typed).question) == (f"{when} ({PARIS})", "10 racks")
    assert schedule_in(wish_in(typed).about("sites")) == schedule_in(typed)


def test_a_zone_that_is_named_goes_before_the_askers():
    assert schedule_in("every day at 9 UTC post sites").zone == "UTC"
    assert schedule_in("every day at 9 (america/new_york) post sites").zone == "America/New_York"
    assert schedule_in("every day at 9 São Paulo time post sites").zone == "America/Sao_Paulo"


@pytest.mark.parametrize(
    ("typed", "readings"),
    [
        ("every day at 5:30", ["day at 05:30", "day at 17:30"]),
        ("every day at 9 and 7", ["day at 07:00 and 09:00", "day at 09:00 and 19:00"]),
        ("every day at 8 and 10 pm", ["day at 08:00 and 22:00", "day at 20:00 and 22:00"]),
        ("every Friday at midnight", ["Friday at 00:00", "Saturday at 00:00"]),
        ("every Sunday night at 1", ["Sunday at 01:00", "Monday at 01:00"]),
    ],
)
def test_a_time_that_can_mean_two_things_has_both_readings(typed, readings):
    found = wish_in(f"{typed} post sites").timing.readings(PARIS)
    assert [each.text for each in found] == [f"every {each} ({PARIS})" for each in readings]


@pytest.mark.parametrize(
    "typed",
    [
        "every other Monday",
        "every 2 weeks",
        "every first Monday of the month",
        "every month on Monday",
        "every year",
        "every 5 hours",
        "every 0 hours",
        "every minute",
        "every day at 25:00",
        "every day at 13pm",
        "every day at 9 CST",
        "every day at 9 at 10",
        "every month on the 32nd",
        "every month on the 1st and 15th",
        "every day except Sunday",
        "every day at half past 9",
        "every day at 9 UTC+2",
        "every day at 9 Atlantis time",
        "every Monday at 9 and Friday at 17",
        "every hour from 9 to 17",
        "every 2 hours in the morning",
        "every morning at 7pm",
    ],
)
def test_a_schedule_that_cannot_be_kept_is_refused_and_never_bent(typed):
    with pytest.raises(Refused):
        wish_in(f"{typed} post sites").timing.readings(PARIS)


@pytest.mark.parametrize(
    ("typed", "start", "times"),
    [
        ("every day at 02:30", "2027-03-27T00:00Z", ["03-27 01:30", "03-28 01:30", "03-29 00:30"]),  # 02:30 is skipped
        ("every day at 02:30", "2027-10-30T00:00Z", ["10-30 00:30", "10-31 00:30", "11-01 01:30"]),  # and repeated
        ("every hour", "2027-03-27T23:30Z", ["03-28 00:00", "03-28 01:00", "03-28 02:00"]),
        ("every month on the 30th", "2027-01-30T08:00Z", ["02-28 08:00", "03-30 07:00", "04-30 07:00"]),
    ],
)
def test_each_time_falls_once_when_clocks_change_or_a_month_is_short(typed, start, times):
    schedule, moment = schedule_in(f"{typed} post sites"), datetime.fromisoformat(start)
    assert [f"{(moment := schedule.after(moment)):%m-%d %H:%M}" for _ in times] == times


async def test_a_stored_plan_has_the_dates_that_its_question_would_have_later(sample_settings):
    now = datetime(2031, 1, 1, 8, 30, tzinfo=UTC)  # today is the start of this month and this year too
    in_slack = Principal("U1", "C1", timezone=PARIS)
    questions = [
        "circuits ending in the next 90 days",
        "circuits ending this month",
        "circuits ending before 2033-05-01",
        "devices out of warranty",
        "devices added this year",
        "devices added in the last 6 hours",
        "what changed yesterday",
        "changes in the last 7 days",
    ]
    async with open_assistant(sample_settings, clock=lambda: now) as assistant:
        offers = [await assistant.ask(f"every day post {each}", thread=each, principal=in_slack) for each in questions]
        now += timedelta(days=200, hours=5)
        for question, offer in zip(questions, offers, strict=True):
            asked_later = await assistant.ask(question, thread=f"later {question}", principal=in_slack)
            assert plan_at(Terms.model_validate_json(offer.actions[0].text), now) == asked_later.plan, question

        await assistant.ask(questions[0], thread="pointing", principal=in_slack)
        assert (
            "how that question's dates"
            in (await assistant.ask("watch that", thread="pointing", principal=in_slack)).text
        )

        async def notes_on(wish):
            return " ".join((await assistant.ask(wish, thread=wish, principal=in_slack)).notes)

        assert "dates move" in await notes_on("watch circuits ending this year")
        assert "dates are fixed" in await notes_on("watch circuits ending before 2033-05-01")
        assert "go back to Mon 21 Jul 00:00" in await notes_on("every Monday post changes this week")
        assert "I don't monitor the network" in await notes_on("tell me when ams-fw-01 goes down")

        in_a_terminal = await assistant.ask("watch offline devices")
        assert in_a_terminal.headline.startswith("Nothing was started: watches run only in Slack.")
        assert (in_a_terminal.total, in_a_terminal.actions) == (2, [])
