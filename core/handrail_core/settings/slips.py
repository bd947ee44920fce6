"""What people write that TOML refuses or misreads, though its meaning is plain."""

import re

_WINDOWS_PATH = r'"(?:[A-Za-z]:|~)\\(?!\\)[^"\n]*+"'
_LONG_STRING = r"""(?P<quotes>"{3}|'{3})(?s:.*?)(?:(?P=quotes)|\Z)"""
_STRING_OR_COMMENT = r""""(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|#[^\n]*+"""
_TOKEN = re.compile(
    f"(?P<windows_path>{_WINDOWS_PATH})|{_LONG_STRING}|{_STRING_OR_COMMENT}"
    r"|(?P<switch>(?i:\b(?:true|false)\b))|(?P<space>\xa0)"
)


def mended(text: str) -> str:
    """Other strings, comments and the numbers of lines stay as they are."""
    return _TOKEN.sub(_mend, re.sub(r"\r(?!\n)", "\n", text))


def _mend(token: re.Match[str]) -> str:
    if token["windows_path"]:  # "D:\temp\bank" would hold a tab and a backspace
        return re.sub(r"\\+", r"\\\\", token[0])
    return token[0].lower() if token["switch"] else " " if token["space"] else token[0]
