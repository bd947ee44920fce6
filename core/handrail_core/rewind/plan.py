"""What taking changes back would do to each file as it is now. Nothing here changes anything."""

import difflib
import os
import stat
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from handrail_core.base import git, paths, places
from handrail_core.rewind import versions
from handrail_core.rewind.comparison import LARGEST_NAMED
from handrail_core.snapshots.checkpoints import STAGED, Change, Version

_LARGEST_SHOWN = 1 << 20
_CONFLICT = "it has been changed since, in the same place"


class Content(NamedTuple):
    mode: int
    data: bytes


class Move(NamedTuple):
    """None stands for no file."""

    path: str
    now: Content | None = None
    then: Content | None = None
    is_merged: bool = False  # later changes to it stay
    obstacle: str = ""  # why it must be left as it is
    doubt: str = ""  # why its change may be someone else's

    @property
    def action(self) -> Literal["restore", "merge", "remove", "leave"]:
        if self.obstacle or self.now == self.then:
            return "leave"
        return "remove" if self.then is None else "merge" if self.is_merged else "restore"


class _Obstacle(Exception):
    pass


def runs_of(changes: Sequence[Change]) -> dict[str, list[Change]]:
    """Each file's changes, joined wherever no one else's came between."""
    by_path: dict[str, list[Change]] = {}
    for change in (one for one in changes if not one.path.endswith(STAGED)):
        runs = by_path.setdefault(change.path, [])
        if runs and versions.is_same(runs[-1].after, change.before):
            runs[-1] = runs[-1]._replace(after=change.after, doubt=runs[-1].doubt or change.doubt)
        else:
            runs.append(change)
    return by_path


def moves(changes: Sequence[Change]) -> list[Move]:
    """`changes` come oldest first. A file that is already as it was has no move."""
    by_path = runs_of(changes)
    every = (run for runs in by_path.values() for run in runs)
    ready = versions.read_from_git((r.path, one) for r in every for one in (r.before, r.after))
    found = [_move(path, runs, ready) for path, runs in sorted(by_path.items())]
    leaving = {move.path for move in found if move.action == "remove"}
    found = [move._replace(obstacle=move.obstacle or _in_the_way(move, leaving)) for move in found]
    return [move for move in found if move.obstacle or move.now != move.then]


def replacement(path: str, version: Version | None) -> Move:
    """To put one earlier version in a file's place, whatever is there now."""
    try:
        now = _on_disk(path)
        move = Move(path, now, _content(path, version, now))
    except _Obstacle as obstacle:
        return Move(path, obstacle=str(obstacle))
    return move._replace(obstacle=_in_the_way(move, set()))


def of_change(change: Change) -> Move:
    """A change as it was made, to be shown."""
    try:
        after = _content(change.path, change.after, None)
        return Move(
            change.path, _content(change.path, change.before, after), after, doubt=change.doubt
        )
    except _Obstacle as obstacle:
        return Move(change.path, obstacle=str(obstacle))


def diff(move: Move, name: str) -> str:
    old, new = (one.data if one else b"" for one in (move.now, move.then))
    labels = f"a/{name}" if move.now else "/dev/null", f"b/{name}" if move.then else "/dev/null"
    head = "--- {}\n+++ {}\n".format(*labels)
    if move.now and move.then and move.now.mode != move.then.mode:
        head += f"The mode goes from {move.now.mode:o} to {move.then.mode:o}.\n"
    if b"\0" in old + new or len(old + new) > _LARGEST_SHOWN:
        return f"{head}It is binary or large: {len(old):,} bytes, then {len(new):,}.\n"
    was, now = (data.decode(errors="replace").splitlines() for data in (old, new))
    return head + "".join(
        f"{line}\n" for line in [*difflib.unified_diff(was, now, lineterm="")][2:]
    )


def _move(path: str, runs: list[Change], ready: versions.Contents) -> Move:
    doubt = next((run.doubt for run in runs if run.doubt), "")
    try:
        if len(runs) == 1 and _is_made_and_unread(runs[0]):
            raise _Obstacle("it is too large to keep a copy of, so remove it yourself")
        then = now = _on_disk(path)
        is_merged = len(runs) > 1
        for run in reversed(runs):
            after = _content(path, run.after, then, ready)
            before = _content(path, run.before, after or then, ready)
            is_merged |= then not in (before, after)
            then = _take_back(before, after, then)
    except _Obstacle as obstacle:
        return Move(path, obstacle=str(obstacle), doubt=doubt)
    return Move(path, now, then, is_merged, doubt=doubt)


def _is_made_and_unread(change: Change) -> bool:
    return not change.before and versions.is_unread(change.after) and os.path.lexists(change.path)


def _take_back(
    before: Content | None, after: Content | None, now: Content | None
) -> Content | None:
    if now in (before, after):
        return before
    if before == after:
        return now
    if not (before and after and now):
        raise _Obstacle(f"it has been {'changed' if now else 'deleted'} since")
    mode = before.mode if now.mode == after.mode else now.mode
    if now.data in (before.data, after.data) or before.data == after.data:
        return Content(mode, now.data if before.data == after.data else before.data)
    if not all(stat.S_ISREG(one.mode) for one in (before, after, now)):
        raise _Obstacle(_CONFLICT)
    return Content(mode, _merge(now.data, after.data, before.data))


def _merge(ours: bytes, base: bytes, theirs: bytes) -> bytes:
    with tempfile.TemporaryDirectory(dir=paths.folder("run")) as folder:
        for name, data in {"ours": ours, "base": base, "theirs": theirs}.items():
            Path(folder, name).write_bytes(data)
        merged = git.run_for_undo(folder, ("merge-file", "-p", "ours", "base", "theirs"))
    if merged is None:
        raise _Obstacle(_CONFLICT)
    return merged


def _on_disk(path: str) -> Content | None:
    try:
        if not (found := versions.status(path)):
            return None
        if found.st_size > LARGEST_NAMED:
            raise _Obstacle("what is there now is too large to keep a copy of")
        return Content(found.st_mode, versions.on_disk(path, found))
    except OSError as error:
        raise _Obstacle(f"it cannot be read ({error.strerror})") from error


def _content(
    path: str, version: Version | None, like: Content | None, ready: versions.Contents | None = None
) -> Content | None:
    """Git does not keep who may read a file, so for its versions that is taken from `like`."""
    if version is None:
        return None
    data = (
        ready[path, version] if ready and (path, version) in ready else versions.read(path, version)
    )
    if data is None:
        raise _Obstacle("there is no copy of it from that time")
    if version.blob:
        return Content(version.mode, data)
    if stat.S_ISLNK(version.mode):
        return Content(stat.S_IFLNK | 0o777, data)
    mode = like.mode if like and stat.S_ISREG(like.mode) else version.mode
    if (mode ^ version.mode) & stat.S_IXUSR:
        mode = mode | (mode & 0o444) >> 2 if version.mode & stat.S_IXUSR else mode & ~0o111
    return Content(mode, data)


def _in_the_way(move: Move, leaving: set[str]) -> str:
    """Nothing is written through a link that has taken a folder's place, or over a folder."""
    if move.now == move.then:
        return ""
    for above in [*places.lineage(move.path)][1:]:
        if above not in leaving and (os.path.islink(above) or os.path.isfile(above)):
            return f"{paths.shorten(above)} is no longer a folder"
    if os.path.isdir(move.path) and not os.path.islink(move.path):
        inside = (f"{top}/{name}" for top, _, names in os.walk(move.path) for name in names)
        return (
            "" if leaving.issuperset(map(places.slashed, inside)) else "a folder has its name now"
        )
    return ""
