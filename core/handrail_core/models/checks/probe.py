"""Whether a model can answer a check. Only the fixed cases in probe.toml are sent.

They come in pairs that differ in little but the answer. One miss in ten is allowed, so guessing
passes once in 93 tries, and a model that always says the same never does.
"""

import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from handrail_core.models.checks import Check, Evidence, Verdict

MOST_MISSES = 1


class Score(NamedTuple):
    right: int
    asked: int  # it stops at the miss that fails it

    @property
    def has_passed(self) -> bool:
        return self.asked - self.right <= MOST_MISSES

    def __str__(self) -> str:
        return f"{self.right} of {self.asked} right"


def cases(check: Check) -> Iterator[tuple[Evidence, bool]]:
    for pair in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[check.name]:
        yes, no = pair.pop("yes"), pair.pop("no")
        yield pair | yes, True
        yield pair | no, False


def score(check: Check, ask: Callable[[Check, Evidence], Verdict | None]) -> Score:
    found = Score(0, 0)
    for evidence, is_yes in cases(check):
        verdict = ask(check, evidence)
        is_right = verdict is not None and verdict.is_yes == is_yes
        if not (found := Score(found.right + is_right, found.asked + 1)).has_passed:
            break
    return found
