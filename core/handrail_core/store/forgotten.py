"""The projects that the user had Handrail forget.

The list is a file, so that it outlasts a database that is restored or started afresh.
"""

import os
import posixpath
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import msgspec

from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_core.base.files import write_atomically
from handrail_core.base.locks import lock
from handrail_core.privacy.scrub import scrub_folder

Listed = dict[str, set[int]]
"""Each folder with the ids of its sessions and tasks. A log names its folder only once."""


def folders() -> list[str]:
    return sorted(listed())


def listed() -> Listed:
    try:
        status = paths.forgotten_file().stat()
    except FileNotFoundError:
        return {}
    return _read(paths.forgotten_file(), (status.st_ino, status.st_mtime_ns, status.st_size))


@contextmanager
def changing() -> Iterator[Listed]:
    with lock("forgotten"):
        copy = {folder: set(ids) for folder, ids in listed().items()}
        yield copy
        write_atomically(paths.forgotten_file(), msgspec.json.encode(copy))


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


def is_named_in(text: str) -> bool:
    """Call `includes` first, which allows for a damaged list."""
    folders = (folder for folder in listed() if not holds_every_project(folder))
    return any(folder in text or paths.shorten(folder) in text for folder in folders)


def is_same(folder: str, other: str) -> bool:
    return _plain(folder) == _plain(other)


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
