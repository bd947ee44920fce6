"""Which repository a folder belongs to.

Git knows while the folder exists. What it said is kept in a file, with what `history.repositories`
works out from the logs, so that exclusions hold for a deleted worktree and need no database.
"""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from handrail_core.base import checkouts, paths, places
from handrail_core.base.files import write_atomically
from handrail_core.base.locks import lock
from handrail_core.privacy.scrub import scrub_folder


class Link(NamedTuple):
    folder: str
    repository: str
    is_sure: bool = True  # git said so
    remotes: tuple[str, ...] = ()
    earlier: tuple[str, ...] = ()  # other repositories that once had a checkout there


Links = dict[str, Link]
"""By folder. Paths are scrubbed, and spelled as `plain` does."""


class Map:
    """It remembers what it saw on the disk, so make a new one for each job."""

    def __init__(self) -> None:
        self._links = links()
        self._on_disk = cache(self._nearest_on_disk)

    def of(self, folder: str) -> str:
        """A folder that is in no repository stands for itself."""
        name, known = plain(folder), self._links
        link = known.get(name) or known.get(plain(scrub_folder(folder))) or self._on_disk(name)
        return native(link.repository) if link else folder

    def is_sure_of(self, folder: str) -> bool:
        link = self._links.get(plain(folder))
        return bool(link and link.is_sure) or self._on_disk(plain(folder)) is not None

    def in_main(self, path: str) -> list[str]:
        """For a path in a worktree, the same place in its repository."""
        return [link.repository + rest for link, rest in self._around(path)]

    def ever_in(self, path: str) -> list[str]:
        """The same, with the repositories that used that folder before."""
        around = self._around(path)
        return [top + rest for link, rest in around for top in (link.repository, *link.earlier)]

    def _around(self, path: str) -> Iterator[tuple[Link, str]]:
        name = plain(path)
        found = [self._links.get(up) for up in places.lineage(plain(scrub_folder(path)))]
        for link in filter(None, [self._on_disk(name), *found]):
            if link.earlier or not places.within(link.folder, link.repository):
                yield (
                    link,
                    "".join(f"/{one}" for one in name.split("/")[link.folder.count("/") + 1 :]),
                )

    def _nearest_on_disk(self, name: str) -> Link | None:
        if not checkouts.may_be_checkout(name):
            return None
        return at_root(name) if checkouts.is_root(name) else self._on_disk(posixpath.dirname(name))


def of(folder: str) -> str:
    """For many folders, one `Map` is faster."""
    return Map().of(folder)


def at_root(root: str) -> Link:
    """What git says of a checkout. A bare repository is known by the folder around it."""
    main = checkouts.main_root(places.real(root)).removesuffix("/.bare")
    return Link(plain(scrub_folder(root)), plain(scrub_folder(main)))


def remember(root: str) -> None:
    """Called by hooks: with the app stopped, a worktree may be gone before the next import."""
    link = at_root(root)
    if links().get(link.folder, ())[:3] != link[:3]:
        with suppress(OSError), changing() as kept:
            add(kept, link)


def add(kept: Links, link: Link) -> None:
    if (old := kept.get(link.folder)) and old.is_sure:
        earlier = {*old.earlier, old.repository} - {link.repository, link.folder}
        link = link._replace(earlier=tuple(sorted(earlier)))
    kept[link.folder] = link


def links() -> Links:
    try:
        status = file().stat()
    except OSError:
        return {}
    return _read(file(), (status.st_ino, status.st_mtime_ns, status.st_size))


@contextmanager
def changing() -> Iterator[Links]:
    with lock("repositories"):
        kept = dict(links())
        yield kept
        if kept != links():
            rows = (json.dumps(kept[folder]._asdict()) for folder in sorted(kept))
            write_atomically(file(), "".join(f"{row}\n" for row in rows))


def file() -> Path:
    return paths.home() / "repositories.jsonl"


def plain(path: str) -> str:
    """One spelling. Logs may come from a machine of another kind."""
    if re.match(r"[A-Za-z]:[/\\]|\\\\", path):
        path = path[0].upper() + path[1:].replace("\\", "/")
    return path and posixpath.normpath(path)


def native(path: str) -> str:
    return path.replace("/", "\\") if re.match(r"[A-Z]:/|//", path) else path


@lru_cache(1)
def _read(path: Path, stamp: object) -> Links:
    found = {}
    for line in path.read_bytes().splitlines():
        with suppress(ValueError, TypeError):  # the next import works that folder out again
            link = Link(**json.loads(line))
            found[link.folder] = link._replace(
                remotes=tuple(link.remotes), earlier=tuple(link.earlier)
            )
    return found
