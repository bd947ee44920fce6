"""Is it saved? Which files at a real path exist nowhere else."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from handrail_core.guard.model import places, rebuildable
from handrail_core.guard.model.disk import Node
from handrail_core.guard.model.places import relative_lineage
from handrail_core.guard.model.world import World

if TYPE_CHECKING:
    from handrail_core.guard.model.repository import Repository

Kind = Literal["edited", "untracked", "ignored", "personal", "history"]
_MOST_PATHSPECS = 40
_TEMP_DEPTH = 4  # how far down a temp folder is searched for repositories
_CONFLICTS = ("DD", "AU", "UD", "UA", "DU", "AA", "UU")
_HISTORY = r"\.git(?:/(?:objects(?!.*/tmp_).*|refs(?:/heads.*|/stash)?|HEAD|packed-refs))?"


class Unsaved(NamedTuple):
    path: str
    kind: Kind


def unsaved(world: World, targets: Sequence[str]) -> Iterator[Unsaved]:
    """Asks git about all of one repository's targets together."""
    inside: dict[Repository, list[str]] = {}
    for path in targets:
        if repository := world.repository(path):
            inside.setdefault(repository, []).append(repository.relative(path))
        elif not _in_output(world, path):
            yield from _loose(world, path, "personal")
    for repository, relatives in inside.items():
        yield from _in_repository(repository, relatives)


def _in_repository(repository: "Repository", relatives: list[str]) -> Iterator[Unsaved]:
    internal = [name for name in relatives if name.partition("/")[0] == ".git"]
    if _loses_history(repository, "" in relatives, internal):
        yield Unsaved(repository.path(".git"), "history")
    for relative in filter(repository.known.__contains__, relatives):
        yield from _by_code(repository, relative, repository.known[relative])
    relatives = [
        name for name in relatives if name not in repository.known and name not in internal
    ]
    if not relatives:
        return
    few = relatives if len(relatives) <= _MOST_PATHSPECS else [os.path.commonpath(relatives)]
    codes, wanted, quiet = repository.status(few), set(relatives), set()
    for relative in relatives:
        # A path inside an untracked or ignored folder is reported as that folder.
        top = next((name for name in relative_lineage(relative) if name in codes), None)
        if top is None:
            quiet.add(relative)
        elif not _under_output(repository, top, relative, codes[top] == "!!"):
            yield from _by_code(repository, relative, codes[top])
    for relative, code in codes.items():
        if relative not in wanted and not quiet.isdisjoint(relative_lineage(relative)):
            yield from _by_code(repository, relative, code)
    if quiet:
        yield from _unreported(repository, few, quiet, codes)


def _loses_history(repository: "Repository", whole: bool, internal: list[str]) -> bool:
    if not os.path.isdir(repository.path(".git")):
        return False  # a linked worktree or a submodule keeps its history elsewhere
    parts = [name for name in internal if re.fullmatch(_HISTORY, name) and ".lock" not in name]
    return bool(whole or parts) and repository.history.is_unpushed()


def _by_code(repository: "Repository", relative: str, code: str) -> Iterator[Unsaved]:
    path = repository.path(relative)
    if code in ("??", "!!") or code == "D ":
        yield from _loose(repository.world, path, "ignored" if code == "!!" else "untracked")
    elif code in _CONFLICTS or (code[1] == " " and repository.is_merging):
        return  # the merge made this content, and would make it again
    elif _has_content(path) and not _is_generated(relative):
        yield Unsaved(path, "edited")


def _is_generated(relative: str) -> bool:
    *folders, name = relative.split("/")
    return rebuildable.is_file_name(name) or any(map(rebuildable.is_tool_folder, folders))


def _unreported(
    repository: "Repository", pathspecs: list[str], quiet: set[str], codes: dict[str, str]
) -> Iterator[Unsaved]:
    """Git's status is silent on submodules, files marked unchanged, and names in another case."""
    seen = {above for name in codes for above in relative_lineage(name)}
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
            yield from _loose(repository.world, path, "untracked")
        elif mark != "M" and _has_content(path) and not repository.has_blob(relative, blob):
            yield Unsaved(path, "edited")
    for relative in quiet - seen:
        if not _under_output(repository, relative.partition("/")[0], relative, False):
            yield from _loose(
                repository.world, repository.path(relative), "untracked", relative == ""
            )


def _loose(world: World, path: str, kind: Kind, entered: bool = False) -> Iterator[Unsaved]:
    """Files that git does not keep, less what can be made again."""
    pending, repository = [(path, 0)], world.repository(path)
    outside = repository is None or repository.root == world.places.home  # as with dotfiles in git
    while pending:
        world.deadline.check()
        path, depth = pending.pop()
        temp = kind == "personal" and world.places.is_temp(path)
        if os.path.islink(path) or (outside and world.places.is_cache(path)):
            continue
        if not os.path.isdir(path):
            if not temp and _has_content(path) and not rebuildable.is_file(path, kind == "ignored"):
                yield Unsaved(path, kind)
        elif path.endswith("/.git") or (temp and depth > _TEMP_DEPTH):
            continue
        elif _is_repository(world, path) and not (entered and depth == 0):
            yield from unsaved(world, [path])
        elif not rebuildable.is_folder(path, kind == "ignored"):
            entries = Node("folder", path).entries()
            pending += [(f"{path.rstrip('/')}/{name}", depth + 1) for name, _ in reversed(entries)]


def _is_repository(world: World, path: str) -> bool:
    repository = world.repository(path) if os.path.exists(f"{path}/.git") else None
    return bool(repository and repository.root == path)


def _in_output(world: World, path: str) -> bool:
    for folder in list(places.lineage(path))[1:]:
        if folder == world.places.home or folder in world.places.temps:
            break
        if rebuildable.is_folder(folder, ignored=False):
            return True
    return False


def _under_output(repository: "Repository", top: str, relative: str, ignored: bool) -> bool:
    folders = [
        name for name in relative_lineage(relative) if name != relative and len(name) >= len(top)
    ]
    return any(rebuildable.is_folder(repository.path(name), ignored) for name in folders)


def _has_content(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path) and os.path.getsize(path) > 0
