"""What has changed since the last checkpoint. New content is copied into the store on the way."""

import os
import shutil
import time
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from handrail_core.base import git, paths, places
from handrail_core.base.clock import Deadline
from handrail_core.rewind import versions
from handrail_core.rewind.survey import Head, Survey, owner, unread
from handrail_core.snapshots import contents
from handrail_core.snapshots.checkpoints import STAGED, Change, File, Version

LARGEST_FILE = 20 << 20
LARGEST_NAMED = 100 << 20  # one that an editing tool is about to write
MOST_BYTES = 200 << 20  # of one project's files as they are now
LEAST_FREE = 200 << 20  # on the disk
_SMALL = 256 << 10
_COARSEST_CLOCK = 2_000_000_000  # nanoseconds, as on a FAT disk
_CLOCK_LAG = 20_000_000


class Facts(NamedTuple):
    """What one checkpoint leaves for the next."""

    began: int  # in nanoseconds
    heads: dict[str, Head]
    gaps: dict[str, str]
    skipped: list[str]


class Comparison:
    def __init__(
        self,
        survey: Survey,
        old: Mapping[str, File],
        last: Facts | None,
        named: Collection[str],
        env: Mapping[str, str],
        deadline: Deadline,
    ) -> None:
        """`old` has the files as they were, within the survey's scope."""
        self._survey, self._old, self._named = survey, old, named
        self._last = last or Facts(0, survey.heads, {}, [])
        self._env, self._deadline = env, deadline
        self.files: dict[str, File | None] = {}  # the rows that change
        self.copies: set[str] = set()  # the contents that it has stored
        self.is_behind = False  # some files were left for want of time
        self.was_stashed = any(
            head.stashes > self._last.heads.get(root, head).stashes
            for root, head in survey.heads.items()
        )
        self._copy_unsaved()
        self._copy_staged()
        self.changes = list(self._changes()) if last else []

    def _copy_unsaved(self) -> None:
        """Small and recent files come first, for when there is not room or time for all."""
        due, room = [], MOST_BYTES
        for path in self._survey.unsaved:
            old = self._old.get(path)
            try:
                found = versions.status(path)
            except OSError:
                continue
            if found is None:
                is_tracked = self._survey.in_head.get(path) or path not in self._survey.pinned
                self._put(
                    path, File(None) if is_tracked and owner(path, self._survey.heads) else None
                )
            elif old and old.stamp == versions.stamp(found) and old.is_settled and _is_copied(old):
                room -= found.st_size
            else:
                due.append(
                    (
                        path not in self._named,
                        found.st_size // _SMALL,
                        -found.st_mtime_ns,
                        path,
                        found,
                    )
                )
        room = min(room, shutil.disk_usage(paths.folder()).free - LEAST_FREE) if due else room
        for *_, path, found in sorted(due):
            largest = LARGEST_NAMED if path in self._named else min(LARGEST_FILE, room)
            version = (
                self._copy(path, found) if found.st_size <= largest and _is_here(found) else None
            )
            room -= found.st_size if version else 0
            old, stamp = self._old.get(path), versions.stamp(found)
            if not version and old and old.stamp == stamp:
                continue
            is_settled = time.time_ns() - found.st_mtime_ns > _COARSEST_CLOCK
            author, is_pinned = old.author if old else "", path in self._survey.pinned
            self._put(
                path, File(version or versions.unread(found), stamp, is_settled, author, is_pinned)
            )

    def _copy(self, path: str, found: os.stat_result) -> Version | None:
        if self._deadline.left() < 0 and path not in self._named:
            self.is_behind = True
            return None
        try:
            version = versions.stored(versions.on_disk(path, found), found.st_mode)
        except OSError:
            return None
        self.copies.add(version.blob)
        return version

    def _copy_staged(self) -> None:
        """Git's index holds such a version only until the next `git add`."""
        for path, version in self._survey.staged.items():
            old, on_disk = self._old.get(path + STAGED), self._now(path)
            if old and versions.is_same(old.version, version):
                continue
            if version and on_disk and on_disk.id == version.id:
                version = version._replace(blob=on_disk.blob)
            elif version:
                version = version._replace(blob=self._copy_from_git(path, version.id))
            self._put(path + STAGED, File(version))

    def _copy_from_git(self, path: str, id: str) -> str:
        root = owner(path, self._survey.heads)
        try:
            size = git.run(root, ("cat-file", "-s", id), self._env, self._deadline.left())
            if size is None or int(size) > LARGEST_FILE:
                return ""
            content = git.run(root, ("cat-file", "blob", id), self._env, self._deadline.left())
            return "" if content is None else contents.add([content])
        except OSError:
            return ""

    def _put(self, key: str, file: File | None) -> None:
        if file != self._old.get(key):
            self.files[key] = file

    def _now(self, path: str) -> Version | None:
        file = self.files[path] if path in self.files else self._old.get(path)
        return file.version if file else None

    def _changes(self) -> Iterator[Change]:
        survey = self._survey
        kept = survey.unsaved | {path + STAGED for path in survey.staged}
        left = {key for key in self._old.keys() | self._moved_by_head() if key not in kept}
        unknown = unread(survey.gaps)
        left = {key for key in left if unknown.isdisjoint(places.lineage(key))}
        self.files |= {key: None for key in left if key in self._old}
        keys = self.files.keys() | left
        before = self._committed(keys - self._old.keys(), self._last.heads)
        before |= {key: self._old[key].version for key in keys & self._old.keys()}
        after = self._committed(left, survey.heads) | {key: self._now(key) for key in keys - left}
        vanished = {one.id for key, one in before.items() if one and not after[key]}
        for key in sorted(keys):
            old, new = before[key], after[key]
            if not key.endswith(STAGED):
                if self._is_untouched(key, new, key in left):
                    continue
                if new and not old and key not in self._old and new.id not in vanished:
                    old = self._was_there(key, new)
            if not versions.is_same(old, new):
                yield Change(survey.root, key, old, new)

    def _is_untouched(self, path: str, new: Version | None, has_left: bool) -> bool:
        """As with a file that was committed, or has come to be ignored."""
        old = self._old.get(path)
        try:
            found = versions.status(path)
        except OSError:
            return True
        if has_left and bool(found) != bool(new):  # out of view, or left out of a sparse checkout
            return True
        is_trusted = old and (old.is_settled or has_left or not _is_copied(old))
        return bool(old and is_trusted and found and old.stamp == versions.stamp(found))

    def _was_there(self, path: str, new: Version) -> Version | None:
        """A file that is new to us may be old. A rewind must not take it for one that was made."""
        if not (found := versions.status(path)):
            return None
        lag = _CLOCK_LAG if found.st_ctime_ns % 1_000_000_000 else _COARSEST_CLOCK
        if max(found.st_ctime_ns, found.st_mtime_ns) < self._last.began - lag:
            return new
        is_in_gap = not self._last.gaps.keys().isdisjoint(places.lineage(path))
        return versions.UNKNOWN if is_in_gap and path not in self._named else None

    def _moved_by_head(self) -> set[str]:
        """Files that went from one commit's version to another's."""
        found = set()
        for root, head in self._survey.heads.items():
            if (old := self._last.heads.get(root, head).commit) != head.commit and head.commit:
                between = ("diff-tree", "-r", "-z", "--name-only", old, head.commit)
                asked = between if old else ("ls-tree", "-r", "-z", "--name-only", head.commit)
                names = git.run(root, asked, self._env, self._deadline.left()) or b""
                found |= {f"{root}/{name}" for name in os.fsdecode(names).split("\0") if name}
        return found

    def _committed(
        self, keys: Collection[str], heads: Mapping[str, Head]
    ) -> dict[str, Version | None]:
        found: dict[str, Version | None] = {}
        by_root: dict[str, set[str]] = {}
        for path in (key.removesuffix(STAGED) for key in keys):
            root = owner(path, heads)
            is_current = root and heads[root].commit == self._survey.heads.get(root, Head()).commit
            if not root or (is_current and path in self._survey.in_head):
                found[path] = self._survey.in_head[path] if root else None
            else:
                by_root.setdefault(root, set()).add(path)
        for root, inside in by_root.items():
            found |= versions.committed(root, heads[root].commit, inside, self._env, self._deadline)
        return {key: found[key.removesuffix(STAGED)] for key in keys}


def _is_here(found: os.stat_result) -> bool:
    """Reading a file that iCloud or OneDrive holds would download it."""
    is_dataless = getattr(found, "st_flags", 0) & 0x40000000
    return not (is_dataless or getattr(found, "st_file_attributes", 0) & 0x400000)


def _is_copied(file: File) -> bool:
    return bool(file.version and file.version.blob)
