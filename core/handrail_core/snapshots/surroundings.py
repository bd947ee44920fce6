"""What goes with the unsaved files and needs no copy: folders, links, empty and committed files.

Nothing is lost with these alone, but a package is not back without its empty `__init__.py`.
"""

import contextlib
import os
import stat
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from handrail_core.base import git, places
from handrail_core.base.files import write_atomically
from handrail_core.snapshots import rebuildable

MOST_VISITED = 2000


class Item(NamedTuple):
    """The command names what is "removed". Of a "file", only the mode is meant. A "checkout" is a
    submodule or a linked worktree."""

    path: str
    kind: Literal["removed", "absent", "folder", "empty", "file", "link", "checkout"]
    mode: int = 0
    target: str = ""  # of a link, or of a checkout's `.git` file
    head: str = ""  # of a linked worktree
    is_work: bool = False  # a link that is itself what would be lost


def note(removed: Sequence[str], written: Iterable[str]) -> list[Item]:
    """Each folder comes before what it holds. Of a huge tree, only the top is noted."""
    items = [Item(p, "removed" if os.path.lexists(p) else "absent") for p in removed[:MOST_VISITED]]
    pending, room = deque(item.path for item in items), MOST_VISITED - len(items)
    pending.extend(filter(os.path.islink, islice(written, MOST_VISITED)))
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
                if os.path.isfile(f"{path}/.git"):
                    items.append(_checkout(path))
    return items


def _is_worth_entering(folder: str) -> bool:
    return not (folder.endswith("/.git") or rebuildable.is_folder(folder, False))


def _checkout(folder: str) -> Item:
    target = os.fsdecode(Path(folder, ".git").read_bytes()).removeprefix("gitdir:").strip()
    state = Path(folder, target)
    head = os.fsdecode((state / "HEAD").read_bytes()) if (state / "commondir").exists() else ""
    return Item(folder, "checkout", target=target, head=head)


def root_of(path: str) -> str | None:
    """The work tree that holds this path, which need not exist."""
    return next((up for up in places.lineage(path) if os.path.exists(f"{up}/.git")), None)


def make_missing(items: Iterable[Item]) -> list[str]:
    """Whatever is in an item's place stays. One that cannot be made is no reason to stop."""
    made = []
    for item in items:
        with contextlib.suppress(OSError):
            if item.kind == "folder":
                Path(item.path).mkdir(item.mode | stat.S_IRWXU, parents=True)
                made.append(item.path)
            elif item.kind == "empty":
                Path(item.path).touch(item.mode, exist_ok=False)
                made.append(item.path)
                os.chmod(item.path, item.mode)
    return made


def reconnect(items: Iterable[Item]) -> list[str]:
    """Ties each checkout to its repository again. Returns the `.git` files that it made."""
    made = []
    for item in (item for item in items if item.kind == "checkout"):
        link, state = Path(item.path, ".git"), Path(item.path, item.target)
        if os.path.lexists(link) or (item.head and not _register(link, state, item.head)):
            continue
        if (state / "HEAD").exists():
            write_atomically(link, os.fsencode(f"gitdir: {item.target}\n"), 0o666)
            made.append(f"{item.path}/.git")
    return made


def _register(link: Path, state: Path, head: str) -> bool:
    """False if the repository is gone, or has given the worktree's name to another."""
    owner = state / "gitdir"
    if owner.exists():
        return (state / os.fsdecode(owner.read_bytes()).strip()).resolve() == link.resolve()
    if not (state.parent.parent / "HEAD").exists():
        return False
    state.mkdir(parents=True, exist_ok=True)
    write_atomically(state / "HEAD", os.fsencode(head), 0o666)
    write_atomically(state / "commondir", "../..\n", 0o666)
    git.run_for_undo(str(state), ("--git-dir=.", "read-tree", "HEAD"))
    write_atomically(owner, os.fsencode(f"{link.as_posix()}\n"), 0o666)
    return True


def check_out_missing(items: Sequence[Item]) -> list[str]:
    """The committed files that went too. Git overwrites none, and its index stays as it is."""
    removed: dict[str, list[str]] = {}
    for item in items:
        if item.kind in ("removed", "checkout") and (root := root_of(item.path)):
            removed.setdefault(root, []).append(item.path[len(root) :].lstrip("/"))
    absent = {item.path for item in items if item.kind == "absent"}
    return [path for root, names in removed.items() for path in _check_out(root, names, absent)]


def _check_out(root: str, removed: list[str], absent: set[str]) -> list[str]:
    listed = git.run_for_undo(root, ("ls-files", "-z", "--deleted")) or b""
    tops = set(removed)
    missing = dict.fromkeys(filter(None, os.fsdecode(listed).split("\0")))
    names = [
        name
        for name in missing
        if not tops.isdisjoint(places.relative_lineage(name)) and f"{root}/{name}" not in absent
    ]
    feed = os.fsencode("\0".join(names))
    git.run_for_undo(root, ("checkout-index", "-q", "-z", "--stdin"), feed)
    return list(filter(os.path.lexists, (f"{root}/{name}" for name in names)))
