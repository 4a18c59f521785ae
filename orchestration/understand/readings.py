"""Every way to read a sentence whole, and whether those come to one plan."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from orchestration.conversation.choosing import pick_one
from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import Turn
from orchestration.objects.relations import PLACES
from orchestration.objects.type_names import DEVICE, SITE, TENANT
from orchestration.reports.catalog import REPORTS
from orchestration.steps import Fetch, Plan
from orchestration.text.ports import PORT_TYPES
from orchestration.understand.context import Context, Topic, related_topic, topics_of
from orchestration.understand.frames import GRAMMAR
from orchestration.understand.identifying import with_identifiers
from orchestration.understand.lookups import look_up, look_up_addresses
from orchestration.understand.meanings import Linked, Name, Query, Run, Things, is_a_guess, parts
from orchestration.understand.patterns import Parser
from orchestration.understand.planning import RuledOut, found_by, plan_of
from orchestration.understand.plugin_names import with_plugin_names
from orchestration.understand.plugin_senses import in_its_sense
from orchestration.understand.tagger import tag
from orchestration.understand.words.spans import Sentence

_MOST_READINGS = 6


@dataclass(frozen=True)
class Planned:
    reading: Query | Run
    plan: Plan
    is_a_guess: bool


async def sentence_of(turn: Turn, text: str, focus: Focus) -> Sentence:
    """Raises `NeedsChoice` if a word fits in its built-in sense and in a plugin's."""
    # "And Et2?" goes on from the port that was asked about, and not from the far end in the answer.
    recent = [*focus.named[:1], *focus.subjects]

    async def looked_up(tagged: Sentence) -> Sentence:
        return await with_plugin_names(turn, await look_up(turn, tagged, recent))

    steps = [step for plan in (focus.plan, focus.those) if plan for step in plan.steps if isinstance(step, Fetch)]
    types = map(turn.netbox.schema.types.get, [*(ref.type for ref in recent), *(step.type for step in steps)])
    return await in_its_sense(
        turn,
        tag(turn, text),
        looked_up,
        lambda sentence: readings_of(turn, sentence, focus),
        is_about_a_plugin=any(each and each.plugin for each in types),
    )


async def readings_of(turn: Turn, sentence: Sentence, focus: Focus) -> list[Query | Run]:
    """The readings that account for every word and that NetBox bears out, less those that need a worse name."""
    found = await _best_readings(turn, sentence, focus)
    if found and not any(name.sought for name in parts(tuple(found), Name)):
        return found
    # These lookups take many requests, so they wait until the usual ones have failed.
    further = await with_identifiers(turn, sentence)
    return await _best_readings(turn, further, focus) if further else found


async def _best_readings(turn: Turn, sentence: Sentence, focus: Focus) -> list[Query | Run]:
    found = await _borne_out(turn, parses_of(turn, sentence, focus))
    if not found and any(span.shape == "address" for span in sentence.spans):
        found = await _borne_out(turn, parses_of(turn, await look_up_addresses(turn, sentence), focus))
    doubts = [max((name.doubt for name in parts(reading, Name)), default=0) for reading in found]
    return [reading for reading, doubt in zip(found, doubts, strict=True) if doubt == min(doubts)]


def parses_of(turn: Turn, sentence: Sentence, focus: Focus) -> list[Query | Run]:
    """The readings that account for every word, before NetBox is asked about any."""
    rivals = topics_of(turn, focus)
    found: list[Query | Run] = []
    for topics in rivals:
        fitting = next(filter(None, (_in_topic(turn, sentence, topic) for topic in topics)), [])
        found += [each for each in fitting if each not in found and not (found and _asks_for_a_place(each))]
    if (related := related_topic(turn, focus, rivals[0][0])) and related.it:
        # Its serial is surely the device's and not the rack's, but a VM and its host have much the same facts.
        asks_for_facts = found and all(isinstance(each, Query) and each.form.get("show") == "one" for each in found)
        if not asks_for_facts or (related.it.types == [DEVICE] and sentence.says("it", "its")):
            about_it = [each for each in _in_topic(turn, sentence, related) if _is_about(each, related)]
            found += [each for each in about_it if each not in found]
    return found


def _asks_for_a_place(reading: Query | Run) -> bool:
    """A port is only where its device is, so it is no rival to a device for "which rack is it in?"."""
    if not isinstance(reading, Query) or reading.things.type not in PORT_TYPES:
        return False
    return not PLACES.isdisjoint(reading.form.get("fields", ()))


def _in_topic(turn: Turn, sentence: Sentence, topic: Topic) -> list[Query | Run]:
    parser = Parser(GRAMMAR, sentence, Context(turn, sentence, topic))
    if found := parser.whole("message"):
        return [each for each in found if _is_a_term_of_art(each)] or found
    for end, remarked in parser.read("remark", 0):
        after_it = Parser(GRAMMAR, sentence, Context(turn, sentence, remarked)).whole("message", end)
        found += [each for each in after_it if _is_about(each, remarked) and each not in found]
    return found


def _is_a_term_of_art(reading: Query | Run) -> bool:
    return isinstance(reading, Run) and REPORTS[reading.report].phrasing.has_terms_of_art


def _is_about(reading: Query | Run, remarked: Topic) -> bool:
    """A remark's words are accounted for only if the question uses what it names."""
    if remarked.it is None:
        return isinstance(reading, Run) and reading.args.get("address") == remarked.address
    refs = {entry.ref for entry in (*remarked.it.entries, *remarked.it.partial)}
    for name in parts(reading, Name):
        if name.text == remarked.it.text or any(refs & {each.ref, *each.context.values()} for each in name.found):
            return True
    return False


async def _borne_out(turn: Turn, readings: Sequence[Query | Run]) -> list[Query | Run]:
    kept = []
    for reading in readings:
        if all(await asyncio.gather(*(turn.netbox.count(kind, params) for kind, params in reading.evidence))):
            kept.append(reading)
    return kept


async def plans_of(turn: Turn, readings: Sequence[Query | Run]) -> list[Planned]:
    """One plan for each different answer. Raises `NeedsChoice`."""
    planned: list[Planned] = []
    for reading in _of_one_type(turn, readings)[:_MOST_READINGS]:
        try:
            plan = await plan_of(turn, reading)
        except RuledOut:
            continue
        if all(_unordered(plan) != _unordered(other.plan) for other in planned):
            planned.append(
                Planned(reading, plan, is_a_guess(reading) or await _is_a_doubtful_none(turn, reading, plan))
            )
    is_one_answer = len(planned) > 1 and await _select_the_same(turn, [each.plan for each in planned])
    return [max(planned, key=lambda each: each.is_a_guess)] if is_one_answer else planned


async def _is_a_doubtful_none(turn: Turn, reading: Query | Run, plan: Plan) -> bool:
    """A misread link, partial name or thread subject finds nothing, and people act on "none". So that costs a click."""
    if not isinstance(reading, Query) or reading.among:
        return False
    values = [value for test in reading.things.tests if not test.negate for value in test.values]
    is_linked = any(isinstance(each, Linked) and each.things.origin == "noun" for each in values)
    is_partial = any(isinstance(each, Name) and each.doubt and each.types[0] not in (SITE, TENANT) for each in values)
    typed = {test.field for test in reading.things.tests if not test.inherited} - {"", "status", "role"}
    may_be_elsewhere = bool(typed) and any(test.inherited for test in reading.things.tests)
    # A tall device fills more units than its position, and "passive" need not be an airflow.
    says_too_little = not typed.isdisjoint({"position", "airflow"})
    return (is_linked or is_partial or may_be_elsewhere or says_too_little) and not (await found_by(turn, plan.steps))[
        0
    ]


def _of_one_type(turn: Turn, readings: Sequence[Query | Run]) -> Sequence[Query | Run]:
    """Where a site and a rack share the name that is asked about, the person says which."""
    subjects = [{name.text: name for things in parts(each, Things) for name in things.named} for each in readings]
    for text in set.intersection(*map(set, subjects)) if subjects else ():
        names = [each[text] for each in subjects]
        if len({name.types[0] for name in names}) > 1:
            chosen = pick_one(turn, text, list(dict.fromkeys(entry for name in names for entry in name.found)))
            kept = [each for each, name in zip(readings, names, strict=True) if chosen in name.found]
            return _of_one_type(turn, kept)
    return readings


def _unordered(plan: Plan) -> list[str]:
    def unmarked(step: Fetch) -> str:
        filters = sorted(each.model_dump_json(exclude={"inherited"}) for each in step.filters)
        return f"{step.model_dump_json(exclude={'filters'})} {filters}"

    return [unmarked(step) if isinstance(step, Fetch) else step.model_dump_json() for step in plan.steps]


async def _select_the_same(turn: Turn, plans: Sequence[Plan]) -> bool:
    """Readings that show the same objects in the same way are one answer, whichever was meant."""
    if not all(isinstance(step, Fetch) and not step.among for plan in plans for step in plan.steps):
        return False
    if len({plan.answer.model_dump_json(exclude={"filters"}) for plan in plans}) > 1:
        return False
    results = await asyncio.gather(*(found_by(turn, plan.steps) for plan in plans))
    return len(set(results)) == 1 and results[0][0] == len(results[0][1])
