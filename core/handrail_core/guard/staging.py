"""The version of a file that is staged and then edited again, which only git's index holds."""

import os
from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO

from handrail_core.guard.model import git


def read(
    root: str, names: Sequence[str], env: Mapping[str, str], seconds: float
) -> Iterator[tuple[str, bytes]]:
    names = [name for name in names if "\n" not in name]
    feed = os.fsencode("".join(f":0:{name}\n" for name in names))
    output = BytesIO(git.run(root, ("cat-file", "--batch"), env, seconds, feed) or b"")
    for name in names:
        match output.readline().split():
            case [_, b"blob", size]:
                yield name, output.read(int(size) + 1)[:-1]


def holds(path: str, content: bytes) -> bool:
    return _git(path, "cat-file", "blob", f":0:./{os.path.basename(path)}") == content


def put_back(path: str, content: bytes, mode: int) -> bool:
    """False if git cannot take it, or if something newer is staged."""
    name = os.path.basename(path)
    if _git(path, "diff", "--cached", "--name-only", "--", name) != b"":
        return False
    id = _git(path, "hash-object", "-w", "--stdin", feed=content)
    prefix = _git(path, "rev-parse", "--show-prefix")
    if not (id and prefix):
        return False
    kind = b"100755" if mode & 0o100 else b"100644"
    entry = b"%b %b\t%b%b\0" % (kind, id.strip(), prefix.removesuffix(b"\n"), os.fsencode(name))
    return _git(path, "update-index", "-z", "--index-info", feed=entry) is not None


def _git(beside: str, *arguments: str, feed: bytes = b"") -> bytes | None:
    return git.run_for_undo(os.path.dirname(beside), ("--literal-pathspecs", *arguments), feed)
