"""What surrounds a question: small talk, its purpose, what is not meant, and a remark that only names its subject."""

from orchestration.names.index import THINGS
from orchestration.objects.type_names import DEVICE, ROLE, SITE, VM
from orchestration.text.ports import PORT_TYPES
from orchestration.understand.clauses import NARRATORS, QUALIFYING, STOPS, is_question, is_small_talk, split
from orchestration.understand.spans import LITERALS, Sentence, Span, word_span
from orchestration.understand.words import PAPERWORK, RELATIONAL

_ARTICLES = ("the", "a", "an", "my", "our")
_ASKERS = ("is", "vendor", "carrier", "customer", "form")
_WANTING = ("wants", "needs", "asks", "asked", "asking")
# An object has one of each of these, so naming one rules the others out.
_EXCLUSIVE = (SITE, ROLE, DEVICE, VM, "ipam.vrf", "circuits.circuittype", "circuits.provider", *PORT_TYPES)


def drop_small_talk(sentence: Sentence) -> Sentence:
    """Without the sentences, and the remarks about oneself, that say nothing about NetBox."""
    if not any(span.is_domain or span.period or span.has("those", "it") for span in sentence):
        return sentence
    kept = Sentence()
    for whole in split(_without_frames(sentence), STOPS):
        for clause in () if is_small_talk(whole) or _asks_again(kept, whole) else split(whole):
            if not _is_an_aside(clause, after_a_plural=any(span.plural for span in whole[: whole.index(clause[0])])):
                kept += clause
    return kept or sentence


def _asks_again(before: Sentence, whole: Sentence) -> bool:
    """ "Are there sites with no rack? Please list them." After a count, it would ask for more."""
    only_points = [span.key for span in whole.leftovers()] in (["them"], ["those"], ["ones"])
    lists = any(span.plural for span in before) and not before.has("count", "total", "by", "those")
    return only_points and lists and not whole.has("prep", "and")


def _is_an_aside(clause: Sentence, *, after_a_plural: bool) -> bool:
    """Within a sentence, "production gear, …", "for the lab, …" and "routers, running hot" may be conditions."""
    if not is_small_talk(clause) or clause[0].has("prep"):
        return False
    if clause.says(*NARRATORS) or clause.has("is", "it", "there"):
        return True
    if after_a_plural and (not clause.says(*_ARTICLES) or any(span.is_domain or span.period for span in clause)):
        return False
    return any(span.key.endswith("ing") for span in clause)


def _without_frames(sentence: Sentence) -> Sentence:
    """Without the words that only say why the question is put, or for whom."""
    kept = Sentence(sentence)
    for index in range(len(sentence)):
        ahead = Sentence(sentence[index : index + 6]).until(lambda span: span.shape == "mark")
        after_a_plural = any(span.plural for span in sentence[:index])  # "devices for renewal" are only some
        if not after_a_plural or Sentence(ahead[1:3]).says(*_ARTICLES):
            kept.discard(*_purpose(ahead))
    first, *others = split(sentence)
    is_heading = 2 < len(first) < 6 and first[-1].key in (":", "-") and _paperwork(Sentence(first[:-1])) == first[:-1]
    if is_heading and others and (is_question(others[0]) or not first.has("audit")):
        kept.discard(*first)  # "RMA ticket: …"
    for clause in split(kept):
        if asker := _asker(clause):
            kept[kept.index(asker[-1])] = word_span("need")
            kept.discard(*asker)
    return kept


def _purpose(words: Sentence) -> list[Span]:
    """ "For the weekly report", "to open a case"."""
    with_verb = len(words) > 3 and words[0].key == "to" and words[2].key in _ARTICLES and not words[1].names
    start = 2 if with_verb else 1 if words and words[0].key == "for" else 0
    paperwork = _paperwork(Sentence(words[start:])) if start else []
    return [*words[:start], *paperwork] if paperwork else []


def _paperwork(words: Sentence) -> list[Span]:
    """The opening words, if they name a document or a chore and nothing in NetBox."""
    plain = (*_ARTICLES, *PAPERWORK, "capacity", "quick", "sanity check")
    run = words.until(lambda span: span.names or not (span.key in plain or _is_plain(span)))
    return run if run and (run[-1].key in PAPERWORK or run[-1].has("audit")) else []


def _is_plain(span: Span) -> bool:
    return span.is_unknown and span.shape == "word"


def _asker(clause: Sentence) -> list[Span]:
    """ "The auditor wants", before a question that does not go on to speak of them."""
    who = clause.until(lambda span: span.key in _WANTING)
    rest = Sentence(clause[len(who) + 1 :])
    is_a_person = 0 < len(who) < 5 and all(_is_plain(span) or span.key in (*_ARTICLES, *_ASKERS) for span in who)
    is_whole = rest and (is_question(rest) or rest.says("know") or any(map(_is_specific, rest)))
    stands_alone = is_whole and not rest.has("those", "it")
    return clause[: len(who) + 1] if is_a_person and stands_alone else []


def drop_contrast(sentence: Sentence) -> None:
    """In "the serial of the router, not the switch", the last words rule out what is ruled out already."""
    negations = [span for span in sentence if span.has("not", "except")]
    if [span.key for span in negations] != ["not"] or not sentence.beside(negations[0], -1).has("pause"):
        return
    start = sentence.index(negations[0])
    asked, tail = Sentence(sentence[:start]), Sentence(sentence[start:]).until(lambda span: span.has("pause"))
    rivals = [span for span in tail.leftovers()[1:] if span.key != "one"]
    # About a list, "not" is a condition like any other.
    of_a_list = any(span.plural for span in sentence) or asked.has("count", "anything") or asked.says("has", "with")
    if len(rivals) == 1 and not of_a_list and any(_rules_out(span, rivals[0]) for span in asked):
        sentence.discard(*tail)


def _rules_out(meant: Span, rival: Span) -> bool:
    if rival.names:
        same_kind = any(meant.is_a(kind) and rival.is_a(kind) for kind in _EXCLUSIVE)
        return same_kind and not meant.recalled and set(meant.names).isdisjoint(rival.names)
    both_measures = meant.has("power", "space") and rival.has("power", "space")
    return both_measures or bool(meant.fields and rival.fields and not rival.type and not rival.choice)


def adopt_topic(sentence: Sentence) -> Sentence:
    """`standing at rack A01, what is in it?` as `what is in rack A01?`.

    Only a remark that names one object and nothing that could point from it to another is reduced like this.
    """
    clauses = [clause for clause in split(sentence) if clause.leftovers() or clause.says("am i looking at")]
    narrowing = clauses.pop() if len(clauses) == 3 and clauses[2].has("only", "except") else []
    questions = [clause for clause in clauses if is_question(clause)]
    questions = questions or [clause for clause in clauses[1:] if Sentence(clause[:2]).says("need")]
    if len(clauses) != 2 or len(questions) != 1:
        return sentence
    [question], [remark] = questions, [clause for clause in clauses if clause is not questions[0]]
    subject = _sole_subject(remark)
    if subject is None or any(map(_is_specific, question)):
        return sentence
    if pronoun := question.first(lambda span: span.recalled):
        question[question.index(pronoun)] = subject
        question.take_if(lambda span: span.recalled)
    elif question.has("impact", "loses_power", "loses_network") or not any(span.plural for span in question):
        question += [word_span("for"), subject]
    else:
        return sentence
    if narrowing:  # "Active ones only."
        question += [word_span(","), *(span for span in narrowing if span.key != "ones")]
    return question


def _sole_subject(remark: Sentence) -> Span | None:
    subjects = list(filter(_is_specific, remark)) or [span for span in remark if span.names and not span.recalled]
    if len(subjects) != 1 or subjects[0].is_role:
        return None
    if any(span.fields for span in remark) and not any(span.is_unknown for span in remark):
        return None  # "serial of sw01, and where is it?" asks twice
    others = (span for span in remark if span is not subjects[0] and not span.recalled)
    return None if any(_points_elsewhere(remark, span, subjects[0]) for span in others) else subjects[0]


def _points_elsewhere(remark: Sentence, span: Span, subject: Span) -> bool:
    before = remark.beside(span, -1)
    is_a_verb = (before.key in ("i", "we") and span.partial) or (span is remark[0] and span.key == "replacing")
    denies = before is subject is remark[0] and span.key in ("isnt", "doesnt")  # "sw01 isn't responding"
    opens_a_log = span is remark[0] and subject.shape in LITERALS and span.is_noun  # "firewall log shows…"
    if is_a_verb or denies or opens_a_log:
        return False
    if span.has(*QUALIFYING) or span.key in RELATIONAL or span.shape not in ("word", "mark"):
        return True
    names_a_thing = span.names and not span.is_a("circuits.provider")
    return bool(names_a_thing or (span.type and not (span.fields and span is remark[0])))


def drop_inner_pronouns(sentence: Sentence) -> None:
    """In `who provides circuit X and where does it land`, "it" is X."""
    for span in list(sentence):
        earlier = sentence[: sentence.index(span)]
        if span.recalled and not sentence.beside(span, -1).has("prep") and any(map(_is_specific, earlier)):
            sentence.remove(span)


def _is_specific(span: Span) -> bool:
    thing = any(entry.type in THINGS and entry.type != "ipam.vlan" for entry in span.entries)
    return not span.recalled and (thing or span.shape in LITERALS or bool(span.cue) or span.shape == "identifier")
