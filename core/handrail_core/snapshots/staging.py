"""The version of a file that only git's index holds."""

import os
import stat
from collections.abc import Collection, Mapping
from io import BytesIO
from typing import NamedTuple

from handrail_core.base import git
from handrail_core.base.clock import Deadline


class Version(NamedTuple):
    content: bytes
    mode: int


def read(
    root: str, names: Collection[str], env: Mapping[str, str], deadline: Deadline
) -> dict[str, Version]:
    """Those that the index has. Raises `git.Failed` or `TimeoutError`."""
    wanted, entries = set(names), {}
    listing, _ = git.outputs(root, ("ls-files", "-z", "--stage"), env, deadline.left())
    for row in os.fsdecode(listing).split("\0"):
        details, _, name = row.partition("\t")
        if name in wanted and details.endswith(" 0") and not details.startswith("16"):
            entries[name] = details.split()
    feed = "".join(f"{id}\n" for _, id, _ in entries.values()).encode()
    output = BytesIO(git.outputs(root, ("cat-file", "--batch"), env, deadline.left(), feed)[0])
    found = {}
    for name, (mode, _, _) in entries.items():
        match output.readline().split():
            case [_, b"blob", size]:
                found[name] = Version(output.read(int(size) + 1)[:-1], int(mode, 8))
    return found


def put_back(root: str, name: str, version: Version | None) -> bool:
    """None takes the file out of the index. False if git will not."""
    if version is None:
        return git.run_for_undo(root, ("update-index", "--force-remove", "--", name)) is not None
    id = git.run_for_undo(root, ("hash-object", "-w", "--stdin"), version.content)
    if id is None:
        return False
    mode = version.mode if stat.S_IFMT(version.mode) else version.mode | stat.S_IFREG
    entry = b"%o %b\t%b\0" % (mode, id.strip(), os.fsencode(name))
    return git.run_for_undo(root, ("update-index", "-z", "--index-info"), entry) is not None
