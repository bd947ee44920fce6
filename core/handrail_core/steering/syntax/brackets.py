"""Brackets that do not pair up, in code whose comments and strings are blanked out."""

import re
from collections.abc import Callable

from handrail_core.steering.syntax import masks
from handrail_core.steering.syntax.fault import Fault, indentation, line_at, line_start

_CLOSERS = {
    b"(": b")",
    b"[": b"]",
    b"{": b"}",
    b"repeat": b"until",
    **dict.fromkeys((b"function", b"if", b"do"), b"end"),
}
_BRACKET = re.compile(rb"[()\[\]{}]")
_LUA_BRACKET = re.compile(rb"[()\[\]{}]|\b(?:function|if|do|repeat|end|until)\b")
_LUAU_IF = re.compile(rb"(?:[=(,]|\breturn)[ \t]*if\b")  # an expression, with no `end`
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(\w*)((?:\\\n|[^\n])*)", re.MULTILINE)
_INCLUDE_GUARD = re.compile(rb"\s*#\s*ifndef\s+(\w+)(?=\s*#\s*define\s+\1\b)")
# Part of a function, for another file to include.
_FRAGMENT = re.compile(rb"\A\s*\n(?:\t|\})|\A\t|^(?:switch|case) ", re.MULTILINE)

Token = re.Match[bytes]


def check(language: str, code: bytes) -> Fault | None:
    if language == "c":
        return _check_c(code)
    with_words = language == "lua" and not _LUAU_IF.search(code)
    return _unpaired(code, _LUA_BRACKET if with_words else _BRACKET)


def _unpaired(code: bytes, pattern: re.Pattern[bytes] = _BRACKET) -> Fault | None:
    opened: list[Token] = []
    pairs: list[tuple[Token, Token]] = []
    for token in pattern.finditer(code):
        if token[0] in _CLOSERS:
            opened.append(token)
        elif opened and _CLOSERS[opened[-1][0]] == token[0]:
            pairs.append((opened.pop(), token))
        elif opened and _lacks_closer(code, pattern, opened[-1][0]):
            break
        else:
            return Fault(line_at(code, token.start()), f"unmatched '{token[0].decode()}'")
    if not opened:
        return None
    culprit = _closed_too_far_left(code, opened[-1], pairs) or opened[-1]
    name, closer = culprit[0].decode(), _CLOSERS[culprit[0]].decode()
    return Fault(line_at(code, culprit.start()), f"'{name}' is missing its '{closer}'")


def _lacks_closer(code: bytes, pattern: re.Pattern[bytes], opener: bytes) -> bool:
    tokens, closer = pattern.findall(code), _CLOSERS[opener]
    return sum(_CLOSERS.get(token) == closer for token in tokens) > tokens.count(closer)


def _closed_too_far_left(
    code: bytes, left: Token, pairs: list[tuple[Token, Token]]
) -> Token | None:
    """An inner block that lacks its closer takes the outer one's, which the indentation shows."""
    for opener, closer in pairs:
        if opener.start() > left.start() and _CLOSERS[left[0]] == closer[0]:
            head = code[line_start(code, opener.start()) : opener.end()]
            tail = code[line_start(code, closer.start()) : closer.start()]
            continued = head.count(b")") > head.count(b"(")
            if not tail.strip() and len(tail) < indentation(head) and not continued:
                return opener
    return None


def _check_c(code: bytes) -> Fault | None:
    """Branches of `#if` may each open a bracket, so one choice of them that pairs up is enough."""
    macros = (found[2] for found in _DIRECTIVE.finditer(code) if found[1] == b"define")
    if any(map(_unpaired, macros)) or _FRAGMENT.search(_DIRECTIVE.sub(b"", code)):
        return None
    if guard := _INCLUDE_GUARD.match(code):  # no branch, since it is always taken
        code = masks.blank(guard[0]) + code[guard.end() :]
    choices: list[Callable[[int, bytes], bool]] = [
        lambda branch, condition: branch == (condition == b"0"),
        lambda branch, condition: branch == 1,
        lambda branch, condition: True,
    ]
    variants = (_preprocessed(code, choice) for choice in choices)
    faults = [_lone_quote(variant) or _unpaired(variant) for variant in variants]
    return faults[0] if all(faults) else None


def _lone_quote(code: bytes) -> Fault | None:
    at = code.find(b'"')
    return None if at < 0 else Fault(line_at(code, at), "unterminated string")


def _preprocessed(code: bytes, taken: Callable[[int, bytes], bool]) -> bytes:
    parts, at = [], 0
    nesting: list[tuple[int, bytes]] = []  # each open `#if`: its current branch, its condition
    for found in _DIRECTIVE.finditer(code):
        text = code[at : found.start()]
        parts += [text if all(taken(*level) for level in nesting) else masks.blank(text)]
        parts += [masks.blank(found[0])]
        at = found.end()
        if found[1].startswith(b"if"):
            nesting.append((0, found[2].strip()))
        elif nesting and found[1].startswith(b"el"):
            nesting[-1] = (nesting[-1][0] + 1, nesting[-1][1])
        elif nesting and found[1] == b"endif":
            nesting.pop()
    return b"".join([*parts, code[at:]])
