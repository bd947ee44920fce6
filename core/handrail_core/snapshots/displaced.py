"""What stands in an undo's way. It goes into a snapshot of its own, which takes the undo back."""

import math
import os
import stat
from collections.abc import Iterator

from handrail_core.base import clock, places, series
from handrail_core.base.clock import Deadline
from handrail_core.snapshots.copier import Copier, cause_of, walk
from handrail_core.snapshots.differences import Differences, status
from handrail_core.snapshots.manifests import SavedFile, Snapshot
from handrail_core.snapshots.surroundings import Item

_SQLITE_LOGS = ("-wal", "-shm", "-journal")


class Displaced:
    """Each name is a file, a link or a git directory that is due."""

    def __init__(self, due: Differences, names: list[str]) -> None:
        self._due, self._copier = due, Copier(synced=True)
        self._items: dict[str, Item] = {}
        self._copied: set[str] = set()
        self._saved = {file.path for file in due.snapshot.files}
        self.in_the_way: dict[str, list[str]] = {}  # by name, each folder before what it holds
        self.unstored: dict[str, str] = {}  # the names that must be left alone, with the cause
        self.unstaged: dict[str, str] = {}  # the same for staged versions
        for name in sorted(names, key=lambda name: getattr(status(name), "st_size", 0)):
            try:
                self.in_the_way[name] = self._store(name)
            except OSError as error:
                self.unstored[name] = cause_of(error)
        self._copier.finish()
        for name, found in list(self.in_the_way.items()):
            if causes := [self._copier.failed[p] for p in found if p in self._copier.failed]:
                self.unstored[name] = causes[0]
                del self.in_the_way[name]
        self._staged = list(self._store_staged())

    def snapshot(self, earlier: Snapshot | None) -> Snapshot:
        """`earlier` is that of the same undo, cut short. What it holds is carried over."""
        due, old = self._due, earlier or Snapshot("", 0)
        going = {path for found in self.in_the_way.values() for path in found}
        files = {file.path: file for file in old.files}
        files |= {file.path: file for file in self._copier.files if file.path in going}
        items = {path: item for path, item in self._items.items() if path in going}
        items |= {path: _mode_of(path) for path in due.modes}
        items |= {item.path: item for item in old.around}
        above = (up for name in self.in_the_way for up in places.lineage(name))
        made = (up for up in above if not os.path.lexists(up))
        histories = [history for history in due.histories if history in self.in_the_way]
        return Snapshot(
            series.new_id(),
            clock.now(),
            list(files.values()),
            size=self._copier.size + old.size,
            around=list(items.values()),
            staged=list({file.path: file for file in (*self._staged, *old.staged)}.values()),
            histories=sorted({*histories, *old.histories}),
            cwd=due.snapshot.cwd,
            occasion="undo",
            undoes=due.snapshot.id,
            unfinished=True,
            absent=sorted({*made, *old.absent} - files.keys() - items.keys()),
        )

    def _store(self, name: str) -> list[str]:
        # SQLite would replay a newer log into the older database.
        logs = (log for end in _SQLITE_LOGS if (log := name + end) not in self._saved)
        tops = self._blocker(name) or [*logs, name]
        found = [entry for top in tops if status(top) for entry in walk(top)]
        files = [
            (p, now) for p, now in found if stat.S_ISREG(now.st_mode) and p not in self._copied
        ]
        self._copier.check_room(sum(now.st_size for _, now in files))
        for path, now in found:
            if stat.S_ISLNK(now.st_mode):
                self._items[path] = Item(path, "link", target=os.readlink(path), is_work=True)
            elif stat.S_ISDIR(now.st_mode):
                self._items[path] = _mode_of(path)
            elif not stat.S_ISREG(now.st_mode):
                raise OSError(0, "not a file")
        for path, _ in files:
            self._copier.add_file(path, Deadline(math.inf))
            self._copied.add(path)
        return [path for path, _ in found]

    def _store_staged(self) -> Iterator[SavedFile]:
        for path in (file.path for file in self._due.staged if file.path in self._due.index):
            now = self._due.index[path]
            try:
                blob = self._copier.add([now.content]) if now else ""
                yield SavedFile(path, blob, now.mode if now else 0)
            except OSError as error:
                self.unstaged[path] = cause_of(error)

    def _blocker(self, path: str) -> list[str]:
        """A file or a link where a folder above this path should be."""
        if link := self._due.detour(path):
            return [link]
        nearest = next(filter(os.path.lexists, places.lineage(os.path.dirname(path))), None)
        return [nearest] if nearest and not os.path.isdir(nearest) else []


def _mode_of(path: str) -> Item:
    mode = os.lstat(path).st_mode
    return Item(path, "folder" if stat.S_ISDIR(mode) else "file", stat.S_IMODE(mode))
