"""Which files may have changed, so that a checkpoint need not look at them all.

A watch only collects. It has no timer, and wakes nothing.
"""

import contextlib
import os
import sys

from handrail_core.base import checkouts, places
from handrail_core.rewind.comparison import Facts
from handrail_core.rewind.project import Watch
from handrail_core.snapshots import rebuildable

MOST_FOLDERS = 20_000
_RULES = (".gitignore", ".gitmodules", ".gitattributes", ".git")
_GIT_STATE = ("HEAD", "index")


def watch(root: str) -> Watch:
    return Inotify(root) if sys.platform == "linux" else Hints(root)


class Inotify:
    """Linux queues an event as the file is written, so what is read from the queue is complete."""

    def __init__(self, root: str) -> None:
        from inotify_simple import INotify, flags

        self._root, self._flags = root, flags
        self._folders: dict[int, str] = {}
        self._git_folders: set[str] = set()
        self._covered: tuple[list[str], list[str]] | None = None
        self._skipped: set[str] = set()
        self._has_gap = True
        try:
            self._queue = INotify()
        except OSError:  # the system's limit
            self._queue = None

    def take(self, is_after_call: bool) -> set[str] | None:
        if self._queue is None:
            return None
        touched, flags = set[str](), self._flags
        moves = flags.MOVED_FROM | flags.MOVED_TO | flags.ATTRIB
        is_complete, self._has_gap = not self._has_gap, False
        for event in self._queue.read(timeout=0):
            folder = self._folders.get(event.wd, "")
            if event.mask & (flags.Q_OVERFLOW | flags.MOVE_SELF | flags.DELETE_SELF):
                self._covered, is_complete = None, False
            elif folder in self._git_folders:
                is_complete &= event.name not in _GIT_STATE
            elif event.mask & flags.IGNORED or self._skipped & {*places.lineage(folder)}:
                continue  # the first only says that a deleted folder's watch has ended
            elif event.name in _RULES or (event.mask & flags.ISDIR and event.mask & moves):
                self._covered, is_complete = None, False
            elif not event.mask & flags.ISDIR:
                touched.add(f"{folder}/{event.name}")
            elif event.mask & flags.DELETE:
                self._skipped.discard(f"{folder}/{event.name}")  # the next of that name may differ
            elif rebuildable.is_tool_folder(event.name):
                self._covered = None  # the next survey tells whether git tracks it
            else:
                touched.update(found := self._add_tree(f"{folder}/{event.name}"))
                is_complete &= not any(os.path.basename(path) in _RULES for path in found)
        return touched if is_complete and self._queue else None

    def cover(self, facts: Facts) -> None:
        wanted = sorted(facts.heads), facts.skipped
        if wanted == self._covered and self._skipped == set(facts.skipped):
            return
        before, self._covered, self._skipped = set(self._folders), wanted, set(wanted[1])
        for root in facts.heads:
            for folder in (git_folder := checkouts.git_folder(root), f"{git_folder}/logs"):
                self._git_folders.add(folder)
                self._add(folder)
        self._add_tree(self._root)
        # A file may have changed between the survey and its folder's first watch.
        self._has_gap = not self._folders.keys() <= before

    def close(self) -> None:
        if self._queue:
            self._queue.close()
        self._queue = None

    def _add_tree(self, top: str) -> list[str]:
        """For a new folder, returns what was made in it before it was watched."""
        pending, found = [top], list[str]()
        while pending and self._add(folder := pending.pop()) is not None:
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                        pending += [entry.path] if self._is_wanted(entry.path, top) else []
                    elif top != self._root:
                        found.append(entry.path)
        return found

    def _is_wanted(self, folder: str, top: str) -> bool:
        name = os.path.basename(folder)
        is_unsurveyed_tool = top != self._root and rebuildable.is_tool_folder(name)
        return not (folder in self._skipped or is_unsurveyed_tool)

    def _add(self, folder: str) -> bool | None:
        """None once watching has been given up."""
        flags = self._flags
        names = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
        own = flags.MOVE_SELF | flags.DELETE_SELF if folder == self._root else 0
        try:
            if self._queue:
                mask = names | own | flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.ONLYDIR
                self._folders[self._queue.add_watch(folder, mask)] = folder
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return False
        except OSError:  # the system's limit
            self.close()
        if len(self._folders) > MOST_FOLDERS:
            self.close()
        return True if self._queue else None


class Hints:
    """Other systems report a change a moment late, so are not believed just after a call."""

    def __init__(self, root: str) -> None:
        from watchfiles._rust_notify import RustNotify  # documented as its backend's own API

        self._skipped: set[str] = set()
        watched = {root, checkouts.git_folder(root)} if checkouts.is_root(root) else {root}
        try:
            self._notify: RustNotify | None = RustNotify([*watched], False, False, 0, True, True)
        except (OSError, RuntimeError):
            self._notify = None

    def take(self, is_after_call: bool) -> set[str] | None:
        try:
            events = self._notify.watch(1, 1, 1, None) if self._notify else "error"
        except RuntimeError:  # as for a name that is not UTF-8
            self.close()
            return None
        if is_after_call or (isinstance(events, str) and events != "timeout"):
            return None
        paths = () if isinstance(events, str) else (places.slashed(path) for _, path in events)
        return set() if all(self._skipped & {*places.lineage(path)} for path in paths) else None

    def cover(self, facts: Facts) -> None:
        self._skipped = {folder for folder in facts.skipped if not folder.endswith("/.git")}

    def close(self) -> None:
        if self._notify:
            self._notify.close()
        self._notify = None
