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
    return wish_in(text).timing.schedule(PARIS)


@pytest.mark.parametrize(
    ("typed", "question"),
    [
        ("WATCH  Offline devices", "Offline devices"),
        ("Could you please watch out for changes at Malmö", "changes at Malmö"),
        ("watch:\r\nsw1", "sw1"),
        ("watch sw1 for changes.", "changes to sw1"),
        ("notify us when sw1 changes", "sw1 changes"),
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
        ("every 8 hours post 10 racks", "every day at 00:00, 08:00 and 16:00"),
    ],
)
def test_a_schedule_as_people_say_it(typed, when):
    assert (schedule_in(typed).text, wish_in(typed).question) == (f"{when} ({PARIS})", "10 racks")
    assert schedule_in(wish_in(typed).about("sites")) == schedule_in(typed)


def test_a_zone_that_is_named_goes_before_the_askers():
    assert schedule_in("every day at 9 UTC post sites").zone == "UTC"
    assert schedule_in("every day at 9 (america/new_york) post sites").zone == "America/New_York"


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
    ],
)
def test_a_schedule_that_cannot_be_kept_is_refused_and_never_bent(typed):
    with pytest.raises(Refused):
        schedule_in(f"{typed} post sites")


@pytest.mark.parametrize(
    ("typed", "start", "times"),
    [
        ("every day at 2:30", "2027-03-27T00:00Z", ["03-27 01:30", "03-28 01:30", "03-29 00:30"]),  # 02:30 is skipped
        ("every day at 2:30", "2027-10-30T00:00Z", ["10-30 00:30", "10-31 00:30", "11-01 01:30"]),  # and repeated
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

        in_a_terminal = await assistant.ask("watch offline devices")
        assert in_a_terminal.headline.startswith("Nothing was started: watches run only in Slack.")
        assert (in_a_terminal.total, in_a_terminal.actions) == (2, [])
