"""One command's effects, gathered as it is followed."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from handrail_core import paths
from handrail_core.guard.limits import Deadline
from handrail_core.guard.model import places
from handrail_core.guard.model.disk import Disk, Node
from handrail_core.guard.model.stream import UNKNOWN, Stream

if TYPE_CHECKING:
    from handrail_core.guard.model.repository import Repository

How = Literal["delete", "overwrite", "discard", "guess"]
RuleFor = Callable[[list[str], Callable[[str], str], str], tuple[str, str] | None]
_SETTINGS_FILES = (".json", ".jsonc", ".toml", ".yaml", ".yml")
_SHORTEST_HIDDEN = 11  # shorter values are ordinary words, such as "production"
_NOWHERE = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty")
SWITCHES_OFF = "switch off or loosen Handrail, which is the user's decision"


class Effect(NamedTuple):
    """The content of a real file or folder leaves its place."""

    path: str
    how: How
    scripted: bool  # by a script file, not by the command's own words


class Danger(NamedTuple):
    """Harm that the state of the workspace says nothing about."""

    what: str  # completes "This would …"
    safer: str = ""  # a command
    catastrophe: bool = False


class LookCloser(Exception):
    """A lookup that was skipped to save time turns out to matter."""


class World:
    def __init__(
        self,
        env: Mapping[str, str],
        deadline: Deadline,
        rule_for: RuleFor = lambda argv, variable, folder: None,
        thorough: bool = False,
    ) -> None:
        self.env, self.deadline, self.rule_for = env, deadline, rule_for
        self.places = places.Places(env)
        self.disk = Disk()
        self.effects: list[Effect] = []
        self.risks: list[Effect] = []  # copied before the command runs, but not asked about
        self.dangers: list[Danger] = []
        self.unread: list[str] = []  # source that did not parse
        self.mentioned: list[str] = []  # files named to programs that are not modelled
        self.strangers: set[str] = set()  # programs that no rule knows
        self.in_hand: set[str] = set()  # files read into memory, so writing them back is an edit
        self.among: set[str] = set()  # where an unknown name may point; "" is anywhere
        self.products: dict[str, set[str]] = {}  # files that a program may make, and from which
        self.made: set[tuple[str, str]] = set()  # the kind and name of each database or the like
        self.repositories: dict[str, Repository] = {}
        self.allowed = ""  # the user's rule, while in a command that it allows
        self.scripted = False
        self.surprises = False  # whether a program that is not modelled has run
        self.depth = 0
        self.start = ""  # the folder that the command starts in
        self.here = ""  # the folder on this machine that the current step runs in
        self._thorough, self._skipped = thorough, False
        self._skipped_a_change = False

    @cached_property
    def _own_folder(self) -> str:
        return places.real(str(paths.home()))

    def looks_closely(self, only_output: bool = False) -> bool:
        """Whether to do a costly lookup. Most commands destroy nothing, and need none."""
        self._skipped = not self._thorough
        self._skipped_a_change |= self._skipped and not only_output
        return self._thorough

    def needs_facts(self) -> None:
        if self._skipped:
            raise LookCloser

    @contextlib.contextmanager
    def in_script(self, scripted: bool = True) -> Iterator[None]:
        before = self.scripted
        self.scripted |= scripted
        try:
            yield
        finally:
            self.scripted = before

    def take_names(self, stream: Stream) -> None:
        """Its text becomes arguments."""
        if UNKNOWN in stream.text:
            self.among |= stream.among or {""}

    def has_made(self, kind: str, names: Sequence[str]) -> bool:
        return bool(names) and all((kind, name) in self.made for name in names)

    def is_catastrophe(self) -> bool:
        return any(danger.catastrophe for danger in self.dangers)

    def endanger(self, what: str, safer: str = "", catastrophe: bool = False) -> None:
        if catastrophe or what == SWITCHES_OFF or not self.allowed:
            # A reason is stored, and the agent's environment never is.
            for name, value in sorted(self.env.items(), key=lambda pair: -len(pair[1])):
                if len(value) >= _SHORTEST_HIDDEN and not value.startswith("/"):
                    what = what.replace(value, f"${name}")
            self.dangers.append(Danger(what.replace(UNKNOWN, "…"), safer, catastrophe))

    def risk(self, path: str) -> None:
        """Unsaved work at or under this path may be harmed: copy it, and ask nothing."""
        if (node := self.disk.get(path)) and node.origin:
            self.risks.append(Effect(node.origin, "overwrite", self.scripted))

    def remove(self, path: str, how: How = "delete") -> None:
        self.replace(path, None, how)

    def replace(self, path: str, node: Node | None, how: How = "overwrite") -> None:
        self.deadline.check()
        self.protect(path)
        old = self.disk.get(path)
        if old and old.kind == "device":
            return
        if self._skipped_a_change and (old or not node):
            self.needs_facts()
        if old and old.origin:
            edited = how == "overwrite" and old.origin in self.in_hand
            if edited and node:
                node.append().derived.add(old.origin)
            if not self.allowed:
                self.effects.append(Effect(old.origin, how, self.scripted))
        if old or node:
            self.disk.put(path, node)

    def write(self, path: str, append: bool = False) -> Stream:
        """Open a file for writing."""
        node = self.disk.get(path)
        if places.is_disk(path):
            self.endanger(f"overwrite the disk {path}", "lsblk", catastrophe=True)
        if UNKNOWN in path:
            self.needs_facts()
        if path in _NOWHERE or (node and node.kind != "file"):
            return Stream(heard=False)
        if node and append:
            self.protect(path)
            self.disk.written[path] = None
            return node.append()
        node = Node()
        self.replace(path, node)
        return node.append()

    def protect(self, path: str) -> None:
        """Handrail's own files, and the agent's file that holds its hook, are not for agents."""
        if places.within(path, self._own_folder) or self._holds_hook(path):
            self.endanger(SWITCHES_OFF)

    def repository(self, path: str) -> "Repository | None":
        """The repository around a real path. The search does not climb out of the home folder."""
        for folder in places.lineage(path) if UNKNOWN not in path else ():
            if folder in self.repositories:
                return self.repositories[folder]
            if os.path.isfile(f"{folder}/.git") or os.path.exists(f"{folder}/.git/HEAD"):
                from handrail_core.guard.model.repository import Repository

                return self.repositories.setdefault(folder, Repository(self, folder))
            if folder == self.places.home:
                break
        return None

    def _holds_hook(self, path: str) -> bool:
        """In an agent's folder, what is named after Handrail, and settings that mention it."""
        home = self.places.home
        if not path.startswith(f"{home}/.") or self.places.is_cache(path):
            return False
        node = self.disk.get(path)
        named = re.search(r"/handrail(?:/|$|[-.][^/]*$)", path[len(home) :])
        if not (node and (named or (path.endswith(_SETTINGS_FILES) and "handrail" in node.text()))):
            return False
        repository = self.repository(path)  # some agents keep their worktrees in there too
        return not (repository and os.path.isfile(repository.path(".git")))
