"""What each kind of watch posts, through the real Bolt app."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.slack_standin import CHANNEL, User
from orchestration.netbox.schema.types import CHANGES
from orchestration.objects.type_names import CIRCUIT, INTERFACE, PREFIX
from orchestration.telemetry.audit_log import audit_records
from tests.bot.slack.driving import csv_rows, first_column, shown
from tests.watches.watching import SAM

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_nothing_runs_before_the_button_and_a_post_takes_follow_ups_from_anyone(slack, sample):
    offer = await slack.answer(slack.mention("watch changes at Amsterdam"))
    assert "In this channel, I can post changes at Amsterdam" in offer.text
    assert "marcus updated device ams-edge-01" in offer.text
    sample.update("ams-fw-02", description="before the start")
    assert await slack.wait() == []

    _, confirmation = await slack.outcome(slack.click(offer, "Start watching", user=SAM))
    assert "Watching: changes at Amsterdam" in confirmation.text
    assert slack.labels(offer.blocks) == []
    sample.update("ams-fw-02", status="offline", description="<!channel> & co")
    sample.update("chi-fw-01", description="elsewhere")
    [post] = await slack.wait()
    assert (post.channel, post.thread_ts) == (CHANNEL, None)
    assert "femke updated device ams-fw-02.\nstatus: Active → Offline" in post.text
    assert "before the start → &lt;!channel&gt; &amp; co" in post.text
    assert "chi-fw-01" not in post.text
    assert await slack.wait(60) == []

    assert "R101" in (await slack.answer(slack.say("which rack is it in?", user=SAM, under=post))).text
    assert await slack.outcome(slack.say("watch out, that one is in production", under=post)) == []
    records = await audit_records(slack.bot.assistant.store, datetime.now(UTC) - timedelta(hours=1))
    assert [each.user for each in records if each.question == "[Watching: changes at Amsterdam]"] == [SAM]


async def test_a_bulk_edit_is_one_message_even_if_a_script_takes_minutes(slack, sample, monkeypatch):
    monkeypatch.setattr("bot.sample.edits.utc_now", lambda: slack.now)
    await slack.start("watch changes")
    ports = sample.recording.objects[INTERFACE][:250]
    posts = []
    for start in range(0, 250, 10):
        for port in ports[start : start + 10]:
            sample.update(port["id"], INTERFACE, user="script", description="audited")
        posts += await slack.wait(3, step=3)
        assert posts or start < 150  # the first of them is posted within a minute
    posts += await slack.wait()
    [post] = {each.ts: each for each in posts}.values()
    assert "script updated 250 interfaces." in post.text
    assert "→ audited" in post.text and len(post.text) < 400

    assert (await slack.answer(slack.say("how many of those?", under=post))).text.startswith("250 interfaces")
    listing = await slack.answer(slack.click(post, "List them"))
    assert listing.text.startswith("250 changes, by script.")
    assert len(csv_rows(slack, await slack.answer(slack.click(listing, "CSV")))) == 250

    for port in ports[:20]:
        sample.update(port["id"], INTERFACE, user="script", description="audited again")
    sample.update(ports[20]["id"], INTERFACE, user="script", description="by hand")
    [another] = await slack.wait()
    assert another is not post and "updated 20 interfaces" in another.text and "audited → by hand" in another.text


async def test_a_netbox_that_was_restored_from_a_backup_is_followed_from_there(slack, sample):
    backup = sample.recording
    for number in range(3):
        sample.update("ams-db-02", description=f"lost {number}")
    await slack.start("watch ams-db-02")
    sample.recording = backup
    assert await slack.wait() == []
    sample.update("ams-db-02", description="after the restore")
    assert "after the restore" in (await slack.wait())[0].text


async def test_more_watches_make_no_more_requests_for_an_edit_elsewhere(slack, sample):
    async def requests_for_an_edit(serial):
        sample.update("chi-fw-01", serial=serial)
        sample.requests.clear()
        assert await slack.wait() == []
        return [each for each in sample.requests if "object-changes" not in each]

    await slack.start("watch ams-fw-01")
    await requests_for_an_edit("warms the cache")
    for_one = await requests_for_an_edit("one")
    for site in ("Amsterdam", "Malmö", "Montréal", "Dublin"):
        for question in ("changes at", "devices without a serial in", "changes to access points at"):
            await slack.start(f"watch {question} {site}")
    assert await requests_for_an_edit("thirteen") == for_one


async def test_a_place_that_is_slow_to_search_is_offered_without_an_example(slack, sample, monkeypatch):
    monkeypatch.setattr("orchestration.watches.offer.EXAMPLE_SECONDS", 0)
    offer = await slack.answer(slack.mention("watch changes at Chicago"))
    assert "I can post changes at Chicago" in offer.text and "The latest" not in offer.text
    await slack.outcome(slack.click(offer, "Start watching"))
    sample.update("chi-fw-01", description="seen all the same")
    assert "seen all the same" in (await slack.wait())[0].text


async def test_a_long_text_is_shown_where_it_differs(slack, sample):
    sample.update("ams-edge-02", comments="Some history. " * 20 + "Call Ana.")
    await slack.start("watch ams-edge-02")
    sample.update("ams-edge-02", comments="Some history. " * 20 + "Call Bob.")
    assert "Call Ana. → …" in (await slack.wait())[0].text


async def test_an_entry_that_commits_late_is_posted_once(slack, sample):
    await slack.start("watch changes by priya")
    sample.update("chi-esx-01", user="priya", description="slow transaction")
    sample.update("chi-esx-02", user="priya", description="quick")
    sample.update("chi-esx-02", user="femke", description="someone else")
    whole = sample.recording.objects
    sample.change(objects=whole | {CHANGES: whole[CHANGES][:2] + whole[CHANGES][3:]})
    [first] = await slack.wait()
    sample.change(objects=whole)
    [second] = await slack.wait()
    assert "quick" in first.text and "someone else" not in first.text
    assert "slow transaction" in second.text and "quick" not in second.text
    assert await slack.jump(minutes=30) == []


async def test_a_secret_is_never_posted_and_a_deletion_ends_the_watch_of_its_object(slack, sample):
    await slack.start("watch ams-oob-01")
    sample.update("ams-oob-01", local_context_data="hunter2")
    [post] = await slack.wait()
    assert "no field that I may show" in post.text and "hunter2" not in shown(post)

    await slack.start("watch mal-ap-04")
    sample.delete("mal-ap-04")
    [post] = await slack.wait()
    assert "marcus deleted device mal-ap-04" in post.text and "this watch has ended" in post.text
    assert len(await slack.registry.listings()) == 1


async def test_changes_to_a_set_include_the_one_by_which_an_object_leaves_it(slack, sample):
    await slack.start("watch changes to planned devices")
    sample.update("ams-db-01", description="not planned")
    sample.update("chi-esx-03", status="staged")
    [post] = await slack.wait()
    assert "chi-esx-03.\nstatus: Planned → Staged" in post.text
    sample.update("chi-esx-03", description="no longer of interest")
    assert await slack.wait() == []


async def test_a_result_posts_what_enters_and_leaves_and_is_otherwise_quiet(slack, sample):
    await slack.start("watch offline devices in Malmö")
    await slack.start("watch prefixes over 80% full")
    sample.update("mal-ap-03", serial="changed, and still offline")
    assert await slack.wait() == []

    sample.update("mal-ap-01", status="offline")
    sample.update("mal-ap-03", status="active")
    [post] = await slack.wait()
    assert "mal-ap-01 entered the result, and mal-ap-03 left it." in post.text
    assert first_column(await slack.answer(slack.click(post, "Whole result"))) == ["mal-ap-01"]

    sample.update("10.20.10.0/24", PREFIX, mark_utilized=True)
    sample.delete("mal-ap-01")
    texts = sorted(post.text.partition("\n")[2] for post in await slack.wait(60))
    assert "10.20.10.0/24 entered the result" in texts[0] and "100.0%" in texts[0]
    assert "mal-ap-01 (deleted)" in texts[1]


@pytest.mark.parametrize(
    ("question", "edit", "expected"),
    [
        ("serial of ams-leaf-02", {"serial": "NEW1"}, "Serial of ams-leaf-02: NEW1\nBefore: Serial of ams-leaf-02: "),
        ("how many failed devices", {"status": "failed"}, "Before: No failed devices"),
        ("leaf switches by status", {"status": "decommissioning"}, "New\nDecommissioning: 1\nGone\nFailed: 1"),
        ("serials of leaf switches", {"serial": "NEW2"}, "ams-leaf-02 · Serial: NEW1 → NEW2"),
    ],
)
async def test_any_other_answer_is_posted_when_it_differs(slack, sample, question, edit, expected):
    await slack.start(f"watch {question}")
    sample.update("ams-leaf-02", **edit)
    [post] = await slack.wait()
    assert expected in post.text


async def test_time_alone_brings_a_circuit_into_a_relative_period(slack, sample):
    end = (slack.now + timedelta(days=92)).date().isoformat()
    sample.update("KF-WAVE-2208", CIRCUIT, termination_date=end)
    await slack.start("watch circuits ending in the next 90 days")
    await slack.start("watch how many circuits end in the next 10 days")
    assert await slack.jump(days=1) == []
    [post] = await slack.jump(days=1)
    assert "KF-WAVE-2208 entered the result" in post.text and end in post.text


async def test_a_guess_keeps_a_period_that_moves(slack):
    unsure = await slack.answer(slack.mention("watch circuit ends in the next 30 days"))
    assert "Try: watch circuits with termination date in the next 30 days" in unsure.text
    offer = await slack.answer(slack.click(unsure, "Ask"))
    assert "Relative dates move" in offer.text
    assert f"termination date on or before {(slack.now + timedelta(days=30)).date()}" in offer.text


async def test_a_schedule_keeps_its_wall_clock_across_daylight_saving_and_catches_up_once(slack):
    ana = slack.add_user(User("U0ANA", "ana", timezone="Europe/Amsterdam"))
    slack.now = datetime(2033, 3, 20, 12, tzinfo=UTC)  # a Sunday, a week before the clocks change
    await slack.start("every Monday at 9 post devices added in the last 30 years", user=ana)
    for due in (datetime(2033, 3, 21, 8, tzinfo=UTC), datetime(2033, 3, 28, 7, tzinfo=UTC)):
        slack.now = due - timedelta(seconds=30)
        assert await slack.wait(25) == []
        [post] = await slack.wait(10)
        assert "Every Monday at 09:00 (Europe/Amsterdam): devices added" in shown(post)
        assert f"created on or after 2003-03-{due.day} 09:00" in post.text
    await slack.answer(slack.click(post, "Next", user=SAM))
    assert "11–20 of" in shown(post)

    [late] = await slack.jump(days=15)
    assert "This was due on Mon 11 Apr 09:00 CEST" in late.text and "also stands for 1 earlier post" in late.text
    assert await slack.jump(days=1) == []


@pytest.mark.parametrize(
    ("wish", "reason"),
    [
        ("watch split 10.0.0.0/22 into /24s", "does not change with NetBox"),
        ("watch is NetBox up?", "change log would not tell me"),
        ("watch what changed yesterday", "That period is over"),
        ("watch changes at Malmö for the next 2 hours", "until someone stops it"),
        ("every day except Sunday post offline devices", "“except Sunday” in that schedule"),
        ("every 5 minutes post offline devices", "at most every hour"),
        ("watch ams-fw-99", "ams-fw-99"),
        ("watch", "Say what to watch"),
    ],
)
async def test_what_cannot_be_watched_is_refused_with_the_reason(slack, wish, reason):
    reply = await slack.answer(slack.mention(wish))
    assert reason in reply.text
    assert "Start watching" not in slack.labels(reply.blocks)


async def test_a_guess_or_a_choice_comes_before_the_offer(slack):
    unsure = await slack.answer(slack.mention("watch oflline devices"))
    assert "Start watching" not in slack.labels(unsure.blocks)
    assert "Start watching" in slack.labels((await slack.answer(slack.click(unsure, "watch offline devices"))).blocks)

    choice = await slack.answer(slack.mention("every day at 8 post serial of ups-01"))
    *_, offer = await slack.outcome(slack.say("Malmö", under=choice))
    assert "every day at 08:00" in offer.text

    choice = await slack.answer(slack.mention("every day at 5 post offline devices"))
    assert slack.labels(choice.blocks) == ["Every day at 05:00", "Every day at 17:00"]
    *_, offer = await slack.outcome(slack.say("5pm", under=choice))
    assert "every day at 17:00" in offer.text

    answer = await slack.answer(slack.mention("offline devices in Montréal"))
    offer = await slack.answer(slack.say("watch those", under=answer))
    *_, confirmation = await slack.outcome(slack.click(offer, "Start watching"))
    assert "site Montréal" in confirmation.text
