"""Is it saved? Which files at a real path exist nowhere else."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from handrail_core.base import checkouts, places
from handrail_core.base.places import relative_lineage
from handrail_core.guard.limits import Blind
from handrail_core.guard.model import loose, merges
from handrail_core.guard.model.loose import Unsaved
from handrail_core.guard.model.world import World
from handrail_core.snapshots import rebuildable

if TYPE_CHECKING:
    from handrail_core.guard.model.repository import Repository

_MOST_PATHSPECS = 40
_HISTORY = r"(?:/(?:objects(?!.*/tmp_).*|refs(?:/heads.*|/stash)?|HEAD|packed-refs))?"


def unsaved(world: World, targets: Sequence[str]) -> Iterator[Unsaved]:
    """Asks git about all of one repository's targets together."""
    inside: dict[Repository, list[str]] = {}
    for path in targets:
        if repository := world.repository(path):
            inside.setdefault(repository, []).append(repository.relative(path))
        else:
            yield from _entering(world, _personal(world, path))
    for repository, relatives in inside.items():
        yield from _history(repository, relatives)
        files = [name for name in relatives if name.partition("/")[0] != ".git"]
        try:
            yield from _entering(world, _in_repository(repository, files))
        except Blind:
            for relative in files:
                yield from _entering(world, _unasked(repository, relative))


def _entering(world: World, found: Iterable[Unsaved]) -> Iterator[Unsaved]:
    for item in found:
        yield from unsaved(world, [item.path]) if item.kind == "repository" else [item]


def _personal(world: World, path: str) -> Iterator[Unsaved]:
    for folder in list(places.lineage(path))[1:]:
        if folder == world.places.home or folder in world.places.temps:
            break
        if rebuildable.is_folder(folder, ignored=False):
            is_disposable = world.places.is_temp(path) or world.places.is_cache(path)
            return loose.in_disposable(path) if is_disposable else loose.in_output(path, "personal")
    return loose.walk(world, path, "personal")


def _unasked(repository: "Repository", relative: str) -> Iterator[Unsaved]:
    if _under_output(repository, relative.partition("/")[0], relative, False):
        return loose.in_output(repository.path(relative), "unknown")
    return loose.newest(repository.world, repository.path(relative))


def _history(repository: "Repository", relatives: Sequence[str]) -> Iterator[Unsaved]:
    """The git folders that go with these paths, and hold commits that no remote has."""
    gone = [repository.path(name) for name in relatives if name.partition("/")[0] in ("", ".git")]
    own, world = repository.path(".git"), repository.world
    if not (gone and os.path.isdir(own)):
        return  # a linked worktree or a submodule keeps its history elsewhere
    for folder in (own, *checkouts.submodule_folders(own)):
        if any(_breaks(path, folder) for path in gone):
            store = repository if folder == own else world.open_repository(folder, folder)
            try:
                is_unpushed = store.history.is_unpushed()
            except Blind:
                is_unpushed = True
            if is_unpushed:
                yield Unsaved(folder, "history")
                if folder == own:
                    return  # the others lie in it


def _breaks(path: str, git_folder: str) -> bool:
    is_part = re.fullmatch(re.escape(git_folder) + _HISTORY, path) and not path.endswith(".lock")
    return places.within(git_folder, path) or bool(is_part)


def _in_repository(repository: "Repository", relatives: list[str]) -> Iterator[Unsaved]:
    known = {name: repository.known[name] for name in relatives if name in repository.known}
    yield from _by_code(repository, known)
    relatives = [name for name in relatives if name not in known]
    if not relatives:
        return
    few = relatives if len(relatives) <= _MOST_PATHSPECS else [os.path.commonpath(relatives)]
    codes, wanted, quiet, hit = repository.status(few), set(relatives), set(), {}
    for relative in relatives:
        # A path inside an untracked or ignored folder is reported as that folder.
        top = next((name for name in relative_lineage(relative) if name in codes), None)
        if top is None:
            quiet.add(relative)
        elif _under_output(repository, top, relative, codes[top] == "!!"):
            yield from loose.in_output(repository.path(relative), _kind(codes[top]))
        else:
            hit[relative] = codes[top]
    for relative, code in codes.items():
        if relative not in wanted and not quiet.isdisjoint(relative_lineage(relative)):
            hit[relative] = code
    yield from _by_code(repository, hit)
    if quiet:
        yield from _unreported(repository, few, quiet, codes)


def _kind(code: str) -> loose.Kind:
    return "ignored" if code == "!!" else "untracked"


def _by_code(repository: "Repository", codes: Mapping[str, str]) -> Iterator[Unsaved]:
    made_again = merges.made_by_git(repository, codes) if codes else set()
    for relative, code in codes.items():
        path = repository.path(relative)
        if code in ("??", "!!", "D "):
            yield from loose.walk(repository.world, path, _kind(code))
        elif loose.has_content(path) or os.path.islink(path):
            yield Unsaved(path, "edited", relative in made_again or _is_generated(relative))


def _is_generated(relative: str) -> bool:
    *folders, name = relative.split("/")
    return rebuildable.is_file_name(name) or any(map(rebuildable.is_tool_folder, folders))


def _unreported(
    repository: "Repository", pathspecs: list[str], quiet: set[str], codes: dict[str, str]
) -> Iterator[Unsaved]:
    """Git's status is silent on submodules, files marked unchanged, names in another case, and
    folders that it may not read."""
    seen, world = {above for name in codes for above in relative_lineage(name)}, repository.world
    listing = ("--literal-pathspecs", "ls-files", "-z", "--stage", "-v", "--")
    for row in repository.lines(*listing, *(name or "." for name in pathspecs)):
        details, _, relative = row.partition("\t")
        seen.add(relative)
        if (folder := relative.rpartition("/")[0]) not in seen:
            seen.update(relative_lineage(folder))
        if details.startswith("H 1") and not details.startswith("H 16"):
            continue
        mark, mode, blob, _ = details.split()
        path = repository.path(relative)
        if quiet.isdisjoint(relative_lineage(relative)) or relative in codes:
            continue
        if mode == "160000":
            yield from loose.walk(world, path, "untracked")
        elif mark != "M" and loose.has_content(path) and not repository.has_blob(relative, blob):
            yield Unsaved(path, "edited")
    closed = {name for name in repository.closed if not quiet.isdisjoint(relative_lineage(name))}
    for relative in (quiet - seen) | closed:
        if _under_output(repository, relative.partition("/")[0], relative, False):
            yield from loose.in_output(repository.path(relative), "untracked")
        else:
            yield from loose.walk(world, repository.path(relative), "untracked", relative == "")


def _under_output(repository: "Repository", top: str, relative: str, ignored: bool) -> bool:
    folders = [
        name for name in relative_lineage(relative) if name != relative and len(name) >= len(top)
    ]
    return any(rebuildable.is_folder(repository.path(name), ignored) for name in folders)
