"""JSON with comments and trailing commas. They are blanked out, so every position holds."""

import re

_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*(?s:.*?)(?:\*/|(\Z))")
_LAST_COMMA = re.compile(rf"{_STRING}|([\[{{]\s*+,)|,(?=\s*+[\]}}])")


def strict(text: str) -> str:
    return _LAST_COMMA.sub(_spaces, without_comments(text))


def without_comments(text: str) -> str:
    return _COMMENT.sub(_spaces, text)


def _spaces(found: re.Match[str]) -> str:
    """A group is a string, or a mistake, and stays."""
    return found[0] if found.lastindex else re.sub(r"[^\n]", " ", found[0])
