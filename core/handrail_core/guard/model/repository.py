"""What git says about a repository as it is now."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from handrail_core.base import checkouts, git
from handrail_core.guard import limits
from handrail_core.guard.model.history import History
from handrail_core.guard.model.index import Index

if TYPE_CHECKING:
    from handrail_core.guard.model.world import World

_STATUS = ("--literal-pathspecs", "status", "--porcelain=v1", "-z", "--no-renames")
_DENIED = r"(?m)^(?:warning: .*? ')?(.*?)'?: (?:Permission denied|Operation not permitted)$"
_LARGEST_COMPARED = 8 << 20


class Repository:
    def __init__(self, world: "World", root: str, git_dir: str = "") -> None:
        self.world, self.root, self.git_dir = world, root, git_dir
        self.index, self.history = Index(self), History(self)
        self.known: dict[str, str] = {}  # status codes seen so far, by relative path
        self.deleted: set[str] = set()  # the tracked files seen to be missing already
        self.closed: set[str] = set()  # what git has warned that it may not read

    def path(self, relative: str) -> str:
        return f"{self.root}/{relative}" if relative else self.root

    def relative(self, path: str) -> str:
        return path[len(self.root) + 1 :]

    def ask(self, *arguments: str, feed: str = "", cwd: str | None = None) -> str:
        """Raises `Blind` if git fails."""
        try:
            return self._output(arguments, feed, cwd)
        except git.Failed as error:
            self.world.git_failed = True
            raise self._blind(f"git failed there ({error})") from None

    def attempt(self, *arguments: str, feed: str = "", cwd: str | None = None) -> str | None:
        """For a question to which failing is an answer. Raises `Blind` if git cannot work."""
        try:
            return self._output(arguments, feed, cwd)
        except git.Failed as error:
            if not error.is_plain_no:
                self.ask("rev-parse", "--git-dir")
            return None

    def lines(self, *arguments: str, feed: str = "", may_fail: bool = False) -> list[str]:
        output = (self.attempt if may_fail else self.ask)(*arguments, feed=feed) or ""
        return [line for line in output.split("\0" if "-z" in arguments else "\n") if line]

    def setting(self, *key: str) -> str:
        return "".join(self.lines("config", "--get", *key, may_fail=True))

    def _output(self, arguments: Sequence[str], feed: str, cwd: str | None) -> str:
        if self.git_dir:
            arguments = (f"--git-dir={self.git_dir}", f"--work-tree={self.root}", *arguments)
        seconds = self.world.deadline.left() - limits.AFTER_GIT_SECONDS
        try:
            found, warnings = git.outputs(
                cwd or self.root, arguments, self.world.env, seconds, os.fsencode(feed)
            )
        except TimeoutError:
            raise self._blind("git took too long to answer") from None
        for closed in re.findall(_DENIED, os.fsdecode(warnings)) if warnings else ():
            self.closed.add(closed.rstrip("/"))
            self.world.disk.denied.append(self.path(closed))
        return os.fsdecode(found)

    def _blind(self, cause: str) -> limits.Blind:
        self.world.obstacles.append(cause)
        return limits.Blind(cause)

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
        return {row[2:] for row in self._marked}

    @cached_property
    def hidden_edits(self) -> list[str]:
        """In files marked assume-unchanged. Git saves none of these, yet it overwrites them."""
        names = [row[2:] for row in self._marked if row[0] == "h"]
        rows = (
            self.lines("--literal-pathspecs", "ls-files", "-z", "-s", "--", *names) if names else []
        )
        staged = {row.partition("\t")[2]: row.split()[1] for row in rows}
        return [name for name, blob in self.blobs(names).items() if blob != staged.get(name)]

    @cached_property
    def _marked(self) -> list[str]:
        return self.lines("ls-files", "-z", "-v")

    def ignored(self, relatives: Sequence[str]) -> set[str]:
        feed = "".join(f"{name}\0" for name in relatives)
        asked = ("check-ignore", "-z", "--stdin")
        return set(self.lines(*asked, feed=feed, may_fail=True)) if feed else set()

    @cached_property
    def folder(self) -> str:
        """Where git keeps this worktree's state."""
        return self.git_dir or checkouts.git_folder(self.root)

    def submodules(self) -> list[str]:
        """Those that are checked out, by relative path."""
        if not os.path.isfile(self.path(".gitmodules")):
            return []
        asked = ("config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$")
        names = [row.partition("\n")[2] for row in self.lines(*asked, may_fail=True)]
        return [name for name in names if name and checkouts.is_root(self.path(name))]

    def blobs(self, relatives: Sequence[str]) -> dict[str, str]:
        """The id that git would give each file on disk, after its filters."""
        names = [n for n in relatives if "\n" not in n and os.path.isfile(self.path(n))]
        feed = "".join(f"./{name}\n" for name in names)
        ids = self.lines("hash-object", "--stdin-paths", feed=feed) if names else []
        return dict(zip(names, ids, strict=True))

    def objects(self, revisions: Sequence[str]) -> list[str]:
        """The id of each, or an empty string where there is none."""
        feed = "".join(f"{revision}\n" for revision in revisions)
        rows = self.lines("cat-file", "--batch-check=%(objectname)", feed=feed) if feed else []
        return ["" if " " in row else row for row in rows]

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
