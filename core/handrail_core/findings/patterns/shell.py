"""A stored command line as its steps. It reads only the plain kind, which is all that is needed."""

import re
import shlex
from functools import lru_cache
from typing import NamedTuple

_JOINS = ("&&", "||", ";", "|")
_DISCARDED = re.compile(r" (?:2>&1|[12&]?> ?/dev/null)(?=$|[\s;&|])")
_NOT_PLAIN = re.compile(r"\$\(|[`…\n]|<[<(]")  # the archive marks a cut with …


class Step(NamedTuple):
    words: tuple[str, ...]  # a redirection's sign is one of them
    then: str  # what joins it to the next


@lru_cache(1 << 14)
def steps(command: str) -> tuple[Step, ...]:
    """Empty for a command that is not plain."""
    if _NOT_PLAIN.search(command := command.strip()):
        return ()
    lexer = shlex.shlex(_DISCARDED.sub("", command), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    found, words = [], list[str]()
    try:
        for word in lexer:
            if word in _JOINS:
                found.append(Step(tuple(words), word))
                words = []
            else:
                words.append(word)
    except ValueError:
        return ()
    return tuple(step for step in (*found, Step(tuple(words), "")) if step.words)
