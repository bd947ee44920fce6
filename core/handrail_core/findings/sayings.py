"""Whether two pieces of advice are the same one.

Opposites share nearly all their words, so a count of shared words cannot tell. In doubt they
differ: advice that is shown twice costs a click, and advice that is wrongly hidden is lost.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_WORDS_PER_ADDITION = 8  # one word may be added, and another for each so many
_NOT = "!"  # before a word that is denied
_WORD = re.compile(r"[^\W_]+")
_CLAUSE_END = re.compile(r"[,;:!?()—]|\.(?!\w)|\bbut\b")
_CONTRACTION = re.compile(r"n['’]t\b")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FILLER = _set(
    "a an the please again also just remember always all any each every be is are do can should "
    "consider try it its s that this these them they you your have has"
)
_LINKS = _set("and as at by for from if in into of on or so then to when with")
_DENIALS = _set("no not never dont cannot avoid stop without instead rather skip drop remove")
_LATE_DENIALS = _set("off disable disabled false")  # these deny their whole clause
_QUALIFIERS = _set(
    "only except unless until before after first last more less fewer most least high low higher "
    "lower long short longer shorter large small larger smaller rarely seldom"
)
_SYNONYMS = {
    **dict.fromkeys(_set("using prefer choose pick"), "use"),
    **dict.fromkeys(_set("mention specify state"), "name"),
    **dict.fromkeys(_set("running execute"), "run"),
}


class Saying(NamedTuple):
    order: tuple[str, ...]  # its words, with the links between them
    words: frozenset[str]


@lru_cache(4096)
def read(text: str) -> Saying:
    clauses = _CLAUSE_END.split(_CONTRACTION.sub(" not", text.casefold()))
    order = tuple(word for clause in clauses for word in _stems(_WORD.findall(clause)))
    return Saying(order, frozenset(order) - _LINKS)


def are_same(one: Saying, other: Saying) -> bool:
    """One may add a little to the other. A word that is replaced, denied or moved changes it."""
    if one.words <= other.words:
        short, added = one.words, other.words - one.words
    elif other.words <= one.words:
        short, added = other.words, one.words - other.words
    else:
        return False
    if not short or len(added) > (len(short) > 2) + len(short) // _WORDS_PER_ADDITION:
        return False
    is_qualified = any(word in _QUALIFIERS or word.startswith(_NOT) for word in added)
    return not is_qualified and not _are_swapped(one, other)


def is_said_in(advice: Saying, passage: Saying) -> bool:
    if len(advice.words) < 2 or len(advice.words & passage.words) < 2:
        return False
    is_quoted = f" {' '.join(advice.order)} " in f" {' '.join(passage.order)} "
    return is_quoted or are_same(advice, passage)


def _stems(clause: list[str]) -> Iterator[str]:
    is_denied = not _LATE_DENIALS.isdisjoint(clause)
    for word in clause:
        if word in _DENIALS:
            is_denied = not is_denied
            yield _NOT
        elif word in _LINKS:
            yield word
        elif word not in _FILLER and word not in _LATE_DENIALS:
            stem = word if word in _QUALIFIERS else _ENDING.sub("", _SYNONYMS.get(word, word))
            yield _NOT * is_denied + stem


def _are_swapped(one: Saying, other: Saying) -> bool:
    """Two words trade places around a third, as in "lint before test" and "test before lint"."""
    for pivot in set(one.order) & set(other.order):
        (before, after), (its_before, its_after) = (_sides(each, pivot) for each in (one, other))
        if before & its_after and after & its_before:
            return True
    return False


def _sides(saying: Saying, pivot: str) -> tuple[frozenset[str], frozenset[str]]:
    before = saying.words.intersection(saying.order[: saying.order.index(pivot)])
    return before, saying.words - before - {pivot}
