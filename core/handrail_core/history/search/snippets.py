"""The stretch of a passage that shows most of the words sought, with their places."""

import re
import unicodedata
from itertools import islice

from handrail_core.history.search.index import UNSPACED
from handrail_core.history.search.terms import Term

WIDTH = 180
_BEFORE = 40
_MOST_PLACES = 200  # of each term

# These are matched against folded text, which is in small letters.
_LETTER = rf"[^\W_{UNSPACED}]"

Piece = tuple[str, bool]
"""Text, and whether it is highlighted."""


class _Folded(dict[int, str]):
    """Case, accents and width, as the index ignores them. Each character keeps its place."""

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", chr(code))
        is_one = len(plain) == 1 or (plain[0].isascii() and unicodedata.combining(plain[1]))
        return self.setdefault(code, (plain[0] if is_one else chr(code)).lower()[0])


_FOLDED = _Folded()


def snippet(passage: str, terms: list[Term]) -> list[Piece]:
    text = " ".join(passage.split())
    folded = text.translate(_FOLDED)
    places = sorted(
        (*place, number)
        for number, term in enumerate(terms)
        for place in _places(term, text, folded)
    )
    start, end = _stretch(text, _richest(places))
    pieces, done = [("…" * (start > 0), False)], start
    for first, last, _ in places:
        if done <= first < end:
            pieces += [(text[done:first], False), (text[first : min(last, end)], True)]
            done = min(last, end)
    pieces += [(text[done:end], False), ("…" * (end < len(text)), False)]
    return [piece for piece in pieces if piece[0]]


def _places(term: Term, text: str, folded: str) -> list[tuple[int, int]]:
    """As it was typed if it is there, or else by its words."""
    typed = [re.escape(term.text.translate(_FOLDED))] * term.has_signs
    for pattern in (*typed, *_spellings(term)):
        found = (one.span() for one in re.finditer(pattern, folded) if _begins(text, one.start()))
        if places := list(islice(found, _MOST_PLACES)):
            return [(first, _word_end(text, last)) for first, last in places]
    return []


def _spellings(term: Term) -> list[str]:
    stemmed = [*term.tokens[:-1], term.stem] if term.stem else []
    spellings = (tokens for tokens in (term.parts or term.tokens, term.tokens, stemmed) if tokens)
    return [r"[\W_]*".join(word.translate(_FOLDED) for word in tokens) for tokens in spellings]


def _begins(text: str, at: int) -> bool:
    """Whether a word begins there, or a part of a camelCase one."""
    return at == 0 or text[at].isupper() or not re.match(f"{_LETTER}{{2}}", text[at - 1 : at + 1])


def _word_end(text: str, at: int) -> int:
    rest = re.match(r"[A-Za-z]([a-z]*)", text[at - 1 : at + 20])
    return at + len(rest[1]) if rest else at


def _richest(places: list[tuple[int, int, int]]) -> int:
    """Where the stretch with the most different terms begins; of equals, the tightest."""
    best, worth = 0, (0, 0)
    for position, (start, _, _) in enumerate(places):
        ends: dict[int, int] = {}
        for _, last, term in places[position : position + WIDTH // 4]:
            if last - start <= WIDTH - _BEFORE or not ends:
                ends.setdefault(term, last)
        if (its := (len(ends), start - max(ends.values()))) > worth:
            best, worth = start, its
    return best


def _stretch(text: str, at: int) -> tuple[int, int]:
    """Cut between words, where there is a space at hand."""
    start = max(0, min(at - _BEFORE, len(text) - WIDTH))
    if start:
        start = text.find(" ", start - 1, min(at, start + 20)) + 1 or start
    if (end := start + WIDTH) >= len(text):
        return start, len(text)
    return start, space if (space := text.rfind(" ", end - 20, end + 1)) > 0 else end
