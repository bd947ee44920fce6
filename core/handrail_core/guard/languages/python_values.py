"""The values that Python code is followed with, and what can be worked out from them alone."""

import ast
import posixpath
import re
import shlex
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, NamedTuple

from handrail_core.guard.model.disk import Node
from handrail_core.guard.model.stream import UNKNOWN, Stream
from handrail_core.guard.programs.filters import regex

LONGEST = 5000  # of a text or a list
_LONGEST_SEARCHED = 300  # a search cannot be interrupted
_TEXT_METHODS = (
    "endswith startswith lower strip rstrip lstrip split rsplit replace splitlines removeprefix "
    "removesuffix"
)
_ORDERS: dict[type[ast.cmpop], tuple[int, ...]] = {
    ast.Lt: (-1,),
    ast.Eq: (0,),
    ast.Gt: (1,),
    ast.LtE: (-1, 0),
    ast.NotEq: (-1, 1),
    ast.GtE: (0, 1),
}


class Name(NamedTuple):
    """A module or a function that is known by its dotted name."""

    dotted: str


class PathText(str):
    """A `pathlib.Path`."""


class Content(str):
    """Unknown text that carries what some files hold."""

    holds: list[Node]


class File(NamedTuple):
    """One that is open for writing. It is an edit of what was read only once it is written to."""

    stream: Stream
    edits: set[str]

    def write(self, value: Any) -> None:
        self.stream.write(text_of(value))
        self.stream.holds += value.holds if isinstance(value, Content) else []
        self.stream.derived |= self.edits


class Reader:
    def __init__(self, path: str) -> None:
        self.path = path
        self.emptied: File | None = None  # after `truncate(0)`


class Archive(NamedTuple):
    stream: Stream


class Pattern(NamedTuple):
    source: str


def text_of(value: Any) -> str:
    return str(value) if isinstance(value, str | int) else UNKNOWN


def joined(parts: list[Any]) -> str:
    text = "".join(map(text_of, parts))
    holds = [node for part in parts if isinstance(part, Content) for node in part.holds]
    return content(holds[:LONGEST]) if holds else text


def content(holds: list[Node]) -> Content:
    found = Content(UNKNOWN)
    found.holds = holds
    return found


def compute(function: Callable[..., Any], args: list[Any]) -> Any:
    if any(isinstance(arg, str) and (UNKNOWN in arg or len(arg) > LONGEST) for arg in args):
        return UNKNOWN
    try:
        result = function(*(tuple(arg) if isinstance(arg, list) else arg for arg in args))
    except (TypeError, ValueError, AttributeError):
        return UNKNOWN
    return list(result) if type(result) is tuple else result


def _search(how: str, source: str, text: str) -> Any:
    pattern = regex(source, extended=True)
    return (
        bool(getattr(pattern, how)(text)) if pattern and len(text) <= _LONGEST_SEARCHED else UNKNOWN
    )


def text_method(owner: str, name: str, args: list[Any]) -> Any:
    if isinstance(owner, Content) and name in ("replace", "strip", "rstrip", "splitlines"):
        return owner
    if name == "join" and args and isinstance(args[0], Content):
        return args[0]
    if name == "format":
        return _filled(owner, r"\{[^{}]*\}", args)
    return compute(getattr(str, name), [owner, *args]) if name in _TEXT_METHODS.split() else UNKNOWN


def _filled(layout: str, slot: str, values: list[Any]) -> str:
    rest = map(text_of, values)
    return re.sub(slot, lambda _: next(rest, UNKNOWN), layout) if len(layout) < LONGEST else UNKNOWN


def combine(left: Any, operator: ast.operator, right: Any) -> Any:
    if isinstance(operator, ast.Div):
        return PathText(posixpath.join(text_of(left), text_of(right)))
    if isinstance(operator, ast.Add) and isinstance(left, list) and isinstance(right, list):
        return (left + right)[:LONGEST]
    if isinstance(operator, ast.Add) and isinstance(left, str) and len(left) < LONGEST:
        return joined([left, right])
    if isinstance(operator, ast.Mod) and isinstance(left, str):
        return _filled(left, r"%[sd]", right if isinstance(right, list) else [right])
    return UNKNOWN


def compare(left: Any, operator: ast.cmpop, right: Any) -> Any:
    if isinstance(left, int) and isinstance(right, int) and type(operator) in _ORDERS:
        return (left > right) - (left < right) in _ORDERS[type(operator)]
    sides = [left, *(right if isinstance(right, list) else [right])]
    if not all(isinstance(side, str) and UNKNOWN not in side for side in sides):
        return UNKNOWN
    if isinstance(operator, ast.Eq | ast.NotEq):
        return (left == right) == isinstance(operator, ast.Eq)
    if isinstance(operator, ast.In | ast.NotIn):
        return (left in right) == isinstance(operator, ast.In)
    return UNKNOWN


# Functions whose result is worked out by calling the real thing.
PURE: dict[str, Callable[..., Any]] = {
    "os.path.dirname": posixpath.dirname,
    "os.path.basename": posixpath.basename,
    "os.path.split": posixpath.split,
    "os.path.splitext": posixpath.splitext,
    "fnmatch.fnmatch": fnmatchcase,
    "shlex.split": shlex.split,
    "re.compile": Pattern,
    "re.match": partial(_search, "match"),
    "re.search": partial(_search, "search"),
    "re.fullmatch": partial(_search, "fullmatch"),
}
