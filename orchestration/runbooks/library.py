"""The runbook folder, indexed. It is read again whenever a file in it has changed."""

import asyncio
import re
from dataclasses import dataclass, field
from pathlib import Path

import structlog

from orchestration.errors import SettingsError
from orchestration.llm.endpoint import Model
from orchestration.llm.search import Document, SearchIndex
from orchestration.runbooks.passages import Passage, passages_of
from orchestration.settings import variable
from orchestration.state.store import Store

_SUFFIXES = (".md", ".markdown")
_LARGEST_FILE = 1_000_000
# InterfaceDown, BGPSessionDown, LINK-3-UPDOWN
_ALERT_NAME = re.compile(r"\b(?:[A-Z]+[a-z]+[A-Z]|[A-Z]{2,}[A-Z][a-z]{2})\w+|\b[A-Z_]+-\d-[A-Z_]+\b")

log = structlog.get_logger()


@dataclass
class Contents:
    passages: list[Passage] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # each file that was left out, and why


class Runbooks:
    def __init__(self, folder: Path, store: Store, embedding_model: str) -> None:
        self.contents = Contents()  # as of the last search
        self._folder = folder
        self._store = store
        self._embedding_model = embedding_model
        self._index = SearchIndex([], store, embedding_model)
        self._versions: dict[Path, tuple[int, int]] = {}
        self._reading = asyncio.Lock()

    async def for_question(self, question: str, model: Model | None) -> Passage | None:
        passages, index = await self._current()
        found = [match.index for match in index.by_words(question) if match.is_good]
        return next((passages[each] for each in found or await index.by_meaning(question, model)), None)

    async def for_alert(self, alert: str, model: Model | None) -> Passage | None:
        """A runbook that names the alert, or whose whole title is in it. Most of an alert's words say nothing."""
        passages, index = await self._current()
        matches, names = index.by_words(alert), set(_ALERT_NAME.findall(alert))
        found = [match.index for match in matches if match.title_share == 1]
        naming = {
            passage.source
            for passage in passages
            if any(name in names for name in _ALERT_NAME.findall(passage.keywords) if name != "NetBox")
        }
        found = [match.index for match in matches if passages[match.index].source in naming][:1] or found
        best = next((passages[each] for each in found or await index.by_meaning(alert, model)), None)
        # The line that names an alert is seldom the one that says what to do about it.
        whole = (each for each in passages if best and each.source == best.source and len(each.headings) == 1)
        return next(whole, best) if naming else best

    async def _current(self) -> tuple[list[Passage], SearchIndex]:
        async with self._reading:
            await asyncio.to_thread(self._refresh)
            return self.contents.passages, self._index

    def _refresh(self) -> None:
        files = runbook_files(self._folder)
        versions = {path: (status.st_mtime_ns, status.st_size) for path in files if (status := path.stat())}
        if versions != self._versions:
            self.contents = read_contents(self._folder)
            documents = [Document(passage.title, passage.keywords) for passage in self.contents.passages]
            self._index, self._versions = SearchIndex(documents, self._store, self._embedding_model), versions


def runbook_files(folder: Path) -> list[Path]:
    """Hidden files and folders belong to editors and version control."""
    if not folder.is_dir():
        raise SettingsError(f"{variable('runbooks_dir')} is not a folder. Ask the bot's admin to correct it.")
    found = (path for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES and path.is_file())
    return sorted(path for path in found if not any(part[0] == "." for part in path.relative_to(folder).parts))


def read_contents(folder: Path) -> Contents:
    """Raises `SettingsError` if there is no such folder."""
    contents = Contents()
    for path in runbook_files(folder):
        source = path.relative_to(folder).as_posix()
        try:
            if path.stat().st_size > _LARGEST_FILE:
                contents.unread.append(f"{source} is larger than 1 MB. Split it up.")
            else:
                contents.passages += passages_of(source, path.read_text(encoding="utf-8-sig"))
        except UnicodeDecodeError:
            contents.unread.append(f"{source} is not UTF-8 text. Save it again as UTF-8.")
        except OSError as error:
            contents.unread.append(f"{source} cannot be read: {error.strerror}.")
    for problem in contents.unread:
        log.warning("runbook left out", problem=problem)
    return contents
