"""Whether a rule covers a command. People write a rule as they would type the command."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from handrail_core.settings.quick import Rule

_MOST_OPTIONS = 12
_VARIABLE = r"^~(?=/|$)|\$(?:(\w+)|\{(\w+)\})"


def matches(rule: Rule, argv: list[str], variable: Callable[[str], str]) -> bool:
    if not argv:
        return False
    covers = _stops if rule.action == "stop" else _allows
    return any(covers(words, argv) for words in _readings(rule.command, variable))


def _readings(command: str, variable: Callable[[str], str]) -> Iterator[list[str]]:
    """As it stands, which suits a Windows path, and as a shell would read it."""
    yield command.split()
    try:
        words = shlex.split(command.rstrip("; "))
    except ValueError:
        return

    def value(found: re.Match[str]) -> str:
        return variable(found[1] or found[2] or "HOME") or found[0]

    words = [re.sub(_VARIABLE, value, word) for word in words]
    while words and (setting := re.fullmatch(r"(\w+)=(.*)", words[0])):
        if not _fits(variable(setting[1]), setting[2]):
            return
        del words[0]
    if words:
        yield words


def _stops(words: list[str], argv: list[str]) -> bool:
    rests = (argv[start:] for start in _past_options(argv))
    return any(_spells(w, [argv[0], *rest]) for rest in rests for w in (words, [*words, "*"]))


def _past_options(argv: list[str]) -> Iterator[int]:
    """Where a subcommand may start, as `push` does in `git -C web push`."""
    yield 1
    takes_value = False
    for after, word in enumerate(argv[1:_MOST_OPTIONS], 2):
        if not (takes_value or word.startswith("-")):
            return
        takes_value = word.startswith("-") and "=" not in word and not word.startswith("--no-")
        yield after


def _allows(words: list[str], argv: list[str]) -> bool:
    """A `*` in a path never stretches to another place: `tmp/*` is not `tmp/a src` or `tmp/..`."""
    if not _spells(words, argv):
        return False
    if not any("/" in word and "*" in word for word in words[1:]):
        return True
    return all(
        arg in words or (".." not in arg.split("/") and any(_fits(arg, word) for word in words))
        for arg in argv[1:]
    )


def _spells(words: list[str], argv: list[str]) -> bool:
    programs = {argv[0], os.path.basename(argv[0])}
    return any(_fits(" ".join([program, *argv[1:]]), " ".join(words)) for program in programs)


def _fits(text: str, pattern: str) -> bool:
    return fnmatchcase(text, pattern.replace("[", "[[]"))  # `app/[id]` is a name
