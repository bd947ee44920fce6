"""During a merge, rebase, revert or cherry-pick: the files whose content git can produce again."""

import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from handrail_core.guard.model.disk import Node

if TYPE_CHECKING:
    from handrail_core.guard.model.repository import Repository

CONFLICTS = ("DD", "AU", "UD", "UA", "DU", "AA", "UU")
_MARKS = ("MERGE_MSG", "SQUASH_MSG", "MERGE_HEAD", "rebase-merge", "rebase-apply")
# AUTO_MERGE is the tree as the merge left it, with its conflict markers.
_SOURCES = ("AUTO_MERGE", "HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "REVERT_HEAD^")
_SIDES = (":1", ":2", ":3")


def is_under_way(repository: "Repository") -> bool:
    return any(os.path.exists(f"{repository.folder}/{mark}") for mark in _MARKS)


def made_by_git(repository: "Repository", codes: Mapping[str, str]) -> set[str]:
    """Those of these files that are as the merge wrote them, or as one of its sides has them."""
    if is_under_way(repository):
        squashed = Node("file", f"{repository.folder}/SQUASH_MSG").text()
        sources = [*_SOURCES, *_SIDES, *re.findall(r"(?m)^commit (\w+)$", squashed)[:1]]
    elif any(code in CONFLICTS for code in codes.values()) and repository.history.stashes:
        sources = ["AUTO_MERGE", "HEAD", "refs/stash"]  # after a `stash pop` that did not fit
    else:
        return set()
    blobs = repository.blobs([name for name, code in codes.items() if code not in ("??", "!!")])
    pairs = [(source, name) for name in blobs for source in sources]
    found = repository.objects([f"{source}:{name}" for source, name in pairs])
    return {name for (_, name), id in zip(pairs, found, strict=True) if id == blobs[name]}
