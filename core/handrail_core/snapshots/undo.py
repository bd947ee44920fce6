"""Putting a snapshot back. What it displaces is stored first, so an undo can be undone."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from handrail_core.base import paths
from handrail_core.base.errors import GuardError
from handrail_core.base.files import owner_only
from handrail_core.base.locks import lock
from handrail_core.base.wording import few
from handrail_core.privacy.terminal import printable
from handrail_core.snapshots import choice, commits, contents, manifests, staging, surroundings
from handrail_core.snapshots.copier import cause_of
from handrail_core.snapshots.differences import Differences
from handrail_core.snapshots.displaced import Displaced
from handrail_core.snapshots.manifests import SavedFile, Snapshot
from handrail_core.snapshots.surroundings import Item

_DAMAGED = "its copy is damaged"
_UNSTORED = "what is in its place cannot be stored ({}), and must be moved away"
_DRAFT = ".handrail-undo.tmp"  # always the same, so that the next try clears away a killed one's


class NothingHere(GuardError):
    """No snapshot belongs to the current repository or folder."""


class Undone(NamedTuple):
    id: str
    restored: list[str]  # files, branches and stashes
    unchanged: list[str]
    kept: list[str]  # the paths whose newer content is now in the snapshot `reverse`
    removed: list[str]
    failed: dict[str, str]  # each name with the cause
    lacks: str = ""
    reverse: str = ""  # the id that takes this undo back
    other: str = ""  # the id of another snapshot of this place that has something to put back

    def summary(self) -> str:
        return printable(" ".join(self._sentences()))

    def _sentences(self) -> Iterator[str]:
        if self.restored:
            yield f"Put back {_few(self.restored)}."
        if self.removed:
            yield f"Removed {_few(self.removed)}."
        if not (self.restored or self.removed or self.failed):
            held = f" Snapshot {self.id} holds {_few(self.unchanged)}, still in place."
            yield f"Nothing to put back.{held if self.unchanged else ''}"
            yield "`handrail undo --list` shows every snapshot."
        for cause in dict.fromkeys(self.failed.values()):
            names = [name for name in self.failed if self.failed[name] == cause]
            yield f"Could not put back {_few(names)}: {cause}."
        if self.failed:
            yield f"Clear that up, then run `handrail undo {self.id}`."
        if self.lacks:
            yield f"The snapshot has no copy of {self.lacks}."
        if self.kept:
            yield f"Handrail keeps what was in {_few(self.kept)} for {manifests.KEPT_DAYS} days."
        if self.reverse:
            yield f"`handrail undo {self.reverse}` takes this undo back."
        if self.other:
            yield f"Another snapshot here has more to put back: `handrail undo {self.other}`."


def _few(names: list[str]) -> str:
    return few([*map(paths.shorten, names[:5]), *names[5:]], 5)


def undo(id: str | None = None, cwd: str | Path = ".") -> Undone:
    """Without an id, the latest loss in the repository or folder at `cwd`."""
    with lock("undo"):
        found = manifests.every()
        done = _undo_named(id, found) if id else _undo_here(str(cwd), found)
    if done.failed and not (done.restored or done.removed):
        raise GuardError(done.summary())
    return done


def _undo_named(id: str, found: list[Snapshot]) -> Undone:
    if snapshot := next((one for one in found if one.id == id), None):
        return _restore(snapshot, found)
    raise GuardError(
        f"No snapshot has the id {id}."
        f" `handrail undo --list` shows those of the last {manifests.KEPT_DAYS} days."
    )


def _undo_here(cwd: str, found: list[Snapshot]) -> Undone:
    if not (here := choice.belonging(found, cwd)):
        raise NothingHere(
            f"No snapshot belongs to {paths.shorten(os.path.abspath(cwd))}, so nothing was changed."
            " `handrail undo --list` shows them all, and `handrail undo ID` works from anywhere."
        )
    latest = next((one for one in here if one.occasion != "pass"), here[0])
    cut_short = [one for one in here if latest.unfinished and one.id == latest.undoes]
    if not (best := cut_short or list(islice(choice.best_first(here), 2))):
        last = next((one for one in here if one.occasion != "undo"), here[0])
        return Undone(last.id, [], Differences(last).in_place(), [], [], {}, last.lacks)
    done = _restore(best[0], found)
    others = (one.id for one in best[1:] if one.at > best[0].at or Differences(one).show_a_loss())
    return done._replace(other=next(others, ""))


def _restore(snapshot: Snapshot, found: list[Snapshot]) -> Undone:
    tries = [one for one in found if one.undoes == snapshot.id and one.unfinished]
    earlier = tries[0] if tries else None
    due = Differences(snapshot, earlier.histories if earlier else ())
    done = Undone(snapshot.id, [], due.in_place(), [], [], {}, snapshot.lacks)
    if not (earlier or due.exist()):
        return done
    damaged = (file.path for file in due.files if due.content(file) is None)
    done.failed.update(dict.fromkeys(map(snapshot.name_of, damaged), _DAMAGED))
    wanted = (*due.histories, *(one.path for one in due.writes), *due.extra)
    names = [n for n in dict.fromkeys(map(snapshot.name_of, wanted)) if n not in done.failed]
    try:
        displaced = Displaced(due, names)
        manifests.save(reverse := displaced.snapshot(earlier))
    except OSError as error:
        raise GuardError(
            f"Nothing was changed, because what is there now cannot be stored: {cause_of(error)}."
            f" Free some room in {paths.shorten(paths.home())}, then undo again."
        ) from error
    for name, cause in displaced.unstored.items():
        done.failed[name] = _UNSTORED.format(cause)
    held = {file.path for file in (*reverse.files, *reverse.staged) if file.blob}
    done.kept.extend(sorted(set(map(reverse.name_of, held - due.discarded))))
    made = _apply(due, displaced, done)
    absent = [*reverse.absent, *sorted(set(made) - reverse.paths())]
    reverse = reverse._replace(unfinished=False, absent=absent)
    with contextlib.suppress(OSError):  # the files may have filled the disk
        for one in tries:
            _retire(one, reverse)
        manifests.save(reverse)
    return done._replace(reverse=reverse.id if reverse.paths() else "")


def _retire(earlier: Snapshot, reverse: Snapshot) -> None:
    """A file that was changed between two tries has two displaced versions, and both stay."""
    if set(earlier.files) <= set(reverse.files):
        manifests.discard(lambda one: one.id == earlier.id)
    else:
        manifests.save(earlier._replace(unfinished=False))


def _apply(due: Differences, displaced: Displaced, done: Undone) -> list[str]:
    """Returns what it made that needed no copy."""
    snapshot, clear = due.snapshot, displaced.in_the_way
    writes: dict[str, list[SavedFile | Item]] = {}
    for one in due.writes:
        writes.setdefault(snapshot.name_of(one.path), []).append(one)
    saved = {one.path for one in (*due.writes, *snapshot.files)}
    gone: set[str] = set()
    for name in clear:
        with _noting(done, name):
            _make_way([path for path in clear[name] if path not in gone], saved)
            gone.update(clear[name])
    for path in sorted(snapshot.absent, reverse=True):
        with contextlib.suppress(OSError):  # a folder that has gained other files stays
            os.rmdir(path)
    around = [item for item in due.around if snapshot.name_of(item.path) not in done.failed]
    made = surroundings.make_missing(item for item in around if item.kind == "folder")
    for name in sorted(clear.keys() - done.failed.keys()):
        with _noting(done, name):
            for one in writes.get(name, ()):
                _write(one, due)
            (done.restored if os.path.lexists(name) else done.removed).append(name)
    _restore_commits(due, done)
    with _noting(done, "a worktree's link to its repository"):
        made += surroundings.reconnect(around)
    done.restored.extend(checked_out := surroundings.check_out_missing(around))
    made += [*checked_out, *surroundings.make_missing(around)]
    _restore_staged(due, displaced, done)
    _restore_modes(due, done)
    return made


@contextlib.contextmanager
def _noting(done: Undone, name: str) -> Iterator[None]:
    """One thing that cannot be put back does not hold up the rest."""
    try:
        yield
    except OSError as error:
        done.failed[name] = cause_of(error)
    except GuardError as error:
        done.failed[name] = str(error)


def _make_way(stored: Sequence[str], saved: set[str]) -> None:
    """A file that has a saved version stays until that takes its place, in one step."""
    for path in reversed(stored):
        if os.path.isdir(path) and not os.path.islink(path):
            if not os.listdir(path):
                os.rmdir(path)
        elif path not in saved:
            os.unlink(path)


def _write(one: SavedFile | Item, due: Differences) -> None:
    draft = Path(one.path).with_name(_DRAFT)
    os.makedirs(draft.parent, exist_ok=True)
    draft.unlink(missing_ok=True)
    try:
        if isinstance(one, Item):
            os.symlink(one.target, draft)
        else:
            with open(draft, "xb", opener=owner_only) as file:
                file.write(_whole(due.content(one)))
            draft.chmod(one.mode)
        draft.replace(one.path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


def _restore_commits(due: Differences, done: Undone) -> None:
    for saved in reversed(due.commits):  # the newest stash goes on top again
        with _noting(done, commits.label(saved)):
            if not commits.is_held(saved):  # it may have come back with its git directory
                pack = _whole(contents.read(saved.blob))
                done.restored.append(commits.put_back(saved, pack, done.id))


def _restore_staged(due: Differences, displaced: Displaced, done: Undone) -> None:
    for file in due.staged:
        with _noting(done, f"the staged version of {paths.shorten(file.path)}"):
            if cause := displaced.unstaged.get(file.path):
                raise GuardError(_UNSTORED.format(cause))
            root = surroundings.root_of(file.path)
            version = staging.Version(_whole(due.content(file)), file.mode) if file.blob else None
            if not (root and staging.put_back(root, file.path[len(root) + 1 :], version)):
                raise GuardError("git cannot stage it there")
            if file.path not in displaced.in_the_way:
                done.restored.append(file.path)


def _restore_modes(due: Differences, done: Undone) -> None:
    """Last, and from the inside out, since a folder's mode may shut everyone out."""
    changed = due.modes
    for path, mode in sorted(Differences(due.snapshot).modes.items(), reverse=True):
        with _noting(done, path):
            os.chmod(path, mode)
            if path in changed:
                done.restored.append(path)


def _whole(content: bytes | None) -> bytes:
    if content is None:
        raise GuardError(_DAMAGED)
    return content
