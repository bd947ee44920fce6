"""Values that stand under a secret's heading: in a table, in CSV, or in an SQL INSERT."""

import re
from collections.abc import Iterator

from handrail_core.privacy import labels
from handrail_core.privacy.passwords import likeness

CUES = (
    *labels.ENGLISH,
    *labels.ABROAD,
    *labels.SHORT,
    "secret",
    "token",
    "key",
    "pin",
    "cv",
    "cred",
)

_Span = tuple[int, int]

_WIDEST = 2000
_PASSWORD = rf"(?!(?i:pass|clave|parola)$)(?:\w+[ _-]|[a-z]+(?=[A-Z])){{0,2}}{labels.ANY}"
_CERTAIN = rf"(?:{_PASSWORD}|(?i:pin|cv[vc]|(?:api|access|secret)[ _-]?key))(?i:[ _]hash| \(.*\))?"
_POSSIBLE = r"(?i)[\w -]{0,24}(?:secret|token|pass|clave|parola|key|cred(?:ential)?s?)"
_ENDS_CELL = r"\w{1,20}+(?: \w{1,9}| \(.{1,20}\)){0,2}[\"'`*]{0,2} ?(?:[|│┃,;\t<\r\n]|\\n|  )"
_PROSE = r" (?:[^\s|│┃,;<>]++ ){5}|\. [A-Z]"
_HEADING = r"[^\W\d][\w ()./#-]{0,30}|#|"
_DIVIDERS = (r"\|\|(?= )|(?<= )\|\||[|│┃]", r"</t[dh]>\s*<t[dh]>", r"\t", r";", r",", r" {2,}")
_PADDING = r"""(?:\s|["'`]|\*\*|</?t[rdh]>)"""
_LINE_END = r"\r?\n|\\n"
_RULE = r"[\s|:+=─-╿-]+"
_NO_VALUE = (
    r"(?i)\[redacted .*|[\W_]*|yes|no|none|null|n/a|true|false|required|optional|string|text"
    r"|[$:@]\{?[a-z_]+\}?|\$\d|%s|<.*>|\(.*\)|\{.*\}"
)
_INSERT = r"(?i)\binto\s+([\w.\"`\[\]]{1,80})\s*(?:\(([^()]{1,2000})\)\s*)?values\s*(?=\()"
_COPY = r"(?i)copy \S{1,80} \(([^()]{1,2000})\) from stdin;(?=\r?\n)"
_SQL_PART = (
    r"""\s*+(?:(?P<text>'(?:[^'\\]|''|\\.){0,4096}+'|"[^"\n]{0,4096}+")|[(),]|[^\s(),;'"]++)"""
)


def in_tables(text: str, cues: list[int]) -> Iterator[_Span]:
    done = 0
    for at in cues:
        if at < done or not re.compile(_ENDS_CELL).match(text, at):
            continue
        done = _line_end(text, at)[0]
        above, header = ["", *re.split(_LINE_END, text[max(0, at - _WIDEST) : done])][-2:]
        if done == len(text) or len(header) > _WIDEST or above.startswith("|"):
            continue
        header = re.sub(r"""^[^|,;\t]*(?:: |(?:printf|echo(?: -e)?) ["'])""", "", header)
        if re.search(_PROSE, header):
            continue
        for divider in _DIVIDERS:
            if not re.search(divider, header):
                continue
            names = [header[start:end] for start, end in _cells(header, divider)]
            if divider in ",;" and not names[-1]:  # a list in code, that goes on below
                continue
            if any(map(_is_secret, names)) and all(re.fullmatch(_HEADING, one) for one in names):
                found, done = _rows(text, done, divider, names)
                yield from found
                break


def in_inserts(text: str, cues: list[int]) -> Iterator[_Span]:
    done = 0
    for insert in filter(None, (re.compile(_INSERT).match(text, at) for at in cues)):
        names = _names(insert[2] or "")
        holds_people = not insert[2] and re.search("(?i)user|account|admin|login|cred", insert[1])
        done, depth, column = max(done, insert.end()), 0, 0
        while (part := re.compile(_SQL_PART).match(text, done)) and (
            depth or part[0].strip() in "(,"
        ):
            done, mark = part.end(), part[0].strip()
            depth += (mark == "(") - (mark == ")")
            column = 0 if not depth else column + (mark == "," and depth == 1)
            value = mark[1:-1] if part["text"] else mark if mark.isdigit() and depth == 1 else ""
            name = names[column] if column < len(names) else ""
            if _belongs(name, value) or (holds_people and likeness(value)):
                yield done - len(mark), done


def in_dumps(text: str, cues: list[int]) -> Iterator[_Span]:
    """The rows after PostgreSQL's COPY."""
    done = 0
    for at in cues:
        if at >= done and (copy := re.compile(_COPY).match(text, at)):
            found, done = _rows(text, copy.end(), r"\t", _names(copy[1]))
            yield from found


def _names(listed: str) -> list[str]:
    return [name.strip(" \t\r\n\"'`[]\\") for name in listed.split(",")]


def _rows(text: str, at: int, divider: str, names: list[str]) -> tuple[list[_Span], int]:
    """Their secrets, and where the table ends."""
    found = []
    while at < len(text):
        start = _line_end(text, at)[1]
        end = _line_end(text, start)[0]
        if not re.fullmatch(_RULE, line := text[start:end]):
            cells = _cells(line, divider)
            if len(cells) < 2 or (len(cells) != len(names) and divider in ",; {2,}"):
                break
            found += [
                (start + first, start + last)
                for name, (first, last) in zip(names, cells, strict=False)
                if _belongs(name, line[first:last])
            ]
        at = end
    return found, at


def _line_end(text: str, at: int) -> _Span:
    match = re.compile(_LINE_END).search(text, at)
    return match.span() if match else (len(text), len(text))


def _cells(line: str, divider: str) -> list[_Span]:
    """Without their padding, and without the table's own border."""
    cells, start = [], 0
    for match in re.finditer(rf'(?<![^\s,;])"[^"]{{0,200}}+"|\\\||(?P<end>{divider}|\Z)', line):
        if match["end"] is not None:
            cell = line[start : match.start()]
            first = len(cell) - len(re.sub(f"^{_PADDING}+", "", cell))
            last = len(re.sub(f"{_PADDING}{{1,80}}$", "", cell.rstrip()))
            cells.append((start + first, start + max(first, last)))
            start = match.end()
    if divider in (_DIVIDERS[0], _DIVIDERS[-1]):
        cells = [
            cell for at, cell in enumerate(cells) if cell[0] < cell[1] or 0 < at < len(cells) - 1
        ]
    return cells


def _is_secret(name: str) -> bool:
    return len(name) < 40 and bool(re.fullmatch(_CERTAIN, name) or re.fullmatch(_POSSIBLE, name))


def _belongs(name: str, value: str) -> bool:
    """A heading such as "Token" or "Pass" has other meanings, so there the value must tell."""
    if not _is_secret(name) or re.fullmatch(_NO_VALUE, value):
        return False
    if re.fullmatch(_CERTAIN, name):
        return len(value) >= 3
    is_word = re.search("(?i)secret|pass", name) and re.fullmatch(r"[a-z\d]{8,}", value)
    return bool(is_word or likeness(re.split("[/:] ?", value)[-1]) > ("key" in name.lower()))
