"""Blanks out comments and the insides of strings, with no grammar, keeping every offset."""

import re
from functools import cache

from handrail_core.steering.syntax.fault import Fault, line_at

_SLASHES = rb"//[^\n]*|/\*.*?\*/"
_DOUBLE = rb'"(?:[^"\\\n]|\\.)*+"'
_SINGLE = rb"'(?:[^'\\\n]|\\.)*+'"
_LONG_DOUBLE = rb'"(?:[^"\\]|\\.)*+"'
_OPENERS = rb"""/\*|["']"""
_SCRIPT = (
    _SLASHES + rb"|\A\#![^\n]*",
    _DOUBLE + rb"|(?<![\w])" + _SINGLE + rb"|(?<=[a-z])'(?![a-z]{1,2}\s)(?:[^'\\\n]|\\.)*+'",
    rb"""/\*|"|(?<!\w)'""",
)
# Each language's comments, its strings, and what opens one of them that never ends.
_TOKENS = {
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "tsx": _SCRIPT,
    "go": (_SLASHES, rb"`[^`]*`|" + _DOUBLE + b"|" + _SINGLE, _OPENERS + b"|`"),
    "java": (_SLASHES, rb'"""(?:[^\\]|\\.)*?"""|' + _DOUBLE + b"|" + _SINGLE, _OPENERS),
    "c": (
        rb"//(?:\\\n|[^\n])*|/\*.*?\*/",
        rb'R"(?P<tag>[^\s()\\"]{0,16})\(.*?\)(?P=tag)"|'
        + _DOUBLE
        + rb"|(?:(?<![0-9a-fA-F])|(?<=u8)|(?<=case))"
        + _SINGLE,
        rb"/\*",  # a lone quote may stand in a directive or a skipped branch
    ),
    "rust": (
        rb"//[^\n]*|/\*(?:/\*.*?\*/|.)*?\*/",
        rb'\b[bc]?r(?P<tag>\#*)".*?"(?P=tag)|'
        + _LONG_DOUBLE
        + rb"|'(?:[^'\\\n]|[\x80-\xff]{2,4}|\\.[^'\n]{0,8})'",
        rb'/\*|"',
    ),
    "php": (
        rb"(?:\A|\?>).*?(?:<\?(?:php|=)?(?!xml)|\Z)|(?://|\#(?!\[))(?:(?!\?>)[^\n])*|/\*.*?\*/"
        rb"|__halt_compiler\(.*",
        rb"""<<<[ \t]*["']?(?P<tag>\w+)["']?\n(?:.*?\n)??[ \t]*(?P=tag)\b"""
        rb"""|"(?:\{\$[^{}\n]*\}|[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*`""",
        _OPENERS,
    ),
    "lua": (
        rb"--\[(?P<level>=*)\[.*?\](?P=level)\]|--[^\n]*|\A\#[^\n]*",
        rb"""\[(?P<tag>=*)\[.*?\](?P=tag)\]|`[^`\n]*`"""
        rb"""|(?P<quote>["'])(?:\\z\s*|\\.|(?!(?P=quote))[^\\\n])*+(?P=quote)""",
        rb"""["']|\[=*\[""",
    ),
}
LANGUAGES = frozenset(_TOKENS)

_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_ZEROS = _BLANKS.replace(b" ", b"0")
_TEMPLATE_TEXT = re.compile(rb"(?:[^`\\$]|\\.|\$(?!\{))*+(`|\$\{)", re.DOTALL)
_REGEX = re.compile(rb"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/")
_BEFORE_REGEX = re.compile(
    rb"(?:\A|[(,=:\[&|?{;*%~^>]|(?<![\w)\]])!|(?<![+-])[+-]|\}\s*\n"
    rb"|\b(?:return|typeof|case|in|of|void|yield|await|else|throw|default))\s*\Z"
)


def blank(text: bytes) -> bytes:
    return text.translate(_BLANKS)


def code_only(language: str, source: bytes) -> bytes | Fault:
    """Each string becomes a run of zeros. The fault is a string or comment that never ends."""
    code, at = bytearray(source), 0
    braces: list[bytes] = []  # what opened each: a block, or a template's `${`
    while found := _pattern(language).search(source, at):
        start, at, token = found.start(), found.end(), found[0]
        if found["open"]:
            what = "comment" if token == b"/*" else "string"
            return Fault(line_at(source, start), f"unterminated {what}")
        if found["comment"]:
            code[start:at] = blank(token)
        elif found["string"]:
            code[start:at] = token.translate(_ZEROS)
        elif token == b"{":
            braces.append(token)
        elif token == b"/":
            regex = _REGEX.match(source, start)
            if regex and _BEFORE_REGEX.search(code[max(0, start - 200) : start].rstrip(b" ")[-12:]):
                at = regex.end()
                code[start:at] = source[start:at].translate(_ZEROS)
        elif token == b"`" or (braces and braces.pop() == b"${"):
            if not (text := _TEMPLATE_TEXT.match(source, at)):
                return Fault(line_at(source, start), "unterminated template string")
            at = text.end()
            code[start:at] = source[start:at].translate(_ZEROS)
            braces += [text[1]] if text[1] == b"${" else []
    return bytes(code)


@cache
def _pattern(language: str) -> re.Pattern[bytes]:
    tokens = _TOKENS[language]
    pattern = b"(?P<comment>%b)|(?P<string>%b)|(?P<open>%b)" % tokens
    return re.compile(pattern + (b"|[`{}/]" if tokens is _SCRIPT else b""), re.DOTALL)
