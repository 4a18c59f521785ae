"""A message as clauses, and which of them ask something."""

from orchestration.understand.spans import Sentence, Span

STOPS = (".", "?", "!", ";")
QUALIFYING = tuple(
    "not except excluded only count by sorted most top gt lt gte lte those blank same latest recent".split()
)
_BREAKS = (*STOPS, ",", "-", ":")
_ASKING = ("count", "list", "where", "who", "when", "detail")
_INTERROGATIVES = ("what", "whats", "wheres", "how many")
_REQUESTING = ("impact", "contact", "changed", "link", "trace", "neighbours", "summary", "audit", "used", "journal")
NARRATORS = frozenset({"i", "im", "ive", "we", "my", "sorry", "need", "boss", "someone", "somebody"})
_OF_A_STORY = ("before", "after", "over", "now")  # in a story, these compare and continue nothing
# These mark a remark as a condition on the question, even if its other words are unknown.
_ADDING = frozenset(
    "too|include|also|spares|rest|others|unless|provided|assuming|i mean|i meant|mean|meant|care|interested|matter|"
    "matters|specifically|restrict|limit|filter|focus|concerned|stick|consider|though|awaiting|pending|needing".split(
        "|"
    )
)


def split(sentence: Sentence, marks: tuple[str, ...] = _BREAKS) -> list[Sentence]:
    clauses = [Sentence()]
    for span in sentence:
        if marks is _BREAKS and clauses[-1] and _opens_clause(sentence, span, clauses[-1]):
            clauses.append(Sentence())
        clauses[-1].append(span)
        if span.key in marks:
            clauses.append(Sentence())
    return [clause for clause in clauses if clause]


def _opens_clause(sentence: Sentence, span: Span, so_far: Sentence) -> bool:
    """People leave out the comma: "sticker says ABC123 what device is it"."""
    if span.key in _INTERROGATIVES:
        tells = any(each.is_unknown or each.has("write") for each in so_far) and not is_question(so_far)
        return tells and not so_far[-1].has("prep", "and")
    if span.has("and"):
        return so_far.says(*NARRATORS) and is_small_talk(so_far)
    return span.key == "because" or (span.key == "so" and sentence.beside(span, 1).key in ("i", "we"))


def is_question(clause: Sentence) -> bool:
    opener = clause.first(lambda span: not span.has("filler", "and", "pause") or span.key in ("do", "does", "did"))
    if opener and opener.has("is") and clause.beside(opener, -1).key in ("i", "we"):
        opener = None
    opens = opener and (opener.has("is", "which", *_ASKING) or opener.key in ("do", "does", "did", "how", "any"))
    return bool(opens) or clause[-1].key == "?"


def _narrates(clause: Sentence) -> bool:
    """Whether it tells what someone is doing: "we are moving", "opening a ticket"."""
    return clause.says(*NARRATORS) or (clause[0].is_unknown and clause[0].key.endswith("ing"))


def is_small_talk(clause: Sentence) -> bool:
    words, is_story = [span for span in clause if span.shape != "mark"], _narrates(clause)
    has_unknown = any(span.is_unknown for span in words)
    if any(_could_narrow(span) and not (is_story and _in_passing(clause, span)) for span in words):
        return False
    if clause.has(*_REQUESTING) and not (is_story and has_unknown):
        return False
    if any(span.is_unknown and span.text.istitle() for span in words[1:]):
        return False  # perhaps a name
    return len(words) > 1 and (is_story or has_unknown) and not is_question(clause)


def _could_narrow(span: Span) -> bool:
    return bool(span.is_domain or span.period or span.has(*QUALIFYING) or span.key in _ADDING)


def _in_passing(story: Sentence, span: Span) -> bool:
    """ "We are installing a new device", "I head out tomorrow" and "so I can open a case" narrow nothing down."""
    if span.names or span.shape != "word" or span.key in _ADDING:
        return False
    if span.has(*QUALIFYING):
        return span.key in _OF_A_STORY
    if span.choice:
        return story.beside(span, 1).key in ("a", "an")
    return bool(span.period) or (not span.plural and story.beside(span, -1, "next").key in ("a", "an"))
