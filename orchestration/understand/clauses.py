"""What surrounds a question: small talk, and a remark that only names its subject."""

from orchestration.name_index import THINGS
from orchestration.understand.spans import LITERALS, Sentence, Span
from orchestration.understand.words import PAPERWORK, RELATIONAL

_STOPS = (".", "?", "!", ";")
_BREAKS = (*_STOPS, ",", "-", ":")
_QUALIFYING = tuple(
    "not except excluded only count by sorted most top gt lt gte lte those blank same latest recent".split()
)
_ASKING = ("count", "list", "where", "who", "when", "detail")
_INTERROGATIVES = ("what", "whats", "wheres", "how many")
_REQUESTING = ("impact", "contact", "changed", "link", "trace", "neighbours", "summary", "audit", "used", "journal")
_NARRATING = frozenset({"i", "im", "ive", "we", "my", "sorry", "need", "boss", "someone", "somebody"})
# These mark a remark as a condition on the question, even if its other words are unknown.
_ADDING = frozenset(
    "too|include|also|spares|rest|others|unless|provided|assuming|i mean|i meant|mean|meant|care|interested|matter|"
    "matters|specifically|restrict|limit|filter|focus|concerned|stick|consider|though".split("|")
)


def split(sentence: Sentence, marks: tuple[str, ...] = _BREAKS) -> list[Sentence]:
    clauses = [Sentence()]
    for span in sentence:
        gives_a_reason = span.key == "because" or (span.key == "so" and sentence.beside(span, 1).key in ("i", "we"))
        # People leave out the comma: "sticker says ABC123 what device is it".
        turns_to_asking = span.key in _INTERROGATIVES and any(each.is_unknown for each in clauses[-1])
        turns_to_asking &= not sentence.beside(span, -1).has("prep", "and") and not is_question(clauses[-1] or sentence)
        narrated = span.has("and") and bool(clauses[-1]) and _narrates(clauses[-1]) and _is_small_talk(clauses[-1])
        if (gives_a_reason or turns_to_asking or narrated) and marks is _BREAKS:
            clauses.append(Sentence())
        clauses[-1].append(span)
        if span.key in marks:
            clauses.append(Sentence())
    return [clause for clause in clauses if clause]


def is_question(clause: Sentence) -> bool:
    opener = clause.first(lambda span: not span.has("filler", "and", "pause") or span.key in ("do", "does", "did"))
    if opener and opener.has("is") and clause.beside(opener, -1).key in ("i", "we"):
        opener = None
    opens = opener and (opener.has("is", "which", *_ASKING) or opener.key in ("do", "does", "did", "how", "any"))
    return bool(opens) or clause[-1].key == "?"


def drop_small_talk(sentence: Sentence) -> Sentence:
    """Without the sentences, and the remarks about oneself, that say nothing about NetBox."""
    if not any(span.is_domain or span.has("those", "it") for span in sentence):
        return sentence
    kept = Sentence()
    for whole in split(_without_frames(sentence), _STOPS):
        if _is_small_talk(whole):
            continue
        for clause in split(whole):
            # Within a sentence, "production gear, …" or "for the lab, …" may well be a condition.
            chatty = _narrates(clause) or any(
                span.has("is", "it", "there") or span.key.endswith("ing") for span in clause
            )
            if not (_is_small_talk(clause) and chatty and not clause[0].has("prep")):
                kept += clause
    return kept or sentence


def _without_frames(sentence: Sentence) -> Sentence:
    """Without "for the weekly report" and "Finance is asking", which only say why the question is put."""
    kept = Sentence(sentence)
    for index, span in enumerate(sentence):
        ahead = Sentence(sentence[index + 1 : index + 6]).until(lambda each: each.shape == "mark")
        if span.key == "for" and ahead and ahead[0].key in ("the", "a", "an", "my", "our"):
            purpose = Sentence(ahead[1:]).until(
                lambda each: each.names or not (each.is_unknown or each.key in PAPERWORK)
            )
            if purpose and purpose[-1].key in PAPERWORK:
                kept.discard(span, ahead[0], *purpose)
        elif index == 0 and not span.names and [each.key for each in ahead[:2]] == ["is", "asking"]:
            kept.discard(span, *ahead[:2])
    return kept


def _narrates(clause: Sentence) -> bool:
    return any(span.key in _NARRATING for span in clause)


def _is_small_talk(clause: Sentence) -> bool:
    words = [span for span in clause if span.shape != "mark"]
    narrates = _narrates(clause)
    for span in words:
        # "We are installing a new device" and "I head out tomorrow" tell a story, and narrow nothing down.
        in_passing = narrates and (
            span.period or (not span.plural and clause.beside(span, -1, "next").key in ("a", "an"))
        )
        if (span.is_domain or span.period) and not (
            in_passing and not span.names and not span.choice and span.shape == "word"
        ):
            return False
        if (span.has(*_QUALIFYING) and not (narrates and span.key in ("before", "after"))) or span.key in _ADDING:
            return False
    if clause.has(*_REQUESTING) and not (narrates and any(span.is_unknown for span in words)):
        return False
    if any(span.is_unknown and span.text.istitle() for span in words[1:]):
        return False  # perhaps a name
    return len(words) > 1 and (narrates or any(span.is_unknown for span in words)) and not is_question(clause)


def adopt_topic(sentence: Sentence) -> Sentence:
    """`standing at rack A01, what is in it?` as `what is in rack A01?`.

    Only a remark that names one object and nothing that could point from it to another is reduced like this.
    """
    clauses = [clause for clause in split(sentence) if clause.leftovers()]
    questions = [clause for clause in clauses if is_question(clause)]
    questions = questions or [clause for clause in clauses[1:] if any(span.key == "need" for span in clause[:2])]
    if len(clauses) != 2 or len(questions) != 1:
        return sentence
    [question], [remark] = questions, [clause for clause in clauses if clause is not questions[0]]
    subjects = [span for span in remark if _is_specific(span)] or [
        span for span in remark if span.names and not span.recalled
    ]
    if len(subjects) != 1 or subjects[0].is_role or any(_is_specific(span) for span in question):
        return sentence
    [subject] = subjects
    if any(span.fields for span in remark) and not any(span.is_unknown for span in remark):
        return sentence  # "serial of sw01, and where is it?" asks twice
    for span in remark:
        provider = any(entry.type == "circuits.provider" for entry in span.names)
        other_thing = (span.type and not (span.fields and span is remark[0])) or (span.names and not provider)
        other_thing = other_thing and not (subject.shape in LITERALS and span is remark[0])  # "firewall log shows…"
        qualifies = span.has(*_QUALIFYING) or span.key in RELATIONAL or span.shape not in ("word", "mark")
        if span is not subject and not span.recalled and (other_thing or qualifies):
            return sentence
    pronouns = [span for span in question if span.recalled]
    if pronouns:
        question[question.index(pronouns[0])] = subject
        question.take_if(lambda span: span.recalled)
    elif question.has("impact", "loses_power", "loses_network") or not any(span.plural for span in question):
        question += [Span("for", "for", tags=frozenset({"prep"})), subject]
    else:
        return sentence
    return question


def drop_inner_pronouns(sentence: Sentence) -> None:
    """In `who provides circuit X and where does it land`, "it" is X."""
    for span in list(sentence):
        earlier = sentence[: sentence.index(span)]
        if span.recalled and not sentence.beside(span, -1).has("prep") and any(map(_is_specific, earlier)):
            sentence.remove(span)


def _is_specific(span: Span) -> bool:
    thing = any(entry.type in THINGS and entry.type != "ipam.vlan" for entry in span.entries)
    return not span.recalled and (thing or span.shape in LITERALS or bool(span.cue) or span.shape == "identifier")
