"""`find` and `fd`."""

import math
import posixpath
import re
import time
from collections.abc import Callable
from fnmatch import fnmatchcase
from itertools import pairwise, takewhile

from handrail_core.guard.model import keepsakes
from handrail_core.guard.model.disk import Node
from handrail_core.guard.model.stream import UNKNOWN, Status, unescape
from handrail_core.guard.programs.call import AWAY, Call, Options
from handrail_core.guard.programs.filters import regex
from handrail_core.snapshots import rebuildable

Test = Callable[[str, Node], bool]
_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_WITH_VALUE = (
    r"-(?:i?(?:name|path|wholename|regex|lname)|x?type|size|[acm](?:time|min)|[ac]?newer\w*|perm"
    r"|user|group|uid|gid|links|inum|samefile|regextype|fstype|printf|m(?:ax|in)depth)"
)
_NARROWING = r"(?:(?:-type|-m\w\wdepth|(?:-not|!) -path) \S+ |-prune )*"
_SWEEP = (
    rf"{_NARROWING}(?:-name \S+|\( -name \S+(?: -o -name \S+)* \)) {_NARROWING}"
    r"(?:-delete|-exec rm(?: -\w+)* \{\} [;+])"
)
_KINDS = {"f": "file", "d": "folder", "l": "link"}
_UNITS = {"c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}
_FD_VALUES = "-e --extension -t --type -E --exclude -d --max-depth"


def find(call: Call) -> Status:
    args = [arg for arg in call.args if arg not in ("-L", "-H", "-P", "-E")]
    starts = list(takewhile(lambda arg: not arg.startswith(("-", "(", "!")), args))
    words = args[len(starts) :]
    names = [name for test, name in pairwise(words) if test == "-name"]
    if not (re.fullmatch(_SWEEP, " ".join(words)) and all(map(_is_litter, names))):
        return _Search(call, words).run(starts or ["."])
    # Sweeping up `*.pyc` or `*.orig` is routine, so only the nearest part of a large tree is read.
    if names := [name for name in names if keepsakes.may_be_by_hand(name.replace("*", "x"))]:
        for path in (
            path for start in starts or ["."] for path in keepsakes.within(call.path(start))
        ):
            if any(fnmatchcase(part, name) for name in names for part in path.split("/")):
                call.world.risk(path)
    return None


def _is_litter(pattern: str) -> bool:
    name = pattern.replace("*", "x")
    return rebuildable.is_file_name(name) or rebuildable.is_tool_folder(name)


class _Search:
    def __init__(self, call: Call, words: list[str]) -> None:
        self.call, self.words = call, words[::-1]
        self.deletes, self.prints = "-delete" in words, False
        self.narrow = any(re.fullmatch(r"-i?(?:name|path|regex)|-empty", word) for word in words)
        self.depths = {"-mindepth": 0, "-maxdepth": 1000}
        self.commands: list[list[str]] = []
        self.batches: list[tuple[list[str], list[str]]] = []
        self.pruned = False
        self.last_name = "*"
        self.test = self.any_of()

    def run(self, starts: list[str]) -> Status:
        call = self.call
        if not (self.deletes or self.commands or call.stdout.heard):
            return None
        if not call.world.looks_closely(only_output=True):
            if self.deletes:
                call.world.needs_facts()
            for command in self.commands:
                self.execute(command, [UNKNOWN])
            call.stdout.write(UNKNOWN)
            return None
        for start in starts:
            path = call.path(start)
            if self.deletes and not self.narrow and call.check_place(path, "empty"):
                return None
            if node := call.node(start):
                self.visit(start, node, 0)
            elif path.startswith(AWAY) and (
                self.deletes or ["rm"] in [c[:1] for c in self.commands]
            ):
                call.delete(f"{start}/{self.last_name}")
        for command, names in self.batches:
            if names:
                self.execute(command, names)
        return None

    def visit(self, word: str, node: Node, depth: int) -> None:
        self.call.world.deadline.check()
        self.pruned = False
        due = depth >= self.depths["-mindepth"]
        if due and not self.deletes:
            self.apply(word, node)
        # Nothing in a dependency folder is precious, and they hold most of a project's files.
        closed = self.pruned or (depth and rebuildable.is_tool_folder(posixpath.basename(word)))
        if node.kind == "folder" and not closed and depth < self.depths["-maxdepth"]:
            for name, child in node.entries():
                self.visit(f"{word.removesuffix('/')}/{name}", child, depth + 1)
        if due and self.deletes:
            self.apply(word, node)

    def apply(self, word: str, node: Node) -> None:
        if self.test(word, node) and not (self.prints or self.deletes or self.commands):
            self.call.stdout.write_lines([word])

    def any_of(self) -> Test:
        choices = [self.all_of()]
        while self.words and self.words.pop() != ")":
            choices.append(self.all_of())
        return lambda word, node: any(test(word, node) for test in choices)

    def all_of(self) -> Test:
        tests = []
        while self.words and self.words[-1] not in ("-o", "-or", ",", ")"):
            tests.append(self.primary())
        return lambda word, node: all(test(word, node) for test in tests)

    def primary(self) -> Test:
        name = self.words.pop() if self.words else ""
        if name in ("!", "-not"):
            inner = self.primary()
            return lambda word, node: not inner(word, node)
        if name == "(":
            return self.any_of()
        if name in _RUNS:
            return self.runner()
        value = self.words.pop() if re.fullmatch(_WITH_VALUE, name) and self.words else ""
        if name in self.depths and value.isdecimal():
            self.depths[name] = int(value)
        if name == "-name":
            self.last_name = value
        if name in ("-print", "-print0", "-printf", "-ls", "-delete", "-prune"):
            self.prints |= name != "-prune"
            return lambda word, node: self.act(name, value, word, node)
        return _test(self.call, name, value)

    def act(self, name: str, layout: str, word: str, node: Node) -> bool:
        if name == "-prune":
            self.pruned = True
        elif name == "-printf":
            folder, base = posixpath.split(word)
            fields = {"p": word, "f": base, "h": folder, "P": word.partition("/")[2]}
            fields |= {"s": "1", "T@": str(node.modified())}
            line = re.sub(r"%([ACT]?.)", lambda m: fields.get(m[1], UNKNOWN), unescape(layout))
            self.call.stdout.write(line)
        elif name != "-delete":
            self.call.stdout.write_lines([word if name in ("-print", "-print0") else UNKNOWN])
        elif node.kind != "folder":
            self.call.delete(word, recursive=False)
        return True

    def runner(self) -> Test:
        command = []
        while self.words and self.words[-1] not in (";", "+"):
            command.append(self.words.pop())
        self.commands.append(command)
        if not self.words or self.words.pop() == ";":
            return lambda word, node: self.execute(command, [word]) is not False
        names: list[str] = []
        self.batches.append((command, names))

        def gather(word: str, node: Node) -> bool:
            names.append(word)
            return True

        return gather

    def execute(self, command: list[str], names: list[str]) -> Status:
        words = ([*names] if word == "{}" else [word.replace("{}", names[0])] for word in command)
        return self.call.run([word for group in words for word in group])


def _test(call: Call, name: str, value: str) -> Test:
    """A test that is not modelled is taken to match."""
    fold = str.lower if name.startswith("-i") else str
    if name in ("-name", "-iname"):
        return lambda word, _: fnmatchcase(fold(posixpath.basename(word.rstrip("/"))), fold(value))
    if name in ("-path", "-ipath", "-wholename"):
        return lambda word, _: fnmatchcase(fold(word), fold(value))
    if name in ("-regex", "-iregex"):
        pattern = regex(fold(value), extended="\\(" not in value and "\\|" not in value)
        return lambda word, _: not pattern or bool(pattern.fullmatch(fold(word)))
    if name in ("-type", "-xtype"):
        return lambda _, node: node.kind in map(_KINDS.get, value.split(","))
    if name == "-empty":
        return lambda _, node: not (node.entries() if node.kind == "folder" else node.text())
    if name == "-newer" and (other := call.node(value)):
        return lambda _, node: node.modified() > other.modified()
    if found := re.fullmatch(
        r"(-size|-[acm]time|-[acm]min) ([+-]?)(\d+)([ckMG]?)", f"{name} {value}"
    ):
        return lambda _, node: _compare(found, node)
    return lambda word, node: name != "-false"


def _compare(found: re.Match[str], node: Node) -> bool:
    name, sign, limit = found[1], found[2], int(found[3])
    if name == "-size":
        size = status.st_size if (status := node.stat()) else len(node.text())
        amount = math.ceil(size / _UNITS.get(found[4], 512))
    else:
        amount = int((time.time() - node.modified()) // (60 if name.endswith("min") else 86400))
    return amount > limit if sign == "+" else amount < limit if sign else amount == limit


def fd(call: Call) -> Status:
    """Rewritten as the `find` that it amounts to."""
    runs = ("-x", "--exec", "-X", "--exec-batch")
    own = list(takewhile(lambda arg: arg not in runs, call.args))
    options, command = Options(own, _FD_VALUES), call.args[len(own) + 1 :]
    pattern, *starts = options.operands or ["."]
    hidden = [] if options.has("-H --hidden -u") else [".?*"]
    words = ["-mindepth", "1", "-maxdepth", options.value("-d --max-depth", "1000")]
    for name in hidden + options.values("-E --exclude"):
        words += ["-name", name, "-prune", "-o"]
    start = "/" if pattern.startswith("^") else ""
    words += (
        ["-name", pattern]
        if options.has("-g --glob")
        else ["-iregex", f".*{start}({pattern.lstrip('^')})[^/]*"]
    )
    if endings := options.values("-e --extension"):
        words += ["-iregex", rf".*\.({'|'.join(endings)})"]
    for kind in options.values("-t --type")[:1]:
        words += ["-empty"] if kind[:1] == "e" else ["-type", kind[:1]]
    command += ["{}"] if command and not any("{" in word for word in command) else []
    words += ["-exec", *command, ";"] if command else ["-print"]
    return _Search(call, words).run(starts or ["."])
