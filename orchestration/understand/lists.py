"""A message that holds a list. Its items are taken out, and the grammar reads the words around them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import Option, Turn
from orchestration.names.index import CATEGORIES
from orchestration.netbox.schema.types import Schema
from orchestration.reply import Action, Reply, suggestion
from orchestration.reports.lists.files import ListFile, pasted_table
from orchestration.reports.lists.lookup import LOOKUP
from orchestration.reports.lists.matching import as_objects, match_items
from orchestration.reports.lists.pasted import (
    LONGEST_LIST,
    LONGEST_WORDING,
    Pasted,
    bare,
    is_address,
    is_code,
    require_within_limit,
    split_list,
)
from orchestration.steps import Fetch, Plan, Ref, Report, report_plan
from orchestration.text.alerts import looks_like_alert
from orchestration.text.ports import looks_like_port
from orchestration.text.wording import counted, listed, shortened, words_of
from orchestration.understand.context import Context, Topic
from orchestration.understand.frames import GRAMMAR
from orchestration.understand.frames.grammar import COURTESIES, FUNCTION_WORDS
from orchestration.understand.frames.lists import LIST_MARK
from orchestration.understand.meanings import Run, recalled
from orchestration.understand.patterns import Parser
from orchestration.understand.tagger import tag
from orchestration.understand.words.tokens import cleaned, phrase_key
from orchestration.understand.words.vocabulary import vocabulary_of

_A_FEW = 8  # as many names as the grammar looks up in one question


@dataclass(frozen=True)
class ListReading:
    pasted: Pasted
    plan: Plan | None  # None if the words around the list ask for something else than a lookup
    goes_first: bool  # else the plan is only for a message that the rest of the grammar cannot answer


def is_a_long_list(text: str) -> bool:
    """Whether `text` may be longer than a question. Needs no NetBox. Raises `OverLimit` if it has too many items."""
    if len(text) > LONGEST_LIST or looks_like_alert(text):
        return False
    if pasted_table(text):
        return True
    pasted = split_list(_plain(text), lambda words: _is_talk(words, None))
    if pasted is None:
        return False
    # Without NetBox's words, a plain word at either end may be a heading or a column.
    require_within_limit(len(pasted.items) - sum(not is_code(item) for item in (pasted.items[0], pasted.items[-1])))
    return len(pasted.items) > _A_FEW


def read_list(turn: Turn, text: str) -> ListReading | None:
    """Raises `OverLimit`."""
    schema = turn.netbox.schema
    pasted = split_list(_plain(text), lambda words: _is_talk(words, schema))
    if pasted is None:
        return None
    items, is_short = pasted.items, len(pasted.items) <= _A_FEW
    is_a_sentence = any(
        _is_talk(item, schema) or ": " in item or any(map(looks_like_port, item.split())) for item in items
    )
    if is_short and is_a_sentence and not pasted.is_pointed_at:
        return None
    require_within_limit(len(items))
    plan = lookup_plan(turn, pasted)
    if not is_short or pasted.is_pointed_at:
        return ListReading(pasted, plan, goes_first=pasted.is_mostly_codes or pasted.is_pointed_at or pasted.on_lines)
    if all(map(is_address, items)) and not items[-1].startswith("255."):
        return ListReading(pasted, plan, goes_first=True)
    named = [entry.type for item in items for entry in turn.directory.called(item)]
    if (len(items) == 2 and not pasted.on_lines) or not (pasted.is_mostly_codes or named):
        return None
    # A few sites may narrow the last question, and a fact about a few names fits in a headline.
    asks_for_facts = plan and isinstance(plan.answer, Report) and "columns" in plan.answer.args
    is_plain = pasted.is_mostly_codes and not set(named) & set(CATEGORIES)
    return ListReading(
        pasted, plan, is_plain and (pasted.on_lines or any(map(is_address, items)) or not asks_for_facts)
    )


def list_in(turn: Turn, file: ListFile, question: str) -> Pasted:
    """Raises `NeedsChoice` if several columns could be the list."""
    column = file.columns[0]
    if file.columns[1:]:
        options = [
            Option(label=f"{each.title} ({shortened(each.items[0], 30)}, …)", value=str(index), aliases=[each.title])
            for index, each in enumerate(file.columns)
        ]
        asked = f"Which column of {file.name} should I look up?"
        column = file.columns[int(turn.choose("column", asked, options, remember=False))]
    source = f"{column.title} in {file.name}" if column.title else file.name
    return Pasted(question, tuple(bare(cleaned(item)) for item in column.items), source=source)


def lookup_plan(turn: Turn, pasted: Pasted) -> Plan | None:
    if len(pasted.before + pasted.after) > LONGEST_WORDING:
        return None
    args = _lookup_in(turn, f"{pasted.before} {LIST_MARK} {pasted.after}", Topic(pasted=pasted.items))
    return report_plan(LOOKUP.name, **args, **_source_of(pasted)) if args else None


def _source_of(pasted: Pasted) -> dict[str, str]:
    return {"source": pasted.source} if pasted.source else {}


def follow_up_plan(turn: Turn, text: str, focus: Focus) -> Plan | None:
    """After a list, "their racks" keeps its order and its misses, and so goes before a question about "those"."""
    last = recalled(focus.plan)
    if not (isinstance(last, Run) and last.report == LOOKUP.name) or len(text) > LONGEST_WORDING:
        return None
    return report_plan(LOOKUP.name, **args) if (args := _lookup_in(turn, text, Topic(last=last))) else None


def _lookup_in(turn: Turn, text: str, topic: Topic) -> Mapping[str, Any]:
    """The arguments of the lookup that the words ask for, if they do."""
    sentence = tag(turn, text)
    readings = Parser(GRAMMAR, sentence, Context(turn, sentence, topic)).whole("message")
    runs = [each for each in readings if isinstance(each, Run) and each.report == LOOKUP.name and not each.doubtful]
    # "Serials:" above a list may be its heading or a column, and the column does no harm.
    fullest = max(runs, key=lambda run: len(run.args.get("columns", ())), default=None)
    return fullest.args if fullest else {}


async def as_those(turn: Turn, pasted: Pasted) -> tuple[str, Focus] | Reply:
    """Any other question about a list, as one about "those". That needs each item to name one object, of one type."""
    items = await match_items(turn, pasted.items)
    unsettled = [item.text for item in items if len(item.matches) != 1]
    if unsettled:
        return unsure_of(pasted, f"I can't match {listed(shortened(text, 60) for text in unsettled)} to one object.")
    if not (those := as_objects(items)):
        return unsure_of(pasted, "That question needs names or identifiers of one type of object.")
    question = f"{pasted.before} {'' if pasted.is_pointed_at else 'those'} {pasted.after}"
    return question, Focus(plan=those, those=those)


def is_about(plan: Plan, focus: Focus) -> bool:
    """Whether a plan uses every object that `as_those` found."""
    fetches = [step for step in plan.steps if isinstance(step, Fetch)]
    used = {value for step in fetches for each in step.filters for value in each.values if isinstance(value, Ref)}
    return used >= set(focus.named)


def unsure_of(pasted: Pasted, cause: str = "") -> Reply:
    """No model is asked, since it would have to type every item again."""
    words = shortened(f"{pasted.before} … {pasted.after}".strip(), 200)
    return Reply(
        kind="unsure",
        headline=cause or f"I can't tell what “{words}” asks about that list.",
        notes=["Look the list up first, and then ask about “those”."],
        actions=[offer_of(pasted)],
    )


def offer_of(pasted: Pasted) -> Action:
    plan = report_plan(LOOKUP.name, items=[*pasted.items], **_source_of(pasted))
    return suggestion(f"look up these {counted(len(pasted.items), 'item')}", plan)


def _plain(text: str) -> str:
    return cleaned("\n".join(text.splitlines()))


def _is_talk(text: str, schema: Schema | None) -> bool:
    if is_code(text):
        return False
    words, key = words_of(text), phrase_key(re.sub(r"[?!.:]+$", "", text))
    is_in_a_name = words[-1:] == ("a",)  # Rack A
    if key in COURTESIES or any(word in FUNCTION_WORDS for word in words[: -1 if is_in_a_name else None]):
        return True
    vocabulary = schema and vocabulary_of(schema)
    knows = vocabulary.knows if vocabulary else lambda _: False
    return knows(key) or all(word in GRAMMAR.words or word in COURTESIES or knows(word) for word in words)
