"""What the bot says when it is not certain: the words that it could not place, and up to three buttons."""

from collections.abc import Sequence
from contextlib import suppress

from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import Ambiguous, NeedsChoice, Turn, Unsure
from orchestration.errors import OverLimit, Refused
from orchestration.names.index import CATEGORIES
from orchestration.reply import MOST_SUGGESTIONS, Action, Reply, suggestion
from orchestration.reports.catalog import examples
from orchestration.steps import card_plan, report_plan
from orchestration.text.wording import listed, shortened
from orchestration.understand.context import Context, topics_of
from orchestration.understand.frames.grammar import FUNCTION_WORDS
from orchestration.understand.identifying import with_identifiers
from orchestration.understand.inheriting import has_own_scope
from orchestration.understand.lookups import look_up, look_up_addresses
from orchestration.understand.meanings import Name, Query, Things, parts
from orchestration.understand.missing import sites_in
from orchestration.understand.readings import Planned, plans_of, readings_of, sentence_of
from orchestration.understand.suggestions.guesses import NEGATIONS, Piece, guesses
from orchestration.understand.suggestions.labels import label_of, say
from orchestration.understand.suggestions.later_features import what_it_lacks
from orchestration.understand.suggestions.spelling import respelt
from orchestration.understand.tagger import tag
from orchestration.understand.words.plugin_words import certain_noun
from orchestration.understand.words.spans import Sentence, Span
from orchestration.understand.words.tokens import PAUSE, tokenise
from orchestration.understand.words.vocabulary import vocabulary_of

_MOST_TRIED = 30
_POINTING_BACK = ("it", "its", "that", "those", "them", "they", "their", "ones", "there", "only", "same", "except")


def several_readings(turn: Turn, planned: Sequence[Planned]) -> Unsure:
    buttons = [suggestion(_label(turn, each, planned), each.plan) for each in planned[:MOST_SUGGESTIONS]]
    if buttons[1:]:
        headline = "I can't tell: that can be read in more than one way, with different answers. Which do you mean?"
        return Ambiguous(Reply(kind="unsure", headline=headline, actions=buttons), keeps_focus=True)
    headline = "I can't tell for certain what that asks. Did you mean this?"
    return Unsure(Reply(kind="unsure", headline=headline, actions=buttons), keeps_focus=True)


def _label(turn: Turn, one: Planned, every: Sequence[Planned]) -> str:
    """Beside a reading about the thread's subject, the other one says that it is not."""
    label, reading = label_of(turn, one.reading), one.reading
    is_wider = isinstance(reading, Query) and not has_own_scope(reading.things) and not reading.among
    others_are_scoped = any(has_own_scope(each) for other in every for each in parts(other.reading, Things))
    return f"{label} anywhere" if is_wider and others_are_scoped else label


async def no_reading(turn: Turn, sentence: Sentence, focus: Focus) -> Unsure:
    fixes = respelt(turn, sentence) | await _towns(turn, sentence)
    text = sentence.text
    for span in sorted(fixes, key=lambda span: -span.start):
        token = sentence.tokens[span.start]
        text = text[: token.start] + fixes[span] + text[token.end :]
    meant = await sentence_of(turn, text, focus) if fixes else sentence
    meant = await look_up_addresses(turn, await with_identifiers(turn, meant) or meant)
    candidates = [Piece(" ".join(text.split()), frozenset(range(len(meant.tokens))))] if fixes else []
    candidates += _types_of_a_plugin(turn, meant)
    with suppress(OverLimit):
        candidates += guesses(Context(turn, meant, topics_of(turn, focus)[0][0]))
        if meant.vocabulary is not vocabulary_of(turn.netbox.schema):  # a plugin's word must not hide the built-in one
            built_in = await look_up(turn, tag(turn, text), [])
            candidates[1:1] = guesses(Context(turn, built_in, topics_of(turn, focus)[0][0]))[:1]

    buttons: list[Action] = []
    best = None
    for candidate in candidates[:_MOST_TRIED]:
        for button in await _buttons(turn, candidate.text, focus):
            if not any(button.label == each.label or (button.plan and button.plan == each.plan) for each in buttons):
                buttons.append(button)
                best = best or candidate
        if len(buttons) >= MOST_SUGGESTIONS:
            break
    buttons = _with_its_object(turn, meant, buttons[:MOST_SUGGESTIONS])
    buttons += _search_button(meant) if len(buttons) < MOST_SUGGESTIONS else []

    words = (
        [span.text for span in fixes]
        if fixes and best and len(best.covered) == len(meant.tokens)
        else _left_out(sentence, meant, best)
    )
    quoted = listed((f"“{shortened(word, 40)}”" for word in words), most=5)
    headline = f"I can't tell: I couldn't place {quoted}." if words else "I can't tell what that asks."
    if lack := what_it_lacks(turn.netbox.schema, meant):
        headline = f"I can't tell: {lack}, unlike later releases."
    if not buttons:
        buttons = [Action(label=each, kind="ask", text=each) for each in examples(turn.directory)[:MOST_SUGGESTIONS]]
    elif buttons[0].kind == "suggest":
        headline += " Did you mean one of these?" if buttons[1:] else " Did you mean this?"
    # After a question about something else has failed, "it" must not mean the object before that.
    names = [span for span in sentence.spans if span.names and not span.is_vocabulary]
    names_another = bool(names) or any(span.shape == "identifier" for span in sentence.unknown)
    # Under an alert, an unknown code is more often a ticket's than another subject.
    is_about_the_alert = focus.is_about_alert(entry.ref for span in names for entry in span.entries)
    keeps_focus = sentence.says(*_POINTING_BACK) or is_about_the_alert or not names_another
    return Unsure(Reply(kind="unsure", headline=headline, actions=buttons), keeps_focus)


def _types_of_a_plugin(turn: Turn, sentence: Sentence) -> list[Piece]:
    """For `bgp` or `list custom objects`: the plugin's types that have objects, most first."""
    schema, directory = turn.netbox.schema, turn.directory
    if any(span.names or span.roles or span.noun for span in sentence.spans):
        return []
    named = [each for each in schema.types.values() if each.plugin and sentence.says(each.plugin.name)]
    used = sorted(named, key=lambda each: -len(directory.entries(each.name)))
    return [Piece(certain_noun(schema, each), frozenset()) for each in used if not directory.has_none(each.name)]


async def _towns(turn: Turn, sentence: Sentence) -> dict[Span, str]:
    """The site that an unknown place may be, by its address or description."""
    places = [span for span in sentence.unknown if span.shape == "word" and len(span.key) > 3 and span.start]
    fixes = {}
    for span in [span for span in places if sentence.tokens[span.start - 1].key in ("in", "at")][:1]:
        if sites := await sites_in(turn, span.text):
            fixes[span] = listed((site.ref.label for site in sites), "or")
    return fixes


def _search_button(sentence: Sentence) -> list[Action]:
    """For an unknown code, or a message of a word or two that mean nothing else."""
    codes = [span.text for span in sentence.unknown if span.shape == "text" or any(map(str.isdigit, span.text))]
    words = [span.text for span in sentence.unknown if span.shape == "word"]
    if len(words) == len(sentence.tokens) <= 2:
        codes = [" ".join(words)]
    return [suggestion(f"search for {text}", report_plan("search", text=text)) for text in codes[:1] if len(text) > 3]


async def _buttons(turn: Turn, text: str, focus: Focus) -> list[Action]:
    """A button for `text` if it is read with certainty. One that needs a choice, or finds no name, has no plan yet."""
    try:
        readings = await readings_of(turn, await sentence_of(turn, text, focus), focus)
        if any(name.sought for name in parts(tuple(readings), Name)):
            return [suggestion(text)]
        planned = await plans_of(turn, readings)
    except NeedsChoice:
        return [suggestion(text)]
    except (Refused, OverLimit):
        return []
    if len(planned) == 1 and not planned[0].is_a_guess:
        inherits = '"inherited":true' in planned[0].plan.model_dump_json() and isinstance(planned[0].reading, Query)
        return [suggestion(label_of(turn, planned[0].reading) if inherits else text, planned[0].plan)]
    return [suggestion(_label(turn, each, planned), each.plan) for each in planned]


def _with_its_object(turn: Turn, sentence: Sentence, buttons: list[Action]) -> list[Action]:
    """Whatever was asked, an object that the message names is always on offer."""
    for span in sentence.spans:
        things = [entry for entry in span.entries if entry.type not in CATEGORIES and not span.is_vocabulary]
        if span.shape == "mac" and not any(span.text in each.label for each in buttons):
            return [*buttons[: MOST_SUGGESTIONS - 1], suggestion(f"who has {span.text}")]
        if things and not any(
            span.text.lower() in each.label.lower() or things[0].ref.label in each.label for each in buttons
        ):
            name = Name(span.text, tuple(things)).of_type(things[0].type)
            label = say(turn, Things(things[0].type, named=(name,)))
            return [
                *buttons[: MOST_SUGGESTIONS - 1],
                suggestion(label, None if things[1:] else card_plan(things[0].ref)),
            ]
    return buttons


def _is_a_name(span: Span) -> bool:
    return bool(span.ports or span.shared or span.shape == "mac" or (span.names and not span.is_vocabulary))


def _left_out(typed: Sentence, meant: Sentence, best: Piece | None) -> list[str]:
    """The words that the best guess does without, as they were typed. A name that NetBox knows is never to blame."""
    if len(typed.tokens) != len(meant.tokens):
        return [span.text for span in typed.unknown]
    names = {i for span in meant.spans if _is_a_name(span) for i in range(span.start, span.end)}
    loose = [i for i in range(len(typed.tokens)) if i not in names and not (best and i in best.covered)]
    loose = [i for i in loose if typed.tokens[i].key != PAUSE]
    if best and not loose:  # the guess has put other words in place of some
        meant_words = {i for span in meant.spans if span.is_meaningful for i in range(span.start, span.end)}
        kept = {token.key for token in tokenise(best.text)} | {PAUSE}
        loose = [i for i, token in enumerate(typed.tokens) if i not in meant_words and token.key not in kept]
    if best is None and typed.unknown:
        loose = [span.start for span in typed.unknown if span.start not in names]
    runs: list[list[int]] = []
    for index in loose:
        if runs and runs[-1][-1] == index - 1:
            runs[-1].append(index)
        else:
            runs.append([index])
    telling = [run for run in runs if any(typed.tokens[i].key not in FUNCTION_WORDS - set(NEGATIONS) for i in run)]
    return list(dict.fromkeys(typed.typed(run[0], run[-1] + 1) for run in telling or runs))
