"""A whole message: how a question is opened and closed, and a remark before it that only names its subject."""

import re
from collections.abc import Iterator
from dataclasses import replace

from orchestration.understand.context import Context, Topic
from orchestration.understand.frames.grammar import GRAMMAR, frame
from orchestration.understand.inheriting import in_thread
from orchestration.understand.meanings import Name, Query, Run
from orchestration.understand.words.spans import Span

_MEASURABLE = {"memory", "vcpus", "disk", "commit_rate", "speed", "amperage", "voltage"}
_NOW = re.compile(r"\b(now|rn|atm|moment|present|presently|current|currently)\b", re.IGNORECASE)
_KINDS = {"dcim.manufacturer", "dcim.devicetype", "dcim.platform", "extras.tag"}

GRAMMAR.name(
    paperwork="[a|an|my|this] [weekly|monthly|quarterly|annual|support|change|quick] (report|audit|review|ticket|case|"
    "rma|asset register|records|spreadsheet|presentation|deck|slides|meeting|renewal|handover|sanity check|"
    "documentation|docs|budget)",
    aside="lol|lmao|haha|tbh|ngl|fr|bro|bruh|dude|fam|bud|buddy|man|guys|yall|team|sir|maam|ah|lah|eh|then",
    opener="((ok|okay|k|so|right|righto|alright|great|cool|nice|sweet|bet|perfect|well|oh|ooh|oi|wait|ugh|noted|got it|"
    "morning|afternoon|evening|gday|dear|<aside>|question|(one|a) (quick|small|more|dumb|silly) (question|doubt|query)|"
    "(dumb|silly|stupid|newbie) question [but]|for [basic|silly|dumb] question [,] [but]|(to|for) "
    "(bother|bothering|disturb|disturbing) [you] [but]|just checking|just curious|just wondering|out of curiosity|"
    "(for|doing|i am doing|i am working on|i am preparing) <paperwork> [purposes]|[quick] sanity check) [,])*",
    closer="([,] (again|though|tho|now|atm|also|too|as well|at all|if any|or not|yes or no|if you can|"
    "if you do not mind|do you know|"
    "would (you|ya)|will (you|ya)|when you get a chance|just curious|<aside>)|"
    ", (confirm|advise|check|check and revert)|(, it is|, this is|,) for <paperwork>|"
    ", [i am|we are|i|we] (need|want|about|going|planning) to <work> it [<soon>])+",
    at_hand="[i am|we are] (at|in|on site at|onsite at|standing (at|in front of|by|next to)|in front of|looking at|"
    "working (on|at|in)|visiting|heading (to|over to|out to)|going to|out at|over at)|for|re|re ,|regarding|about|on",
    about_to="[i am|we are] <working>|[i am|we are|i|we] (need|want|about|going|planning|have) to <work>",
    asked_about="(vendor|carrier|support|tac|someone) (is asking|asks|asked) about|"
    "(sticker|label|ticket|invoice) (says|mentions)",
    in_trouble="[just] [is|went|seems|looks|keeps] "
    "(down|unreachable|dead|flapping|slow|timing out|alerting|not responding)|tripped|died|failed",
    paged="[getting|got] (paged|alerts|an alert|alert|alert firing|errors|crc errors) (for|on|from)",
    sighted="in [my] [arp|mac|firewall|dhcp] (table|log|logs|cache)",
)


@frame(
    "message",
    "<opener> [<and_now> [,]] [<ask> [,]] {reading:question} [<closer>]",
    "<opener> [<and_now> [,]] <ask> [,] {reading:bare} [<closer>]",
    "<opener> ({reading:follow_up}|{reading:terse}) [<closer>]",
    "<opener> [<and_now>] ({reading:question}|{reading:bare}) is what [<closer>]",
)
def _question(context: Context, reading: Query | Run) -> Iterator[Query | Run]:
    yield from _finished(context, reading)


def _finished(context: Context, reading: Query | Run) -> list[Query | Run]:
    # Free ports as such are for their report, which knows about outlets and panels too.
    fields = {test.field for test in reading.things.tests} if isinstance(reading, Query) else set()
    if "occupied" in fields and "type" not in fields:
        return []
    is_in_doubt = _may_ask_for_live_data(context, reading) or _may_go_on_from_a_fact(context, reading)
    if isinstance(reading, Query) and not reading.things.named and not reading.among:
        is_in_doubt |= context.sentence.says("or not")  # "VMs, running or not" are all of them
    # NetBox also has models and vendors of which nobody owns a device.
    is_in_doubt |= isinstance(reading, Query) and reading.things.type in _KINDS and context.sentence.says("we own")
    return in_thread(context, replace(reading, doubtful=True) if is_in_doubt else reading)


def _may_go_on_from_a_fact(context: Context, reading: Query | Run) -> bool:
    """ "What about Porto?" after "is sw01 in Lisbon?" does not ask for Porto's card."""
    last, is_a_card = context.topic.last, isinstance(reading, Query) and reading.form == {"show": "one"}
    return is_a_card and isinstance(last, Query) and "fields" in last.form and context.sentence.says("what about")


def _may_ask_for_live_data(context: Context, reading: Query | Run) -> bool:
    """NetBox has what was allocated, and not what is in use right now."""
    if isinstance(reading, Run):
        if context.sentence.says("open") and any(span.shape == "address" for span in context.sentence.spans):
            return reading.report == "free_ports"  # an address has open TCP ports
        return reading.args.get("measure") == "power" and bool(_NOW.search(context.sentence.text))
    shown = {*reading.form.get("fields", ()), *(key.lstrip("-") for key in reading.form.get("order", ()))}
    is_about_use = context.sentence.says("use", "uses", "using", "used", "draw", "draws", "cpu")
    is_about_use &= not context.sentence.says("how many cpu", "how many vcpus", "how many cpus", "allocated")
    return bool(shown & _MEASURABLE and (is_about_use or _NOW.search(context.sentence.text)))


@frame("message", "<opener> {reading:bare} [<closer>]")
def _bare(context: Context, reading: Query) -> Iterator[Query | Run]:
    """After a list, a lone vendor or tag narrows it."""
    if not (context.topic.those and reading.things.type in _KINDS and reading.things.named):
        yield from _finished(context, reading)


@frame("message", "<opener> [<and_now> [,]] {reading:statement} [<closer>]")
def _statement_as_a_question(context: Context, reading: Query | Run) -> Iterator[Query | Run]:
    """ "It is active?" asks, and "it is active" tells."""
    if context.sentence.text.rstrip().endswith("?") or context.sentence.says("or not"):
        yield reading


@frame(
    "remark",
    "<opener> (<at_hand>|<about_to>|<asked_about>|<paged>) {name} [<soon>] [,]",
    "<opener> {name} [<in_trouble>] ,",
    "<opener> ([i am|we are] seeing|i see|[i] found|[i have] got) {name} [<sighted>] ,",
)
def _about_a_name(context: Context, name: Name) -> Iterator[Topic]:
    if not name.together:
        yield Topic(it=name, nearby=name.found if len(name.found) == 1 else ())


@frame(
    "remark",
    "<opener> [[i am|we are] seeing|i see|[i] found|[i have] got|<paged>] [ip|mac|mac address] {span} "
    "[<sighted>|<in_trouble>] ,",
    "<opener> [ip|mac] {span} (showed up|shows up|is showing up|keeps showing up|popped up) <sighted> ,",
)
def _about_an_address(context: Context, span: Span) -> Iterator[Topic]:
    if span.shape in ("address", "mac"):
        yield Topic(address=span.value)
