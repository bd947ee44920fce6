"""The tokens of JavaScript, Ruby, Perl and PHP, and the values that their expressions may have."""

import posixpath
import re
from collections.abc import Callable, Sequence

from handrail_core.guard.bash.expand import deep_matches
from handrail_core.guard.model.stream import UNKNOWN, unescape
from handrail_core.guard.programs.call import Call

LISTS = ("glob", "globSync", "readdirSync", "readdir", "scandir", "children")
_BRACED = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_STRINGS = (
    rf"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|`(?:\${_BRACED}|[^`\\]|\\.)*+`"""
    r"|(?:%w|qw)[\[(][^\])]*+[\])]"
)
_PATTERN = r"(?<=[(,=~])\s*/(?![/*])(?:[^/\\\n]|\\.)++/"
_REST = r"[$@]?\w+|=>|->|::|==+|\S|\n"
_HERE_DOCUMENT = r"""(?s)<<[<~-]?['"]?([A-Z]{2,}+)['"]?([^\n]*+)\n(.*?)(?:\n[ \t]*+\1\b|\Z)"""
_SLOT = rf"[$#]({_BRACED})|(\$\w+)"


class Maybe(list[str]):
    """Names that have yet to pass a test which cannot be worked out."""


def tokens_of(language: str, text: str) -> list[str]:
    if language != "javascript":
        text = re.sub(_HERE_DOCUMENT, lambda m: '"{}"{}'.format(m[3].replace('"', ""), m[2]), text)
    comment = (
        r"//[^\n]*+|/\*.*?(?:\*/|\Z)" if language in ("javascript", "php") else r"(?<!\$)#[^\n]*+"
    )
    found = re.finditer(rf"(?s)({_STRINGS})|{comment}|{_PATTERN}|({_REST})", text)
    return [token[1] or token[2] or "/" for token in found]


def is_string(token: str) -> bool:
    return token[0] in "'\"`" and len(token) > 1


def in_step(lists: Sequence[list[str]]) -> list[list[str]]:
    """One row for each turn of the loop that the values come from."""
    turns = max(map(len, lists)) if all(lists) else 0
    return [[values[min(turn, len(values) - 1)] for values in lists] for turn in range(turns)]


def _combined(lists: Sequence[list[str]], join: Callable[[list[str]], str]) -> list[str]:
    values = [text if len(text := join(row)) < 5000 else UNKNOWN for row in in_step(lists)]
    return Maybe(values) if any(isinstance(one, Maybe) for one in lists) else values


class Reader:
    def __init__(self, call: Call, tokens: list[str]) -> None:
        self.call, self.tokens = call, [*tokens, "\n", "\n", "\n"]
        self.names = {"__dirname": [posixpath.dirname(call.shell.arguments[0]) or "."]}
        self.closers, opened = {}, []
        for at, token in enumerate(tokens):
            if token == "(":
                opened.append(at)
            elif token == ")" and opened:
                self.closers[opened.pop()] = at

    def arguments(self, at: int) -> tuple[list[list[str]], int]:
        found = []
        while at < len(self.tokens) - 3 and self.tokens[at] not in ")];}":
            values, at = self.expression(at)
            found.append(values)
            if self.tokens[at] != ",":
                break
            at += 1
        return found, at + 1

    def expression(self, at: int) -> tuple[list[str], int]:
        """Every value that it may have, and where it ends."""
        plus, parts = "." if self.call.name in ("perl", "php") else "+", []
        while True:
            values, at = self.term(at)
            while plus != "." == self.tokens[at] and at < len(self.tokens) - 4:  # a method
                values, at = [UNKNOWN], self.closers.get(at + 2, at + 1) + 1
            parts.append(values)
            if plus not in (self.tokens[at], "".join(self.tokens[at : at + 2]).lstrip("\n")):
                return _combined(parts, "".join), at
            at += 1 + (self.tokens[at] == "\n")

    def term(self, at: int) -> tuple[list[str], int]:
        self.call.world.deadline.check()
        at = min(at + (self.tokens[at] in ("\n", "my", "await")), len(self.tokens) - 3)
        token = self.tokens[at]
        if is_string(token):
            return self.string(token), at + 1
        if token.startswith(("%w", "qw")) and token[-1] in "])":
            return token[3:-1].split(), at + 1
        if token in "[(":
            items, at = self.arguments(at + 1)
            return [value for values in items for value in values], min(at, len(self.tokens) - 3)
        if token in self.names and self.tokens[at + 2] not in (*LISTS, "join", "resolve"):
            return self.names[token], at + 1
        start = at
        while self.tokens[at + 1] == "." and self.tokens[at + 2].isidentifier():
            at += 2
        name, dotted = self.tokens[at], "".join(self.tokens[start : at + 1])
        if dotted in ("process.env.HOME", "Dir.home"):
            return [self.call.world.places.home], at + 1
        if self.tokens[at + 1] != "(" and name != "glob":
            return [UNKNOWN], at + 1
        items, after = self.arguments(at + 1 + (self.tokens[at + 1] == "("))
        at = min(self.closers.get(at + 1, after - 1) + 1, len(self.tokens) - 3)
        if name == "require" and self.tokens[at] == ".":
            return self.term(at + 1)
        return self.result(name, items), at

    def result(self, name: str, items: list[list[str]]) -> list[str]:
        call = self.call
        if name in ("homedir", "cwd", "tmpdir"):
            places = call.world.places
            return [{"homedir": places.home, "cwd": ".", "tmpdir": places.temps[0]}[name]]
        if name in ("mkdtempSync", "mkdtemp", "mktmpdir"):
            call.make_folder(folder := f"{call.world.places.temps[0]}/new")
            return [folder]
        if name in ("join", "resolve") and items:
            return _combined(items, lambda row: posixpath.join(*row))
        if name in ("raw", "sql", "text") and items:
            return items[0]
        if name in LISTS and items and items[0] and UNKNOWN not in items[0][0]:
            if name.startswith("glob"):
                return deep_matches(call.shell, items[0][0])
            call.world.among.add(call.path(items[0][0]))
            node = call.node(items[0][0])
            return [child for child, _ in node.entries()] if node else []
        return [UNKNOWN]

    def string(self, token: str) -> list[str]:
        text = unescape(token[1:-1])
        if token[0] == "'" or (token[0] == '"' and self.call.name == "javascript"):
            return [text]
        plain, *rest = re.split(_SLOT, text)
        parts = [[plain]]
        for braced, bare, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            parts += [self.names.get(bare or braced[1:-1], [UNKNOWN]), [after]]
        return _combined(parts, "".join)
