"""Proves a slip by mending it: one small, typical change after which the grammar takes the file."""

import re
import time
from bisect import bisect
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import accumulate, chain, islice
from typing import NamedTuple

from tree_sitter import Parser, Tree

from handrail_core.steering.syntax import grammars, masks
from handrail_core.steering.syntax.fault import Fault, indentation, line_at

SEARCH_SECONDS = 0.25
LONGEST_LINE = 400
MOST_ERRORS = 12  # one slip does not cause more

_WITH_SEMICOLONS = ("c", "java", "rust", "php", "perl")
_OPERANDS = {"php": b" $x ", "perl": b" $x "}
_BLOCKS = {
    "ruby": {
        rb"\s*(?:def|class|module|if|unless|case|while|until|for|begin)\b"
        rb"|.*\bdo(?: *\|.*\|)?$": b"end"
    },
    "shell": {
        rb"\s*if\b": b"fi",
        rb"\s*(?:for|while|until)\b": b"done",
        rb"\s*case\b": b"esac",
        rb".*\{$": b"}",
    },
}
_BLOCK_GOES_ON = re.compile(
    rb"\s*(?:(?:end|else|elsif|elif|when|in|rescue|ensure|private|protected|fi|done|esac|then|do)\b"
    rb"|[)}#]|$)"
)
_PAIRS = ((b"(", b")"), (b"[", b"]"), (b"{", b"}"))
_NO_OPERAND = re.compile(
    rb"(?<=[\w)\]\"'] )(?:[-+*/%:]?=|[=!]==?|&&|\|\||[-+*/%<>])(?= *(?:[;,)\]}]|[*/=%] |$))"
    rb"|(?<=[\w)]): *(?=[,;}=)])|\bif *\((?=\))|(?<=[\w)])\.(?=[;)])|^\s*(?:if|while)(?= \{)"
    rb"|\b(?:const|let|var|local|class)(?= +[={])"
)
_DOUBLED = re.compile(
    rb"(?<=,) *,|(?<=\() *,|(?<== )=(?= )|\b([a-z]{2,}) (?=\1\b)|(?<=\w\.)\.(?=\w+\()"
)
_GAP = re.compile(rb"""(\b(?:let|const|var|local) +)?([\w$.]+|[)\]"'])(?= +([\w$]+|["']))""")
_PLAIN_VALUE = re.compile(rb"""\d.*|["']|true|false|string|number|boolean|[iuf]\d+|String""")
_CPP = re.compile(rb"\w::|^\s*(?:namespace|template|class|public:|virtual)\b", re.MULTILINE)
_C_DECLARATION = re.compile(
    rb"\s+(?:int|char|long|float|double|bool|\w+_t) +\**[a-z]\w*(?:\[\w*\])?|\}"
)
_C_STATEMENT = re.compile(
    rb"\s+(?:return\b|break$|continue$|[^=(]*[^=!<>(]=[^=]|(?!(?:if|for|while|switch)\b)[a-z]\w*\(.*\)$)"
)


class Repair(NamedTuple):
    start: int
    end: int
    text: bytes
    cause: str
    blamed: int | None = None  # an offset, where the slip is not at the repair


class Line(NamedTuple):
    start: int
    code: bytes  # with nothing after its last token
    following: bytes  # the next line that holds code

    def insert(self, column: int, text: bytes, cause: str = "") -> Repair:
        at = self.start + column
        return Repair(at, at, text, cause or f"missing '{text.decode().strip()}'")


def find(language: str, source: bytes, code: bytes, tree: Tree) -> Fault | None:
    """`code` is the source with its comments and strings blanked out, where that can be done."""
    if language == "c" and _CPP.search(code):
        return None
    lines = _lines(code)
    if language == "c" and (fault := _c_semicolon(code, lines, tree)):
        return fault
    deadline = time.monotonic() + SEARCH_SECONDS
    suspects = _suspects(lines, tree)
    nearby = chain.from_iterable(_line_repairs(language, line) for line in suspects)
    for repair in chain(_block_repairs(language, lines), nearby, _last_resorts(language, lines)):
        if _mends(language, source, tree, repair):
            at = repair.start if repair.blamed is None else repair.blamed
            return Fault(line_at(source, at), repair.cause)
        if time.monotonic() > deadline:
            break
    return None


def _mends(language: str, source: bytes, tree: Tree, repair: Repair) -> bool:
    mended = source[: repair.start] + repair.text + source[repair.end :]
    new_end = repair.start + len(repair.text)
    points = [
        (text.count(b"\n", 0, at), at - text.rfind(b"\n", 0, at) - 1)
        for text, at in ((source, repair.start), (source, repair.end), (mended, new_end))
    ]
    edited = tree.copy()
    edited.edit(repair.start, repair.end, new_end, *points)
    return not Parser(grammars.grammar(language)).parse(mended, edited).root_node.has_error


def _lines(code: bytes) -> list[Line]:
    texts = code.split(b"\n")
    starts = accumulate((len(text) + 1 for text in texts), initial=0)
    lines, following = [], b""
    for start, text in reversed(list(zip(starts, texts, strict=False))):
        lines.append(Line(start, text.rstrip(), following))
        following = text if text.strip() else following
    return lines[::-1]


def _suspects(lines: list[Line], tree: Tree) -> list[Line]:
    """The lines at the edges of each error first, then those inside."""
    filled = [line for line in lines if line.code]
    starts = [line.start for line in filled]
    spans = [
        (bisect(starts, node.start_byte) - 1, bisect(starts, node.end_byte) - 1)
        for node in islice(grammars.errors(tree), MOST_ERRORS)
    ]
    edges = (row + step for span in spans for row in span for step in (0, -1, -2, 1))
    inside = (row for first, last in spans for row in range(first, last))
    rows = (row for row in dict.fromkeys(chain(edges, inside)) if 0 <= row < len(filled))
    return [filled[row] for row in rows if len(filled[row].code) <= LONGEST_LINE]


def _line_repairs(language: str, line: Line) -> Iterator[Repair]:
    if language not in masks.LANGUAGES:
        yield from _pairing_repairs(line)
    if language == "shell":
        return
    yield from _ending_repairs(language, line)
    if language == "c" and (line.code.lstrip().startswith(b"#")):
        return
    for found in _NO_OPERAND.finditer(line.code):
        if language == "c" and found[0] in b"*<>":  # part of a type that a macro is given
            continue
        cause = f"something is missing after '{found[0].decode().strip()}'"
        yield line.insert(found.end(), _OPERANDS.get(language, b" x "), cause)
    for found in _DOUBLED.finditer(line.code):
        start, end = (line.start + column for column in found.span())
        yield Repair(start, end, b"", f"unexpected '{found[0].decode().strip()}'")
    if language != "c":  # where any word may be a macro
        yield from _word_repairs(language, line)


def _ending_repairs(language: str, line: Line) -> Iterator[Repair]:
    end = len(line.code)
    if language == "lua" and (head := re.match(rb"\s*(if|elseif|for|while)\b", line.code)):
        yield line.insert(end, b" then" if head[1].endswith(b"if") else b" do")
    if language in _WITH_SEMICOLONS and (last := re.search(rb"\breturn [^;{}]*(?= \})", line.code)):
        yield line.insert(last.end(), b";")
    if language == "c":
        if _C_DECLARATION.fullmatch(line.code) and re.match(rb"\s*[a-z}]", line.following):
            yield line.insert(end, b";")
        return
    deeper = indentation(line.following) > indentation(line.code)
    if deeper or not re.search(rb"""(?:[\w)\]}"'?]|\+\+|--)$""", line.code):
        return
    # In Perl, a module may let `catch` or the like follow a block.
    if language in _WITH_SEMICOLONS and not (language == "perl" and line.code.endswith(b"}")):
        yield line.insert(end, b";")
    if language == "go" or indentation(line.following) == indentation(line.code):
        yield line.insert(end, b",")


def _word_repairs(language: str, line: Line) -> Iterator[Repair]:
    keywords = grammars.keywords(language)
    for found in _GAP.finditer(line.code):
        declared, left, right = found.groups()
        # A plain word that the grammar does not know may be a new keyword.
        plain = left.isalpha() and left.islower() and not _PLAIN_VALUE.fullmatch(right)
        in_list = re.match(rb" +\w+[,)\]]", line.code[found.end() :])
        if left.decode() in keywords or right == b"_" or (plain and not (declared or in_list)):
            continue
        for mark in (b",", b" =", b":") if language != "perl" else (b",",):
            yield line.insert(found.end(), mark, "missing ',', ':' or '=' between two terms")
    if unclosed := re.search(rb"\w<[\w ,\[\]]*[\w\]](?= [={]|[;)])", line.code):
        yield line.insert(unclosed.end(), b">")
    for found in re.finditer(rb"(?<![\w$.@])[a-z]{3,}(?= +[\w$\"'({])", line.code):
        if (word := found[0].decode()) not in keywords:
            for keyword in get_close_matches(word, keywords, n=1, cutoff=0.75):
                if abs(len(keyword) - len(word)) > 1:  # no slip of the finger, as `safe` is none
                    continue
                start, end = (line.start + column for column in found.span())
                yield Repair(start, end, keyword.encode(), f"'{word}' should be '{keyword}'")


def _pairing_repairs(line: Line) -> Iterator[Repair]:
    """For the languages whose strings only a full parser can find."""
    text = line.code
    if text.lstrip().startswith(b"#"):
        return
    places = [len(text), *(found.start() for found in re.finditer(rb"\)?;$|\)$| \{$| do\b", text))]
    for quote in (b'"', b"'"):
        if text.count(quote) % 2:
            yield from (line.insert(at, quote, "unterminated string") for at in places)
    for opener, closer in _PAIRS:
        surplus = text.count(opener) - text.count(closer)
        if surplus > 0 and not text.endswith(opener):
            yield from (line.insert(at, closer) for at in places)
        elif surplus < 0:
            at = line.start + text.rindex(closer)
            yield Repair(at, at + 1, b"", f"unmatched '{closer.decode()}'")
    if text.strip() in (b"end", b"fi", b"done"):
        yield Repair(
            line.start, line.start + len(text), b"", f"unexpected '{text.strip().decode()}'"
        )


def _block_repairs(language: str, lines: list[Line]) -> Iterator[Repair]:
    """Closes each block whose indentation ends with no closer."""
    if language in masks.LANGUAGES:
        return
    heads = {rb".*\{$": b"}", rb".*\($": b")", rb".*\[$": b"]"} | _BLOCKS.get(language, {})
    opened: list[tuple[Line, bytes]] = []
    for line in [*(line for line in lines if line.code), lines[-1]]:
        depth, goes_on = indentation(line.code), line.code and _BLOCK_GOES_ON.match(line.code)
        while opened and depth <= (level := indentation(opened[-1][0].code)):
            head, closer = opened[-1]
            if depth == level and line.code.lstrip().startswith(closer):
                opened.pop()
                break
            if goes_on and (depth == level or line.code.lstrip().startswith(b"#")):
                break
            opened.pop()
            cause = f"this block is missing its '{closer.decode()}'"
            text = closer + (b";\n" if language == "perl" else b"\n")
            yield Repair(line.start, line.start, text, cause, head.start)
        if indentation(line.following) > depth:
            closers = (closer for head, closer in heads.items() if re.match(head, line.code))
            opened += [(line, closer) for closer in closers][:1]


def _last_resorts(language: str, lines: list[Line]) -> Iterator[Repair]:
    if language not in masks.LANGUAGES:
        for closer in dict.fromkeys((*_BLOCKS.get(language, {}).values(), b"}")):
            cause = f"the file ends with a '{closer.decode()}' missing"
            yield lines[-1].insert(0, closer + b"\n", cause)


def _c_semicolon(code: bytes, lines: list[Line], tree: Tree) -> Fault | None:
    """Macros leave errors in most C files, so this repair need only mend its own statement."""
    for line in _suspects(lines, tree):
        ended = re.search(rb"(?:[a-z0-9)\]]|\+\+|--)$", line.code)
        whole = line.code.count(b"(") == line.code.count(b")")
        next_one = re.match(rb"\s*(?:[a-z]\w*\b.*[;{)]\s*$|\}\s*$)", line.following)
        level = indentation(line.following) <= indentation(line.code)
        if ended and whole and next_one and level and _C_STATEMENT.match(line.code):
            before = code[: line.start].rstrip()[-1:]
            if before in b";{}" and _in_function(tree, line):
                return Fault(line_at(code, line.start), "missing ';'")
    return None


def _in_function(tree: Tree, line: Line) -> bool:
    at = line.start + indentation(line.code)
    node = tree.root_node.descendant_for_byte_range(at, at + 1)
    while node and node.type not in ("enumerator_list", "initializer_list", "compound_statement"):
        node = node.parent
    return bool(node and node.type == "compound_statement")
