"""Whether two short texts are about the same thing, judged by their words."""

import re

ALREADY_SAID = 0.7  # the share of a piece of advice's words that one passage holds

_WORD = re.compile(r"[^\W_]+")
_POLITE = frozenset(_WORD.findall("a an the please pls again also just remember and to"))
_COMMON = _POLITE.union(
    _WORD.findall(
        "all always any are as at be by can consider do don for from has have if in into is it its "
        "of on or s should so t that them then these they this try when with you your"
    )
)
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")


def gist(text: str) -> str:
    """The same for texts that differ only in case, punctuation, order and small courtesies."""
    return " ".join(sorted(set(_WORD.findall(text.casefold())) - _POLITE))


def words(text: str) -> frozenset[str]:
    found = set(_WORD.findall(text.casefold())) - _COMMON
    return frozenset(_ENDING.sub("", word) for word in found)


def is_within(advice: frozenset[str], passage: frozenset[str]) -> bool:
    return len(advice) > 1 and len(advice & passage) >= ALREADY_SAID * len(advice)
