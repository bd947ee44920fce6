"""What goes with the unsaved files and needs no copy: folders, links, empty and committed files.

Nothing is lost with these alone, but a package is not back without its empty `__init__.py`.
"""

import contextlib
import os
import stat
from collections import deque
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from handrail_core.guard.model import git, rebuildable

MOST_VISITED = 2000


class Item(NamedTuple):
    path: str
    kind: Literal["removed", "absent", "folder", "empty", "link"]  # the command names "removed"
    mode: int = 0
    target: str = ""


def note(removed: Sequence[str]) -> list[Item]:
    """Each folder comes before what it holds. Of a huge tree, only the top is noted."""
    items = [Item(p, "removed" if os.path.lexists(p) else "absent") for p in removed[:MOST_VISITED]]
    pending, room = deque(item.path for item in items), MOST_VISITED - len(items)
    while pending:
        path = pending.popleft()
        with contextlib.suppress(OSError, ValueError):
            status = os.lstat(path)
            mode = stat.S_IMODE(status.st_mode)
            if stat.S_ISLNK(status.st_mode):
                items.append(Item(path, "link", target=os.readlink(path)))
            elif stat.S_ISREG(status.st_mode) and not status.st_size:
                items += [] if rebuildable.is_file(path, False) else [Item(path, "empty", mode)]
            elif stat.S_ISDIR(status.st_mode) and _is_worth_entering(path):
                items.append(Item(path, "folder", mode))
                names = os.listdir(path)[:room] if room else []
                pending.extend(f"{path}/{name}" for name in names)
                room -= len(names)
    return items


def _is_worth_entering(folder: str) -> bool:
    return not (folder.endswith("/.git") or rebuildable.is_folder(folder, False))


def make_missing(items: Iterable[Item]) -> None:
    """Whatever is in an item's place stays. A link that cannot be made is no reason to stop."""
    for path, kind, mode, target in items:
        with contextlib.suppress(OSError):
            if kind == "folder":
                Path(path).mkdir(mode | stat.S_IRWXU, parents=True)
            elif kind == "link":
                os.symlink(target, path)
            elif kind == "empty":
                Path(path).touch(mode, exist_ok=False)


def check_out_missing(items: Sequence[Item]) -> list[str]:
    """The committed files that went too. Git overwrites none, and its index stays as it is."""
    removed: dict[str, list[str]] = {}
    for path in (Path(item.path) for item in items if item.kind == "removed"):
        if root := next((up for up in (path, *path.parents) if os.path.exists(up / ".git")), None):
            removed.setdefault(root.as_posix(), []).append(path.relative_to(root).as_posix())
    absent = {item.path for item in items if item.kind == "absent"}
    return [path for root, names in removed.items() for path in _check_out(root, names, absent)]


def _check_out(root: str, removed: list[str], absent: set[str]) -> list[str]:
    listed = git.run_for_undo(root, ("ls-files", "-z", "--deleted")) or b""
    tops = tuple("" if name == "." else f"{name}/" for name in removed)
    missing = dict.fromkeys(filter(None, os.fsdecode(listed).split("\0")))
    names = [
        name for name in missing if f"{name}/".startswith(tops) and f"{root}/{name}" not in absent
    ]
    feed = os.fsencode("\0".join(names))
    git.run_for_undo(root, ("checkout-index", "-q", "-z", "--stdin"), feed)
    return list(filter(os.path.lexists, (f"{root}/{name}" for name in names)))
