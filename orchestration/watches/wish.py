"""Tells a wish to be told later from a question, and finds the question inside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from orchestration.conversation.focus import Focus
from orchestration.steps import Plan, report_plan
from orchestration.text.wording import words_of
from orchestration.watches.events import question_behind
from orchestration.watches.timing import Timing, timing_in

_POLITELY = re.compile(
    r"(?:(?:please|pls|hi|hey|(?:can|could|would|will)\s+you|i(?:\s+want|\s+would\s+like|['’]d\s+like)\s+(?:you\s+)?to)"
    r"\b[\s,]*)*",
    re.IGNORECASE,
)
_WATCH = re.compile(
    r"(?:(?:start\s+watching|watch(?:\s+out(?=\s+for\b))?)(?![\w./-]|\s+out\b(?!\s+of\b))(?:\s+for\b)?|"
    r"keep\s+(?:an\s+eye\s+on|track\s+of)\b|(?:set\s+up|create|add|start)\s+a\s+watch\s+(?:for|on)\b|"
    r"monitor(?=\s+\w)|track(?=\s+changes\b)|subscribe\s+(?:(?:me|us)\s+)?to\b|"
    r"(?:notify|alert|warn|ping)\s+(?:me|us)\s+(?:about|of|on|(?P<event>if|when|whenever))\b|"
    r"(?:tell\s+(?:me|us)|let\s+(?:me|us)\s+know)\s+(?P<always>whenever)\b)[\s:]*",
    re.IGNORECASE,
)
_TELL_ME_WHEN = re.compile(r"(?:tell\s+(?:me|us)|let\s+(?:me|us)\s+know)\s+(?:when|if)\s+", re.IGNORECASE)
_FOR_CHANGES = re.compile(r"(?<=\S)\s+for\s+(?:any\s+)?changes\W*$", re.IGNORECASE)
_POST = re.compile(
    r"[\s,:;–-]*(?P<verb>(?:please\s+)?(?:(?:post|send|report)\b(?:\s+(?:me|us|here)\b)?|"
    r"remind\s+(?:me|us)\s+(?:of|about)\b)[\s:]*)?",
    re.IGNORECASE,
)
_BEFORE_A_LATE_VERB = re.compile(r".{1,60}?(?=\s(?:post|send)\s)", re.IGNORECASE | re.DOTALL)
_OPENS_A_TIMING = re.compile(
    r"[\s,]+(?=(?:every|each|once|at|on|hourly|daily|everyday|weekly|monthly)\b)", re.IGNORECASE
)
_ENDS_IN_A_DAY = re.compile(r"(?:day|night|\d-\d\d)$", re.IGNORECASE)
_POINTING = ("", "it", "this", "that", "those", "these", "them", "this list", "that list")
_FOR_THE_LIST = re.compile(
    r"(please )?((list|show|show me|what are) )?((my|our|the|all) )?(watches|schedules)( here)?|"
    r"what (are you|are we|am i) watching( here)?|(which|what) watches (are running|do (i|we) have)|"
    r"(please )?(stop watching|unwatch|(stop|cancel|delete|remove) "
    r"((the|this|that|my|all) )?(watch|watches|schedule|schedules))( .*)?"
)
_LONGEST_ENDING = 120  # characters, of a schedule that follows its question


@dataclass(frozen=True)
class Wish:
    """`watch QUESTION`, or with a `timing`, `every … post QUESTION`."""

    question: str
    opening: str = "watch"  # the words before the question
    timing: Timing | None = None

    @property
    def points_back(self) -> bool:
        """It is about the thread's last question."""
        return self._bare in _POINTING

    @property
    def _bare(self) -> str:
        return " ".join(words_of(self.question)).removesuffix("please").strip()

    def plan_in(self, focus: Focus) -> Plan | None:
        """What a wish that points back is about."""
        if self._bare in ("those", "these", "them") and focus.those:
            return focus.those
        if objects := focus.alert or (focus.named if self._bare == "it" and not self.timing else []):
            return report_plan("changes", *objects)
        return focus.plan

    def about(self, question: str) -> str:
        """The same wish in words, for another question."""
        return f"{self.opening} {question}"


def wish_in(text: str) -> Wish | None:
    text = text.strip()
    text = text[_end_of(_POLITELY, text) :]
    if wish := _after_its_timing(text):
        return wish
    if (told := _TELL_ME_WHEN.match(text)) and (question := question_behind(text[told.end() :], or_state=False)):
        return Wish(question)
    watch, post = _WATCH.match(text), _POST.match(text)
    has_verb = bool(watch or (post and post["verb"]))
    question = text[watch.end() if watch else _end_of(_POST, text) :]
    for gap in _late_gaps(question):
        ending = timing_in(question[gap.end() :])
        # Without a verb or a time of day, "which VMs are backed up every day" is an ordinary question.
        if ending and words_of(ending[1]) in ((), ("please",)) and (has_verb or "clocks" in ending[0].pieces):
            return _scheduled(question[: gap.start()], question[gap.end() :].removesuffix(ending[1]), ending[0])
    if watch and (watch["event"] or watch["always"]):
        return Wish(question_behind(question, or_state=True) or question.strip())
    return Wish(_without_ending(question)) if watch else None


def asks_for_the_list(text: str) -> bool:
    """A wish to stop one counts too: the list has the buttons."""
    return bool(_FOR_THE_LIST.fullmatch(" ".join(words_of(text[:200]))))


def _after_its_timing(text: str) -> Wish | None:
    if not (leading := timing_in(text)):
        return None
    timing, rest = leading
    has_verb = bool((post := _POST.match(rest)) and post["verb"])
    # Such words would otherwise be left out of a guess at the question, and the schedule kept without them.
    if not has_verb and (unread := _BEFORE_A_LATE_VERB.match(rest)):
        timing.unread, rest, has_verb = unread[0].strip(" ,"), rest[unread.end() :], True
    typed, question = text.removesuffix(rest), rest[_end_of(_POST, rest) :]
    if not (has_verb or "clocks" in timing.pieces or re.search(r"(?i)every|each|ly\b", typed)):
        return None  # "on weekends who is on call?"
    # "every Monday post sites at 10", but not "every Monday post what changed on Friday at 10".
    for gap in () if "clocks" in timing.pieces or timing.unread else _late_gaps(question):
        before, whole = question[: gap.start()], f"{typed} {question[gap.end() :].rstrip('?!. ')}"
        both = timing_in(whole) if question[gap.end() :].lower().startswith("at") else None
        if both and not both[1] and not _ENDS_IN_A_DAY.search(before):
            return _scheduled(before, whole, both[0])
    return _scheduled(question, typed, timing)


def _late_gaps(question: str) -> Iterator[re.Match[str]]:
    """Where a timing that ends the message may begin."""
    return _OPENS_A_TIMING.finditer(question, max(0, len(question) - _LONGEST_ENDING))


def _scheduled(question: str, typed_timing: str, timing: Timing) -> Wish:
    return Wish(question.strip(), f"{' '.join(typed_timing.split())} post", timing)


def _without_ending(question: str) -> str:
    """`watch sw1 for changes` asks for the changes to sw1, and `watch everything` for all changes."""
    subject = _FOR_CHANGES.sub("", question)
    if subject != question and not Wish(subject).points_back:
        return f"changes to {subject}"
    return "changes" if words_of(subject) in (("everything",), ("anything",)) else subject.strip()


def _end_of(pattern: re.Pattern[str], text: str) -> int:
    found = pattern.match(text)
    return found.end() if found else 0
