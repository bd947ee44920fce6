"""A file's first syntax error, and whether an edit brought it in."""

import codecs
import re
from difflib import SequenceMatcher
from pathlib import PurePath

from handrail_core.steering.syntax import languages
from handrail_core.steering.syntax.fault import Fault, Report

_QUOTED = re.compile(rb""""[^"\n]*"|'[^'\n]*'|(?:^|[ \t])(?:#|//) .*""", re.MULTILINE)
_TEMPLATE = re.compile(
    rb"\{%[-+]?\s*(?:if|for|set|raw|block|macro|include|extends|import|from|load)\b"
    rb"|<%[=-]?\s.{0,200}%>|<%=|(?<![$={])\{\{-? ?[#/$.]?[A-Za-z_][^{}\n,;]{0,200}\}\}(?!\})"
    rb"|@[A-Z][A-Z_]+@"
)
_DATA_TEMPLATE = re.compile(rb"(?<!\$)\{\{-?\s*[#/$.\w]|^---\n(?:.*\n)?---\n", re.MULTILINE)
_PLACEHOLDER = re.compile(rb"\$\{?[A-Za-z_]|%\(\w+\)[sd]")


def examine(path: PurePath, source: bytes, before: bytes | None) -> Report | None:
    """`before` is the text that the edit started from, if there was one."""
    source = _plain(source)
    if not (fault := first_fault(path, source)):
        return None
    before = _plain(before or b"")
    old = first_fault(path, before)
    return Report(fault, not old or _differs(fault, source, old, before))


def first_fault(path: PurePath, source: bytes) -> Fault | None:
    language = languages.of(path, source)
    if not language or not source.strip() or b"\0" in source:
        return None
    try:
        fault = _parse(language, path, source)
    except (RecursionError, MemoryError, UnicodeDecodeError):  # past what can be judged
        return None
    if not fault:
        return None
    fault = fault._replace(line=max(1, min(fault.line, source.rstrip().count(b"\n") + 1)))
    return None if _is_template(language, source, fault) else fault


def _parse(language: str, path: PurePath, source: bytes) -> Fault | None:
    """Each parser is loaded when its first file comes."""
    if language == "python":
        from handrail_core.steering.syntax import python

        return python.check(path, source)
    if language in ("json", "yaml", "toml"):
        from handrail_core.steering.syntax import data

        return data.CHECKS[language](path, source.decode(errors="replace"))
    from handrail_core.steering.syntax import code

    return code.check(language, source)


def _plain(source: bytes) -> bytes:
    return source.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def _is_template(language: str, source: bytes, fault: Fault) -> bool:
    bare = _QUOTED.sub(b"", source)
    if language in ("json", "toml") and _PLACEHOLDER.search(_line(bare, fault)):
        return True
    if language in ("yaml", "toml") and _DATA_TEMPLATE.search(bare):
        return True
    if language == "yaml" and re.search(rb"(?<!\$)\{\{[^}\n]*\"[^}\n]*\}\}", _line(source, fault)):
        return True  # quotes inside a quoted placeholder
    return bool(_TEMPLATE.search(bare))


def _differs(new: Fault, source: bytes, old: Fault, before: bytes) -> bool:
    """In a file that was broken already, only a fault on a line that the edit wrote is new."""
    line, old_line = _line(source, new), _line(before, old)
    if line in map(bytes.strip, before.split(b"\n")):
        return False
    lines = [text.strip() for text in source.split(b"\n")]
    if old_line in lines:
        return new.line <= lines.index(old_line) or _kind(new) != _kind(old)
    return SequenceMatcher(None, line[:200], old_line[:200]).ratio() < 0.6


def _kind(fault: Fault) -> str:
    return re.sub(r"\d+", "", fault.cause)


def _line(source: bytes, fault: Fault) -> bytes:
    return source.split(b"\n")[fault.line - 1].strip()
