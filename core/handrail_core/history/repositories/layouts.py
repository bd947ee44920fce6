"""What a path alone says about being a worktree."""

import posixpath
import re
from typing import NamedTuple

from handrail_core.base import checkouts

# shop/.worktrees/1, shop/.tool/worktrees/1
_INSIDE = re.compile(
    r"(?P<main>.+?)/(?:\.(?:git-?)?worktrees?|\.trees|\.wt|\.conductor|\.[\w-]+/worktrees)/[^/]+"
)
# shop.worktrees/1, shop-wt/1
_BESIDE = re.compile(r"(?P<main>.+?/[^/.][^/]*?)(?:[.-]|__?)(?:worktrees?|wt|trees)/[^/]+")
# ~/.tool/worktrees/3f9a/shop, ~/worktrees/shop/fix-login
_POOL = re.compile(
    r"(?P<pool>.*?/(?:[^/]*worktrees?|\.?wt|conductor/workspaces))/(?P<first>[^/]+)(?P<second>/[^/]+)?"
)
_NOT_NAMES = ("git", "my", "agent", "agents", "all")
_ID = re.compile(r"(?=.*\d)[0-9a-f]{4,}(?:-.*)?|[a-f]{4}")
_NAMELESS = re.compile(
    r"(?i)(?:w|wt|work|tree|worktree|slot|agent|clone|copy)?[-_]?\d+|main|master"
)


class Pooled(NamedTuple):
    """A worktree in a folder that those of many repositories share."""

    top: str  # the worktree, or the folder of one repository's worktrees
    names: list[str]  # one of which may be its repository's


def by_its_repository(folder: str) -> tuple[str, str] | None:
    """A worktree that is kept in or beside its repository, and that repository."""
    for found in filter(None, (_INSIDE.match(folder), _BESIDE.match(folder))):
        main = found["main"]
        if not checkouts.holds_many(main) and posixpath.basename(main) not in _NOT_NAMES:
            return found[0], main
    return None


def pooled(folder: str) -> Pooled | None:
    if not (found := _POOL.match(folder)):
        return None
    first, second = found["first"], (found["second"] or "")[1:]
    if _ID.fullmatch(first):
        return Pooled(found[0], [second])
    return Pooled(f"{found['pool']}/{first}", [first, second])


def is_nameless(folder: str) -> bool:
    """Whether it is called what no one calls a repository."""
    return bool(_NAMELESS.fullmatch(posixpath.basename(folder)))
