"""One message, from its text to a plan or a direct reply."""

import re

from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import NeedsChoice, Turn, Unsure
from orchestration.errors import NotFound
from orchestration.names.index import CATEGORIES
from orchestration.objects.type_names import ADDRESS
from orchestration.reply import Reply
from orchestration.reports.incidents.alert_objects import alert_subjects
from orchestration.steps import Plan, report_plan
from orchestration.text.alerts import looks_like_alert, split_question
from orchestration.text.ports import PORT_TYPES
from orchestration.understand import change_rule, dependency_rules, lookups, record_rules, space_rules, utilisation_rule
from orchestration.understand.binding import bind_cues, bind_lists
from orchestration.understand.clauses import is_question
from orchestration.understand.conditions import COMPARISONS
from orchestration.understand.declining import declined_reply
from orchestration.understand.followups import substitute, take_continuation
from orchestration.understand.idioms import join_end_dates, read_idioms
from orchestration.understand.phrases import PhraseReader
from orchestration.understand.pronouns import bind_pronouns
from orchestration.understand.questions import read_fetch_question
from orchestration.understand.remarks import adopt_topic, drop_contrast, drop_inner_pronouns, drop_small_talk
from orchestration.understand.report_rules import Rule
from orchestration.understand.requests import refuse_write, write_verb
from orchestration.understand.spans import Declined, Sentence
from orchestration.understand.spelling import respelt
from orchestration.understand.tagger import tag
from orchestration.understand.tokens import Token, tokenise
from orchestration.understand.unknown_names import settle_unknown_names

_MOST_TOKENS = 120
_PLACES = ("dcim.site", "dcim.region")
_ABOUT_TYPED_ADDRESSES: tuple[Rule, ...] = (space_rules.subnet_arithmetic, space_rules.identify)
_REPORT_RULES: tuple[Rule, ...] = (
    space_rules.placement,
    change_rule.changes,
    record_rules.audit,
    record_rules.summary,
    record_rules.elevation,
    record_rules.contacts,
    dependency_rules.impact,
    space_rules.free_space,
    utilisation_rule.utilisation,
    dependency_rules.cabling,
    dependency_rules.load,
)
# Whole messages that are not about any object, without case or punctuation.
_HELP = re.compile(
    r"((hi|hello|hey|yo|good \w+|morning)( there| bot| all)? ?)?"
    r"(help( me)?|what can (you|i) (do|ask)( you)?|usage|commands|examples|who are you|how does this work)?( please)?"
)
_HEALTH = re.compile(
    r"(is )?netbox (up|down|ok|alive|healthy|reachable|working|health|status|version)"
    r"|(health( check)?|status|ping|version)( of netbox)?|are you (up|there|alive|ok)"
    r"|(what|which) (version of netbox|netbox version|version is netbox)( is this|( are we)? (on|running))?"
)
_THANKS = re.compile(r"((ok|okay|great|cool|nice|perfect|many|got it) ?)*(thanks|thank you|thx|ty|cheers)?( a lot)?")
_ABOUT_AN_ALERT = re.compile(
    r"(triage|context|help|look|thoughts|whats? (is )?(this|that)( about)?|(triage|explain|check|look at) (this|that))?"
    r"( alert)?( please)?"
)
_TROUBLE = re.compile(
    r"((is|seems|looks|went|just went) )?(down|unreachable|flapping|dead|not responding)( again)?|died"
)
_HOW_TO = re.compile(r"how (do|should|can|would) (we|i|you) |how to |\bprocedure\b")
_RUNBOOK = re.compile(r"\b(run|play)books?\b")
_RESET = ("reset", "start over", "forget everything", "new conversation")


def is_reset(text: str) -> bool:
    return _plain(tokenise(text[:100])) in _RESET


async def understand(turn: Turn, text: str, focus: Focus, quoted: str = "") -> Plan | Reply:
    """Raises `Unsure`, `NeedsChoice` or `NotFound`. `quoted` is an alert that the message was typed under."""
    try:
        return await _understand(turn, text, focus, quoted)
    except Declined as declined:
        raise Unsure(declined_reply(turn, declined), keeps_focus=declined.refers_back) from declined


async def _understand(turn: Turn, text: str, focus: Focus, quoted: str) -> Plan | Reply:
    await turn.directory.load()
    if pasted := looks_like_alert(text):
        text, quoted = split_question(text)
    tokens = tokenise(text)
    plain = _plain(tokens)
    if quoted and _ABOUT_AN_ALERT.fullmatch(plain):
        return report_plan("triage", text=quoted)
    if _HELP.fullmatch(plain):
        return report_plan("help")
    if _HEALTH.fullmatch(plain) and not (plain == "status" and focus.subjects):
        return report_plan("health")
    if _THANKS.fullmatch(plain):
        return Reply(headline="You're welcome.")
    if len(tokens) > _MOST_TOKENS:
        raise Declined([], "That is more than I can read as one question. Please ask it in a sentence or two.")
    if _RUNBOOK.search(plain):
        return report_plan("runbook", query=text)
    if quoted and (pasted or not focus.subjects):
        focus = Focus(subjects=await alert_subjects(turn, quoted))

    try:
        return await _read(turn, text, tokens, focus)
    except (Declined, NotFound) as failure:
        if _HOW_TO.search(plain) and turn.settings.runbooks_dir:
            return report_plan("runbook", query=text)
        if isinstance(failure, Declined):
            _add_context(failure, tag(turn, tokens))
        raise


def _add_context(declined: Declined, sentence: Sentence) -> None:
    follows_up = sentence.has("those", "only", "same", "except")
    declined.refers_back = follows_up or sentence.has("it") or not any(span.is_domain for span in sentence)
    # A place alone does not make a question one about NetBox: "lunch near the Lisbon office?"
    places_aside = [span for span in sentence if not span.names or any(e.type not in _PLACES for e in span.names)]
    unknown = [span for span in sentence if span.is_unknown]
    cued = any(span.tags and not span.has("it", "not", "how", "site_word") for span in sentence.leftovers())
    names_a_topic = any(span.is_domain for span in places_aside)
    declined.on_topic = follows_up or not unknown or names_a_topic or (cued and len(unknown) < 2)
    entries = (span.entries[0] for span in sentence if len(span.entries) == 1)
    declined.named = [entry for entry in entries if entry.type not in CATEGORIES]
    declined.types = [span.type for span in sentence if span.type and span.plural]


async def is_addressed_to_bot(turn: Turn, text: str, focus: Focus, *, expected: bool) -> bool:
    """Whether an unmentioned message in the bot's thread is for it. `expected`: the last asker speaks next."""
    await turn.directory.load()
    tokens = tokenise(text)
    sentence = tag(turn, tokens[:_MOST_TOKENS])
    if not sentence or _THANKS.fullmatch(_plain(tokens)) or looks_like_alert(text):
        return False
    if expected and (is_reset(text) or _plain(tokens) == "help"):
        return True
    asks = is_question(sentence)
    states = any(span.has("is") for span in sentence) and not sentence.has("only", "those", "same")
    about_netbox = any(span.is_domain for span in sentence) or sentence.has("those")
    if (states and not asks) or (not asks and any(span.key in ("i", "we", "ill", "im") for span in sentence)):
        return False
    if expected and asks and about_netbox:
        return True
    if not asks and not any(span.is_domain or not span.is_idle for span in sentence):
        return False
    try:
        reading = await understand(turn, text, focus)
    except NeedsChoice:
        return True
    except NotFound:
        return asks or expected
    except Unsure:
        return expected and about_netbox and turn.settings.has_model
    if isinstance(reading, Reply):
        return expected
    return getattr(reading.answer, "name", "") not in ("help", "health") or (expected and asks)


async def _read(turn: Turn, text: str, tokens: list[Token], focus: Focus) -> Plan | Reply:
    sentence = drop_small_talk(tag(turn, tokens))
    await lookups.look_up_names(turn, sentence)
    if corrected := respelt(turn, tokens, sentence):
        sentence = drop_small_talk(tag(turn, corrected))
        await lookups.look_up_names(turn, sentence)
    if _reports_trouble(sentence):
        return report_plan("triage", text=text)
    bind_pronouns(turn, sentence, focus)
    verb = write_verb(sentence)
    # "And Et2?" goes on from the port that was asked about, and not from the far end in the answer.
    last_ports = [ref for ref in focus.named if ref.type in PORT_TYPES]
    await lookups.look_up_ports(turn, sentence, last_ports or focus.subjects)
    if not verb:
        await lookups.look_up_ranges(turn, sentence)
    await lookups.look_up_codes(turn, sentence)
    if verb:
        return refuse_write(turn, sentence, verb)

    join_end_dates(turn, sentence)
    await bind_cues(turn, sentence)
    drop_contrast(sentence)
    sentence = adopt_topic(sentence)
    drop_inner_pronouns(sentence)
    read_idioms(sentence)
    await settle_unknown_names(turn, sentence)
    continues = take_continuation(sentence) and focus.plan is not None
    bind_lists(sentence)
    return await _compose(turn, sentence, focus, continues)


async def _compose(turn: Turn, sentence: Sentence, focus: Focus, continues: bool) -> Plan:
    """The plan of the first rule that accounts for every span. Each rule works on a copy."""
    reader = PhraseReader(turn, focus, sentence, continues)
    if plan := await substitute(reader, sentence.copied()):
        return plan
    for rule in _ABOUT_TYPED_ADDRESSES:
        if plan := await rule(reader, sentence.copied()):
            return plan
    await _name_addresses(turn, sentence)
    objection = None
    for rule in _REPORT_RULES:
        try:
            if plan := await rule(reader, sentence.copied()):
                return plan
        except Declined as declined:
            objection = objection or declined
    try:
        return await read_fetch_question(reader, sentence)
    except Declined as declined:
        raise objection or declined from None


def _reports_trouble(sentence: Sentence) -> bool:
    """ "sw01 is down", with no question, is an alert in a person's words."""
    if len(sentence) < 2 or is_question(sentence) or not (sentence[0].entries or sentence[0].shape == "address"):
        return False
    words = " ".join(span.key for span in sentence[1:] if span.shape == "word")
    return not sentence[0].is_role and sentence[0].shape != "word" and bool(_TROUBLE.fullmatch(words))


async def _name_addresses(turn: Turn, sentence: Sentence) -> None:
    """An address that is not itself the question stands for its record, or for the device that holds it."""
    for span in sentence:
        if span.shape == "address" or (span.entries and span.entries[0].type == ADDRESS and not span.recalled):
            span.entries, span.shape = await lookups.addresses_named(turn, span), "address"
            about_its_place = any(each.type in ("ipam.prefix", "ipam.vlan") for each in sentence)
            is_a_bound = sentence.has("free", "next", "not", "except", "between", *COMPARISONS)
            if not (span.entries or about_its_place or is_a_bound or sentence.has("changed", "deleted")):
                raise NotFound(f"NetBox has no record of the address {span.text}.")
        elif span.shape == "prefix" and not span.entries:
            lists_contents = any(each.plural for each in sentence) and not sentence.has("free", "next", "used")
            if not lists_contents:
                raise NotFound(f"NetBox has no prefix {span.value}.")


def _plain(tokens: list[Token]) -> str:
    return " ".join(token.key for token in tokens if token.shape != "mark")
