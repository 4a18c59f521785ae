"""What "it", "that rack", "there" and "ones" point at: the thread's subjects, or something earlier in the message."""

from orchestration.conversation.focus import Focus
from orchestration.conversation.turn import Option, Turn
from orchestration.names.entries import Entry
from orchestration.objects.type_names import DEVICE, SITE, VM
from orchestration.understand.binding import ALSO_COVERS
from orchestration.understand.spans import Sentence, Span, word_span

_PLACES = (SITE, "dcim.rack", "ipam.prefix", "dcim.location", "dcim.region", "virtualization.cluster")


def bind_pronouns(turn: Turn, sentence: Sentence, focus: Focus) -> None:
    subjects = [turn.directory.entry(ref) for ref in focus.subjects]
    on_hosts = focus.those_type == DEVICE and any(span.type == VM for span in sentence)  # "which VMs run there?"
    for span in list(sentence):
        if span not in sentence:
            continue
        before, after = sentence.beside(span, -1), sentence.beside(span, 1)
        follows_noun = any(each.plural for each in sentence[: sentence.index(span)])
        follows_name = any(each.entries and each.shape == "identifier" for each in sentence[: sentence.index(span)])
        if span.key == "one" and before.text and not (after.is_noun or after.fields):
            is_idle = before.has("it") or follows_noun or follows_name
            span.shape, span.tags = "word", frozenset({"filler" if is_idle else "those"})
        elif span.has("those") and follows_noun and _points_within(sentence, span):
            span.tags = frozenset({"filler"})
        elif span.has("there") and on_hosts and not (before.has("is") or after.has("is")):
            sentence[sentence.index(span) : sentence.index(span) + 1] = [word_span("on"), word_span("them")]
        elif span.has("there") or ((before.key, span.key) == ("on", "site") and after.key in ("", "?", ".")):
            _bind_there(turn, sentence, span, subjects)
        elif span.key in ("that", "this") and (after.is_noun or after.has("site_word")) and not after.plural:
            _bind_demonstrative(turn, sentence, span, after, subjects)
        elif span.key == "its" and before.has("prep") and _related(turn, subjects[:1], after.type) and not after.plural:
            _recall(span, _related(turn, subjects[:1], after.type))  # "what's in its rack"
            sentence.remove(after)
        elif span.key == "that" and after.text and not after.has("pause") and _is_relative(before, follows_noun):
            span.tags = frozenset({"which"})
        elif span.has("it"):
            _recall(span, subjects)


def _points_within(sentence: Sentence, span: Span) -> bool:
    """ "Routers, but only the offline ones" and "switches: which of them…", but not "the VMs on them"."""
    before = sentence.beside(span, -1)
    narrows = span.key == "those" and (before.has("only", "except", "not") or before.key in ("need", "want"))
    picks_among = before.key == "of" and sentence.beside(before, -1).has("which", "count")
    return span.key == "ones" or narrows or picks_among


def _is_relative(before: Span, follows_noun: bool) -> bool:
    return not before.has("prep") if follows_noun else not before.has("is", "prep", "filler", "have")


def _bind_demonstrative(turn: Turn, sentence: Sentence, span: Span, noun: Span, subjects: list[Entry]) -> None:
    kind = noun.type or (DEVICE if noun.is_role else SITE)
    same_kind = [entry for entry in subjects if entry.type == kind] or _related(turn, subjects[:1], kind)
    _recall(span, same_kind or [entry for entry in subjects if entry.type in ALSO_COVERS.get(kind, ())])
    span.text, span.cue = f"{span.text} {noun.text}", kind
    sentence.remove(noun)


def _related(turn: Turn, subjects: list[Entry], kind: str | None) -> list[Entry]:
    return [turn.directory.entry(ref) for entry in subjects for ref in entry.context.values() if ref.type == kind]


def _bind_there(turn: Turn, sentence: Sentence, span: Span, subjects: list[Entry]) -> None:
    before, after = sentence.beside(span, -1), sentence.beside(span, 1)
    if before.has("prep") or not (before.has("is") or after.has("is")):
        _recall(span, [entry for entry in subjects if entry.type in _PLACES])
    elif _means_the_site(turn, sentence, span, subjects):
        _recall(span, subjects[:1])
    else:
        sentence.remove(span)


def _means_the_site(turn: Turn, sentence: Sentence, there: Span, subjects: list[Entry]) -> bool:
    """ "How many racks are there?" is in doubt right after an answer about one site."""
    if not subjects or subjects[0].type != SITE or sentence.leftovers()[-1] is not there:
        return False
    if any((span.names and not span.is_role) or span.type == SITE for span in sentence):
        return False
    options = [Option(label=f"At {subjects[0].ref.label}", value="site"), Option(label="In all of NetBox", value="all")]
    return turn.choose("there", "Where do you mean?", options, remember=False) == "site"


def _recall(span: Span, entries: list[Entry]) -> None:
    span.entries, span.recalled, span.tags = entries, True, frozenset({"it"})
    span.type, span.fields = None, ()
