"""The opening of a dialogue: the reports and types that a question makes likely, and then the question."""

from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import Turn
from orchestration.errors import OverLimit
from orchestration.llm.endpoint import Message
from orchestration.names.index import CATEGORIES
from orchestration.objects.type_names import ADDRESS, DEVICE, INTERFACE, PREFIX, RACK, SITE, VM
from orchestration.planner.examples import JOINS, examples_of
from orchestration.planner.prompt import FIXED, Part, instructions, opening_room
from orchestration.planner.sheets import report_sheet, type_sheet
from orchestration.planner.situation import Situation
from orchestration.reports.catalog import REPORTS
from orchestration.reports.kit.spec import ReportSpec
from orchestration.steps import Fetch, Report
from orchestration.understand.words.spans import LITERALS, Sentence

_USUAL_TYPES = (DEVICE, INTERFACE, VM, ADDRESS, SITE, "circuits.circuit", PREFIX, RACK)
_FEWEST_TYPES = 5  # a question often needs one that it does not mention
_MOST_REPORTS = 5
_MOST_EXAMPLES = 2  # of each
_KEPT_FOR_SHEETS = 2_500

_TYPES = "Types (any other NetBox type works too; all have description, tags, created, last_updated):"
_REPORTS = "Reports, as name[subjects](args):"
_OTHER_REPORTS = "Other reports (describe gives their arguments):"
_EXAMPLES = "More examples:"
_TOOLS = "CALL {id, tool, arguments} is a step too, for these tools of other systems:"


async def brief(turn: Turn, situation: Situation) -> list[Message]:
    """Raises `OverLimit` if the question does not fit the model's context."""
    room = opening_room(turn.settings)
    question = situation.message(turn, room - len(FIXED) - _KEPT_FOR_SHEETS)
    if len(question) > room - len(FIXED):
        raise OverLimit("That is too long for the model. Ask it in fewer words.")
    further = await turn.toolbox.offer(situation.text, turn.model) if turn.toolbox else []
    parts = _parts(turn, situation.sentence, situation.focus, further)
    return [
        {"role": "system", "content": instructions(parts, room - len(question))},
        {"role": "user", "content": question},
    ]


def _parts(turn: Turn, sentence: Sentence, focus: Focus, further_tools: list[str]) -> list[Part]:
    """Most needed first."""
    schema = turn.netbox.schema

    def sheets(names: list[str]) -> list[Part]:
        return [Part(_TYPES, type_sheet(schema.types[name], brief=True)) for name in names if name in schema.types]

    named, mentioned = _named_types(sentence), _mentioned_types(sentence, focus)
    first = list(dict.fromkeys([*named, *mentioned[:1]])) or [DEVICE]
    others = [name for name in dict.fromkeys([*mentioned, *_USUAL_TYPES]) if name not in first]
    others = others[: max(len(set(mentioned) - set(first)), _FEWEST_TYPES - len(first))]
    offered = [spec for spec in REPORTS.values() if turn.runbooks or spec.name != "runbook"]
    likely = _likely_reports(offered, sentence, focus)
    examples = [Part(_EXAMPLES, text) for spec in likely for text in examples_of(turn, spec)[:_MOST_EXAMPLES]]
    return [
        *sheets(first),
        *(Part(_REPORTS, report_sheet(spec)) for spec in likely[:2]),
        *examples[:1],
        *(Part(_TOOLS, line) for line in further_tools),
        *sheets(others[:1]),
        *(Part(_REPORTS, report_sheet(spec)) for spec in likely[2:]),
        Part(_EXAMPLES, JOINS[0]),
        *sheets(others[1:]),
        *examples[1:],
        Part(_EXAMPLES, JOINS[1]),
        *(Part(_OTHER_REPORTS, f"{spec.name}: {spec.summary}") for spec in offered if spec not in likely),
    ]


def _named_types(sentence: Sentence) -> list[str]:
    """Those of the objects that the question names. A site or a role is only something to filter by."""
    entries = [entry for span in sentence.spans for entry in (*span.entries, *span.ports)]
    roles = [DEVICE for span in sentence.spans if span.roles]
    return [*(entry.type for entry in entries if entry.type not in CATEGORIES), *roles]


def _mentioned_types(sentence: Sentence, focus: Focus) -> list[str]:
    plural = [span.noun for span in sentence.spans if span.noun and span.plural]
    singular = [span.noun for span in sentence.spans if span.noun]
    earlier = [step.type for step in focus.plan.steps if isinstance(step, Fetch)] if focus.plan else []
    categories = [entry.type for span in sentence.spans for entry in span.entries]
    return list(dict.fromkeys([*plural, *reversed(earlier), *singular, *categories]))


def _likely_reports(offered: list[ReportSpec], sentence: Sentence, focus: Focus) -> list[ReportSpec]:
    """The last one, and those that the grammar would suggest for these words."""
    last = {step.name for step in focus.plan.steps if isinstance(step, Report)} if focus.plan else set()
    named = set(_named_types(sentence))
    has_an_address = any(span.shape in (*LITERALS, "length") for span in sentence.spans)

    def likelihood(spec: ReportSpec) -> float:
        cues = [[group.strip().split("|") for group in each.split("&")] for each in spec.phrasing.guesses.values()]
        met = [groups for groups in cues if all(sentence.says(*words) for words in groups)]
        said = {word for groups in met for words in groups for word in words if sentence.says(word)}
        needs_no_cue = has_an_address and "" in spec.phrasing.guesses.values()
        fits_a_name = bool(said and named.intersection(spec.subjects or named))
        return 10 * (spec.name in last) + 3 * fits_a_name + len(said) + 0.5 * needs_no_cue

    return sorted(filter(likelihood, offered), key=likelihood, reverse=True)[:_MOST_REPORTS]
