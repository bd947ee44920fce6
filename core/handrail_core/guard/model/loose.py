"""Files that git does not keep, or could not be asked about, read from the disk alone."""

import os
import stat
from collections.abc import Iterator
from typing import Literal, NamedTuple

from handrail_core.base import checkouts, places
from handrail_core.guard.limits import Unreadable
from handrail_core.guard.model import keepsakes
from handrail_core.guard.model.world import World
from handrail_core.snapshots import rebuildable

# A "repository" stands for a checkout that was met on the way, which git must be asked about.
Kind = Literal["edited", "untracked", "ignored", "personal", "history", "unknown", "repository"]
_TEMP_DEPTH = 4  # how far down a temp folder is searched for repositories
_MOST_UNKNOWN = 500


class Unsaved(NamedTuple):
    path: str
    kind: Kind
    is_output: bool = False  # a tool seems to have made it, and could again


def walk(world: World, top: str, kind: Kind, entered: bool = False) -> Iterator[Unsaved]:
    """With `entered`, the top is read even if it is a checkout."""
    pending, repository = [(top, 0)], world.repository(top)
    outside = repository is None or repository.root == world.places.home  # as with dotfiles in git
    while pending:
        world.deadline.check()
        path, depth = pending.pop()
        temp = kind == "personal" and world.places.is_temp(path)
        if outside and world.places.is_cache(path):
            yield from in_disposable(path) if places.within(path, world.places.home) else ()
            continue
        try:
            status = os.lstat(path)
            if not stat.S_ISDIR(status.st_mode):
                if temp:
                    yield from in_disposable(path)
                elif stat.S_ISREG(status.st_mode) and status.st_size:
                    yield Unsaved(path, kind, rebuildable.is_file(path, kind == "ignored"))
            elif path.endswith("/.git") or (temp and depth > _TEMP_DEPTH):
                continue
            elif checkouts.is_root(path) and not (entered and depth == 0):
                yield Unsaved(path, "repository")
            elif rebuildable.is_folder(path, kind == "ignored"):
                yield from () if temp else in_output(path, kind)
            else:
                names = sorted(os.listdir(path), reverse=True)
                pending += [(f"{path.rstrip('/')}/{name}", depth + 1) for name in names]
        except PermissionError:
            world.disk.denied.append(path)
            yield from () if temp else [Unsaved(path, "unknown")]
        except (OSError, ValueError):
            continue


def in_output(path: str, kind: Kind) -> Iterator[Unsaved]:
    """A folder of output, or anything in one. Data that is too large to copy is asked about."""
    if os.path.islink(path):
        return
    for found in keepsakes.within(path) if os.path.isdir(path) else [path]:
        if os.path.isdir(found):
            yield Unsaved(found, "repository")
        elif has_content(found):
            is_large = keepsakes.is_data(found) and os.path.getsize(found) > keepsakes.LARGEST_DATA
            is_asked = is_large and not any(map(rebuildable.is_tool_folder, found.split("/")))
            yield Unsaved(found, kind, is_output=not is_asked)


def in_disposable(path: str) -> Iterator[Unsaved]:
    """Of a temp folder or a cache, only documents and data are worth a copy."""
    for found in keepsakes.within(path) if os.path.isdir(path) else [path]:
        if keepsakes.is_document(found) and has_content(found):
            yield Unsaved(found, "personal", is_output=True)


def newest(world: World, top: str) -> Iterator[Unsaved]:
    """With no word from git, any file may be unsaved. Those written last most likely are."""
    found: list[Unsaved] = []
    try:
        found.extend(walk(world, top, "unknown", entered=True))
    except Unreadable:
        found = found or [Unsaved(top, "unknown")]
    others = [one for one in found if one.is_output or not os.path.isfile(one.path)]
    files = sorted(set(found) - set(others), key=lambda one: -os.path.getmtime(one.path))
    yield from (*files[:_MOST_UNKNOWN], *others)


def has_content(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path) and os.path.getsize(path) > 0
