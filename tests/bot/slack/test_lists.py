"""Lists as Slack delivers them: rewritten, or as a file."""

from bot.slack.attachments import file_origin
from bot.slack_standin import SlackStandIn
from bot.slack_standin.workspace import File
from orchestration.reports.lists.files import LARGEST_FILE
from tests.bot.slack.driving import csv_rows, first_column, office, shown

HOSTS = b"ams-fw-01\r\nnowhere-01\r\n"


async def test_pasted_and_attached_lists_are_answered(sample_settings):
    items = ["pe1.dub.halyard.example", "00:00:5e:ab:53:cd", "1234567890", "ams-fw-01"]
    async with office(sample_settings) as slack:
        pasted = await slack.answer(slack.mention("```\n" + "\n".join(items) + "\n```"))
        assert first_column(pasted) == items
        assert first_column(await slack.answer(slack.say("only the misses", under=pasted))) == items[1:3]

        assert first_column(await slack.answer(slack.attach("hosts.txt", HOSTS, "@netbox"))) == HOSTS.decode().split()

        table = "Name;Serial\nams-fw-01;AR7Q2K9X41\nams-fw-02;XX000001\n".encode("utf-16")
        question = await slack.answer(slack.attach("audit.csv", table, "@netbox look these up with their rack"))
        [serials] = [label for label in SlackStandIn.labels(question.blocks) if label.startswith("Serial")]
        answer = (await slack.outcome(slack.click(question, serials)))[-1]
        rows = csv_rows(slack, (await slack.outcome(slack.click(answer, "CSV")))[-1])
        assert [(row["Item"], row["Rack"]) for row in rows] == [("AR7Q2K9X41", "R102"), ("XX000001", "")]
        assert slack.api.rejections == []


async def test_a_file_that_cannot_be_read_gets_its_cause(sample_settings, monkeypatch):
    async with office(sample_settings) as slack:

        async def reply_to(name, content=HOSTS, typed="@netbox"):
            return shown(await slack.answer(slack.attach(name, content, typed)))

        assert "as CSV" in await reply_to("hosts.xlsx")
        assert "1 MB" in await reply_to("hosts.csv", b"x" * (LARGEST_FILE + 1))
        assert "6 sites" in await reply_to("screen.png", typed="@netbox how many sites?")
        with monkeypatch.context() as patch:
            patch.setattr(slack.api, "url", slack.api.url.replace("127.0.0.1", "localhost"))  # another origin
            assert "not kept by Slack" in await reply_to("hosts.csv")
        assert slack.api.calls["download"] == 0

        slack.api.fail("download")  # Slack's sign-in page
        assert "did not give me" in await reply_to("hosts.csv")
        with monkeypatch.context() as patch:
            patch.setattr(
                File, "described", property(lambda file: {"id": file.id, "name": "a.csv", "mimetype": "text/csv"})
            )
            assert "1 MB" in await reply_to("of-unknown-size.csv", b"x" * (LARGEST_FILE + 1))

        slack.api.scopes.remove("files:read")
        assert "files:read" in await reply_to("hosts.csv")
        beside = await reply_to("notes.txt", typed="@netbox how many sites?")
        assert ("6 sites" in beside, "does not use the attached file" in beside) == (True, True)


def test_the_token_goes_only_to_slacks_file_host():
    assert str(file_origin("https://slack.com/api/")) == "https://files.slack.com"
    assert str(file_origin("http://127.0.0.1:8123/api/")) == "http://127.0.0.1:8123"
