"""Finds many short phrases in a text in one pass, overlapping ones included."""

import re
from collections.abc import Sequence

_COMMONEST_FIRST = b" etaoinsrlcdhupm\nfg.-/by,w0v1`:2k_*"


class Finder:
    """`re` skips quickly to a character that can begin a match, and is slow from there on. So each
    phrase is looked for by its rarest character, which is twice as fast as by its first."""

    def __init__(self, phrases: Sequence[bytes]) -> None:
        self._by_rarest: dict[int, list[tuple[int, bytes, int]]] = {}
        for index, phrase in enumerate(phrases):
            rarest = max(phrase, key=_rarity)
            self._by_rarest.setdefault(rarest, []).append((index, phrase, phrase.index(rarest)))
        branches = map(self._branch, sorted(self._by_rarest, key=_rarity))
        self._search = re.compile(b"|".join(branches)).search

    def find(self, text: bytes) -> list[tuple[int, int, int]]:
        """Each phrase's index, start and end, in the order of the ends and then of the starts."""
        found, after = [], 0
        while match := self._search(text, after):
            at = match.start()
            for index, phrase, before in self._by_rarest[text[at]]:
                if before <= at and text.startswith(phrase, at - before):
                    found.append((index, at - before, at - before + len(phrase)))
            after = at + 1
        return sorted(found, key=lambda hit: (hit[2], hit[1]))

    def _branch(self, rarest: int) -> bytes:
        rests = [
            b"%b(?<=%b)" % (re.escape(phrase[before + 1 :]), re.escape(phrase))
            for _, phrase, before in self._by_rarest[rarest]
        ]
        return b"%b(?:%b)" % (re.escape(bytes([rarest])), b"|".join(rests))


def _rarity(byte: int) -> int:
    return _COMMONEST_FIRST.index(byte) if byte in _COMMONEST_FIRST else len(_COMMONEST_FIRST)
