"""The replies that end a dialogue without an answer. Each is a claim too, so none rests on the model's word alone."""

from dataclasses import replace

from orchestration.conversation.turn import NeedsChoice, Turn, Unsure
from orchestration.execution.trail import in_words
from orchestration.names.index import CATEGORIES
from orchestration.planner.moves import Decline
from orchestration.planner.situation import Situation
from orchestration.reply import MOST_SUGGESTIONS, Action, Reply, suggestion
from orchestration.steps import Plan
from orchestration.text.wording import fold, listed, shortened
from orchestration.understand.readings import sentence_of
from orchestration.understand.refusing import READ_ONLY, refusal_of_order, refusal_of_request
from orchestration.understand.words.spans import Sentence, Span

_LONGEST_REQUEST = 500
_LONGEST_LABEL = 150
_OPENS_A_QUESTION = ("what", "which", "who", "whose", "where", "when", "why", "is", "are", "does", "did")


def declined(situation: Situation, decline: Decline, reason: str, fallback: Reply) -> Reply:
    """`reason` is what has passed the sentence check of the model's own."""
    if decline.why == "write" and _can_be_a_question(situation, fallback):
        return fallback.model_copy(
            update={"notes": [*fallback.notes, "If that asks for a change: I only read NetBox."]}
        )
    if decline.why == "write":
        return _read_only(situation, fallback)
    # A place does not make a message one about NetBox: "lunch near the Lisbon office?".
    names_a_thing = any(entry.type not in CATEGORIES for span in situation.sentence.spans for entry in span.entries)
    if decline.why == "off_topic" and not fallback.suggestions and not names_a_thing:
        return Reply(kind="refusal", headline="I can only help with questions about NetBox.", actions=fallback.actions)
    # "NetBox does not record that" is untrue where the question names a field that it has.
    if not reason or fallback.kind == "not_found" or any(span.fields for span in situation.sentence.spans):
        return fallback
    note = f"The model's reason, which I have not checked: {reason}"
    return Reply(kind="unsure", headline="I can't tell.", notes=[note], actions=fallback.actions)


async def form_for(turn: Turn, situation: Situation, request: str, fallback: Reply) -> Reply:
    """The grammar reads the model's rewording, and fills a form only with what the person said."""
    if _asks(situation.sentence):
        return fallback
    reworded = await sentence_of(turn, request[:_LONGEST_REQUEST], situation.focus)
    if _adds_nothing(situation, reworded):
        try:
            is_whole = not any(_is_a_value(span) and not _is_in(span, reworded) for span in situation.sentence.spans)
            refusal = await refusal_of_request(turn, reworded, situation.focus) if is_whole else None
            if refusal := refusal or await refusal_of_order(replace(turn, model=None), reworded, situation.focus):
                return _on_the_models_word(refusal)
        except (NeedsChoice, Unsure):
            pass  # a form is not worth a question and a second call
    return _read_only(situation, fallback)


def quoted(words: list[str]) -> str:
    return listed((f"“{shortened(word, 40)}”" for word in words), most=6)


def as_a_suggestion(turn: Turn, plan: Plan, doubt: str, fallback: Reply) -> Reply:
    guess = _button_for(turn, plan)
    others = [each for each in fallback.actions if each.kind == "suggest"][: MOST_SUGGESTIONS - 1]
    question = "Did you mean one of these?" if others else "Did you mean this?"
    return Reply(kind="unsure", headline=f"I can't tell: my best reading {doubt}. {question}", actions=[guess, *others])


def refusal_with_a_question(turn: Turn, plan: Plan, fallback: Reply) -> Reply | None:
    """Where the grammar read an order and the model a question, an answer alone would hide that nothing was changed."""
    if not _refuses_an_order(fallback):
        return None
    return fallback.model_copy(update={"actions": [_button_for(turn, plan), *fallback.actions]})


def _refuses_an_order(reply: Reply) -> bool:
    return reply.headline.startswith(READ_ONLY)


def _button_for(turn: Turn, plan: Plan) -> Action:
    return suggestion(shortened(in_words(turn.netbox.schema, plan), _LONGEST_LABEL), plan)


def _read_only(situation: Situation, fallback: Reply) -> Reply:
    if _refuses_an_order(fallback) or _asks(situation.sentence):
        return fallback
    return _on_the_models_word(Reply(kind="refusal", headline=f"{READ_ONLY} Make it in NetBox, under your own login."))


def _on_the_models_word(refusal: Reply) -> Reply:
    """A weak model takes plain questions for changes, and no list of opening words tells the two apart."""
    note = "The model took that for a change. If it was a question, try other words."
    return refusal.model_copy(update={"notes": [*refusal.notes, note]})


def _can_be_a_question(situation: Situation, fallback: Reply) -> bool:
    return bool(fallback.suggestions) and any(span.is_meaningful for span in situation.sentence.spans)


def _asks(sentence: Sentence) -> bool:
    return any(token.key in _OPENS_A_QUESTION for token in sentence.tokens[:1])


def _adds_nothing(situation: Situation, reworded: Sentence) -> bool:
    """A choice may be the model's word for the person's: "failed" for "died". The reply says what the form holds."""
    own = [span for span in reworded.spans if _is_a_value(span) or span in reworded.unknown]
    return all(_is_in(span, situation.sentence) or fold(span.text) in situation.said for span in own)


def _is_a_value(span: Span) -> bool:
    is_a_name = bool(span.entries or span.ports) and not span.is_vocabulary
    return is_a_name or (span.end == span.start + 1 and span.shape not in ("word", "mark"))


def _is_in(span: Span, sentence: Sentence) -> bool:
    names_the_same = any(set(span.entries) & set(other.names) for other in sentence.spans)
    return names_the_same or fold(span.text) in fold(sentence.text)
