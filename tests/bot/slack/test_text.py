import pytest

from bot.slack.text import mentioned, message_text, typed_text
from bot.slack_standin import BOT, User
from bot.slack_standin.rewriting import rewritten


@pytest.mark.parametrize(
    ("received", "meant"),
    [
        ("<@UBOT>\u00a0sw1", "sw1"),
        ("<@UBOT|netbox>: where is sw1?", "where is sw1?"),
        ("<@UBOT> ::1", "::1"),
        ("where is sw1 <@UBOT>", "where is sw1"),
        ("<http://sw1.example.com|sw1.example.com>", "sw1.example.com"),
        ("<http://10.0.0.0/24|10.0.0.0/24>", "10.0.0.0/24"),
        ("<tel:10.200.30.40|10.200.30.40>", "10.200.30.40"),
        ("<mailto:noc@example.com>", "noc@example.com"),
        ("<https://nb.example/?a=1&amp;b=2>", "https://nb.example/?a=1&b=2"),
        ("<https://nb.example/dcim/devices/1/|nb.example/dcim/…>", "https://nb.example/dcim/devices/1/"),
        ("R&amp;D &lt;b&gt; &amp;lt; &copy;", "R&D <b> &lt; &copy;"),
        ("&lt;@UBOT&gt;", "<@UBOT>"),
        ("00:ab:cd:de:00:01 2001:db8:a:b::100", "00:ab:cd:de:00:01 2001:db8:a:b::100"),
        ("“Comms closet” isn’t", '"Comms closet" isn\'t'),
        ("`sw1` and *sw2*, _sw3_?", "sw1 and sw2, sw3?"),
        ("*`<http://sw1.example.com|sw1.example.com>`*", "sw1.example.com"),
        ("```sw1\r\nsw2```", "sw1\nsw2"),
        ("&gt; sw1 is down\nwhat is on it?", "sw1 is down\nwhat is on it?"),
        ("devices named *core*", "devices named *core*"),
        ("10.200.*.* or sw* or *-sw01 or rtr*", "10.200.*.* or sw* or *-sw01 or rtr*"),
        ("cf_support_end of a_b_c", "cf_support_end of a_b_c"),
        ("<#C1|noc> <!here> <@U2>", "#noc @here @U2"),
    ],
)
def test_slacks_rewriting_is_undone(received, meant):
    assert typed_text(received, "UBOT") == meant


@pytest.mark.parametrize("typed", ["is sw1.example.com in R&D?", "call 555-010-0199 or noc@example.org", "a < b > c"])
def test_what_was_typed_survives_the_round_trip(typed):
    received, blocks = rewritten(f"@netbox {typed}", [User(BOT, "netbox")])
    assert typed_text(received, BOT) == typed
    assert message_text({"blocks": blocks}) == f"@{BOT} {typed}"


def test_mentions_of_people_and_groups_are_found():
    assert mentioned("<@U1|ann> <!here> <!subteam^S1|@noc> <#C1> &lt;@U2&gt;") == {"U1", "here", "subteam^S1"}


def test_an_alert_is_read_from_its_attachments_and_blocks():
    alert = {
        "text": "[FIRING:1] LinkDown",
        "blocks": [
            {"type": "section", "fields": [{"type": "mrkdwn", "text": "*Port:*\n`Gi1/0/1`"}]},
            {"type": "actions", "elements": [{"type": "button", "text": {"type": "plain_text", "text": "Silence"}}]},
        ],
        "attachments": [
            {
                "title": "[FIRING:1] LinkDown",
                "text": "instance=<http://sw1.example.com:9100|sw1.example.com:9100>",
                "fields": [{"title": "Site", "value": "R&amp;D"}],
                "fallback": "the same again",
            },
            {"fallback": "only a fallback"},
        ],
    }
    assert message_text(alert).splitlines() == [
        "[FIRING:1] LinkDown",
        "Port:",
        "Gi1/0/1",
        "instance=sw1.example.com:9100",
        "Site: R&D",
        "only a fallback",
    ]
