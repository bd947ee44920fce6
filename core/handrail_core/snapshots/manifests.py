"""Snapshots: a manifest each, which says where saved contents belong, and how long they stay."""

import contextlib
import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal, NamedTuple

from handrail_core.base import clock, paths, series
from handrail_core.base.places import lineage
from handrail_core.privacy.terminal import printable
from handrail_core.snapshots import contents
from handrail_core.snapshots.surroundings import Item

LARGEST_SNAPSHOT = 100 << 20
LARGEST_STORE = 1 << 30
MOST_SNAPSHOTS = 300
KEPT_DAYS = 14
_SMALL = 1 << 20

Occasion = Literal["stop", "refusal", "pass", "undo"]


class SavedFile(NamedTuple):
    path: str
    blob: str  # for a staged version, empty if the index had none
    mode: int
    start: int = 0  # small files may share a blob
    end: int | None = None
    routine: bool = False  # output, an agent's scratch file, or the old text of a changed file


class SavedCommits(NamedTuple):
    root: str
    ref: str
    id: str
    subject: str
    blob: str  # a git pack
    git_dir: str = ""


class Snapshot(NamedTuple):
    id: str
    at: int
    files: Sequence[SavedFile] = ()
    commits: Sequence[SavedCommits] = ()
    size: int = 0
    around: Sequence[Item] = ()
    staged: Sequence[SavedFile] = ()
    histories: Sequence[str] = ()  # git directories, which are among `files` whole
    cwd: str = ""  # where the command ran
    occasion: Occasion = "stop"
    lacks: str = ""  # in words, what could not be copied
    heads: Mapping[str, str] = {}  # by repository, the commit that a discard goes back to
    overwrites: bool = False  # the command may have run, and would leave other text in the files
    # These are for the snapshot that an undo takes of what it displaces.
    undoes: str = ""
    unfinished: bool = False
    absent: Sequence[str] = ()

    def name_of(self, path: str) -> str:
        """A git directory stands for all that is in it."""
        above = lineage(path) if self.histories else ()
        return next((folder for folder in above if folder in self.histories), path)

    def names(self) -> list[str]:
        links = (item.path for item in self.around if item.is_work)
        files = map(self.name_of, [*(file.path for file in self.files), *links])
        staged = (file.path for file in self.staged if file.blob)
        names = dict.fromkeys([*files, *staged, *(commits.ref for commits in self.commits)])
        return list(map(printable, names))

    def paths(self) -> set[str]:
        """Those that it has something to say about."""
        items = {item.path for item in self.around if item.kind != "absent"}
        return items | {file.path for file in (*self.files, *self.staged)} | set(self.absent)

    def blobs(self) -> set[str]:
        files = {file.blob for file in (*self.files, *self.staged) if file.blob}
        return files | {commits.blob for commits in self.commits}


def save(snapshot: Snapshot) -> None:
    """It takes the place of one with the same id. An undo's holds the only copy, so is synced."""
    folder = paths.folder("guard", "snapshots")
    earlier = series.names(folder)
    name = [*_named([snapshot.id], earlier), series.next_name(earlier, snapshot.id)][0]
    manifest = json.dumps(snapshot._asdict()).encode()
    contents.write(folder / name, [manifest], synced=snapshot.occasion == "undo")
    if not snapshot.unfinished:
        prune_if_due(at_once=snapshot.size > _SMALL or len(earlier) > 1.1 * MOST_SNAPSHOTS)


def every() -> list[Snapshot]:
    """Newest first, without those that have expired."""
    return _unexpired(_names())


def listed() -> list[Snapshot]:
    """The same, without those of undos that displaced nothing."""
    return [snapshot for snapshot in every() if snapshot.occasion != "undo" or snapshot.names()]


def among(ids: Collection[str]) -> list[Snapshot]:
    """Without reading the others."""
    return _unexpired(_named(ids, _names()))


def since(at: int) -> list[Snapshot]:
    found = filter(None, map(_read, _names()))
    return list(takewhile(lambda snapshot: snapshot.at >= at, found))


def _named(ids: Collection[str], names: Iterable[str]) -> list[str]:
    return [name for name in names if series.id_of(name) in ids]


def _unexpired(names: Iterable[str]) -> list[Snapshot]:
    oldest = clock.now() - KEPT_DAYS * clock.DAY
    return [snapshot for snapshot in map(_read, names) if snapshot and snapshot.at >= oldest]


def discard(is_unwanted: Callable[[Snapshot], bool]) -> None:
    """These go at once, expired or not, with the contents that no other needs."""
    needed, spare = set[str](), set[str]()
    for name in _names():
        if (snapshot := _read(name)) and is_unwanted(snapshot):
            (_manifests() / name).unlink(missing_ok=True)
            spare |= snapshot.blobs()
        elif snapshot:
            needed |= snapshot.blobs()
    contents.remove(_unheld(spare - needed))
    prune_if_due(at_once=True)


def release(blobs: set[str]) -> None:
    """These contents go at once, unless a snapshot needs them."""
    found = filter(None, map(_read, _names()))
    contents.remove(blobs.difference(*(snapshot.blobs() for snapshot in found)))


def _unheld(blobs: set[str]) -> set[str]:
    """Those that no checkpoint needs. If that cannot be told, all are kept."""
    import sqlite3

    from handrail_core.snapshots import checkpoints

    try:
        return blobs - checkpoints.blobs()
    except sqlite3.Error:
        return set()


def prune_if_due(at_once: bool = False) -> None:
    with contextlib.suppress(OSError):
        if contents.folder().is_dir() and (last := due_since("pruned")) is not None:
            _prune(oldest=last - KEPT_DAYS * clock.DAY)
        elif at_once:
            _prune(oldest=0)


def due_since(chore: str) -> int | None:
    """When a daily chore was last done, if it is due again. Age is counted to then, so that a
    clock that is set ahead by mistake, and put right within a day, costs nothing."""
    mark, now = paths.folder("guard") / chore, clock.now()
    last = mark.stat().st_mtime_ns // 1_000_000 if mark.exists() else 0
    if abs(now - last) < clock.DAY:
        return None
    mark.touch(mode=0o600)
    os.utime(mark, (now / 1000, now / 1000))
    return min(now, last)


def _prune(oldest: int) -> None:
    """Keep the most needed snapshots that fit, and their contents."""
    sizes, names = contents.sizes(), _names()
    live = {name: one for name in names if (one := _read(name)) and one.at >= oldest}
    kept, needed, size = set[str](), set[str](), 0
    for name in _most_needed_first(live):
        more = sum(sizes.get(blob, 0) for blob in live[name].blobs() - needed)
        if len(kept) < MOST_SNAPSHOTS and size + more <= LARGEST_STORE:
            kept.add(name)
            needed |= live[name].blobs()
            size += more
    for name in set(names) - kept:
        (_manifests() / name).unlink(missing_ok=True)
    contents.remove_settled(contents.folder() / name for name in _unheld(sizes.keys() - needed))
    contents.remove_settled(_manifests().glob("*.draft"))


def _most_needed_first(live: dict[str, Snapshot]) -> Iterator[str]:
    """The last few keep their place whatever they hold, or stops would leave a pass no room."""
    last = [*live][: MOST_SNAPSHOTS // 10]
    fresh = dict.fromkeys([*[*live][:1], *(name for name in last if live[name].size < _SMALL)])
    seen, later = set[object](), []
    for name in sorted(live, key=lambda name: (name not in fresh, _rank(live[name]))):
        one = live[name]
        held = (frozenset(file[:5] for file in one.files), *one.staged, *one.commits, *one.around)
        if held in seen and name not in fresh:
            later.append(name)
        else:
            seen.add(held)
            yield name
    yield from later


def _rank(snapshot: Snapshot) -> int:
    if not (snapshot.commits or snapshot.staged) and all(file.routine for file in snapshot.files):
        return 2
    return 1 if snapshot.occasion == "pass" else 0


def _names() -> list[str]:
    return series.names(_manifests())


def _manifests() -> Path:
    return paths.home() / "guard" / "snapshots"


def _read(name: str) -> Snapshot | None:
    try:
        manifest = json.loads((_manifests() / name).read_bytes())
        found = _from_list(manifest) if isinstance(manifest, list) else Snapshot(**manifest)
        return found._replace(
            at=int(found.at),
            files=[SavedFile(*row) for row in found.files],
            commits=[SavedCommits(*row) for row in found.commits],
            around=[Item(*row) for row in found.around],
            staged=[SavedFile(*row) for row in found.staged],
        )
    except (OSError, ValueError, TypeError):
        return None


def _from_list(manifest: list[Any]) -> Snapshot:
    """The earlier format has the first seven fields, and no empty folder of a git directory."""
    found = Snapshot(*manifest)
    roots = {path.partition("/.git/")[0] for path, *_ in found.files if "/.git/" in path}
    histories = [f"{root}/.git" for root in sorted(roots)]
    refs = [Item(f"{history}/refs", "folder", 0o755) for history in histories]
    return found._replace(histories=histories, around=[*found.around, *refs])
