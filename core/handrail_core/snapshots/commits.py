"""Putting back commits, stashes and branches, and telling whether a repository still has them."""

import os
import re
from collections.abc import Iterable

from handrail_core.base import git, paths
from handrail_core.base.errors import GuardError
from handrail_core.base.git import HEADS, STASH, TAGS
from handrail_core.snapshots.manifests import SavedCommits

_IDENTITY = ("-c", "user.name=Handrail", "-c", "user.email=handrail@localhost")


def is_held(saved: SavedCommits) -> bool:
    if saved.ref == STASH:
        return saved.id in (_run(saved, "log", "-g", "--format=%H", STASH, "--") or "")
    return _run(saved, "rev-list", "-1", saved.id, "--not", "--all") == ""


def label(saved: SavedCommits, ref: str = "") -> str:
    if saved.ref == STASH:
        return f'the stash "{saved.subject}"'
    ref = ref or _local_name(saved.ref)
    return f"{'branch' if ref.startswith(HEADS) else 'tag'} {ref.split('/', 2)[2]}"


def put_back(saved: SavedCommits, pack: bytes, id: str) -> str:
    """Returns what they are now called."""
    place = paths.shorten(saved.git_dir or saved.root)
    if not _git_dir(saved):
        raise GuardError(f"the repository is no longer at {place}")
    _run(saved, "unpack-objects", "-q", feed=pack)
    taken = (_run(saved, "for-each-ref", "--format=%(refname)") or "").split()
    ref = _free_name(_local_name(saved.ref), taken, id)
    step = ("stash", "store", "-m", saved.subject) if saved.ref == STASH else ("update-ref", ref)
    if _run(saved, *step, saved.id) is None:
        raise GuardError(f"git failed in {place}")
    return label(saved, ref)


def is_intact(git_dir: str, refs: Iterable[bytes]) -> bool:
    """Whether it still leads to all that these saved ref files name."""
    tips = {tip for text in refs for tip in re.findall(rb"(?m)^[0-9a-f]{40,64}", text)}
    # Naming a work tree keeps git from looking for the one that a submodule has lost.
    listing = ("--git-dir=.", "--work-tree=.", "rev-list", "--stdin")
    whole = (*listing, "--objects", "--quiet", "--missing=allow-promisor")
    feed = b"".join(b"%b\n" % tip for tip in tips)
    return (
        bool(tips)
        and git.run_for_undo(git_dir, (*listing, "-1", "--not", "--all"), feed) == b""
        and git.run_for_undo(git_dir, whole, feed) is not None
    )


def _git_dir(saved: SavedCommits) -> str | None:
    """Never one further up, which would be another repository."""
    places = [saved.git_dir] if saved.git_dir else [f"{saved.root}/.git", saved.root]
    return next((p for p in places if os.path.isfile(p) or os.path.isfile(f"{p}/HEAD")), None)


def _run(saved: SavedCommits, *arguments: str, feed: bytes = b"") -> str | None:
    if not (place := _git_dir(saved)):
        return None
    folder = saved.root if os.path.isdir(saved.root) else place
    command = (*_IDENTITY, f"--git-dir={place}", "--work-tree=.", *arguments)
    output = git.run_for_undo(folder, command, feed)
    return None if output is None else output.decode(errors="replace")


def _local_name(ref: str) -> str:
    if ref.startswith((HEADS, TAGS)):
        return ref
    return HEADS + ref.split("/", 3)[-1].replace("HEAD", "detached")


def _free_name(ref: str, taken: list[str], id: str) -> str:
    """Git cannot hold both `fix` and `fix/login`."""
    if any(ref.startswith(f"{other}/") for other in taken):
        refs, kind, name = ref.split("/", 2)
        ref = f"{refs}/{kind}/{name.replace('/', '-')}"
    elif not any(f"{other}/".startswith(f"{ref}/") for other in taken):
        return ref
    return _free_name(f"{ref}-restored-{id}", taken, id)
