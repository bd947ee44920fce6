"""The projects that the user had Handrail forget.

The list is a file, so that it outlasts a database that is restored or started afresh.
"""

import os
import posixpath
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import msgspec
from xxhash import xxh3_64_intdigest

from handrail_core.base import paths, places
from handrail_core.base.errors import HandrailError
from handrail_core.base.files import write_atomically
from handrail_core.base.locks import lock
from handrail_core.privacy import repositories
from handrail_core.privacy.scrub import scrub_folder

Listed = dict[str, set[int]]
"""Each folder with the ids of its sessions and tasks, since a log names its folder only once, and
the `mark` of each of its worktrees and remotes."""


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
    return inside(folder)(path)


def inside(folder: str) -> Callable[[str], bool]:
    """Subfolders and worktrees count, except for a home or a root, which hold every project."""
    top = _plain(folder)
    if holds_every_project(folder):
        return lambda path: bool(path) and _plain(path) == top
    marks, known = listed().get(folder, set()), repositories.Map()

    def is_marked(up: str) -> bool:
        """Another repository may have taken a worktree's folder since."""
        return mark(up) in marks and not known.is_sure_of(up)

    return lambda path: (
        bool(path)
        and (
            _plain(path).startswith(top)
            or any(_plain(one).startswith(top) for one in known.in_main(path))
            or any(map(is_marked, places.lineage(_plain(path).rstrip("/"))))
        )
    )


def mark(name: str) -> int:
    """Stands for a worktree or a remote without keeping its name."""
    return xxh3_64_intdigest(_portable(name).encode(errors="replace")) >> 1


def holds_every_project(folder: str) -> bool:
    top = _plain(folder)
    return top.count("/") == 1 or _plain(str(Path.home())).startswith(top)


def includes(*found: str) -> bool:
    """Whether any is in a forgotten project. While the list is damaged, it may be."""
    try:
        return any(any(map(inside(folder), found)) for folder in listed())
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
