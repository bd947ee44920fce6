"""The questions that can wait. A System One model answers them, or else a chat model."""

from collections.abc import Mapping
from typing import NamedTuple

Evidence = Mapping[str, str]


class Check(NamedTuple):
    name: str
    title: str
    question: str  # it names the parts of the evidence in backticks


class Verdict(NamedTuple):
    is_yes: bool
    reason: str


ALL = (
    BUG := Check(
        "bug", "Bugs in edits", "Does `code`, just edited to carry out `task`, contain a clear bug?"
    ),
    SOUND := Check(
        "sound", "The confidence tool", "Is `thought` a sound and direct way to carry out `task`?"
    ),
    STUCK := Check(
        "stuck",
        "Loops whose output varies",
        "Do `calls` show an agent that repeats itself and gets no further?",
    ),
    NEEDED := Check(
        "needed",
        "Old replies to fold",
        "Does `message` hold a decision, finding or plan that later work on `task` depends on?",
    ),
)
