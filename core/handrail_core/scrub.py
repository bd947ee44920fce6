"""Removes secrets from text before it is stored, logged or sent.

A scanner avoids false alarms; this leans the other way. One pass finds every cue word, and a
pattern is tried only where its cue stands. None may scan far and then fail, so time stays linear.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

SHORTEST_EXACT_VALUE = 6

_COLOUR_CODE = re.compile(r"\x1b\[[0-?]*+[ -/]*+[@-~]")
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
    r"\ud800-\udfff\U000e0000-\U000e007f]"
)
_PREFIXES = (
    *("sk-", "sk_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
    *("github_pat_", "glpat-", "glrt-", "xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-"),
    *("gsk_", "xai-", "hf_", "npm_", "pypi-", "dop_v1_", "doo_v1_", "shpat_", "shpss_", "r8_"),
    *("pplx-", "nvapi-", "tvly-", "lin_api_", "ntn_", "sbp_", "sb_secret_", "dckr_pat_", "vck_"),
    *("glsa_", "sntrys_", "tskey-", "hvs.", "ya29.", "SG.", "dp.pt.", "dp.st.", "AIza", "AKIA"),
    *("ASIA", "GOCSPX-", "AGE-SECRET-KEY-", "ATATT", "PMAK-", "figd_", "pscale_", "dapi"),
)
_NAMES = ("key", "token", "secret", "pass", "pwd", "credential", "auth", "cookie", "signature")
# An argument or a value: quoted, or up to the next separator. A `$VARIABLE` is no secret.
_VALUE = (
    r"""(?![\\"']{0,2}(?:\[redacted |\$[{(A-Z_]|\{env:))"""
    r"""(?P<secret>\\?"[^"\n]{1,4096}+"|'[^'\n]{1,4096}+'|["']?[^\s"'`]++)"""
)
_PLAIN_VALUE = r"(?!(?:true|false|null|none|nil|str|string|int|bool)\b[\s,;)]|[=>{\[(]\s)"


class _Shape(NamedTuple):
    label: str
    cues: tuple[str, ...]  # in lower case; the pattern is matched from the start of each
    pattern: str  # its group `secret` is replaced


_SHAPES = (
    _Shape(
        "private key",
        ("-----begin ",),
        r"(?s)(?P<secret>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY.*?(?:-----END [^-]{0,50}-----|\Z))",
    ),
    _Shape("token", ("eyj",), r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w.-]{8,}+)"),
    _Shape(
        "key",
        tuple(prefix.lower() for prefix in _PREFIXES),
        rf"(?<![A-Za-z0-9])(?P<secret>(?:{'|'.join(map(re.escape, _PREFIXES))})"
        r"[\w-]{16,}+(?:[.+/=]++[\w-]++)*+=*+)",
    ),
    _Shape(
        "token",
        ("authorization",),
        r"(?i)authorization[\\\"']{0,2}[ \t]{0,9}[:=][ \t]{0,9}[\\\"']{0,2}"
        rf"(?:(?:bearer|basic|token|bot|digest)[ \t]{{1,9}})?+{_VALUE}",
    ),
    _Shape(
        "token",
        ("bearer", "basic"),
        r"\b(?i:bearer|basic)[ \t]{1,9}(?P<secret>(?![A-Z]?[a-z-]{1,20}\b)[\w.~+/=-]{8,}+)",
    ),
    _Shape("password", ("://",), r"://[^\s:/@]{0,256}+:(?!\$)(?P<secret>[^\s/]{1,512})@"),
    _Shape(
        "token",
        ("hooks.slack.com/", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/\w{1,20}|/api/webhooks)/(?P<secret>[\w/-]{20,}+)",
    ),
    _Shape(
        "password",
        ("mysql", "mariadb", "sshpass", "redis-cli", "login", "mongo"),
        r"(?:(?:mysql|mariadb)[^\n|;]{0,200}? -p(?! )|redis-cli[^\n|;]{0,200}? -a "
        rf"|(?:sshpass|login|mongo)[^\n|;]{{0,200}}? -p ){_VALUE}",
    ),
    _Shape("password", (" -u ", " --user"), rf" (?:-u |--user[ =])[^\s:]{{0,128}}+:(?!//){_VALUE}"),
    _Shape(
        "secret",
        ("--",),
        rf"(?i)--[a-z-]{{0,20}}(?:password|passwd|passphrase|token|secret|api-?key) (?!-){_VALUE}",
    ),
    _Shape(
        "secret",
        _NAMES,
        r"(?i)(?:key|token(?!s|iz)|secret|pass(?:w(?:or)?d|phrase|\b)|pwd|credential|auth\b"
        r"|cookie|signature)[\w-]{0,40}+[\\\"'\]]{0,3}+[ \t]{0,40}+(?::=|=>|=(?!=)|:(?!:))"
        rf"[ \t]{{0,40}}+{_PLAIN_VALUE}{_VALUE}",
    ),
    _Shape(
        "password",
        ("password", "passphrase", "passcode", "api key is", "secret is", "token is"),
        r"(?i)\b(?:pass(?:word|phrase|code)(?: (?:for|of|to|on)(?: \S{1,60}){1,5}?)? (?:is|was)"
        r"|(?:api key|secret|token) is(?=:? \S{0,60}\d)|password to)"
        rf":? (?!(?:not|the|an?|in|too|wrong|missing|required|invalid|incorrect)\b){_VALUE}",
    ),
)


_CUES = [(cue, shape) for shape in _SHAPES for cue in shape.cues]
_FINDER = BytesAhoCorasick([cue.encode() for cue, _ in _CUES], implementation=Implementation.DFA)
_compiled = cache(re.compile)  # most patterns are never needed, and a hook starts afresh


def scrub(text: str, exact: Iterable[str] = ()) -> str:
    """Replace each secret with a placeholder that names its kind. `exact` adds known values."""
    text = _INVISIBLE.sub("", _COLOUR_CODE.sub("", text))  # first: one can split a key
    for value in sorted(exact, key=len, reverse=True):
        if len(value) >= SHORTEST_EXACT_VALUE:
            text = text.replace(value, "[redacted key]")
    pieces, done = [], 0
    for start, end, label in sorted(_secrets(text)):
        if start >= done:
            pieces += [text[done:start], f"[redacted {label}]"]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def clip(text: str, limit: int) -> str:
    """Shorten to `limit` characters, keeping the start and the end. Scrub before clipping."""
    if len(text) <= limit:
        return text
    tail = (limit - 1) // 3
    return f"{text[: limit - 1 - tail]}…{text[len(text) - tail :]}"


def _secrets(text: str) -> Iterator[tuple[int, int, str]]:
    lowered = text.encode("ascii", "replace").lower()  # a byte for each character
    covered: dict[str, int] = {}
    for index, start, _end in _FINDER.find_matches_as_indexes(lowered, overlapping=True):
        label, _, pattern = _CUES[index][1]
        if start >= covered.get(pattern, 0) and (match := _compiled(pattern).match(text, start)):
            covered[pattern] = match.end()
            yield *match.span("secret"), label
