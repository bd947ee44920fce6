"""Which of a project's files git could not give back. Nothing here reads a file's content."""

import os
import re
from collections import deque
from collections.abc import Collection, Mapping
from itertools import islice
from typing import NamedTuple

from handrail_core.base import checkouts, git, paths, places
from handrail_core.base.clock import Deadline
from handrail_core.rewind import sprawl
from handrail_core.snapshots import rebuildable
from handrail_core.snapshots.checkpoints import Version
from handrail_core.snapshots.crowds import crowds

MOST_FILES = 20_000
MOST_VISITED = 100_000  # outside git
MOST_REPOSITORIES = 30
_STATUS = (
    "--literal-pathspecs status --porcelain=v2 -z --branch --no-ahead-behind --show-stash"
    " --no-renames --untracked-files=all --ignored=matching --ignore-submodules=all --"
)
_UNREPORTED = rb"(?<![^\0])(?:([hsS]) 1[02]\d+|. 160000) (\w+) 0\t([^\0]*)"
_LITTER = r".*\.(?:py[co]|sw[op]|pid|log|db-shm)|\.DS_Store|\.handrail-.*"
_NOT_THE_USERS = r"\..*|Library|AppData"  # in a home folder; agents keep their logs there
CROWDED = "it has too many files"


class Head(NamedTuple):
    commit: str = ""  # empty before the first
    stashes: int = 0


def root_of(cwd: str, env: Mapping[str, str]) -> str:
    """The checkout around a folder, or else the folder. A home with dotfiles in git is none."""
    folder, home = places.real(cwd), places.Places(env).home
    above = (one for one in places.lineage(folder) if not places.within(home, one))
    return next(filter(checkouts.is_root, above), folder)


def unread(gaps: Mapping[str, str]) -> set[str]:
    """The folders of which nothing is known, not even that a file in them has gone."""
    return {folder for folder, cause in gaps.items() if cause != CROWDED}


def owner(path: str, roots: Collection[str]) -> str:
    """The nearest of these checkouts around a path. Empty if there is none."""
    found = next((up for up in places.lineage(os.path.dirname(path)) if up in roots), "")
    return "" if places.within(path, f"{found}/.git") else found


class Survey:
    """`named` are files that must be kept even if they would be passed over."""

    def __init__(
        self, root: str, named: Collection[str], env: Mapping[str, str], deadline: Deadline
    ) -> None:
        self.root, self._named, self._env, self._deadline = root, named, env, deadline
        self._places = places.Places(env)
        self._home, self._own = self._places.home, places.real(str(paths.home()))
        self.unsaved: set[str] = set()  # deleted files too
        self.pinned: set[str] = set()
        self.staged: dict[str, Version | None] = {}
        self.in_head: dict[str, Version | None] = {}  # as far as git has said in passing
        self.heads: dict[str, Head] = {}
        self.skipped: set[str] = set()  # folders of output and dependencies
        self.gaps: dict[str, str] = {}  # folders that could not be read whole, with the cause
        self._loose: list[str] = []  # the files that git does not track
        self._visited = 0
        self._untracked: set[str] = set()  # files, and ignored folders
        self._pending: deque[tuple[str, bool]] = deque()  # folders, and whether git ignores each

    def of_all(self) -> None:
        if not self._is_checkout(self.root):
            for top in sprawl.left_out(self.root, lambda one: self._is_passed_over(one, False)):
                self.skipped.add(top)
                self.gaps[top] = CROWDED
        self._pending.append((self.root, False))
        while self._pending:
            folder, is_ignored = self._pending.popleft()
            if self._is_checkout(folder):
                self._enter_checkout(folder)
            else:
                self._walk(folder, is_ignored)
        self._take_loose()
        self._pin()

    def of_some(self, files: Collection[str], roots: Collection[str]) -> None:
        """`roots` are the checkouts that the last whole survey found."""
        by_root: dict[str, list[str]] = {}
        for path in files:
            by_root.setdefault(owner(path, roots), []).append(path)
        for root, inside in by_root.items():
            if root:
                self._ask(root, [path[len(root) + 1 :] for path in inside])
            for path in inside:
                is_ignored = bool(root) and not self._untracked.isdisjoint(places.lineage(path))
                if path not in self.unsaved and (is_ignored or not root):
                    self._consider_alone(path, root or self.root, is_ignored)
        self._take_loose()
        self._pin()

    def _is_checkout(self, folder: str) -> bool:
        return checkouts.is_root(folder) and not places.within(self._home, folder)

    def _enter_checkout(self, root: str) -> None:
        if root != self.root and checkouts.main_root(root) != root:
            self.skipped.add(root)  # a linked worktree is a project of its own
        elif len(self.heads) >= MOST_REPOSITORIES:
            self.gaps[root] = "the folder holds too many repositories"
        elif self._ask(root, []):
            self._add_unreported(root)

    def _ask(self, root: str, names: list[str]) -> bool:
        if (answer := self._git(root, [*_STATUS.split(), *names])) is None:
            return False
        head = Head()
        for row in os.fsdecode(answer).split("\0"):
            if row.startswith(("? ", "! ")):
                self._add_untracked(root, row[2:], row[0] == "!")
            elif row.startswith(("1 ", "u ")):
                self._add_tracked(root, row)
            elif row.startswith("# branch.oid ") and "(" not in row:
                head = head._replace(commit=row.split()[2])
            elif row.startswith("# stash "):
                head = head._replace(stashes=int(row.split()[2]))
        self.heads[root] = head
        return True

    def _git(self, root: str, arguments: list[str]) -> bytes | None:
        try:
            answer, warnings = git.outputs(root, arguments, self._env, self._deadline.left())
        except git.Failed as error:
            self.gaps[root] = f"git failed there ({error})"
            return None
        except TimeoutError:
            self.gaps[root] = "git took too long to answer"
            return None
        for name in re.findall(r"could not open directory '(.*?)/?'", os.fsdecode(warnings)):
            self.gaps[f"{root}/{name}"] = "reading it is denied"
        return answer

    def _add_tracked(self, root: str, row: str) -> None:
        if row[0] == "u":
            self.unsaved.add(f"{root}/{row.split(' ', 10)[10]}")
            return
        _, code, _, head_mode, index_mode, _, head_id, index_id, name = row.split(" ", 8)
        self.unsaved.add(path := f"{root}/{name}")
        self.in_head[path] = _version(head_mode, head_id)
        if code[0] != ".":
            self.staged[path] = _version(index_mode, index_id)

    def _add_untracked(self, root: str, name: str, is_ignored: bool) -> None:
        self._untracked.add(path := f"{root}/{name.rstrip('/')}")
        folders = name.split("/")[:-1]
        tool = next((n for n, one in enumerate(folders) if rebuildable.is_tool_folder(one)), None)
        if tool is not None:
            self.skipped.add("/".join([root, *folders[: tool + 1]]))
        elif name.endswith("/"):
            self._queue(path, is_ignored)
        elif _is_wanted(path, is_ignored):
            self.in_head.setdefault(path, None)
            self._loose.append(path)

    def _add_unreported(self, root: str) -> None:
        """Git's status is silent on submodules, and on files that are marked as unchanged."""
        listing = self._git(root, ["ls-files", "-z", "--stage", "-v"]) or b""
        if not any(mark in b"\0" + listing for mark in (b"\0h", b"\0s", b"\0S", b"\0H 16")):
            return
        for mark, _, name in re.findall(_UNREPORTED, listing):
            path = f"{root}/{os.fsdecode(name)}"
            if not mark and checkouts.is_root(path):
                self._pending.append((path, False))
            elif mark and os.path.lexists(path):  # a sparse checkout marks those that it leaves out
                self.unsaved.add(path)
                self.pinned.add(path)

    def _queue(self, folder: str, is_ignored: bool) -> None:
        if self._is_passed_over(folder, is_ignored):
            self.skipped.add(folder)
        else:
            self._pending.append((folder, is_ignored))

    def _is_passed_over(self, folder: str, is_ignored: bool) -> bool:
        parent, _, name = folder.rpartition("/")
        if name == ".git" or folder == self._own or folder in self.skipped:
            return True
        if "/" not in parent and places.is_system(folder):  # for an agent that was started in /
            return True
        if self._places.is_cache(folder) and not self._places.is_cache(self.root):  # such as /proc
            return True
        if parent == self._home and re.fullmatch(_NOT_THE_USERS, name):
            return True
        return rebuildable.is_folder(folder, is_ignored) and not rebuildable.is_scratch(name)

    def _walk(self, folder: str, is_ignored: bool) -> None:
        if self._visited >= MOST_VISITED or self._deadline.left() < 0:
            self._note_crowded(folder)
            return
        try:
            with os.scandir(folder) as entries:
                for entry in islice(entries, MOST_FILES + 1):
                    path, self._visited = places.slashed(entry.path), self._visited + 1
                    if entry.is_dir(follow_symlinks=False):
                        self._queue(path, is_ignored)
                    elif _is_wanted(path, is_ignored):
                        self._loose.append(path)
                if next(entries, None):
                    self._note_crowded(folder)
        except PermissionError:
            self.gaps[folder] = "reading it is denied"
        except (FileNotFoundError, NotADirectoryError):
            pass

    def _consider_alone(self, path: str, top: str, is_ignored: bool) -> None:
        between = (up for up in places.lineage(os.path.dirname(path)) if len(up) > len(top))
        if not places.within(path, top) or any(
            self._is_passed_over(up, is_ignored) for up in between
        ):
            return
        if _is_wanted(path, is_ignored):
            self._loose.append(path)

    def _take_loose(self) -> None:
        """Past the limit, lone files come first, so that a data set crowds out no source."""
        if len(self._loose) > MOST_FILES:
            self._loose.sort(key=crowds(self._loose).__getitem__)
            for folder in {os.path.dirname(path) for path in self._loose[MOST_FILES:]}:
                self._note_crowded(folder)
        self.unsaved.update(self._loose[:MOST_FILES])

    def _note_crowded(self, folder: str) -> None:
        top = folder[len(self.root) :].lstrip("/").partition("/")[0]
        self.gaps.setdefault(places.join(self.root, top) if top else self.root, CROWDED)

    def _pin(self) -> None:
        for path in set(self._named) - self.unsaved:
            above = set(places.lineage(path))
            is_beyond_git = (
                above & self._untracked or above & self.gaps.keys() or above & self.skipped
            )
            if is_beyond_git or not owner(path, self.heads):
                self.unsaved.add(path)
                self.pinned.add(path)


def _is_wanted(path: str, is_ignored: bool) -> bool:
    if re.fullmatch(_LITTER, path.rpartition("/")[2]):
        return False
    return not (is_ignored and rebuildable.is_file(path, ignored=True))


def _version(mode: str, id: str) -> Version | None:
    return Version(int(mode, 8), id) if int(mode) else None
