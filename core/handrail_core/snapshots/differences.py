"""How the disk differs from a snapshot. Nothing here changes anything."""

import contextlib
import os
import re
import stat
from collections.abc import Collection
from functools import cached_property, lru_cache
from pathlib import Path

from handrail_core.base import git, places
from handrail_core.base.clock import Deadline
from handrail_core.snapshots import commits, contents, staging, surroundings
from handrail_core.snapshots.manifests import SavedCommits, SavedFile, Snapshot
from handrail_core.snapshots.surroundings import Item

_GIT_SECONDS = 120
_REFS = r"/(?:refs/.*|packed-refs|(?:worktrees/[^/]+/)?HEAD)"


class Differences:
    def __init__(self, snapshot: Snapshot, half_done: Collection[str] = ()) -> None:
        """`half_done` has the git directories that an undo was cut short in."""
        self.snapshot, self._half_done = snapshot, half_done
        self._blob = lru_cache(maxsize=2)(contents.read)

    def content(self, file: SavedFile) -> bytes | None:
        """None if the copy is damaged."""
        blob = self._blob(file.blob)
        return None if blob is None else blob[file.start : file.end]

    @cached_property
    def histories(self) -> list[str]:
        """Two histories cannot be mixed file by file, so one comes back whole or not at all."""
        return [history for history in self.snapshot.histories if not self._is_intact(history)]

    @cached_property
    def files(self) -> list[SavedFile]:
        due = (file for file in self.snapshot.files if self._is_wanted(file.path))
        return [file for file in due if not self._is_in_place(file)]

    @cached_property
    def around(self) -> list[Item]:
        return [item for item in self.snapshot.around if self._is_wanted(item.path)]

    @cached_property
    def links(self) -> list[Item]:
        links = {item.path: item for item in self.around if item.kind == "link"}.values()
        return [link for link in links if not self._is_linked(link)]

    @property
    def writes(self) -> list[SavedFile | Item]:
        return [*self.files, *self.links]

    @cached_property
    def modes(self) -> dict[str, int]:
        """Of the files and folders that are otherwise in place."""
        due = {file.path for file in self.files}
        files = (f for f in self.snapshot.files if f.path not in due and self._is_wanted(f.path))
        wanted = {file.path: stat.S_IFREG | file.mode for file in files}
        kinds = {"folder": stat.S_IFDIR, "empty": stat.S_IFREG, "file": stat.S_IFREG}
        wanted |= {one.path: kinds[one.kind] | one.mode for one in self.around if one.kind in kinds}
        return {
            path: stat.S_IMODE(mode)
            for path, mode in wanted.items()
            if (now := self._status(path))
            and now.st_mode != mode
            and stat.S_IFMT(now.st_mode) == stat.S_IFMT(mode)
        }

    @cached_property
    def extra(self) -> list[str]:
        """The files that an undo made, for taking it back."""
        found = ((path, self._status(path)) for path in self.snapshot.absent)
        return [path for path, now in found if now and not stat.S_ISDIR(now.st_mode)]

    @cached_property
    def index(self) -> dict[str, staging.Version | None]:
        """What is staged now, where git can tell."""
        by_root: dict[str, list[str]] = {}
        for file in self.snapshot.staged:
            if root := surroundings.root_of(file.path):
                by_root.setdefault(root, []).append(file.path[len(root) + 1 :])
        found = dict[str, staging.Version | None]()
        for root, names in by_root.items():
            with contextlib.suppress(git.Failed):
                versions = staging.read(root, names, os.environ, Deadline(_GIT_SECONDS))
                found |= {f"{root}/{name}": versions.get(name) for name in names}
        return found

    @cached_property
    def staged(self) -> list[SavedFile]:
        def is_in_place(file: SavedFile) -> bool:
            now = self.index.get(file.path)
            return (
                now.content == self.content(file) if now and file.blob else not (now or file.blob)
            )

        return [file for file in self.snapshot.staged if not is_in_place(file)]

    @cached_property
    def commits(self) -> list[SavedCommits]:
        return [saved for saved in self.snapshot.commits if not commits.is_held(saved)]

    @cached_property
    def discarded(self) -> set[str]:
        """The files that are as they were committed when the snapshot was taken."""
        return self._as_committed()

    def exist(self) -> bool:
        parts = ("files", "links", "modes", "extra", "histories", "staged", "commits")
        return any(getattr(self, part) for part in parts)

    def show_a_loss(self, output: Collection[str] = ()) -> bool:
        """Whether work is gone, and has not merely been changed or made anew."""
        return (
            any(self._is_lost(file) for file in self.files if file.path not in output)
            or any(link.is_work for link in self.links)
            or bool(self.histories or self.commits)
            or any(not os.path.lexists(file.path) for file in self.staged)
        )

    def displace_work(self) -> bool:
        """Whether putting it back would replace anything that may be newer."""
        others = (*self.histories, *(link.path for link in self.links), *self.extra)
        files = {file.path for file in self.files if os.path.lexists(file.path)}
        staged = {file.path for file in self.staged if self.index.get(file.path)}
        return (
            any(map(os.path.lexists, others))
            or bool(files and files - self.discarded)
            or bool(staged and staged - self._as_committed("--cached"))
        )

    def in_place(self) -> list[str]:
        due = {*(file.path for file in self.files), *self.modes}
        names = {self.snapshot.name_of(f.path) for f in self.snapshot.files if f.path not in due}
        held = (commits.label(one) for one in self.snapshot.commits if one not in self.commits)
        return [*sorted(names - set(self.histories)), *held]

    def detour(self, path: str) -> str | None:
        """A link that has taken the place of a folder above this path."""
        above = [*places.lineage(path)][1:] if self._detours else []
        return next((up for up in reversed(above) if up in self._detours), None)

    @cached_property
    def _detours(self) -> set[str]:
        folders = (item.path for item in self.snapshot.around if item.kind == "folder")
        return set(filter(os.path.islink, folders))

    def _status(self, path: str) -> os.stat_result | None:
        return None if self.detour(path) else status(path)

    def _is_linked(self, link: Item) -> bool:
        now = self._status(link.path)
        return bool(now and stat.S_ISLNK(now.st_mode)) and os.readlink(link.path) == link.target

    def _is_wanted(self, path: str) -> bool:
        name = self.snapshot.name_of(path)
        return name not in self.snapshot.histories or name in self.histories

    def _is_intact(self, history: str) -> bool:
        files = [file for file in self.snapshot.files if places.within(file.path, history)]
        if history in self._half_done or self.snapshot.undoes:
            return not (files or os.path.lexists(history))
        if all(map(self._is_in_place, files)):
            return True
        refs = (file for file in files if re.fullmatch(_REFS, file.path[len(history) :]))
        return commits.is_intact(history, (self.content(file) or b"" for file in refs))

    def _is_in_place(self, file: SavedFile) -> bool:
        now = self._status(file.path)
        if not (now and stat.S_ISREG(now.st_mode) and now.st_size == self._size(file)):
            return False
        try:
            return Path(file.path).read_bytes() == self.content(file)
        except OSError:
            return False

    def _size(self, file: SavedFile) -> int:
        return len(self.content(file) or b"") if file.end is None else file.end - file.start

    def _is_lost(self, file: SavedFile) -> bool:
        if not (now := self._status(file.path)):
            return not file.routine
        if now.st_size <= self._size(file) // 10:
            return True
        return not file.routine and (self.snapshot.overwrites or file.path in self.discarded)

    def _as_committed(self, *options: str) -> set[str]:
        found = set()
        for root, head in self.snapshot.heads.items():
            compare = ("diff", *options, "--name-only", "-z", "--no-renames", head, "--")
            if (changed := git.run_for_undo(root, compare)) is not None:
                listed = (git.run_for_undo(root, ("ls-files", "-z", "-v")) or b"").split(b"\0")
                names = {row[2:] for row in listed if row[:1] == b"H"} - set(changed.split(b"\0"))
                found |= {f"{root}/{os.fsdecode(name)}" for name in names}
        return found


def status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None
