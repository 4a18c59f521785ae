"""Questions about how full things are: one object, a ranking, or those past a threshold."""

from pydantic import JsonValue

from orchestration.objects.type_names import ADDRESS
from orchestration.steps import Plan
from orchestration.understand.conditions import COMPARISONS
from orchestration.understand.phrases import PhraseReader
from orchestration.understand.report_rules import report_on, subject_of, take_nouns, take_number
from orchestration.understand.spans import Declined, Sentence

# These also describe objects, as in "allocated prefixes", so they ask for a figure only with another cue.
_WEAK = ("used", "in use", "allocated", "taken", "occupied", "used for")
_JUST_UNDER_FULL = 99.999
_TOLERANCE = 1e-6  # the report compares strictly

Args = dict[str, JsonValue]


async def utilisation(reader: PhraseReader, sentence: Sentence) -> Plan | None:
    could_deny_use = sentence.has("not", "except") and not sentence.has("percent", "fullest", "emptiest")
    if could_deny_use or not _asks_for_a_figure(sentence):
        return None
    counts = bool(sentence.take("count"))
    measure = "power" if sentence.take("power") else "space" if sentence.take("space") else None
    args: Args = {"measure": "ports" if take_nouns(sentence, "dcim.interface") else measure}
    take_nouns(sentence, ADDRESS)
    free, percent, used = bool(sentence.take("free")), bool(sentence.take("percent")), sentence.take("used")
    args["lead"] = "free" if free else None
    if measure and not (free or percent) and sentence.has(*COMPARISONS):
        return None  # "more than 10U used" is an amount, and the report's thresholds for use are percentages
    threshold = _take_threshold(sentence, free=free, in_units=free and not percent)
    ranking = _take_ranking(sentence, free=free, percent=percent)
    of_many = any(span.type and span.plural for span in sentence)
    if of_many and not (threshold or ranking) and any(span.key == "full" for span in used):
        threshold = {"above": _JUST_UNDER_FULL}
    if counts and of_many and not threshold:
        return None
    sentence.take("total", "how")
    return report_on("utilisation", await subject_of(reader, sentence, "utilisation"), **args, **threshold, **ranking)


def _asks_for_a_figure(sentence: Sentence) -> bool:
    if sentence.has("fullest", "emptiest", "percent") or any(s.has("used") and s.key not in _WEAK for s in sentence):
        return True
    if sentence.has("free"):
        return sentence.has("most", "power", *COMPARISONS)
    if sentence.has("used"):
        return sentence.has("count", "total", "power", "space", "most", "how")
    lists_things = any(span.type and span.plural for span in sentence)  # "power cables in rack A01"
    return sentence.has("power") and not lists_things and sentence.names_a("dcim.rack", "dcim.powerfeed")


def _take_ranking(sentence: Sentence, *, free: bool, percent: bool) -> Args:
    if sentence.take("emptiest"):
        ranking: Args = {"order": "emptiest"}
    elif sentence.take("most"):
        by = "free" if free else "percent" if percent else "used"
        ranking = {"order": "emptiest" if free else "fullest", "by": by}
    elif sentence.take("fullest") or sentence.has("top"):
        ranking = {"order": "fullest"} if not free else {"order": "emptiest", "by": "free"}
    else:
        return {}
    sentence.take_if(lambda span: span.has("top") or span.key == "by")
    return ranking | {"limit": take_number(sentence) or (None if any(s.plural for s in sentence) else 1)}


def _take_threshold(sentence: Sentence, *, free: bool, in_units: bool) -> Args:
    cue = sentence.first(lambda span: span.has(*COMPARISONS) and sentence.beside(span, 1).shape == "number")
    if cue is None:
        return {}
    amount = sentence.beside(cue, 1)
    sentence.discard(cue, amount)
    number = float(amount.value) + (-_TOLERANCE if cue.has("gte") else _TOLERANCE if cue.has("lte") else 0)
    upwards = cue.has("gt", "gte")
    if in_units:
        return {"free_above" if upwards else "free_below": number}
    if number > 100:
        raise Declined([amount.text])
    return {"below" if upwards else "above": 100 - number} if free else {"above" if upwards else "below": number}
