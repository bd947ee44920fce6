"""What a task is called. An id such as "t1" means something only within one payload."""

import re
from collections.abc import Mapping

from handrail_core.models.classifier.rules import is_follow_up

LONGEST = 60

_FEWEST_CHARACTERS = 12
_OPTIONS = frozenset("123456789")
_ID = r"[tT]\d{1,2}"
# An id, alone or in quotes of its own. Any other quotation is matched so that it is passed over.
_ID_OR_QUOTATION = re.compile(
    rf"""([`"'“]?)(?<![\w./-])({_ID})(?![\w/-]|\.\w)(?:\1|”)|`[^`]*`|"[^"]*"|“[^”]*”"""
)


def is_terse(prompt: str) -> bool:
    """Whether it means little without what came before, as "1" and "ok keep going" do."""
    words = prompt.split(maxsplit=6)
    picks_an_option = len(words) <= 6 and any(word.strip(".,?!") in _OPTIONS for word in words)
    return len(prompt.strip()) < _FEWEST_CHARACTERS or picks_an_option or is_follow_up(prompt)


def of(prompt: str) -> str:
    """Its first line, or the heading that this line introduces."""
    first, second, *_ = *filter(None, map(str.strip, prompt.splitlines())), "", ""
    line = second if first.endswith(":") and second.startswith("#") else first
    line = " ".join(re.sub(r'[`"“”]', "", line.lstrip("# ")).split()) or "a task with no text"
    return line if len(line) <= LONGEST else f"{line[:LONGEST].rsplit(' ', 1)[0]}…"


def ids_in(text: str) -> list[str]:
    return [found[2].lower() for found in _ID_OR_QUOTATION.finditer(text) if found[2]]


def for_ids(text: str, titles: Mapping[str, str]) -> str:
    """The text with a title in the place of each id."""

    def named(found: re.Match[str]) -> str:
        title = titles.get((found[2] or "").lower())
        return f"“{title}”" if title else found[0]

    return _ID_OR_QUOTATION.sub(named, text)
