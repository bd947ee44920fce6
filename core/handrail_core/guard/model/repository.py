"""What git says about a repository as it is now."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from handrail_core.guard.limits import Unreadable
from handrail_core.guard.model import git, places
from handrail_core.guard.model.history import History
from handrail_core.guard.model.index import Index

if TYPE_CHECKING:
    from handrail_core.guard.model.world import World

_STATUS = ("--literal-pathspecs", "status", "--porcelain=v1", "-z", "--no-renames")
_MERGE_MARKS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_LARGEST_COMPARED = 8 << 20


class Repository:
    def __init__(self, world: "World", root: str) -> None:
        self.world, self.root = world, root
        self.index, self.history = Index(self), History(self)
        self.known: dict[str, str] = {}  # status codes seen so far, by relative path
        self.deleted: set[str] = set()  # the tracked files seen to be missing already

    def path(self, relative: str) -> str:
        return f"{self.root}/{relative}" if relative else self.root

    def relative(self, path: str) -> str:
        return path[len(self.root) + 1 :]

    def ask(self, *arguments: str, feed: str = "", cwd: str | None = None) -> str | None:
        world = self.world
        try:
            output = git.run(
                cwd or self.root, arguments, world.env, world.deadline.left(), os.fsencode(feed)
            )
        except TimeoutError:
            raise Unreadable("git took too long to answer") from None
        return None if output is None else os.fsdecode(output)

    def lines(self, *arguments: str, feed: str = "") -> list[str]:
        output = self.ask(*arguments, feed=feed) or ""
        return [line for line in output.split("\0" if "-z" in arguments else "\n") if line]

    def status(self, relatives: Sequence[str]) -> dict[str, str]:
        """Two-letter codes. An untracked or ignored folder stands for all that is in it."""
        wanted = ("--untracked-files=normal", "--ignored=matching", "--ignore-submodules=all")
        entries = self.lines(*_STATUS, *wanted, "--", *(name or "." for name in relatives))
        self.deleted.update(entry[3:] for entry in entries if entry[1] == "D")
        return {entry[3:].rstrip("/"): entry[:2] for entry in entries}

    @cached_property
    def edits(self) -> dict[str, str]:
        entries = self.lines(*_STATUS, "--untracked-files=no", "--ignore-submodules=all")
        found = {entry[3:]: entry[:2] for entry in entries}
        self.known |= found
        return found

    @cached_property
    def untracked(self) -> list[str]:
        return self.lines("ls-files", "-z", "--others", "--exclude-standard")

    @cached_property
    def tracked(self) -> set[str]:
        return set(self.lines("ls-files", "-z"))

    def ignored(self, relatives: Sequence[str]) -> set[str]:
        feed = "".join(f"{name}\0" for name in relatives)
        return set(self.lines("check-ignore", "-z", "--stdin", feed=feed)) if feed else set()

    @cached_property
    def folder(self) -> str:
        """Where git keeps this worktree's state."""
        node = self.world.disk.get(self.path(".git"))
        link = node.text().partition("gitdir:")[2].strip() if node and node.kind == "file" else ""
        return places.join(self.root, link or ".git")

    @cached_property
    def is_merging(self) -> bool:
        return any(os.path.exists(f"{self.folder}/{mark}") for mark in _MERGE_MARKS)

    def has_blob(self, relative: str, blob: str) -> bool:
        """Whether the file on disk has this content."""
        import hashlib

        try:
            with open(self.path(relative), "rb") as file:
                content = file.read(_LARGEST_COMPARED)
        except OSError:
            return not blob.strip("0")
        digest = hashlib.sha1 if len(blob) == 40 else hashlib.sha256
        return digest(b"blob %d\0%b" % (len(content), content)).hexdigest() == blob
