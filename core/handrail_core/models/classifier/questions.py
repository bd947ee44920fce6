"""What a System One model can be asked.

Put the evidence in the state and name its parts in backticks. Ask one fact, worded positively,
in under 600 characters with its options. Models answer a `Noul` best.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

State = str | Mapping[str, str]
Level = Literal["low", "medium", "high"]

LEVELS: tuple[Level, ...] = ("low", "medium", "high")


class Noul(NamedTuple):
    """A yes-or-no question."""

    instructions: str


class Choice(NamedTuple):
    """One of 2 to 24 options, each a name and a description. Always offer a "none"."""

    instructions: str
    options: Mapping[str, str]


Question = Noul | Choice


class Answer(NamedTuple):
    value: float
    """Noul: P(yes). Choice: the winner's probability."""
    choice: str | None = None
    """The winning option of a Choice."""
    probabilities: tuple[float, ...] = ()
    """Of each option, in the question's order."""
    model: str = ""
    """The model that answered, which may be the fallback."""
