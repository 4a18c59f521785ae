"""Whole examples for the model. A report's are its own example questions, as the grammar reads them."""

import re
from dataclasses import replace

from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import Turn
from orchestration.llm.choices import Choice
from orchestration.names.entries import Entry
from orchestration.objects.type_names import DEVICE, INTERFACE, PREFIX, RACK, SITE, VM
from orchestration.planner.written_steps import as_written
from orchestration.reports.kit.spec import ReportSpec
from orchestration.steps import Column, Compute, Fetch, Filter, Ref, Report, Step
from orchestration.understand.meanings import Run, Things
from orchestration.understand.readings import parses_of
from orchestration.understand.tagger import tag

# Invented, so that no example shows a model anything of the estate. An address is no object.
_STAND_INS = {
    "device": ("sw-x1", DEVICE),
    "other_device": ("sw-x2", DEVICE),
    "site": ("Exampleton", SITE),
    "rack": ("RX1", RACK),
    "port": ("sw-x1 eth7", INTERFACE),
    "prefix": ("192.0.2.0/24", PREFIX),
    "container": ("198.18.0.0/16", PREFIX),
    "address": ("192.0.2.9", None),
}


def example(question: str, *steps: Step) -> str:
    written = [as_written(step, lambda ref: ref.label) for step in steps]
    return f"Q: {question}\n{Choice('run', {'steps': written, 'look': False}).text}"


QUERIES = (
    example(
        "serial of sw-x1",
        Fetch(id="a", type=DEVICE, filters=[Filter(field="id", values=["sw-x1"])], fields=["serial"], show="one"),
    ),
    example(
        "how many vms at Exampleton are not active?",
        Fetch(
            id="a",
            type=VM,
            filters=[
                Filter(field="site", values=["Exampleton"]),
                Filter(field="status", values=["active"], negate=True),
            ],
            show="count",
        ),
    ),
)
JOINS = (
    example(
        "sites with no racks",
        Fetch(id="racks", type=RACK),
        Fetch(
            id="a", type=SITE, filters=[Filter(field="id", values=[Column(step="racks", column="site")], negate=True)]
        ),
    ),
    example(
        "which rack names are used twice?",
        Fetch(id="racks", type=RACK),
        Compute(id="a", sql="SELECT name, count(*) FROM racks GROUP BY name HAVING count(*) > 1", show="group"),
    ),
)


def examples_of(turn: Turn, spec: ReportSpec) -> list[str]:
    worked = (_worked(turn, spec, question) for question in spec.phrasing.examples)
    return list(filter(None, worked))


def _worked(turn: Turn, spec: ReportSpec, template: str) -> str | None:
    """None for an example that needs more than names and arguments."""
    slots = re.findall(r"{(\w+)}", template)
    if not set(slots) <= _STAND_INS.keys():
        return None
    question = template.format_map({slot: _STAND_INS[slot][0] for slot in slots})
    objects = dict(_STAND_INS[slot] for slot in slots if _STAND_INS[slot][1])
    # The grammar needs only the type of a name, so a port can go by one word.
    sentence = tag(turn, question.replace(_STAND_INS["port"][0], "eth7"))
    for text, kind in objects.items():
        entry = Entry(Ref(type=str(kind), id=0, label=text))
        named = [span for span in sentence.spans if span.text == text.split()[-1]]
        sentence = sentence.having(
            replace(span, ports=(entry,)) if kind == INTERFACE else replace(span, entries=(entry,)) for span in named
        )
    for reading in parses_of(turn, sentence, Focus()):
        if isinstance(reading, Run) and reading.report == spec.name and _is_plain(reading):
            sets = [Fetch(id="all", type=each.type) for each in reading.subjects if not each.named]
            of = [name.found[0].ref.label for each in reading.subjects for name in each.named]
            args = {name: value for name, value in reading.args.items() if value is not None}
            return example(
                question, *sets, Report(id="a", name=spec.name, of=of + [each.id for each in sets], args=args)
            )
    return None


def _is_plain(reading: Run) -> bool:
    def is_plain(things: Things) -> bool:
        return not things.tests and all(name.found for name in things.named)

    return reading.rows is None and all(map(is_plain, reading.subjects))
