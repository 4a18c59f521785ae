"""The question behind an event that someone wants to hear of: "a device goes offline" is "which devices are offline".

The grammar still has to be certain of that question, and the offer shows it.
"""

import re

from orchestration.understand.words.vocabulary import plural_of

_ANYTHING = r"(?:anything|something)"
_CHANGES = r"(?:changes|(?:is|gets) (?:changed|edited|modified|updated))"
_DEED = r"(?:is|gets) (?P<deed>added|created|deleted|removed)"
_WHERE = r"(?P<where> (?:at|in|on|of|for|to) .+?)?"
_SOME = rf"(?:an?|any) (?P<kind>.+?){_WHERE}"
_BECOMES = r"(?:goes|becomes|gets|comes)"
_PAST = {"adds": "added", "creates": "created", "deletes": "deleted", "removes": "removed"}

_EVENTS = {
    rf"{_ANYTHING} (?:{_CHANGES}|happens){_WHERE}": "changes{where}",
    rf"{_ANYTHING}{_WHERE} {_CHANGES}": "changes{where}",
    rf"{_ANYTHING} {_DEED}{_WHERE}": "what was {deed}{where}",
    rf"(?:an?|any) (?:new (?=.+ (?:added|created)))?(?P<kind>.+?) {_DEED}{_WHERE}": "which {kind} were {deed}{where}",
    rf"(?:someone|anyone) (?P<deed>{'|'.join(_PAST)}) {_SOME}": "which {kind} were {deed}{where}",
    rf"(?:someone|anyone) (?:changes|edits) {_SOME}": "changes to {kind}{where}",
    r"(?:someone|anyone) (?:changes|edits) (?P<subject>.+)": "changes to {subject}",
    rf"{_SOME} {_CHANGES}": "changes to {kind}{where}",
    rf"{_SOME} {_BECOMES} (?P<state>.+)": "which {kind}{where} are {state}",
    rf"(?P<subject>it|this|that|(?:the )?[\w ]+ of .+) {_CHANGES}": "{subject}",
    rf"(?P<subject>.+) {_CHANGES}": "changes to {subject}",
    rf"(?P<subject>.+?) {_BECOMES} (?:back )?(?P<state>.+)": "is {subject} {state}",
}
_STATES = {
    rf"{_SOME} is (?P<state>.+)": "which {kind}{where} are {state}",
    rf"{_SOME} (?:ends|expires) (?P<state>.+)": "which {kind}{where} expire {state}",
    r"(?P<subject>.+?) is (?:back )?(?P<state>.+)": "is {subject} {state}",
}
_LONGEST = 200


def question_behind(clause: str, *, or_state: bool) -> str | None:
    """A state such as "sw1 is offline" counts only with `or_state`: after "tell me if", it asks about now."""
    clause = " ".join(clause.split()).rstrip("?!. ").removesuffix(" please").rstrip(",")
    if len(clause) > _LONGEST:
        return None
    for pattern, question in (_EVENTS | _STATES if or_state else _EVENTS).items():
        if found := re.fullmatch(pattern, clause, re.IGNORECASE):
            slots = found.groupdict("")
            if "kind" in slots:
                slots["kind"] = plural_of(slots["kind"])
            if "deed" in slots:
                slots["deed"] = _PAST.get(slots["deed"].lower(), slots["deed"])
            return question.format_map(slots)
    return None
