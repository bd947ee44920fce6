"""Joins folders to repositories, the strongest evidence first. It reads no disk and no database."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from posixpath import basename, dirname

from handrail_core.base import checkouts, places
from handrail_core.history.repositories import layouts, likeness

_MANIFESTS = {".gitignore", "package.json", "pyproject.toml", "go.mod", "Cargo.toml", "pom.xml"}
_AT_TOP = (".git/", ".github/workflows/", ".gitlab-ci.yml", ".gitmodules")


@dataclass
class Clues:
    """What is known of one folder."""

    sessions: int = 0
    sure: str = ""  # its repository, as git gave it
    stated: str = ""  # the folder that a log says it is a worktree of
    is_checkout: bool = False  # it is somewhere in a repository
    branches: set[str] = field(default_factory=set)
    remotes: set[str] = field(default_factory=set)


Touched = Callable[[str], set[str]]
"""The files that were worked on inside a folder, relative to it."""


def group(folders: Mapping[str, Clues], touched: Touched) -> dict[str, str]:
    """The repository of each folder, and of the worktrees that were found around them."""
    groups = _Groups(folders, cache(touched))
    for step in (_stated, _laid_out, _subfolders, _pools, _named_as_remote, _remotes, _alike):
        step(groups)
    _containers(groups)
    return {folder: groups.top(folder) for folder in groups.clues}


class _Groups:
    def __init__(self, folders: Mapping[str, Clues], touched: Touched) -> None:
        self.clues = defaultdict(Clues, sorted(folders.items()))
        self.touched = touched
        self.mains: set[str] = set()  # they have worktrees, so they are no part of another
        self._tops: dict[str, str] = {}
        self._members: dict[str, list[str]] = {}

    def top(self, folder: str) -> str:
        return self._tops.get(folder, folder)

    def members(self, folder: str) -> list[str]:
        return self._members.get(self.top(folder), [folder])

    def tops(self) -> list[str]:
        """The likeliest to be a main checkout first."""
        return sorted({self.top(folder) for folder in self.clues}, key=self._rank)

    def is_open(self, folder: str) -> bool:
        return self.top(folder) == folder and not self.clues[folder].sure

    def remotes(self, folder: str) -> set[str]:
        return {one.casefold() for at in self.members(folder) for one in self.clues[at].remotes}

    def branches(self, folder: str) -> set[str]:
        return {one for at in self.members(folder) for one in self.clues[at].branches}

    def differ(self, folder: str, other: str, part: Callable[[str], str] = str) -> bool:
        ours, theirs = ({*map(part, self.remotes(one))} for one in (folder, other))
        return bool(ours and theirs) and ours.isdisjoint(theirs)

    def join(self, folder: str, other: str) -> None:
        """A fork or a move changes a remote's owner, so here only its name must agree."""
        if self.is_open(folder) and not self.differ(folder, other, basename):
            self.merge(folder, other)

    def merge(self, folder: str, other: str) -> None:
        if (top := self.top(other)) != folder and self.top(folder) == folder:
            self.clues[top].is_checkout = self.clues[folder].is_checkout = True
            self._members[top] = [*self.members(top), *self.members(folder)]
            self._tops |= dict.fromkeys(self._members.pop(folder, [folder]), top)

    def join_only(self, folder: str, candidates: Iterable[str]) -> None:
        found = {self.top(one) for one in candidates if not self.differ(folder, one)} - {folder}
        if len(found) == 1:
            self.join(folder, found.pop())

    def others_inside(self, folder: str, top: str) -> list[str]:
        inside = (one for one in self.clues if one != folder and places.within(one, folder))
        return [one for one in inside if self.top(one) != top]

    def _rank(self, top: str) -> tuple[object, ...]:
        is_worktree = bool(layouts.pooled(top)) or layouts.is_nameless(top)
        is_namesake = basename(top).casefold() in map(basename, self.remotes(top))
        sessions = sum(self.clues[one].sessions for one in self.members(top))
        return not self.clues[top].sure, is_worktree, not is_namesake, -sessions, top


def _stated(groups: _Groups) -> None:
    for folder, clues in list(groups.clues.items()):
        if clues.sure:
            groups.merge(folder, clues.sure)
    for folder, clues in list(groups.clues.items()):
        if clues.stated and not checkouts.holds_many(clues.stated):
            groups.join(folder, clues.stated)


def _laid_out(groups: _Groups) -> None:
    """`code/.worktrees` serves the repositories in `code`, unless `code` is one itself."""
    found = {folder: layouts.by_its_repository(folder) for folder in groups.clues}
    for folder, (worktree, main) in ((one, pair) for one, pair in found.items() if pair):
        name = basename(worktree)
        serves_many = any(f"{main}/{one}" in groups.clues for one in (name, name.split("-")[0]))
        if groups.is_open(folder) and (_is_checkout(groups, main) or not serves_many):
            groups.join(folder, worktree)
            groups.join(worktree, main)
            groups.mains.add(main)


def _subfolders(groups: _Groups) -> None:
    for folder in filter(groups.is_open, sorted(groups.clues)):
        above = [up for up in places.lineage(folder) if up != folder and up in groups.clues]
        around = [up for up in above if _holds(groups, up, folder)]
        if around and not _is_nested_repository(groups, folder):
            groups.join(folder, around[0])


def _is_nested_repository(groups: _Groups, folder: str) -> bool:
    """A repository of tools may hold clones of others. Some things are only found at a top."""
    if layouts.pooled(folder):
        return False
    return folder in groups.mains or any(one.startswith(_AT_TOP) for one in groups.touched(folder))


def _holds(groups: _Groups, above: str, folder: str) -> bool:
    """For agents that log no branch, a manifest tells a project from a folder of projects."""
    if checkouts.holds_many(above):
        return False
    if _is_checkout(groups, above):
        trunks = [groups.branches(one) & {"main", "master"} for one in (above, folder)]
        return not (all(trunks) and trunks[0].isdisjoint(trunks[1]))
    return not _is_checkout(groups, folder) and not _MANIFESTS.isdisjoint(groups.touched(above))


def _pools(groups: _Groups) -> None:
    named = defaultdict(list)
    for top in groups.tops():
        if not layouts.pooled(top):
            named[basename(top)].append(top)
    for folder in filter(groups.is_open, sorted(groups.clues)):
        if pool := layouts.pooled(folder):
            namesakes = [top for name in pool.names for top in named[name]]
            groups.join_only(folder, namesakes)
            if not namesakes and not groups.differ(folder, pool.top):
                groups.join(folder, pool.top)


def _named_as_remote(groups: _Groups) -> None:
    """Sessions may all have begun in subfolders."""
    for folder in filter(groups.is_open, groups.tops()):
        names = {*map(basename, groups.remotes(folder))}
        top = next(
            (up for up in places.lineage(folder) if basename(up).casefold() in names), folder
        )
        if top != folder and not checkouts.holds_many(top):
            inside = groups.others_inside(top, folder)
            if not any(groups.clues[one].sure or groups.differ(folder, one) for one in inside):
                groups.join(folder, top)
    _subfolders(groups)


def _remotes(groups: _Groups) -> None:
    first: dict[str, str] = {}
    for top in groups.tops():
        for remote in sorted(groups.remotes(top)):
            groups.join(top, first.setdefault(remote, top))


def _alike(groups: _Groups) -> None:
    tops = [top for top in groups.tops() if not checkouts.holds_many(top)]
    sides = [
        likeness.Side(top, groups.branches(top), cache(partial(_files, groups, top)))
        for top in tops
        if _is_checkout(groups, top)
    ]
    for place, one in enumerate(sides):
        if groups.is_open(one.folder) and one.folder not in groups.mains:
            likelier, rest = sides[:place], sides[place + 1 :]
            found = [other for other in likelier if likeness.is_worktree_of(one, other)]
            # A worktree may be busier than its repository. Its name then gives it away.
            found += [other for other in rest if likeness.is_named_as_worktree(one, other)]
            groups.join_only(one.folder, (other.folder for other in found))


def _containers(groups: _Groups) -> None:
    """Checkouts called `shop/1` and `shop/2` are known as `shop`."""
    for top in filter(groups.is_open, groups.tops()):
        if len(groups.members(top)) > 1 and layouts.is_nameless(top):
            above = dirname(top)
            if not (checkouts.holds_many(above) or groups.others_inside(above, top)):
                groups.join(top, above)


def _is_checkout(groups: _Groups, folder: str) -> bool:
    return folder in groups.clues and groups.clues[folder].is_checkout


def _files(groups: _Groups, top: str) -> set[str]:
    """Those at the top, such as `README.md`, are in every repository."""
    worked_on = (path for one in groups.members(top) for path in groups.touched(one))
    return {path for path in worked_on if "/" in path and not path.startswith(".")}
