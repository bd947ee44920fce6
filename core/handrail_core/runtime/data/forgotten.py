"""The projects that the user had Handrail forget, and keeping them out of imports.

The list is a file, so that it outlasts a database that is restored or started afresh.
"""

import os
import posixpath
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import msgspec

from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_core.base.files import write_atomically
from handrail_core.base.locks import lock
from handrail_core.contracts import records
from handrail_core.history.found import Found
from handrail_core.privacy.scrub import scrub_folder
from handrail_core.store.tables import SessionRow, identity

Listed = dict[str, set[int]]
"""Each folder with the ids of its sessions and tasks. A log names its folder only once."""


def folders() -> list[str]:
    return sorted(listed())


def listed() -> Listed:
    try:
        status = file().stat()
    except FileNotFoundError:
        return {}
    return _read(file(), (status.st_ino, status.st_mtime_ns, status.st_size))


@contextmanager
def changing() -> Iterator[Listed]:
    with lock("forgotten"):
        copy = {folder: set(ids) for folder, ids in listed().items()}
        yield copy
        write_atomically(file(), msgspec.json.encode(copy))


def holds(folder: str, path: str) -> bool:
    """Subfolders count, except those of a home folder or a root, which hold every project."""
    top, inner = _plain(folder), _plain(path)
    if not path or not inner.startswith(top):
        return False
    return inner == top or not holds_every_project(folder)


def holds_every_project(folder: str) -> bool:
    top = _plain(folder)
    return top.count("/") == 1 or _plain(str(Path.home())).startswith(top)


def includes(*places: str) -> bool:
    """Whether any is in a forgotten project. While the list is damaged, it may be."""
    try:
        return any(holds(folder, path) for folder in listed() for path in places)
    except HandrailError:
        return True


def is_same(folder: str, other: str) -> bool:
    return _plain(folder) == _plain(other)


def leave_out(agent: str, found: Found) -> None:
    """Takes the records of forgotten projects from those of one log."""
    for folder, known in listed().items():
        ids = _ids_in(
            folder, known, agent, [row for rows in found.by_type.values() for row in rows]
        )
        if not ids <= known:
            with changing() as kept:
                kept[folder] = kept.get(folder, set()) | ids
        for rows in found.by_type.values() if ids else ():
            rows[:] = [row for row in rows if ids.isdisjoint(_owners(agent, row))]


def file() -> Path:
    return paths.home() / "forgotten.json"


def _ids_in(folder: str, known: set[int], agent: str, found: list[records.Record]) -> set[int]:
    ids = known & {owner for row in found for owner in _owners(agent, row)}
    tasks = [row for row in found if isinstance(row, records.Task)]
    ids |= _begun_in(folder, agent, {task.session for task in tasks}, found)
    return ids | {identity(agent, row.key) for row in tasks if identity(agent, row.session) in ids}


def _begun_in(folder: str, agent: str, prompted: set[str], found: list[records.Record]) -> set[int]:
    """A session belongs where it began. A subagent, or a later prompt, may be in another folder."""
    named = (row for row in found if isinstance(row, records.SessionHeader) and row.project)
    first = {row.key: row for row in sorted(named, key=lambda row: -row.at) if row.key in prompted}
    inside = {identity(agent, key): row for key, row in first.items() if holds(folder, row.project)}
    stored = SessionRow.select().where(SessionRow.id.in_(list(inside)), SessionRow.project != "")
    return inside.keys() - {
        row.id for row in stored if row.at <= inside[row.id].at and not holds(folder, row.project)
    }


def _owners(agent: str, row: records.Record) -> Iterable[int]:
    if isinstance(row, records.SessionHeader):
        return [identity(agent, row.key)]
    if isinstance(row, records.PastReflection):
        return [identity(agent, task) for task in row.tasks]
    session = getattr(row, "session", None)
    return [identity(agent, session)] if session else []


@lru_cache(1)
def _read(path: Path, stamp: object) -> Listed:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Listed)
    except msgspec.DecodeError as error:
        raise HandrailError(
            f"{path} is damaged, so nothing is imported. Delete it, and forget your projects again."
        ) from error


def _plain(path: str) -> str:
    """The same for a folder and for the name that it is stored under."""
    return _portable(scrub_folder(path))


@lru_cache(1024)
def _portable(path: str) -> str:
    """Logs may come from a machine of another kind."""
    path = unicodedata.normalize("NFC", path)
    plain = posixpath.normpath(path.replace("\\", "/")).rstrip("/") + "/"
    return plain.casefold() if plain[1:2] == ":" else os.path.normcase(plain).replace("\\", "/")
