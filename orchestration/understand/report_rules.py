"""What the rules for report questions share. A rule takes its cue words and reads the rest as the subject."""

from collections.abc import Awaitable, Callable, Collection

from pydantic import JsonValue

from orchestration.reports.catalog import REPORTS
from orchestration.steps import Plan, Report
from orchestration.understand.phrases import Phrase, PhraseReader
from orchestration.understand.spans import Declined, Sentence, Span

Rule = Callable[[PhraseReader, Sentence], Awaitable[Plan | None]]


async def subject_of(
    reader: PhraseReader, sentence: Sentence, report: str, want: Collection[str] | None = None
) -> Phrase:
    """What is left of the sentence, as objects that the report works on. With nothing left, the thread's subject."""
    want = want or REPORTS[report].subjects
    if not sentence.leftovers():
        if not reader.focus.subjects:
            raise Declined([], "Please name the object that you mean.")
        sentence = Sentence([reader.it()])
    # An opening "is" would make the subject's conditions into a yes-or-no question.
    words = Sentence(sentence[sentence[0].has("is", "filler") :])
    # "The rack of sw01" names a device, although a rack is wanted.
    indirect = want and any(span.type in want and not span.plural and not span.cue for span in words)
    phrase = reader.as_objects(await reader.read(words, want=None if indirect else want))
    if want is not None and phrase.fetch.type not in want:
        raise Declined([], f"I can't work that out for {reader.turn.netbox.schema.types[phrase.fetch.type].plural}.")
    return phrase


def report_on(name: str, subject: Phrase | None, /, **args: JsonValue) -> Plan:
    given = {key: value for key, value in args.items() if value is not None}
    if subject is None:
        return Plan(steps=[Report(name=name, args=given)])
    subject.fetch.id = "subject"
    return Plan(steps=[*subject.steps, Report(name=name, of=["subject"], args=given)])


def take_nouns(sentence: Sentence, *types: str) -> list[Span]:
    return sentence.take_if(lambda span: span.type in types and not span.cue)


def take_number(sentence: Sentence) -> int | None:
    span = sentence.first(lambda each: each.shape == "number" and each.value.isdigit() and not each.cue)
    if span:
        sentence.remove(span)
    return int(span.value) if span else None
