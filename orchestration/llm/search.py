"""Finds the texts that fit a query: by their words with SQLite FTS5, and failing that by their meaning."""

import asyncio
import hashlib
import math
import operator
import re
import sqlite3
from array import array
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from orchestration.errors import StoreError
from orchestration.llm.endpoint import Model, ModelError
from orchestration.state.store import Store
from orchestration.text.wording import words_of

_GOOD_COVERAGE = 0.65
_GOOD_SIMILARITY = 0.45
_MOST_TERMS = 200
_LONGEST_EMBEDDED = 4_000
_EMBEDDED_AT_ONCE = 64
_VECTORS_KEPT_SECONDS = 365 * 86_400
_IDLE = frozenset(
    """a about again an and any are as at be by can could deal device do does doing for from get go got guide handle
    has have how i if in into is it its me md must my need new of on or our please playbook playbooks procedure
    procedures process runbook runbooks should show so step steps that the their there this to us use was way we what
    whats when where which who with would you your""".split()
)


@dataclass(frozen=True)
class Document:
    title: str
    body: str

    @cached_property
    def words(self) -> tuple[str, str]:
        """Of the title and the body. Kept, so that an index is quickly built again around one changed document."""
        return " ".join(_words(self.title)), " ".join(_words(self.body))

    @cached_property
    def title_terms(self) -> int:
        return max(len(_terms(self.title)), 1)


@dataclass(frozen=True)
class Match:
    index: int  # of the document
    coverage: float  # the share of the query that the document holds, with rare words weighing more
    title_share: float  # the share of the title's words that the query holds
    score: float

    @property
    def is_good(self) -> bool:
        return self.coverage >= _GOOD_COVERAGE or self.title_share == 1


class SearchIndex:
    """Vectors are stored by the hash of their text, so each version of a text is embedded once for all replicas."""

    def __init__(self, documents: Sequence[Document], store: Store, embedding_model: str) -> None:
        self._documents = documents
        self._store = store
        self._embedding_model = embedding_model
        self._vectors: list[array[float]] = []
        self._embedding = asyncio.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute("CREATE VIRTUAL TABLE texts USING fts5(title, body, tokenize=porter)")
        rows = ((index, *document.words) for index, document in enumerate(documents))
        self._database.executemany("INSERT INTO texts (rowid, title, body) VALUES (?, ?, ?)", rows)

    def __del__(self) -> None:
        self._database.close()

    def by_words(self, query: str) -> list[Match]:
        """Every document that shares a telling word with `query`, best first."""
        holders = {term: self._matching(f'"{term}"') for term in _terms(query)[:_MOST_TERMS]}
        # A host name or a number that no text mentions says where the work is, not what it is.
        holders = {term: found for term, found in holders.items() if found or term.isalpha()}
        titled = {term: self._matching(f'title: "{term}"') for term in holders}
        weights = {term: math.log(1 + len(self._documents) / max(len(found), 1)) for term, found in holders.items()}
        whole, matches = sum(weights.values()), []
        for index in {index for found in holders.values() for index in found}:
            coverage = sum(weight for term, weight in weights.items() if index in holders[term]) / whole
            in_title = [term for term in titled if index in titled[term]]
            title_share = min(1, len(in_title) / self._documents[index].title_terms) if in_title else 0
            relevance = sum(found.get(index, 0) for found in holders.values())
            score = coverage + sum(weights[term] for term in in_title) / whole + title_share / 2 + relevance / 1000
            matches.append(Match(index, coverage, title_share, score))
        return sorted(matches, key=lambda match: (-match.score, match.index))

    async def by_meaning(self, query: str, model: Model | None) -> list[int]:
        """The documents that are close to `query`, best first; none if the endpoint gives no embeddings."""
        if model and self._documents:
            with suppress(ModelError, StoreError):
                [wanted] = await model.embed([query[:_LONGEST_EMBEDDED]])
                await self._embed_documents(model)
                return await asyncio.to_thread(self._closest, _unit(wanted))
        return []

    def _matching(self, expression: str) -> dict[int, float]:
        return dict(self._database.execute("SELECT rowid, -rank FROM texts WHERE texts MATCH ?", [expression]))

    def _closest(self, wanted: "array[float]") -> list[int]:
        similarities = [sum(map(operator.mul, wanted, vector)) for vector in self._vectors]
        close = [index for index, similarity in enumerate(similarities) if similarity >= _GOOD_SIMILARITY]
        return sorted(close, key=lambda index: -similarities[index])

    async def _embed_documents(self, model: Model) -> None:
        async with self._embedding:
            while batch := self._documents[len(self._vectors) :][:_EMBEDDED_AT_ONCE]:
                texts = [f"{document.title}\n{document.body}"[:_LONGEST_EMBEDDED] for document in batch]
                stored = {text: await self._store.get(self._key(text)) for text in texts}
                missing = [text for text, vector in stored.items() if vector is None]
                for text, vector in zip(missing, await model.embed(missing) if missing else (), strict=True):
                    stored[text] = packed = _unit(vector).tobytes()
                    await self._store.put(self._key(text), packed, ttl=_VECTORS_KEPT_SECONDS)
                self._vectors += [array("f", stored[text] or b"") for text in texts]

    def _key(self, text: str) -> str:
        return "vector:1:" + hashlib.sha256(f"{self._embedding_model}\n{text}".encode()).hexdigest()


def _words(text: str) -> tuple[str, ...]:
    """`InterfaceDown` and `list_alerts` are two words each."""
    return words_of.__wrapped__(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", text))


def _terms(text: str) -> list[str]:
    """The telling words. An identifier such as `lis-sw-01` stays one term."""
    terms = []
    for chunk in re.findall(r"[^\s,;=()\[\]{}\"]+", text):
        words = _words(chunk)
        terms += [" ".join(words)] if any(map(str.isdigit, chunk)) else [w for w in words if w not in _IDLE]
    return list(dict.fromkeys(filter(None, terms)))


def _unit(vector: Sequence[float]) -> "array[float]":
    length = math.hypot(*vector) or 1
    return array("f", (number / length for number in vector))
