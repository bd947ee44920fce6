"""A shell's state, and one simple command in it."""

import contextlib
import copy
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from handrail_core.base import places
from handrail_core.guard import programs
from handrail_core.guard.bash import expand, flow
from handrail_core.guard.bash import syntax as s
from handrail_core.guard.bash.parse import parse
from handrail_core.guard.limits import check_nesting
from handrail_core.guard.model.disk import Node
from handrail_core.guard.model.stream import UNKNOWN, Status, Stream
from handrail_core.guard.model.world import World
from handrail_core.guard.programs.call import AWAY, Call

_DECLARATIONS = ("export", "local", "declare", "readonly", "typeset")
_SHELL_MADE = ("RANDOM", "SECONDS", "LINENO", "UID", "EUID", "PPID", "OSTYPE", "HOSTNAME")
DATA = (
    r"^/(?:\*|var|var/lib)?$|^/var/lib/(?!apt|dpkg)|^/(?:var/www|srv|mnt|bitnami)"
    r"|/(?:\w*data|db|uploads?|storage|media|backups?)(?:/|$)|\.(?:db|sqlite3?|rdb|sql|dump|env)(?:\.gz)?$"
)


class Away(NamedTuple):
    """A container or another host."""

    name: str
    lasting: str = DATA  # a pattern for the paths there that hold real data
    mounts: Mapping[str, str] = {}
    is_host: bool = False  # there, any folder may hold real data
    is_new: bool = False  # started by this command, with no volume


class Shell:
    def __init__(self, world: World, cwd: str, env: Mapping[str, str]) -> None:
        self.world, self.cwd = world, cwd
        self.variables = {name: [value] for name, value in env.items()}
        self.exported = set(env)
        self.arguments = ["bash"]
        self.functions: dict[str, s.Statement] = {}
        self.options: set[str] = set()
        self.folders: list[str] = []
        self.traps: list[str] = []
        self.away: Away | None = None
        self.stdin, self.stdout = Stream(), Stream(heard=False)
        # Where a `cd` leads if an earlier program made the folder.
        self.hoped_cwd: str | None = None

    def subshell(self) -> "Shell":
        twin = copy.copy(self)
        twin.variables, twin.functions = dict(self.variables), dict(self.functions)
        twin.exported, twin.options = set(self.exported), set(self.options)
        twin.folders, twin.traps = list(self.folders), []
        return twin

    def child(self, env: Mapping[str, str] | None = None) -> "Shell":
        """A new process, which sees exported variables only."""
        twin = self.subshell()
        twin.variables = {n: value for n, value in self.variables.items() if n in self.exported}
        twin.functions, twin.options = dict(self.functions), self.options & {"sourced"}
        twin.export(env or {})
        return twin

    def elsewhere(self, away: Away) -> "Shell":
        shell = Shell(self.world, "/", {})
        shell.away, shell.stdin, shell.stdout = away, self.stdin, self.stdout
        shell.options.add("sourced")  # its variables are not known
        return shell

    def export(self, env: Mapping[str, str]) -> None:
        self.variables |= {name: [value] for name, value in env.items()}
        self.exported |= env.keys()

    def lookup(self, name: str) -> list[str] | None:
        if name in ("@", "*"):
            return self.arguments[1:]
        if name == "#":
            return [str(len(self.arguments) - 1)]
        if name.isdecimal() or name == "BASH_SOURCE":
            return self.arguments[int(name) if name.isdecimal() else 0 :][:1] or None
        if name == "PWD":
            return [self.cwd]
        if name in self.variables:
            return self.variables[name]
        if name == "$":
            return ["4194304"]  # a process id that no file is named after
        hidden = name in _SHELL_MADE or name in "?!-_" or name == "__unknown"
        return [UNKNOWN] if hidden or "sourced" in self.options else None

    def variable(self, name: str) -> str:
        return (self.lookup(name) or [""])[0]

    def path(self, word: str, follow: bool = True) -> str:
        path = places.join(self.cwd, word)
        if self.away:
            path = self.world.disk.resolve(AWAY + path).removeprefix(AWAY)
            inside = next((top for top in places.lineage(path) if top in self.away.mounts), None)
            path = self.away.mounts[inside] + path[len(inside) :] if inside else AWAY + path
        return self.world.disk.resolve(path, follow)

    def node(self, word: str, follow: bool = True) -> Node | None:
        return self.world.disk.get(self.path(word, follow)) if word else None

    def read(self, word: str) -> Stream:
        node = self.node(word)
        stream = Stream(node.text() if node else "" if word == "/dev/null" else UNKNOWN)
        if node and node.kind == "file":
            stream.holds.append(node.copy())
            stream.derived = node.sources()
        return stream

    def source(self, text: str) -> Status:
        return flow.run(self, parse(text, self.world.deadline))

    def script(self, text: str) -> Status:
        """Follow a whole script, to its end or its `exit`."""
        return flow.finish(self, parse(text, self.world.deadline))

    def substitute(self, part: s.Substitution) -> str:
        inner = self.subshell()
        inner.stdout = Stream()
        flow.finish(inner, part.body)
        if part.as_file:
            node = Node()
            node.append().pour(inner.stdout)
            self.world.disk.put(name := f"{AWAY}/pipe{id(node)}", node)
            return name
        self.world.in_hand |= inner.stdout.derived
        self.world.take_names(inner.stdout)
        return inner.stdout.text.rstrip("\n")

    def simple(self, command: s.Simple) -> Status:
        argv = expand.arguments(self, command.words)
        declares = not argv or argv[0] in _DECLARATIONS
        before = dict(self.variables), set(self.exported)
        for assignment in command.assignments:
            self._assign(assignment, export=not declares or argv[:1] == ["export"])
        with self._ruled(argv), self.redirected(command.redirects):
            if not argv and command.redirects and not command.assignments:
                self.stdout.pour(self.stdin)  # $(< file)
            if argv[:1] == ["export"]:
                self.exported.update(argv[1:])
            if declares:
                substitutes = any(
                    isinstance(p, s.Substitution) for a in command.assignments for p in a.value
                )
                return None if substitutes and not argv else True
            try:
                return self.run(argv)
            finally:
                for name, _, _ in command.assignments:
                    self.variables.pop(name, None)
                    self.variables |= {name: before[0][name]} if name in before[0] else {}
                    self.exported -= {name} - before[1]

    def run(self, argv: list[str]) -> Status:
        if not argv:
            return True
        self.world.depth += 1
        try:
            check_nesting(self.world.depth)
            self.world.deadline.check()
            with self._ruled(argv):
                if argv[0] in self.functions:
                    return flow.call(self, argv)
                return programs.run(self, argv)
        finally:
            self.world.depth -= 1

    @contextlib.contextmanager
    def redirected(self, redirects: Iterable[s.Redirect]) -> Iterator[None]:
        before = self.stdin, self.stdout
        try:
            for redirect in redirects:
                self._redirect(redirect)
            yield
        finally:
            self.stdin, self.stdout = before

    def _redirect(self, redirect: s.Redirect) -> None:
        operator, descriptor, word = redirect
        if operator == "<<":
            self.stdin = Stream(expand.text(self, word))
            return
        targets = expand.arguments(self, [word])
        if len(targets) != 1 or (operator.endswith("&") and targets[0].strip("-0123456789") == ""):
            return
        if operator == "<":
            self.stdin = self.read(targets[0])
        elif ">" in operator:
            keeps = operator.endswith(">>") or ("noclobber" in self.options and operator != ">|")
            stream = Call(self, operator, targets).write(targets[0], append=keeps)
            self.stdout = stream if descriptor in ("", "1") else self.stdout

    def _assign(self, assignment: s.Assignment, export: bool) -> None:
        name, value, append = assignment
        old = self.variables.get(name, []) if append else []
        if isinstance(value, list):
            self.variables[name] = old + expand.arguments(self, value)
        else:
            self.variables[name] = ["".join(old[:1]) + expand.text(self, value)]
        if export:
            self.exported.add(name)

    @contextlib.contextmanager
    def _ruled(self, argv: list[str]) -> Iterator[None]:
        world, before = self.world, self.world.allowed
        world.here = world.here if self.away else self.cwd
        action, pattern = world.rule_for(argv, self.variable, world.here) or ("", "")
        if action == "stop":
            world.allowed = ""
            world.endanger(f'break the user\'s rule against "{pattern}"')
        world.allowed = before or (pattern if action == "allow" else "")
        try:
            yield
        finally:
            world.allowed = before
