"""One command's effects, gathered as it is followed."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from handrail_core.base import checkouts, places
from handrail_core.guard.limits import TimeLimit
from handrail_core.guard.model import own_files
from handrail_core.guard.model.disk import Disk, Node
from handrail_core.guard.model.stream import UNKNOWN, Stream

if TYPE_CHECKING:
    from handrail_core.guard.model.repository import Repository

How = Literal["delete", "overwrite", "discard", "guess"]
RuleFor = Callable[[list[str], Callable[[str], str], str], tuple[str, str] | None]
_SHORTEST_HIDDEN = 11  # shorter values are ordinary words, such as "production"
_NOWHERE = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty")
SWITCHES_OFF = "switch off or loosen Handrail, which is the user's decision"


class Effect(NamedTuple):
    """The content of a real file or folder leaves its place."""

    path: str
    how: How
    scripted: bool  # by a script file, not by the command's own words
    rule: str = ""  # the user's rule that allows it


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
        deadline: TimeLimit,
        rule_for: RuleFor = lambda argv, variable, folder: None,
        thorough: bool = False,
    ) -> None:
        self.env, self.deadline, self.rule_for = env, deadline, rule_for
        self.places = places.Places(env)
        self.disk = Disk()
        self._own_files = own_files.OwnFiles(self.disk, self.places)
        self.effects: list[Effect] = []
        self.risks: list[Effect] = []  # copied before the command runs, but not asked about
        self.dangers: list[Danger] = []
        self.waived: list[tuple[str, str]] = []  # each allow rule, with a danger that it lets by
        self.obstacles: list[str] = []  # why something could not be found out
        self.unseen: list[str] = []  # folders where a step may discard what could not be found out
        self.git_failed = False
        self.discarding = False  # whether the current step throws work away, if there is any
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
        self.guesses = True  # whether a name that cannot be known is taken to be any
        self.depth = 0
        self.start = ""  # the folder that the command starts in
        self.here = ""  # the folder on this machine that the current step runs in
        self._thorough, self._skipped = thorough, False
        self._skipped_a_change = False

    def looks_closely(self, only_output: bool = False) -> bool:
        """Whether to do a costly lookup. Most commands destroy nothing, and need none."""
        self._skipped = not self._thorough
        self._skipped_a_change |= self._skipped and not only_output
        return self._thorough

    def needs_facts(self) -> None:
        if self._skipped:
            raise LookCloser

    def may_discard(self) -> None:
        """From here on, a step that cannot find out what it discards is asked about."""
        self.needs_facts()
        self.discarding = True

    def cannot_see(self, folder: str) -> None:
        self.risk(folder)
        if self.allowed:
            self.endanger("discard whatever is unsaved there")
        else:
            self.unseen.append(folder)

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
        # A reason is stored, and the agent's environment never is.
        for name, value in sorted(self.env.items(), key=lambda pair: -len(pair[1])):
            if len(value) >= _SHORTEST_HIDDEN and not value.startswith("/"):
                what = what.replace(value, f"${name}")
        what = what.replace(UNKNOWN, "…")
        if self.allowed and not catastrophe and what != SWITCHES_OFF:
            self.waived.append((self.allowed, what))
        else:
            self.dangers.append(Danger(what, safer, catastrophe))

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
            self.effects.append(Effect(old.origin, how, self.scripted, self.allowed))
        if old or node:
            self.disk.put(path, node)

    def write(self, path: str, append: bool = False) -> Stream:
        """Open a file for writing."""
        node = self.disk.get(path)
        if places.is_disk(path):
            self.endanger(f"overwrite the disk {path}", "lsblk", catastrophe=True)
        if UNKNOWN in path:
            self.needs_facts()
        if path in _NOWHERE or (node and node.kind not in ("file", "hidden")):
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
        if path in self._own_files:
            self.endanger(SWITCHES_OFF)

    def repository(self, path: str) -> "Repository | None":
        """The repository around a real path. The search does not climb out of the home folder."""
        for folder in places.lineage(path) if UNKNOWN not in path else ():
            if folder in self.repositories:
                return self.repositories[folder]
            if checkouts.is_root(folder):
                return self.open_repository(folder)
            if folder == self.places.home:
                break
        return None

    def open_repository(self, root: str, git_dir: str = "") -> "Repository":
        """`git_dir` is for one that only `--git-dir` leads to, so no path is taken to lie in it."""
        from handrail_core.guard.model.repository import Repository

        key = f"{root}\0{git_dir}" if git_dir else root
        if key not in self.repositories:
            self.repositories[key] = Repository(self, root, git_dir)
        return self.repositories[key]
