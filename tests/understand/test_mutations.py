"""No word that could change a question's meaning is ever passed over.

Each example gets such a word at seeded places. The result must have another plan, or no certain plan.
"""

import random
import re
from itertools import combinations

import pytest

from tests.understand.reading import DOCUMENTED_THREADS, PLANS, REPORT_EXAMPLES, certain_plan, written

pytestmark = pytest.mark.asyncio(loop_scope="module")

EXAMPLES = list(dict.fromkeys([*(turns[0] for turns in DOCUMENTED_THREADS), *REPORT_EXAMPLES, *PLANS]))
PLACES_PER_KIND = 2

# A symbol goes at the front of a word. Standing alone, a dash or an exclamation mark is only a pause.
ADDITIONS = {
    "negation": ["not ", "no ", "never ", "without ", "except ", "non-"],
    "symbol": ["-", "!", "≠", "<", "~", "≠ ", "< ", "~ "],
    "modal": ["should ", "can ", "would ", "could ", "might ", "must ", "will "],
    "number": ["7 ", "13 ", "seven ", "250 "],  # none is in an example, so each is a second, different number
}
# A number by itself, with a unit or as a mask length, but not as part of a name, an address or a date.
NUMBER = re.compile(r"(?:(?<=\s)|(?<=\s/)|^)\d+(?:\.\d+)?(?=[A-Za-z%]*(?:\s|\?|$))")


def with_additions(example, kind):
    chance = random.Random(f"{kind} {example}")  # its own seed, so that a new example changes no other's mutants
    places = [word.start() for word in re.finditer(r"\S+", example)]
    chosen = chance.sample(places, min(PLACES_PER_KIND, len(places)))
    return [example[:place] + chance.choice(ADDITIONS[kind]) + example[place:] for place in chosen]


def with_numbers_swapped(example):
    return [
        example[: a.start()] + b[0] + example[a.end() : b.start()] + a[0] + example[b.end() :]
        for a, b in combinations(NUMBER.finditer(example), 2)
        if a[0] != b[0]
    ]


def is_harmless(mutant, plan):
    """A modal before "you" is a courtesy, "serial no" is a number, and an impact is a supposition anyway."""
    is_supposed = written(plan).startswith("impact[") and re.search(r"\b(would|will) ", mutant)
    return bool(is_supposed or re.search(r"\b(can|could|would|will) you\b|\bserial no\b", mutant))


@pytest.fixture(scope="module")
def unchanged(turn):
    """Of the mutants that a function makes of each example, those that keep its plan; and how many were tried."""
    plans = {}

    async def find(mutate):
        kept, tried = [], 0
        for example in EXAMPLES:
            if example not in plans:
                plans[example] = await certain_plan(turn, example)
            # Orders, pasted alerts and questions that need a choice have no plan to keep.
            for mutant in mutate(example) if plans[example] else ():
                tried += 1
                plan = await certain_plan(turn, mutant)
                if plan and written(plan) == written(plans[example]) and not is_harmless(mutant, plan):
                    kept.append(mutant)
        return kept, tried

    return find


@pytest.mark.parametrize("kind", ADDITIONS)
async def test_an_added_word_changes_the_plan_or_leaves_none(unchanged, kind):
    kept, tried = await unchanged(lambda example: with_additions(example, kind))

    assert kept == []
    assert tried > len(EXAMPLES)


async def test_swapped_numbers_change_the_plan_or_leave_none(unchanged):
    kept, tried = await unchanged(with_numbers_swapped)

    assert kept == []
    assert tried >= 8


@pytest.mark.parametrize("mutant", ["-/24 prefixes", "trace ams-leaf-01 -Ethernet25"])
async def test_a_minus_is_not_lost_before_a_length_or_after_a_name(turn, mutant):
    plan = await certain_plan(turn, re.sub(r"(?<!\S)-", "", mutant))

    assert plan is not None
    assert await certain_plan(turn, mutant) != plan
