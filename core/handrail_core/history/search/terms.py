"""What the user typed, as FTS5 queries. No sign in it is an operator, but for a pair of quotes."""

import re
import unicodedata
from typing import NamedTuple

from handrail_core.base.errors import HandrailError
from handrail_core.history.search import index
from handrail_core.privacy.scrub import visible

LONGEST_QUERY = 2000
SHORTEST_STEM = 3

_TERM = re.compile(r"""(?<!\S)["“]([^"“”]*\s[^"“”]*)["”](?!\S)|(\S+)""")
_TOKEN = re.compile(r"[^\W_]+")
_PLAIN = re.compile(r"[^\W_]+(?:[\s_'’-][^\W_]+)*[.,:;!?。，？]?")  # a sentence may end there
_ENDING = re.compile(r"(?<=[a-z]{4})(?:(?<=([bdgmnpt]))\1)?(?:ing|ed|ies|es|(?<!s)s|e|y)$")
_FILLERS = (
    "a about an and are at be did do does for from get got had has have how i in is it me my "
    "of on or our that the this to was we were what when where which who why with you"
)


class Term(NamedTuple):
    text: str
    is_quoted: bool = False

    @property
    def tokens(self) -> list[str]:
        return _TOKEN.findall(index.spaced(self.text))

    @property
    def parts(self) -> list[str]:
        """The tokens of a camelCase word; otherwise none."""
        return _TOKEN.findall(index.parts(self.text)) if not self.is_quoted else []

    @property
    def has_signs(self) -> bool:
        """The index knows nothing of them, so they are looked for in the text."""
        return not _PLAIN.fullmatch(self.text)

    @property
    def needs_signs(self) -> bool:
        """Without them, `c++` or `=>` is next to nothing."""
        return self.has_signs and len("".join(self.tokens).encode()) < 2

    @property
    def stem(self) -> str:
        """How other forms of its last word begin. Empty if that would match too much."""
        last = "".join(self.tokens[-1:]).lower()
        if self.is_quoted or len(last) < SHORTEST_STEM:
            return ""
        return _ENDING.sub("", last)

    def query(self, loosely: bool = False) -> str:
        forms = [_phrase(index.spaced(self.text))]
        if loosely and self.stem:
            forms = [_phrase(" ".join([*self.tokens[:-1], self.stem])) + "*"]
        if self.parts:
            forms.append(_phrase(" ".join(self.parts)))
        return f"({' OR '.join(forms)})"


def parse(words: str) -> list[Term]:
    if len(words) > LONGEST_QUERY:
        raise HandrailError(f"That is over {LONGEST_QUERY:,} characters. Search for fewer words.")
    found = _TERM.findall(unicodedata.normalize("NFC", visible(words)))
    terms = (Term(" ".join(phrase.split()), True) if phrase else Term(one) for phrase, one in found)
    return [term for term in terms if term.text]


def telling(terms: list[Term]) -> list[Term]:
    """Without the words that only make a question of them, and each once."""
    kept = [term for term in terms if term.text.lower() not in _FILLERS.split()]
    return list(dict.fromkeys(kept or terms))


def all_of(terms: list[Term], loosely: bool = False) -> str:
    """Empty if they are all signs."""
    return " AND ".join(term.query(loosely) for term in terms if term.tokens)


def in_a_row(terms: list[Term]) -> str:
    return all_of([Term(" ".join(term.text for term in terms), is_quoted=True)])


def _phrase(text: str) -> str:
    return '"' + text.replace('"', " ") + '"'
