"""A file's versions: taking one from the disk, finding one in git, and reading one back."""

import os
import re
import stat
from collections.abc import Collection, Iterable, Mapping
from hashlib import sha1

from handrail_core.base import checkouts, git, places
from handrail_core.base.clock import Deadline
from handrail_core.snapshots import contents
from handrail_core.snapshots.checkpoints import Version

UNKNOWN = Version(stat.S_IFREG, "")  # the file was there, and that is all that is known
_MOST_NAMED = 100
_UNREAD = "stamp "

Contents = dict[tuple[str, Version], bytes]  # by path and version


def status(path: str) -> os.stat_result | None:
    """Of a file or a link. Raises `PermissionError`, since that does not mean that it is gone."""
    try:
        found = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found if stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode) else None


def stamp(found: os.stat_result | None) -> str:
    if found is None:
        return ""
    return f"{found.st_ino} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns} {found.st_mode}"


def on_disk(path: str, found: os.stat_result) -> bytes:
    if stat.S_ISLNK(found.st_mode):
        return os.fsencode(os.readlink(path))
    with open(path, "rb") as file:
        return file.read(found.st_size + 1)  # one that is growing has a new stamp by the next look


def stored(content: bytes, mode: int) -> Version:
    id = sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
    return Version(mode, id, contents.add([content]))


def unread(found: os.stat_result) -> Version:
    return Version(found.st_mode, _UNREAD + stamp(found))


def is_unread(version: Version | None) -> bool:
    return version is not None and (not version.id or version.id.startswith(_UNREAD))


def is_same(one: Version | None, other: Version | None) -> bool:
    """Of a mode, git keeps only whether the file is a link or a program."""
    if not (one and other):
        return one is other
    if one.blob and other.blob:
        return one == other
    kept = 0o170000 | stat.S_IXUSR
    return bool(one.id) and one.id == other.id and one.mode & kept == other.mode & kept


def committed(
    root: str, commit: str, paths: Collection[str], env: Mapping[str, str], deadline: Deadline
) -> dict[str, Version | None]:
    found: dict[str, Version | None] = dict.fromkeys(paths)
    if not (commit and paths):
        return found
    names = [path[len(root) + 1 :] for path in paths] if len(paths) <= _MOST_NAMED else []
    asked = ("--literal-pathspecs", "ls-tree", "-r", "-z", commit, "--", *names)
    if (listing := git.run(root, asked, env, deadline.left())) is None:
        return dict.fromkeys(paths, UNKNOWN)
    for row in filter(None, os.fsdecode(listing).split("\0")):
        details, _, name = row.partition("\t")
        mode, kind, id = details.split()
        if kind == "blob" and f"{root}/{name}" in found:
            found[f"{root}/{name}"] = Version(int(mode, 8), id)
    return found


def read(path: str, version: Version) -> bytes | None:
    """None if there is no copy, or it is damaged."""
    if version.blob or is_unread(version):
        return contents.read(version.blob) if version.blob else None
    if not (root := _checkout_of(path)):
        return None
    # As git would check it out, with the user's line ends and filters.
    form = (
        ["blob"] if stat.S_ISLNK(version.mode) else ["--filters", f"--path={path[len(root) + 1 :]}"]
    )
    return git.run_for_undo(root, ("cat-file", *form, version.id))


def read_from_git(wanted: Iterable[tuple[str, Version | None]]) -> Contents:
    """With one call for each checkout. What that cannot give is left out, for `read` to try."""
    by_root: dict[str, list[tuple[str, Version]]] = {}
    for path, one in wanted:
        is_plain = one and stat.S_ISREG(one.mode) and not re.search(r"[\r\n]|/\s", path)
        if one and is_plain and not (one.blob or is_unread(one)) and (root := _checkout_of(path)):
            by_root.setdefault(root, []).append((path, one))
    found: Contents = {}
    for root, asked in by_root.items():
        # The size that git reports is from before its filters, so a mark parts the contents.
        mark = os.urandom(16).hex()
        feed = os.fsencode("".join(f"{one.id} {path[len(root) + 1 :]}\n" for path, one in asked))
        answer = git.run_for_undo(root, ("cat-file", "--filters", f"--batch={mark}"), feed)
        parts = (answer or b"").split(f"{mark}\n".encode())[1:]
        if len(parts) == len(asked):
            found |= zip(asked, (part[:-1] for part in parts), strict=True)
    return found


def _checkout_of(path: str) -> str:
    return next(filter(checkouts.is_root, places.lineage(os.path.dirname(path))), "")
