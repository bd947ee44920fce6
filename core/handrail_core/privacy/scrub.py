"""Removes secrets from text before it is stored, logged or sent.

A scanner avoids false alarms; this leans the other way. It looks for exact values, for the shapes
in which secrets are written, and for random runs of characters. Time is linear in the text.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from zlib import crc32

from handrail_core.privacy import codes, columns, commands, passwords
from handrail_core.privacy import exact as exact_values
from handrail_core.privacy.exact import places_of
from handrail_core.privacy.finder import Finder
from handrail_core.privacy.randomness import random_runs
from handrail_core.privacy.shapes import GATES, SHAPES, Shape
from handrail_core.settings.known_secrets import SHORTEST

PLACEHOLDER = "[redacted "  # how each one begins

_INVISIBLE = (
    r"\x1b\[[0-?]*+[ -/]*+[@-~]"
    r"|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
    r"\ud800-\udfff\U000e0000-\U000e007f]"
)
_FULL_WIDTH = {code + 0xFEE0: code for code in range(33, 127)} | {0x3000: 32}
_SEPARATOR = r"([/\\])"
_ORDINARY = bytes([9, 10, 13, *range(32, 127)])
_ROLE_MARKER = (
    r"(?i)<(?=[|｜][\w ▁]{1,30}[|｜]>|</?SYS>>|/?(?:start|end)_of_turn>|/?system[\w-]{0,20}>)"
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT)\])|`(?=``(?:system|assistant|user))"
    r"|#(?=## (?:System|User|Assistant):)|(?-i:S(?=YSTEM:)|A(?=SSISTANT:))"
)

_Found = tuple[int, int, str]
_Reader = Callable[[str, list[int]], Iterator[tuple[int, int]]]

# Each reads a structure. It is called only if one of its cues is there, and is told where.
_STRUCTURES: dict[_Reader, tuple[str, ...]] = {
    columns.in_tables: columns.CUES,
    columns.in_inserts: ("into",),
    columns.in_dumps: ("copy ",),
    commands.places: commands.CUES,
    codes.announced: codes.CUES,
}
# These need no cue. They get the text, and a byte for each of its characters.
_SPELLINGS = (
    (passwords.places, "password"),
    (codes.numbers, "number"),
    (codes.keys, "key"),
    (codes.seed_phrases, "password"),
)
_SHAPES: dict[str, list[Shape]] = {}
for _shape in SHAPES:
    for _cue in _shape.cues:
        _SHAPES.setdefault(_cue, []).append(_shape)
_READERS: dict[str, list[_Reader]] = {}
for _reader, _cues in _STRUCTURES.items():
    for _cue in _cues:
        _READERS.setdefault(_cue, []).append(_reader)
_CUES = [cue for cue in _SHAPES | _READERS if cue.isascii()]
_OTHER_CUES = [cue for cue in _SHAPES | _READERS if not cue.isascii()]
_FINDER = Finder([cue.encode() for cue in _CUES])
_compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)  # a hook needs few of them


def scrub(text: str, exact: Iterable[str] = ()) -> str:
    """Replace each secret with a placeholder that names its kind. `exact` adds known values."""
    return _scrub(text, exact, is_name=False)


def scrub_for_model(text: str, exact: Iterable[str] = ()) -> str:
    """Also breaks the markers by which a chat template tells one speaker from the next."""
    return _compiled(_ROLE_MARKER).sub("\\g<0>\u200b", scrub(text, exact))


def scrub_folder(path: str) -> str:
    """A project's stored name. It tells one folder from another, and a folder from its parent."""
    return _scrub_folder(path, exact_values.current())


def visible(text: str) -> str:
    return _compiled(_INVISIBLE).sub("", text)


def clip(text: str, limit: int) -> str:
    """Shorten to `limit` characters, keeping the start and the end. Scrub before clipping."""
    if len(text) <= limit:
        return text
    tail = (limit - 1) // 3
    return f"{text[: limit - 1 - tail]}…{text[len(text) - tail :]}"


def excerpt(text: str, limit: int) -> str:
    """Scrubbed and clipped. Of a huge text, the middle is not even read."""
    return clip(scrub(clip(text, limit + 32_000)), limit)


@lru_cache(4096)
def _scrub_folder(path: str, known: exact_values.Exact) -> str:
    """Name by name, since a whole path can pass for base64, or for a password after its cue."""
    path = path.encode(errors="replace").decode()
    is_across = any(re.search(_SEPARATOR, path[start:end]) for start, end in known.places(path))
    names = [path] if is_across else re.split(_SEPARATOR, path)
    return "".join(_scrub_name(name, known) for name in names)


@lru_cache(4096)
def _scrub_name(name: str, known: exact_values.Exact) -> str:
    if PLACEHOLDER in name and not any(known.places(name)):
        return name
    shown = _scrub(name, (), is_name=True)
    mark = crc32(name.casefold().encode()) & 0xFFFF  # too short to give the secret away
    return f"{shown}~{mark:04x}" if PLACEHOLDER in shown else shown


def _scrub(text: str, exact: Iterable[str], is_name: bool) -> str:
    """A folder's name may be spelled like a password, and a project is known by it."""
    raw, cues = text.encode("utf-8", "surrogatepass"), []
    plain = text  # what is searched, with each character in its place
    if unusual := raw.translate(None, _ORDINARY):
        letters = unusual.decode("utf-8", "surrogatepass")
        if _compiled(_INVISIBLE).search(letters):  # first, since one can split a key
            text = visible(text)
        plain = text.translate(_FULL_WIDTH) if _compiled("[！-～]").search(letters) else text
        if any(map(str.isalpha, letters)):
            lower = text.replace("İ", "i").lower()  # the one capital that would grow
            cues = [
                (cue, at) for cue in _OTHER_CUES if cue in lower for at, _ in places_of(cue, lower)
            ]
        raw = plain.encode("ascii", "replace")  # a byte for each character
    hits = _FINDER.find(raw.lower())
    cues += [(_CUES[index], at) for index, at, _ in hits]
    found, keys = list(_shaped(plain, cues)) if cues else [], random_runs(raw)
    if any(known := exact_values.current()):
        keys += known.places(text)
    for value in exact:
        keys += places_of(value, text) if len(value) >= SHORTEST else ()
    found += [(*key, "key") for key in keys]
    if not is_name:
        found += _structured(plain, cues) if cues else ()
        found += [(*place, kind) for find, kind in _SPELLINGS for place in find(plain, raw)]
    return _replaced(text, found) if found else text


def _structured(text: str, cues: list[tuple[str, int]]) -> Iterator[_Found]:
    called: dict[_Reader, list[int]] = {}
    for cue, at in cues:
        for reader in _READERS.get(cue, ()):
            called.setdefault(reader, []).append(at)
    for reader, places in called.items():
        yield from ((*place, "secret") for place in reader(text, sorted(places)))


def _shaped(text: str, cues: list[tuple[str, int]]) -> Iterator[_Found]:
    covered: dict[str, range] = {}
    for cue, start in cues:
        if cue not in _SHAPES or text.endswith(PLACEHOLDER, 0, start):
            continue
        if cue in GATES and not _compiled(GATES[cue]).match(text, start + len(cue)):
            continue
        for label, _, pattern, behind in _SHAPES[cue]:
            if start in covered.get(pattern, ()):
                continue
            form = _compiled(pattern)
            if match := (
                form.search(text, max(0, start - behind), start + len(cue))
                if behind
                else form.match(text, start)
            ):
                # Joined to the last, or cues that overlap would each scan the same long value.
                last, first = covered.get(pattern, range(0)), match.start("secret")
                covered[pattern] = range(last.start if first in last else first, match.end())
                yield *match.span("secret"), label


def _replaced(text: str, found: list[_Found]) -> str:
    pieces, done = [], 0
    for start, end, label in sorted(found, key=lambda place: (place[0], -place[1])):
        if start >= done:
            pieces += [text[done:start], f"{PLACEHOLDER}{label}]"]
        done = max(done, end)
    return "".join(pieces) + text[done:]
