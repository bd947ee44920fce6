"""One program's invocation, as its handler sees it."""

import glob
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING

from handrail_core.base import places
from handrail_core.guard.model.disk import Node, unknown_file
from handrail_core.guard.model.stream import UNKNOWN, Status, Stream

if TYPE_CHECKING:
    from handrail_core.guard.bash.shell import Shell

AWAY = "/\x02elsewhere"  # where the paths of another machine are kept apart from this one's
_FILE_NAME = r"[\w./~@+-]{0,200}\w\.\w{1,8}"
_LISTED_PATH = r"""(?m)(?:^|['",])((?:/|\.\./)\w[^\n\r'",\x00]*+)"""  # outside the current folder
_MOST_LOOKED_AT = 50
_MOST_LISTED = 2000


class Options:
    """Arguments split the usual way. `valued` lists the options that take a value."""

    def __init__(self, args: Iterable[str], valued: str = "", stop: bool = False) -> None:
        """With `stop`, everything from the first operand on is an operand."""
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.after_dashes: list[str] | None = None
        takes, rest = valued.split(), iter(args)
        for arg in rest:
            if arg == "--":
                self.after_dashes = list(rest)
                self.operands += self.after_dashes
            elif arg == "-" or not arg.startswith("-"):
                self.operands += [arg, *rest] if stop else [arg]
            elif arg.startswith("--") or arg.partition("=")[0] in takes:
                name, equals, value = arg.partition("=")
                self.given.append((name, next(rest, "") if name in takes and not equals else value))
            else:
                for index, letter in enumerate(arg[1:], 2):
                    if f"-{letter}" in takes:
                        self.given.append((f"-{letter}", arg[index:] or next(rest, "")))
                        break
                    self.given.append((f"-{letter}", ""))

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def values(self, names: str) -> list[str]:
        return [value for name, value in self.given if name in names.split()]

    def value(self, names: str, default: str = "") -> str:
        return [default, *self.values(names)][-1]


class Call:
    def __init__(self, shell: "Shell", name: str, args: list[str]) -> None:
        self.shell, self.name, self.args = shell, name, args
        self.world, self.disk = shell.world, shell.world.disk
        self.stdin, self.stdout = shell.stdin, shell.stdout
        self.path, self.node = shell.path, shell.node

    def options(self, valued: str = "", stop: bool = False) -> Options:
        return Options(self.args, valued, stop)

    def run(self, argv: list[str], cwd: str = "", env: Mapping[str, str] | None = None) -> Status:
        """Start another program, as a wrapper does."""
        return self.child(cwd, env).run(argv)

    def child(self, cwd: str = "", env: Mapping[str, str] | None = None) -> "Shell":
        shell = self.shell.child(env)
        if cwd:
            shell.cwd = places.join(shell.cwd, cwd) if shell.away else self.path(cwd)
        return shell

    def input(self) -> str:
        """Standard input, for a handler whose verdict depends on it."""
        if UNKNOWN in self.stdin.text:
            self.world.needs_facts()
        return self.stdin.text

    def missing(self) -> Status:
        """How a step ends that needs a file which is not there, unless something has made it."""
        return None if self.world.surprises or self.shell.away else False

    def opaque(self) -> Status:
        """Nothing is known about the program, except that its output may come from its input."""
        self.world.surprises = True
        args = self.args[:_MOST_LOOKED_AT]
        words = (arg.rpartition("=")[2] for arg in args)
        files = [self.path(word) for word in words if re.fullmatch(_FILE_NAME, word)]
        sources = self.stdin.derived.union(*(n.sources() for n in map(self.disk.get, files) if n))
        self.world.mentioned += files
        self.world.products |= dict.fromkeys(files, sources)
        self.stdout.derived |= sources
        self.stdout.among |= self.stdin.among
        operands = (arg for before, arg in pairwise(["", *args]) if not before.startswith("--"))
        self.lists(word for word in operands if self.is_folder(word))
        return None

    def lists(self, words: Iterable[str]) -> None:
        """Print something unknown, in which any file name is one at or under these."""
        self.stdout.write(UNKNOWN)
        if self.stdout.heard:
            self.stdout.among |= {self.path(word) for word in words if word and self.node(word)}

    def source(self, word: str, follow: bool = True) -> Node:
        """What is copied or moved. If it is not there, an earlier program is taken to make it."""
        if node := self.node(word, follow):
            return node
        node = unknown_file()
        node.append().derived |= self.world.products.get(self.path(word), set())
        return node

    def write(self, word: str, append: bool = False) -> Stream:
        if places.is_device(word):
            return self.world.write(word, append)
        if UNKNOWN in word and not append:
            self.doubt(word)
        return self.world.write(self.path(word), append) if word else Stream(heard=False)

    def make(self, word: str) -> None:
        """Overwrite a file with content that is not known."""
        self.write(word).write(UNKNOWN)

    def delete(self, word: str, recursive: bool = True) -> Status:
        path = self.path(word, follow=False)
        node = self.disk.get(path) if word else None
        if UNKNOWN in path and (word == UNKNOWN or not node):
            return self._guess(word, recursive)
        if recursive and word and self.check_place(path, "delete"):
            return True
        if path.startswith(AWAY) and self.shell.away:
            from handrail_core.snapshots import rebuildable

            there, away = path.removeprefix(AWAY) or "/", self.shell.away
            lasting = re.search(away.lasting, there) or (recursive and away.is_host)
            if node is None and lasting and not rebuildable.by_name(there):
                self.world.endanger(f"delete {word} {away.name}")
        if node is None or (node.kind == "folder" and not recursive):
            return self.missing() if node is None else False
        if path == f"{self.world.start}/.git" and node.origin == path and node.kind == "folder":
            self.world.needs_facts()
            self.world.endanger("delete this project's git repository", "git status")
        self.world.remove(path)
        return True

    def delete_or_doubt(self, word: str, recursive: bool) -> None:
        """In code, a path whose start is not known is too common to ask about."""
        if word.startswith(UNKNOWN):
            self.doubt(word)
        else:
            self.delete(word, recursive)

    def is_folder(self, word: str) -> bool:
        return self.disk.is_folder(self.path(word))

    def check_place(self, path: str, verb: str) -> bool:
        """Stop a step on the home folder or the system. True if it is a catastrophe."""
        home = self.world.places.home
        if places.within(home, path):
            self.world.endanger(f"{verb} the home folder, with everything in it", catastrophe=True)
            return True
        system = places.is_system(path) and (
            self.disk.get(path) or not re.match("/(home|Users)/", path)
        )
        if system and not places.within(path, home) and not self.world.repository(path):
            self.world.endanger(f"{verb} {path}, which the system needs", catastrophe=True)
            return True
        if places.is_service_data(path) and not places.within(path, home):
            self.world.endanger(f"{verb} {path}, which holds a service's data or settings")
        return False

    def _guess(self, word: str, recursive: bool) -> Status:
        """A name that only running the command would tell is taken to be any that it could be."""
        from handrail_core.guard.bash.expand import matches

        self.world.needs_facts()
        unanchored = word.startswith(UNKNOWN)
        if UNKNOWN not in word or (unanchored and (self.world.scripted or "/" in word)):
            self.doubt(word)
            return None
        among, here = sorted(self.world.among), self.path(".")
        is_listed = any(path and not places.within(here, path) for path in among)
        if not (self.world.guesses or is_listed):  # names from a list of files are no mere guess
            return None
        if word != UNKNOWN or not among or any(places.within(here, path) for path in among):
            among = matches(self.shell, glob.escape(word).replace(UNKNOWN, "*"))
        for match in among:
            path = self.path(match, follow=False)
            node = self.disk.get(path)
            in_temp = {path, path.rpartition("/")[0]} & {*self.world.places.temps}
            if node and not in_temp and (recursive or unanchored or node.kind != "folder"):
                self.world.remove(path, "guess")
        return None

    def edit(self, word: str) -> None:
        """Rewrite a file in place. That is no loss, unless the edit goes wrong."""
        self.doubt(word)
        if self.node(word):
            self.write(word, append=True)

    def doubt(self, word: str) -> None:
        """Harm is possible but not worth a question: have all that the name could be copied."""
        from handrail_core.guard.bash.expand import matches

        world, shell = self.world, self.shell.subshell()
        if UNKNOWN in shell.cwd:  # `cd ""` stays where it is
            shell.cwd = world.start
        words = [word]
        if UNKNOWN in word:
            world.needs_facts()
            pattern = re.sub(f"{UNKNOWN}+", "*", glob.escape(word))
            if pattern.strip("*/."):
                words = matches(shell, pattern) + matches(shell, pattern.removeprefix("*/"))
            else:
                words = [".", *world.among, *self._names_in_hand()]
        for path in map(shell.path, filter(None, words)):
            if not (
                {path, path.rpartition("/")[0]} & {*world.places.temps} or places.is_system(path)
            ):
                world.risk(path)

    def _names_in_hand(self) -> Iterator[str]:
        """The files that code has read, and the paths that those list."""
        for path in sorted(self.world.in_hand)[:_MOST_LOOKED_AT]:
            yield path
            yield from re.findall(_LISTED_PATH, self.shell.read(path).text)[:_MOST_LISTED]

    def make_folder(self, word: str) -> None:
        if not self.node(word):
            self.disk.put(self.path(word), Node("folder"))
