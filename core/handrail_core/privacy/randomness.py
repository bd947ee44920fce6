"""Keys that nothing announces: long runs of characters that no one would have typed as words."""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

SHORTEST = 20


def classes(members: dict[str, str], other: str = ".") -> bytes:
    """For `bytes.translate`. Searching its result for a constant is much faster than a pattern."""
    named = {ord(member): ord(name) for name, some in members.items() for member in some}
    return bytes(named.get(byte, ord(other)) for byte in range(256))


_TRIGGER = b"a" * 12
_CLASSES = classes({"a": ascii_letters + digits}, other=" ")
_JOINED = classes({"a": ascii_letters + digits + "+/_-"}, other=" ")
# Compiled on first use, since a hook starts afresh and rarely needs them.
_WORD = rb"[A-Z]?[a-z]{3,}"
_UNSAYABLE = rb"(?i)[^aeiouy]{5}|^[^aeiouy]+$|[jq][^aeiou]|[^aeiouns-]j|[^aeiou]x[^aeiou]"
_SWITCH = rb"[A-Za-z]\d"
_HEX = rb"[0-9a-fA-F]+"
_NAMED_DIGEST = rb"(?i)(?:md5|sha\d*|hash|sum|digest|etag|id|trace|commit|integrity)\b"
_VARIABLE = rb"(?<!REF)(?<!REV)(?<=[A-Z])=[\"']?$"
_GIT_ID = 40
_JOINERS = "._-/:=,()[]\\"

# The letters that often follow each one in words, and in programmers' short forms of them.
_FOLLOWERS = """a:bcdgiklmnprstuvxy b:aeilorsu c:acefhiklmorstuy d:abdeilorsu
    e:abcdefgilmnopqrstvwxy f:aefgilorstu g:aehilnorsu h:aeiort i:abcdefglmnoprstvxz j:os k:eis
    l:adeilostuy m:abdeimopsu n:acdefgiklnopstuv o:abcdfgiklmnoprstuvw p:aehiloprstuy q:u
    r:acdegiklmnoprstuy s:acehiklmopstuy t:acdefhilmnoprstuxy u:abcefgilmnprst v:aei w:aceinors
    x:cpt y:nps z:e"""
_USUAL_PAIRS = {row[0] + letter for row in _FOLLOWERS.split() for letter in row[2:]}
_KINDS = classes({"a": ascii_lowercase, "A": ascii_uppercase, "0": digits, ".": _JOINERS}, "!")
# How much one kind of character after another speaks for chance and against code. They are doubled
# log odds, from a logistic regression of generated passwords against the words of source code.
_ODDS = {
    "a": {"a": 1, "A": 4, "0": 2, ".": -1, "!": 2},
    "A": {"a": 3, "A": 1, "0": 1, ".": -2, "!": 2},
    "0": {"a": 2, "A": 3, "0": -4, ".": -2, "!": 4},
    ".": {"a": 0, "A": 0, "0": -2, ".": 0, "!": -1},
    "!": {"a": 3, "A": 3, "0": 4, ".": 0, "!": 1},
}
_ODDS_IF_USUAL = {"aa": -3, "Aa": -1, "AA": -2, "aA": 4}


def random_runs(text: bytes) -> list[tuple[int, int]]:
    """The start and end of each. `text` has a byte for each character."""
    marks = text.translate(_CLASSES)
    return list(_runs(text, marks)) if _TRIGGER in marks else []


def spelled_share(run: bytes) -> float:
    """How much of it is in words that could be said."""
    words = (word for word in re.findall(_WORD, run) if not re.search(_UNSAYABLE, word))
    return sum(map(len, words)) / len(run)


def disorder(word: str) -> int:
    """Above zero if chance explains its spelling better than a name or an expression does."""
    return sum(map(_odds, word, word[1:]))


@lru_cache(10_000)
def _odds(first: str, second: str) -> int:
    pair = (first + second).encode("ascii", "replace")
    kinds, is_usual = pair.translate(_KINDS).decode(), pair.lower().decode() in _USUAL_PAIRS
    return _ODDS_IF_USUAL[kinds] if is_usual else _ODDS[kinds[0]][kinds[1]]


def _runs(text: bytes, marks: bytes) -> Iterator[tuple[int, int]]:
    at = marks.find(_TRIGGER)
    joined, judged = text.translate(_JOINED) + b" ", 0
    marks += b" "
    while at >= 0:
        end = marks.find(b" ", at)
        if at >= judged:  # base64 is cut into runs by its own punctuation
            start, judged = joined.rfind(b" ", 0, at) + 1, joined.find(b" ", at)
            if _is_mixed(text[start:judged]):
                yield start, judged
                end = judged
        if end - at >= SHORTEST and _is_random(text[at:end], text[max(0, at - 24) : at]):
            yield at, end
        at = marks.find(_TRIGGER, end)


def _is_random(run: bytes, before: bytes) -> bool:
    if re.fullmatch(_HEX, run):
        is_digest = re.search(_NAMED_DIGEST, before) or (
            len(run) == _GIT_ID and not re.search(_VARIABLE, before)
        )
        return len(run) >= 32 and bool(re.search(_SWITCH, run)) and not is_digest
    switches = len(re.findall(_SWITCH, run[:200]))
    if run.islower() or run.isupper():
        return switches >= 3
    if switches >= 6:
        return True
    return _is_mixed(run)


def _is_mixed(run: bytes) -> bool:
    """Both cases, with little of it spelling words as names in camelCase do."""
    run = run[:200]
    capitals = run.translate(_KINDS).count(b"A")
    if len(run) < SHORTEST or not capitals / len(run) > 0.15 or run.isupper():
        return False
    return spelled_share(run) < (0.3 if run.isalpha() else 0.45)
