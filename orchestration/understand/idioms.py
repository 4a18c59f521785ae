"""Words whose meaning depends on their neighbours, each put as the plain word that the rules know."""

from itertools import pairwise

from orchestration.conversation.turn import Turn
from orchestration.objects.type_names import CIRCUIT, DEVICE, SITE
from orchestration.understand.spans import Declined, Sentence, Span, noun_span, word_span
from orchestration.understand.vocabulary import ENDINGS, vocabulary_of

_STATE_WORDS = {"running": "online", "live": "online", "mounted": "racked", "configured": "configured"}


def read_idioms(sentence: Sentence) -> None:
    has_subject = any(span.is_noun or span.recalled or span.has("those") or span.is_a(CIRCUIT) for span in sentence)
    if sentence.names_a(SITE) and not has_subject and (cid := sentence.first(lambda s: s.key.startswith("circuit id"))):
        # "The circuit ID for Lisbon" is that of the circuits there.
        sentence[sentence.index(cid) : sentence.index(cid) + 1] = [cid, word_span("of"), noun_span(CIRCUIT)]
    for span in list(sentence):
        if span.has("but"):
            _read_but(sentence, span)
        elif words := _plain_words(sentence, span):
            sentence[sentence.index(span) : sentence.index(span) + 1] = map(word_span, words.split())
        else:
            _read_state(sentence, span)


def _plain_words(sentence: Sentence, span: Span) -> str | None:
    before, after = sentence.beside(span, -1), sentence.beside(span, 1, "prep", "filler")
    if span.has("contents"):
        return "anything in"
    if span.key == "feeds" and before.key == "what" and sentence.beside(span, 1).is_a(DEVICE):
        return "powers"
    if span.key in ("power", "feed") and before.is_a(DEVICE) and sentence.beside(before, -1).key == "does":
        return "powers"
    if span.key in ("assigned", "attached") and before.has("is") and _opens_with_to_which(sentence, span):
        return "belongs"
    if span.key == "together" and sentence.has("count", "total"):
        return "altogether"
    if span.key == "empty" and sentence.has("space"):  # "how many U are empty"
        return "free"
    if span.key == "off" and before.fields and after.is_a(DEVICE):  # "the serial off sw01"
        return "of"
    if span.key in ("go", "goes") and before.type == CIRCUIT and after.is_a(SITE):
        return "at"
    names_its_kind = before.key == "of" and "device_type" in sentence.beside(before, -1).fields
    if span.is_role and names_its_kind and sentence.beside(span, 1).has("is") and sentence.names_a(DEVICE):
        return "the"  # "what kind of switch is sw01"
    return None


def _opens_with_to_which(sentence: Sentence, verb: Span) -> bool:
    """ "The tenant to which it is assigned" has the verb's "to" in front."""
    keys = [span.key for span in sentence[: sentence.index(verb)]]
    return ("to", "which") in pairwise(keys) and sentence.leftovers()[-1] is verb


def _read_state(sentence: Sentence, span: Span) -> None:
    """ "Running" is a status in "running VMs" and "VMs that are running", but only a verb in "running on sw01"."""
    before, after = sentence.beside(span, -1, "not", "filler"), sentence.beside(span, 1)
    is_last = not after.text or after.has("pause")
    describes = (is_last and (before.has("is") or before.plural)) or (after.is_noun and after.plural)
    if span.has("named") and (not after.text or after.is_idle):  # "what is it called?"
        span.tags, span.fields = frozenset(), ("name",)
    elif span.key == "named" and not any(each.is_noun for each in sentence[: sentence.index(span)]):
        span.tags, span.choice = frozenset(), True  # "named devices" have a name
    elif span.key in _STATE_WORDS and describes:
        span.key, span.tags, span.choice = _STATE_WORDS[span.key], frozenset(), True
    elif span.key == "running" and is_last and sentence.has("which") and sentence.leftovers() == [before]:
        span.tags, span.fields = frozenset(), ("platform",)  # "what is sw01 running?"


def _read_but(sentence: Sentence, span: Span) -> None:
    """ "Everything but the firewall" is an exception; "active but not tagged" only joins."""
    if not sentence.beside(span, 1, "filler").has("not", "except", "only", "is", "have", "which"):
        if not Sentence(sentence[: sentence.index(span)]).has("all", "anything"):
            raise Declined([span.text])
        span.tags = frozenset({"except"})


def join_end_dates(turn: Turn, sentence: Sentence) -> None:
    """ "When does the warranty on sw01 expire?" names one custom field in two places."""
    ending = sentence.first(lambda span: span.key in ENDINGS)
    if not (sentence.has("when") and (ending or sentence.says("until when"))):
        return
    fields = vocabulary_of(turn.netbox.schema).fields
    if stem := sentence.first(lambda span: f"{span.key} ends" in fields):
        under = sentence.beside(stem, -1)
        stem.fields, stem.entries, stem.partial = tuple(fields[f"{stem.key} ends"]), [], []
        sentence.discard(ending, under if under.key == "under" else None)
