"""How to tell an agent's state where its events fall short. Its `signs.py` holds its `SIGNS`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from handrail_core.contracts.events import Change

Test = Callable[[Sequence[str]], bool]  # of a process's arguments


class Clues(NamedTuple):
    """What one hook call gives away about the program that made it."""

    headless: bool = False  # nobody is watching it
    file: str = ""  # a file of its own that shows changes for which it calls no hook


class Reading(NamedTuple):
    change: Change
    at: int | None = None  # when it happened, if that was not when the file was last written
    detail: str = ""


def has(*words: str) -> Test:
    return lambda arguments: any(one.partition("=")[0] in words for one in arguments)


class Signs(NamedTuple):
    clues: Callable[[Any, Mapping[str, str]], Clues] = lambda payload, env: Clues()
    # Given the clues' file and a session's id, the latest change. It is called when that file has
    # been written, and may raise `OSError` or `ValueError`. Only a file that also shows every wait
    # may give "working".
    read: Callable[[str, str], Reading | None] = lambda file, session: None
    is_headless: Test = has()
    is_service: Test = has()  # it runs the hooks for many terminals
    # The variable that marks its commands, if possible with the session's id. Where no event
    # follows an approval, the start of such a command shows it.
    session_variable: str = ""
