"""The runbook folder, indexed. It is read again whenever a file in it has changed."""

import asyncio
import threading
from dataclasses import dataclass, field
from pathlib import Path

import structlog

from orchestration.errors import SettingsError
from orchestration.runbooks.matching import Matcher
from orchestration.runbooks.passages import Passage, passages_of
from orchestration.settings import variable
from orchestration.state.store import Store

_SUFFIXES = (".md", ".markdown")
_LARGEST_FILE = 1_000_000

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
        self._matcher = Matcher([], store, embedding_model)
        self._versions: dict[Path, tuple[int, int]] = {}
        self._reading = threading.Lock()  # held by the thread, which reads on when its caller has given up

    async def matcher(self) -> Matcher:
        """For the files as they are now. Raises `SettingsError` if there is no such folder."""
        return await asyncio.to_thread(self._refreshed)

    def _refreshed(self) -> Matcher:
        with self._reading:
            files = runbook_files(self._folder)
            versions = {path: (status.st_mtime_ns, status.st_size) for path in files if (status := path.stat())}
            if versions != self._versions:
                self.contents = read_contents(self._folder)
                self._matcher = Matcher(self.contents.passages, self._store, self._embedding_model)
                self._versions = versions
            return self._matcher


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
