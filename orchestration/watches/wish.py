"""Tells a wish to be told later from a question, and finds the question inside it."""

import re
from dataclasses import dataclass

from orchestration.conversation.focus import Focus
from orchestration.steps import Plan, report_plan
from orchestration.text.wording import words_of
from orchestration.watches.schedule import Timing, timing_in

_POLITELY = re.compile(r"(?:(?:please|pls|hi|hey|(?:can|could|would|will)\s+you)\b[\s,]*)*", re.IGNORECASE)
_WATCH = re.compile(
    r"(?:(?:start\s+watching|watch(?:\s+out(?=\s+for\b))?)(?![\w./-]|\s+out\b(?!\s+of\b))(?:\s+for\b)?|"
    r"keep\s+an\s+eye\s+on\b|(?:notify|alert|warn|ping)\s+(?:me|us)\s+(?:about|of|on|if|when|whenever)\b|"
    r"(?:tell\s+(?:me|us)|let\s+(?:me|us)\s+know)\s+whenever\b)[\s:]*",
    re.IGNORECASE,
)
_FOR_CHANGES = re.compile(r"(?<=\S)\s+for\s+(?:any\s+)?changes\W*$", re.IGNORECASE)
_POST = re.compile(
    r"[\s,:;–-]*(?P<verb>(?:please\s+)?(?:post|send|report)\b(?:\s+(?:me|us|here)\b)?[\s:]*)?", re.IGNORECASE
)
_OPENS_A_TIMING = re.compile(r"[\s,]+(?=(?:every|each|at|on|hourly|daily|weekly|monthly)\b)", re.IGNORECASE)
_POINTING = ("", "it", "this", "that", "those", "these", "them", "this list", "that list")
_FOR_THE_LIST = re.compile(
    r"(please )?((list|show|show me|what are) )?((my|our|the|all) )?(watches|schedules)( here)?|"
    r"what are you watching( here)?|(please )?(stop watching|unwatch|(stop|cancel|delete|remove) "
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
    if leading := timing_in(text):
        timing, rest = leading
        return _scheduled(rest[_end_of(_POST, rest) :], text.removesuffix(rest), timing)
    watch, post = _WATCH.match(text), _POST.match(text)
    has_verb = bool(watch or (post and post["verb"]))
    question = text[watch.end() if watch else _end_of(_POST, text) :]
    for gap in _OPENS_A_TIMING.finditer(question, max(0, len(question) - _LONGEST_ENDING)):
        ending = timing_in(question[gap.end() :])
        # Without a verb or a time of day, "which VMs are backed up every day" is an ordinary question.
        if ending and words_of(ending[1]) in ((), ("please",)) and (has_verb or "clocks" in ending[0].pieces):
            return _scheduled(question[: gap.start()], question[gap.end() :].removesuffix(ending[1]), ending[0])
    return Wish(_without_ending(question)) if watch else None


def asks_for_the_list(text: str) -> bool:
    """A wish to stop one counts too: the list has the buttons."""
    return bool(_FOR_THE_LIST.fullmatch(" ".join(words_of(text[:200]))))


def _scheduled(question: str, typed_timing: str, timing: Timing) -> Wish:
    return Wish(question.strip(), f"{' '.join(typed_timing.split())} post", timing)


def _without_ending(question: str) -> str:
    """`watch sw1 for changes` asks for the changes to sw1, and so does `notify me when sw1 changes`."""
    subject = _FOR_CHANGES.sub("", question)
    if subject != question and not Wish(subject).points_back:
        return f"changes to {subject}"
    return re.sub(r"(?i)^(it|this|that) changes\W*$", r"\1", subject).strip()


def _end_of(pattern: re.Pattern[str], text: str) -> int:
    found = pattern.match(text)
    return found.end() if found else 0
