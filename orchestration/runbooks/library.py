"""The runbook folder, indexed. A file is read again whenever it has changed."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

import structlog

from orchestration.errors import SettingsError
from orchestration.runbooks.matching import Matcher, Runbook
from orchestration.runbooks.passages import Passage, passages_of
from orchestration.settings import variable
from orchestration.single_flight import SingleFlight
from orchestration.state.store import Store

_SUFFIXES = (".md", ".markdown")
_LARGEST_FILE = 1_000_000

log = structlog.get_logger()


class _Version(NamedTuple):
    source: Path  # within the folder
    changed: int  # also when only its permissions were
    written: int
    size: int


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
        self._files: dict[_Version, Runbook | str] = {}  # the text says why a file was left out
        self._readings = SingleFlight[Matcher]()

    async def matcher(self) -> Matcher:
        """For the files as they are now. Raises `SettingsError` if there is no such folder."""
        return await self._readings.run(lambda: asyncio.to_thread(self._refreshed))

    async def close(self) -> None:
        await self._readings.close()

    def _refreshed(self) -> Matcher:
        versions = _versions_in(self._folder)
        if versions != list(self._files):
            files = {each: self._files.get(each) or _read(self._folder, each) for each in versions}
            runbooks = [each for each in files.values() if isinstance(each, Runbook)]
            self._matcher = Matcher(runbooks, self._store, self._embedding_model)
            unread = [each for each in files.values() if isinstance(each, str)]
            self.contents = Contents([one for runbook in runbooks for one in runbook.passages], unread)
            self._files = files
        return self._matcher


def _versions_in(folder: Path) -> list[_Version]:
    """Hidden files and folders belong to editors and version control."""
    if not folder.is_dir():
        raise SettingsError(f"{variable('runbooks_dir')} is not a folder. Ask the bot's admin to correct it.")
    versions = []
    for path in folder.rglob("*"):
        source = path.relative_to(folder)
        if path.suffix.lower() in _SUFFIXES and not any(part[0] == "." for part in source.parts):
            with suppress(OSError):  # a dangling link, or a file that an editor is just replacing
                if S_ISREG((status := path.stat()).st_mode):
                    versions.append(_Version(source, status.st_ctime_ns, status.st_mtime_ns, status.st_size))
    return sorted(versions)


def _read(folder: Path, version: _Version) -> Runbook | str:
    source = version.source.as_posix()
    problem = f"{source} is larger than 1 MB. Split it up."
    try:
        if version.size <= _LARGEST_FILE:
            return Runbook(passages_of(source, (folder / source).read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        problem = f"{source} is not UTF-8 text. Save it again as UTF-8."
    except OSError as error:
        problem = f"{source} cannot be read: {error.strerror}."
    log.warning("runbook left out", problem=problem)
    return problem
