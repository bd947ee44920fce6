"""Whether a folder is a worktree of another, going by names, branches and the files worked on.

No sign is enough alone: one ticket's branch is made in several repositories, and projects that
began from one template have the same files.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from posixpath import basename
from typing import NamedTuple

from handrail_core.history import git_facts
from handrail_core.history.repositories import layouts

FEWEST_FILES = 3
LEAST_SHARE = 0.25


class Side(NamedTuple):
    folder: str
    branches: set[str]
    files: Callable[[], set[str]]  # relative to the top, and slow to find


def is_worktree_of(one: Side, other: Side) -> bool:
    if is_named_as_worktree(one, other):
        return True
    if layouts.is_nameless(_own_name(one, other)):
        return _share_files(one, other)
    are_namesakes = _slug(basename(one.folder)) == _slug(basename(other.folder))
    shared = len(_topics(one) & other.branches)
    needed = 1 + are_namesakes + (_topics(one) != one.branches)
    return shared >= needed and _share_files(one, other)


def is_named_as_worktree(one: Side, other: Side) -> bool:
    """After its branch. Only one checkout can be on the trunk, and that is seldom a worktree."""
    name, topics = _own_name(one, other), _topics(one)
    if topics != one.branches or name not in _folder_names(topics):
        return False
    if name != _slug(basename(one.folder)):  # shop-fix-login
        return True
    if _slug(basename(other.folder)) in _folder_names(other.branches):
        return False
    return name in _folder_names(topics & other.branches) or _share_files(one, other)


def _own_name(one: Side, other: Side) -> str:
    return _slug(basename(one.folder)).removeprefix(f"{_slug(basename(other.folder))}-")


def _topics(side: Side) -> set[str]:
    return set(filter(git_facts.is_topic, side.branches))


def _share_files(one: Side, other: Side) -> bool:
    fewer = min(len(one.files()), len(other.files()))
    return len(one.files() & other.files()) >= max(FEWEST_FILES, fewer * LEAST_SHARE)


def _folder_names(branches: set[str]) -> set[str]:
    return {_slug(name) for branch in branches for name in (branch, basename(branch))}


@lru_cache(4096)
def _slug(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.casefold())
