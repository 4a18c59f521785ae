"""Which runbook a question or an alert is about. One that merely shares its words is only offered."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from orchestration.llm.endpoint import Model
from orchestration.llm.search import Document, Match, SearchIndex
from orchestration.objects.type_names import CIRCUIT
from orchestration.runbooks.passages import Passage
from orchestration.state.store import Store
from orchestration.text.alerts import mentions

# InterfaceDown, BGPSessionDown, LINK-3-UPDOWN
_ALERT_NAME = re.compile(r"\b(?:[A-Z]+[a-z]+[A-Z]|[A-Z]{2,}[A-Z][a-z]{2})\w+|\b[A-Z_]+-\d-[A-Z_]+\b")
# A runbook that says it is for any device is for each of these.
_ANY_DEVICE = re.compile(r"\b(?:devices?|hardware|equipment)\b", re.IGNORECASE)
_KIND_OF_DEVICE = re.compile(
    r"\b(?:switch|router|firewall|server|hypervisor|access point|ap|appliance|load balancer|pdu)(?:e?s)?\b",
    re.IGNORECASE,
)
_BROKEN = re.compile(r"\b(?:dead|broken|faulty|defective)\b", re.IGNORECASE)
# What any runbook helps to do, whether or not its title says so.
_COPING = re.compile(r"\b(?:fix|troubleshoot|debug|resolve|respond|react|investigate|alerts?|alarms?)\b", re.IGNORECASE)
_IS_DOWN = re.compile(
    r"\b(?:down|unreachable|unavailable|not responding|died|dead|outage|maintenance|loss of|fault|cut)\b", re.IGNORECASE
)
_OF_A_PART = re.compile(
    r"\b(?:bgp|ospf|is-?is|bfd|session|neighbou?r|peer|tunnel|service|process|fan|psu|supply|module)\b", re.IGNORECASE
)
_WHOLE = 0.999  # of a sum of floats
_NEAR_SHARE = 0.5  # of a title's words
_MOST_NEAR = 3


@dataclass
class Found:
    passage: Passage | None = None
    near: list[Passage] = field(default_factory=list)  # best first, each of another file
    mentioning: list[Passage] = field(default_factory=list)  # on another task, but with the question's words in them


def _in_other_words(alert: str, subject: str) -> str:
    """What a title would call the trouble: "sw01 is down" has neither "host" nor "unreachable" in it."""
    if not _IS_DOWN.search(alert):
        return ""
    if subject == CIRCUIT:
        return "carrier circuit down outage"
    if any(one.kind == "port" for one in mentions(alert)):
        return "interface port link down"
    return "" if _OF_A_PART.search(alert) else "host down unreachable"


class Runbook:
    """One file, with all that the search derives from it, so that an edit costs the work of that file alone."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.texts = [Document(one.title, one.keywords) for one in passages]
        self.purposes = [Document(one.title, one.purpose) for one in passages]
        self.alerts = {name for one in passages for name in _ALERT_NAME.findall(one.keywords)}


class Matcher:
    def __init__(self, runbooks: Sequence[Runbook], store: Store, embedding_model: str) -> None:
        self._runbooks = runbooks
        self._passages = [one for runbook in runbooks for one in runbook.passages]
        self._by_text = SearchIndex([one for each in runbooks for one in each.texts], store, embedding_model)
        self._by_purpose = SearchIndex([one for each in runbooks for one in each.purposes], store, embedding_model)

    async def for_question(self, question: str, model: Model | None, is_name: Callable[[str], bool]) -> Found:
        """`is_name` knows the estate's names, which say where the work is and not what it is."""
        question = question if self._about(question) else _BROKEN.sub("failed", question)
        fitting = self._about(question)
        if not fitting:
            unplaced = re.sub(r"[\w-]+", lambda word: "" if is_name(word[0]) else word[0], question)
            fitting = [one for one in self._about(unplaced) if not any(map(is_name, self._title(one).split()))]
        if not fitting:
            fitting = [one for one in self._about(_COPING.sub("", question)) if one.title_share == 1]
        files = self._one_a_file([one.index for one in fitting])
        if len(files) == 1 or (files and fitting[0].title_share == 1):
            return Found(files[0], files[1:])
        of_the_task = self._by_text.by_words(_KIND_OF_DEVICE.sub("", question))
        near = [one.index for one in (*fitting, *(each for each in of_the_task if each.title_share))]
        mentioning = [one.index for one in self._by_text.by_words(question) if one.is_good]
        near = near or await self._by_text.by_meaning(question, model)
        return Found(near=self._one_a_file(near), mentioning=self._one_a_file(mentioning))

    async def for_alert(self, alert: str, model: Model | None, subject: str) -> Found:
        """A runbook that names the alert, or whose whole title says what it reports. `subject` is its object's type."""
        matches, names = self._by_text.by_words(alert), set(_ALERT_NAME.findall(alert)) - {"NetBox"}
        naming = {one.passages[0].source for one in self._runbooks if names & one.alerts}
        for passage in (self._passages[one.index] for one in matches):
            if passage.source in naming:  # the line that names an alert is seldom the one that says what to do
                return Found(next(one for one in self._passages if one.source == passage.source))
        matches = self._by_text.by_words(f"{_in_other_words(alert, subject)} {alert}")
        if whole := [one.index for one in matches if one.title_share == 1]:
            return Found(self._passages[whole[0]])
        near = [one.index for one in matches if one.title_share > _NEAR_SHARE]
        return Found(near=self._one_a_file(near or await self._by_text.by_meaning(alert, model)))

    def _about(self, question: str) -> list[Match]:
        """The passages whose headings and purpose hold every telling word. A kind of device alone is no task."""

        def holding(words: str) -> dict[int, Match]:
            return {one.index: one for one in self._by_purpose.by_words(words) if one.coverage > _WHOLE}

        of_the_task, of_this_kind = holding(_KIND_OF_DEVICE.sub("", question)), holding(question)
        found = [one for index, one in of_this_kind.items() if index in of_the_task]
        found = found or [one for one in of_the_task.values() if self._is_for_any_device(one)]
        # A section is meant only where the question needs its heading.
        return sorted(found, key=lambda one: len(self._passages[one.index].headings))

    def _is_for_any_device(self, match: Match) -> bool:
        passage = self._passages[match.index]
        return bool(_ANY_DEVICE.search(f"{passage.title} {passage.purpose}"))

    def _title(self, match: Match) -> str:
        return self._passages[match.index].title

    def _one_a_file(self, indexes: Sequence[int]) -> list[Passage]:
        firsts: dict[str, Passage] = {}
        for passage in (self._passages[index] for index in indexes):
            firsts.setdefault(passage.source, passage)
        return list(firsts.values())[:_MOST_NEAR]
