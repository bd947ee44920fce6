"""Copies of what a command would lose: a manifest each, and one blob for each distinct content."""

import contextlib
import json
import os
import re
import stat
from _blake2 import blake2b  # the same as hashlib's, which also loads OpenSSL
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from handrail_core import clock, paths
from handrail_core.errors import GuardError
from handrail_core.guard import journal, staging, surroundings
from handrail_core.guard.limits import Deadline
from handrail_core.guard.model import git
from handrail_core.guard.model.losses import MOST_FILES, LostFile
from handrail_core.scrub import scrub, visible

if TYPE_CHECKING:
    from handrail_core.guard.judge import Judgement
    from handrail_core.guard.model.history import LostCommits

LARGEST_SNAPSHOT = 100 << 20
LARGEST_STORE = 1 << 30
MOST_SNAPSHOTS = 300
KEPT_DAYS = 14
TOO_LARGE = "It is too large to copy, so there is no undo."
_DIGEST_BYTES = 20
_PIECE = 1 << 20
_GRACE = clock.MINUTE  # a blob this new may belong to a snapshot that is still being taken
_PRUNE_AFTER_BYTES = 1 << 20


class SavedFile(NamedTuple):
    path: str
    blob: str
    mode: int


class SavedCommits(NamedTuple):
    root: str
    ref: str
    id: str
    subject: str
    blob: str  # a git pack


class Snapshot(NamedTuple):
    id: str
    at: int
    files: list[SavedFile]
    commits: list[SavedCommits]
    size: int
    around: Sequence[surroundings.Item] = ()
    staged: Sequence[SavedFile] = ()

    def names(self) -> list[str]:
        files = (re.sub(r"/\.git/.*", "/.git", file.path) for file in self.files)
        return [*map(visible, dict.fromkeys(files)), *(commits.ref for commits in self.commits)]

    def blobs(self) -> set[str]:
        files = (*self.files, *self.staged)
        return {file.blob for file in files} | {commits.blob for commits in self.commits}


def take(id: str, found: "Judgement", env: Mapping[str, str], deadline: Deadline) -> str:
    """Empty if everything was copied. Otherwise a sentence that says why there is no undo."""
    if not (found.files or found.commits):
        return ""
    try:
        sources = measure(found.files)
        if sources is None:
            return TOO_LARGE
        store = _Store(deadline)
        saved_files = [store.add_file(path) for path in sources]
        saved_commits = [store.add_commits(lost, env) for lost in found.commits]
        staged = [file for one in found.staged.items() for file in store.add_staged(*one, env)]
        around = surroundings.note(found.removed)
        snapshot = Snapshot(id, clock.now(), saved_files, saved_commits, store.size, around, staged)
        earlier = journal.names(paths.folder("guard", "snapshots"))
        _write(_manifests() / journal.next_name(earlier, id), [json.dumps(snapshot).encode()])
    except TimeoutError:
        return TOO_LARGE
    except OSError as error:
        return f"No copy could be made ({error.strerror}), so there is no undo."
    prune_if_due(at_once=store.size > _PRUNE_AFTER_BYTES or len(earlier) > 1.1 * MOST_SNAPSHOTS)
    return ""


def measure(files: Sequence[LostFile]) -> list[str] | None:
    """The paths to copy, or None if they are over the limits."""
    sources, size = [], 0
    for file in files:
        for path in _inside(file.path) if file.kind == "history" else [file.path]:
            sources.append(path)
            size += os.path.getsize(path)
            if size > LARGEST_SNAPSHOT or len(sources) > MOST_FILES:
                return None
    return sources


def listed() -> list[Snapshot]:
    """Newest first, without those that have expired."""
    return _unexpired(journal.names(_manifests()))


def held_among(ids: Collection[str]) -> set[str]:
    """Those of these that `listed` has, without reading the others."""
    endings = tuple(f"-{id}.json" for id in ids)
    names = (name for name in journal.names(_manifests()) if name.endswith(endings))
    return {snapshot.id for snapshot in _unexpired(names)}


def _unexpired(names: Iterable[str]) -> list[Snapshot]:
    oldest = clock.now() - KEPT_DAYS * clock.DAY
    return [snapshot for snapshot in map(_read, names) if snapshot and snapshot.at >= oldest]


def content(name: str) -> bytes:
    path = blob_path(name)
    found = path.read_bytes() if path.is_file() else b"missing"
    if blake2b(found, digest_size=_DIGEST_BYTES).hexdigest() != name:
        raise GuardError("That snapshot is damaged. Try another from `handrail undo --list`.")
    return found


def blob_path(name: str) -> Path:
    return paths.home() / "guard" / "blobs" / name


def discard(is_unwanted: Callable[[Snapshot], bool]) -> None:
    """These go at once, expired or not, with the blobs that no other needs."""
    needed, spare = set[str](), set[str]()
    for name in journal.names(_manifests()):
        if (snapshot := _read(name)) and is_unwanted(snapshot):
            (_manifests() / name).unlink(missing_ok=True)
            spare |= snapshot.blobs()
        elif snapshot:
            needed |= snapshot.blobs()
    for name in spare - needed:
        blob_path(name).unlink(missing_ok=True)
    prune_if_due(at_once=True)


def prune_if_due(at_once: bool = False) -> None:
    """Daily. Age is counted to the day before's pruning, so that a clock that is set ahead by
    mistake, and put right within a day, costs no snapshot."""
    mark, now = paths.home() / "guard" / "pruned", clock.now()
    with contextlib.suppress(OSError):
        last = mark.stat().st_mtime_ns // 1_000_000 if mark.exists() else 0
        if abs(now - last) >= clock.DAY and blob_path("").is_dir():
            mark.touch(mode=0o600)
            os.utime(mark, (now / 1000, now / 1000))
            _prune(oldest=min(now, last) - KEPT_DAYS * clock.DAY)
        elif at_once:
            _prune(oldest=0)


def _prune(oldest: int) -> None:
    """Keep the newest snapshots that fit, and the blobs that they need."""
    blobs = {entry.name: entry.stat().st_size for entry in os.scandir(blob_path(""))}
    needed, size = set[str](), 0
    for index, name in enumerate(journal.names(_manifests())):
        if (snapshot := _read(name)) and snapshot.at >= oldest and index < MOST_SNAPSHOTS:
            size += sum(blobs.get(blob, 0) for blob in snapshot.blobs() - needed)
            if size <= LARGEST_STORE:
                needed |= snapshot.blobs()
                continue
        (_manifests() / name).unlink(missing_ok=True)
    for spare in [*map(blob_path, blobs.keys() - needed), *_manifests().glob("*.draft")]:
        if abs(clock.now() - spare.stat().st_mtime * 1000) > _GRACE:
            spare.unlink(missing_ok=True)


def _manifests() -> Path:
    return paths.home() / "guard" / "snapshots"


class _Store:
    def __init__(self, deadline: Deadline) -> None:
        self._deadline, self._folder, self.size = deadline, paths.folder("guard", "blobs"), 0

    def add_file(self, path: str) -> SavedFile:
        with open(path, "rb") as file:
            mode = stat.S_IMODE(os.fstat(file.fileno()).st_mode)
            return SavedFile(path, self._add(iter(lambda: file.read(_PIECE), b"")), mode)

    def add_staged(
        self, root: str, names: Sequence[str], env: Mapping[str, str]
    ) -> Iterator[SavedFile]:
        for name, content in staging.read(root, names, env, self._deadline.left()):
            path = f"{root}/{name}"
            yield SavedFile(path, self._add([content]), stat.S_IMODE(os.stat(path).st_mode))

    def add_commits(self, lost: "LostCommits", env: Mapping[str, str]) -> SavedCommits:
        revisions = "".join(f"{line}\n" for line in (lost.id, *(f"^{id}" for id in lost.kept)))
        command = ("pack-objects", "--stdout", "--revs", "--quiet")
        pack = git.run(lost.root, command, env, self._deadline.left(), revisions.encode())
        if pack is None:
            raise OSError(0, "git could not pack the commits")
        return SavedCommits(lost.root, lost.ref, lost.id, scrub(lost.subject), self._add([pack]))

    def _add(self, source: Iterable[bytes]) -> str:
        digest, pieces = blake2b(digest_size=_DIGEST_BYTES), []
        for piece in source:
            self.size += len(piece)
            if self._deadline.left() < 0 or self.size > LARGEST_SNAPSHOT:
                raise TimeoutError
            digest.update(piece)
            pieces.append(piece)
        blob = self._folder / digest.hexdigest()
        if blob.exists() and blob.stat().st_size == sum(map(len, pieces)):  # a power cut tears one
            blob.touch()
        else:
            _write(blob, pieces)
        return blob.name


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    """Not synced, for want of time. Undo checks each blob against its name."""
    draft = path.with_name(f"{os.urandom(8).hex()}.draft")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.writelines(pieces)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _read(name: str) -> Snapshot | None:
    try:
        manifest = (_manifests() / name).read_bytes()
        id, at, files, commits, size, around, staged = json.loads(manifest)
        saved = [SavedFile(*row) for row in files], [SavedCommits(*row) for row in commits]
        items = [surroundings.Item(*row) for row in around]
        return Snapshot(id, int(at), *saved, size, items, [SavedFile(*row) for row in staged])
    except (OSError, ValueError, TypeError):
        return None


def _inside(folder: str) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        yield from filter(
            os.path.isfile, (f"{parent}/{name}".replace(os.sep, "/") for name in names)
        )
