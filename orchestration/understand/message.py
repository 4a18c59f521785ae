"""One message, from its text to a plan or a direct reply."""

import re
from collections.abc import Sequence

from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import NeedsChoice, Option, Turn, Unsure
from orchestration.errors import NotFound, OverLimit, Refused
from orchestration.execution.execute import Execution
from orchestration.reply import MOST_SUGGESTIONS, Action, Reply, suggestion
from orchestration.reports.catalog import examples
from orchestration.reports.incidents.alert_objects import find_objects
from orchestration.reports.kit.reader import Reader
from orchestration.reports.lists.files import ListFile, pasted_table
from orchestration.reports.lists.pasted import Pasted, is_address, needs_a_list
from orchestration.steps import Plan, report_plan
from orchestration.text.alerts import looks_like_alert, split_question
from orchestration.understand.context import PLACE_TYPES
from orchestration.understand.identifying import lone_code
from orchestration.understand.lists import (
    ListReading,
    as_those,
    follow_up_plan,
    is_about,
    list_in,
    lookup_plan,
    offer_of,
    read_list,
    unsure_of,
)
from orchestration.understand.meanings import Name, Query, Run, parts
from orchestration.understand.missing import with_the_name_settled
from orchestration.understand.patterns import TOO_MUCH
from orchestration.understand.readings import plans_of, readings_of, sentence_of
from orchestration.understand.refusing import is_an_order, refusal_of_order, refusal_of_request
from orchestration.understand.suggestions.unsure import no_reading, several_readings
from orchestration.understand.tagger import LAST_PERIOD, tag
from orchestration.understand.words.spans import Sentence
from orchestration.understand.words.tokens import PAUSE, tokenise

_MOST_TOKENS = 120
_LONGEST_SENTENCE = 4_000
# Whole messages that are not about any object, without case or punctuation.
_GREETING = re.compile(r"((hi|hello|hey|yo|good \w+|morning)( there| bot| all| team)?)?")
_THANKS = re.compile(r"((ok|okay|great|cool|nice|perfect|many|got it) ?)*(thanks|thank you|thx|ty|ta|cheers)?( a lot)?")
_ABOUT_AN_ALERT = re.compile(
    r"(triage|context|help|look|thoughts|what is (this|that)( about)?|(triage|explain|check|look at) (this|that))?"
    r"( alert)?( please)?"
)
_HOW_TO = re.compile(
    r"((please|hi|hey) )*how ((do|should|can|would) (we|i|you)|to) (?!(know|see|tell|get|find|reach|contact) )"
)
_RUNBOOK = re.compile(r"(?<!tagged )(?<!tag )(?<!named )(?<!called )\b((run|play)books?|procedure)\b(?! tag)")
_RESET = ("reset", "start over", "forget everything", "new conversation")
_OFF_TOPIC = (
    "weather lunch dinner breakfast coffee pizza restaurant restaurants pub beer recipe joke jokes poem limerick haiku "
    "song movie football soccer cricket horoscope bitcoin stocks holiday vacation flight translate"
).split()
_OPENS_A_QUESTION = (
    "what which who whose where when why how is are was were do does did has have can could would should any anything"
).split()
_TELLS = ("i", "we", "is", "are", "was", "were", "will", "ill", "let", "lets")


def is_reset(text: str) -> bool:
    return _plain(text[:100]) in _RESET


async def with_its_alert(turn: Turn, text: str, focus: Focus, quoted: str) -> Focus:
    """The focus for a question that was typed under an alert, or pasted with one. Raises `NeedsChoice`."""
    if looks_like_alert(text):
        (text, quoted), focus = split_question(text), Focus()
    if not quoted or quoted == focus.alert_text or _ABOUT_AN_ALERT.fullmatch(_plain(text[:100])):
        return focus
    alert = await find_objects(turn, Reader(turn.netbox), quoted)
    return focus.under_alert(quoted, alert.named, alert.around)


async def understand(turn: Turn, text: str, focus: Focus, quoted: str = "") -> Plan | Reply:
    """Raises `Unsure`, `NeedsChoice` or `NotFound`. `quoted` is an alert that the message was typed under."""
    await turn.directory.load()
    if looks_like_alert(text):
        text, quoted = split_question(text)
    elif table := pasted_table(text):
        return await understand_file(turn, *table)
    elif listing := read_list(turn, text):
        return await _about_a_list(turn, text, listing, focus, quoted)
    return follow_up_plan(turn, text, focus) or await _read(turn, text, focus, quoted)


async def understand_file(turn: Turn, text: str, file: ListFile) -> Plan | Reply:
    """A message with a list attached. Raises `NeedsChoice`."""
    await turn.directory.load()
    pasted = list_in(turn, file, text)
    if lookup := lookup_plan(turn, pasted):
        return lookup
    reading = await _about_those(turn, pasted)
    if isinstance(reading, Reply) and reading.kind == "unsure" and not needs_a_list(text):
        reading.actions.append(suggestion(text))  # asked without the file
    return reading


async def _about_a_list(turn: Turn, text: str, listing: ListReading, focus: Focus, quoted: str) -> Plan | Reply:
    pasted, lookup = listing.pasted, listing.plan
    fits_the_grammar = len(text) <= _LONGEST_SENTENCE and len(tokenise(text)) <= _MOST_TOKENS
    if lookup and (listing.goes_first or not fits_the_grammar):
        return lookup
    if not lookup and (pasted.is_pointed_at or not fits_the_grammar):
        return await _about_those(turn, pasted)
    try:
        return await _read(turn, text, focus, quoted)
    except (Unsure, NotFound, NeedsChoice) as error:
        if lookup:
            return lookup
        if isinstance(error, Unsure) and (pasted.on_lines or all(map(is_address, pasted.items))):
            error.reply.actions.insert(0, offer_of(pasted))
        raise


async def _about_those(turn: Turn, pasted: Pasted) -> Plan | Reply:
    rephrased = await as_those(turn, pasted)
    if isinstance(rephrased, Reply):
        return rephrased
    try:
        reading = await _read(turn, *rephrased)
    except Unsure:
        return unsure_of(pasted)
    return reading if isinstance(reading, Reply) or is_about(reading, rephrased[1]) else unsure_of(pasted)


async def _read(turn: Turn, text: str, focus: Focus, quoted: str = "") -> Plan | Reply:
    if len(tokenise(text)) > _MOST_TOKENS:
        raise Unsure(Reply(kind="unsure", headline=TOO_MUCH), keeps_focus=True)
    plain = _plain(text)
    if quoted and _ABOUT_AN_ALERT.fullmatch(plain):
        return report_plan("triage", text=quoted)
    if _GREETING.fullmatch(plain):
        return report_plan("help")
    if _THANKS.fullmatch(plain):
        return Reply(headline="You're welcome.")

    sentence = await sentence_of(turn, text, focus)
    if refusal := await refusal_of_request(turn, sentence, focus):
        return refusal
    try:
        if plan := await _certain_plan(turn, sentence, focus):
            return plan
    except OverLimit as error:
        raise Unsure(Reply(kind="unsure", headline=str(error)), keeps_focus=True) from error
    # A runbook is searched for by the whole text, so no word is lost.
    if _RUNBOOK.search(plain) or (_HOW_TO.match(plain) and turn.settings.runbooks_dir):
        return report_plan("runbook", query=text, **({"alert": focus.alert_text} if focus.alert else {}))
    if _is_off_topic(sentence):
        buttons = [Action(label=each, kind="ask", text=each) for each in examples(turn.directory)[:MOST_SUGGESTIONS]]
        headline = "I can only help with questions about NetBox."
        raise Unsure(Reply(kind="refusal", headline=headline, actions=buttons), keeps_focus=True)
    if refusal := await refusal_of_order(turn, sentence, focus):
        return refusal
    if plan := await _search_for_a_code(turn, sentence):
        return plan
    raise await no_reading(turn, sentence, focus)


async def _certain_plan(turn: Turn, sentence: Sentence, focus: Focus) -> Plan | None:
    readings = await readings_of(turn, sentence, focus)
    if missing := [name for name in parts(tuple(readings), Name) if name.sought]:
        try:
            settled = await with_the_name_settled(turn, sentence, missing)
        except NotFound:
            if _only_asks_what_it_is(sentence, readings, missing[0]):
                return report_plan("search", text=missing[0].text)
            raise
        return await _certain_plan(turn, settled, focus)
    if readings:
        _settle_last_week(turn, sentence)
    planned = await plans_of(turn, readings)
    if len(planned) > 1 or any(each.is_a_guess for each in planned):
        raise several_readings(turn, planned)
    return planned[0].plan if planned else None


def _only_asks_what_it_is(sentence: Sentence, readings: Sequence[Query | Run], name: Name) -> bool:
    """A lone identifier that names nothing may still be a ticket in the journal, or part of a description."""
    wants_a_card = all(isinstance(each, Query) and each.form == {"show": "one"} for each in readings)
    return wants_a_card and not (name.cued or name.absence or any(span.names for span in sentence.spans))


async def _search_for_a_code(turn: Turn, sentence: Sentence) -> Plan | None:
    """`INC0042` or `case 7731` by itself asks where that is recorded, if it is."""
    if not (text := lone_code(sentence)):
        return None
    plan = report_plan("search", text=text)
    try:
        await Execution(turn, plan).result(plan.answer.id)
    except (NotFound, Refused):
        return None
    return plan


def _settle_last_week(turn: Turn, sentence: Sentence) -> None:
    """The tagger reads the answer, when the message is read again after it."""
    longest = max((span for span in sentence.spans if span.periods), key=lambda span: len(span.key), default=None)
    if longest and longest.key in ("last week", "last month"):
        unit = longest.key.removeprefix("last ")
        options = [
            Option(label=f"The past {7 if unit == 'week' else 30} days", value="rolling"),
            Option(label=f"The previous calendar {unit}", value="calendar"),
        ]
        turn.choose(LAST_PERIOD, f"Which do you mean by “last {unit}”?", options)


def _is_off_topic(sentence: Sentence) -> bool:
    """Only with a word that surely is, and none of NetBox's but a place: "lunch near the Lisbon office?"."""
    words = (span for span in sentence.spans if span.noun or span.roles or span.shape not in ("word", "mark", "number"))
    about_netbox = any(span.noun not in PLACE_TYPES for span in words)
    return not about_netbox and any(span.key in _OFF_TOPIC for span in sentence.unknown)


async def is_addressed_to_bot(turn: Turn, text: str, focus: Focus, *, expected: bool) -> bool:
    """Whether an unmentioned message in the bot's thread is for it. `expected`: the last asker speaks next."""
    await turn.directory.load()
    plain = _plain(text)
    if _THANKS.fullmatch(plain) or _GREETING.fullmatch(plain) or looks_like_alert(text):
        return False
    if expected and (listing := read_list(turn, text)) and listing.plan and listing.goes_first:
        return True
    sentence = tag(turn, text[: 10 * _MOST_TOKENS])
    keys = [token.key for token in sentence.tokens if token.key not in ("and", "so", "ok", PAUSE)]
    asks = text.rstrip().endswith("?") or any(key in _OPENS_A_QUESTION for key in keys[:1])
    if expected and (asks or is_reset(text) or plain == "help"):
        return True
    if len(sentence.tokens) > _MOST_TOKENS:
        return False
    try:
        looked_up = await sentence_of(turn, text, focus)
        if expected and await is_an_order(turn, looked_up, focus):
            return True
        readings = await readings_of(turn, looked_up, focus)
    except (NeedsChoice, NotFound, OverLimit):
        return False
    if not readings:  # a few words of NetBox's, and no statement: worth a suggestion
        is_a_fragment = len(keys) <= 8 and not set(keys) & set(_TELLS)
        return expected and is_a_fragment and any(span.is_meaningful for span in sentence.spans)
    is_missing = any(name.sought for name in parts(tuple(readings), Name))
    is_talk = any(isinstance(each, Run) and each.report in ("help", "health", "triage") for each in readings)
    return not is_talk and (asks or expected or not is_missing)


def _plain(text: str) -> str:
    return " ".join(token.key for token in tokenise(text) if token.shape != "mark")
