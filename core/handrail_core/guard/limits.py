"""How much the guard will read, and for how long."""

from handrail_core.base.clock import Deadline

SECONDS = 1.0
AFTER_GIT_SECONDS = 0.15  # kept back, to look at the files alone if git has not answered
LARGEST_COMMAND = 1 << 20
DEEPEST_NESTING = 100


class Unreadable(Exception):
    """The command cannot be followed to its end. The message says why."""


class Blind(Exception):
    """Git gave no answer about a repository. The world has noted why."""


class TimeLimit(Deadline):
    def check(self) -> None:
        if self.left() < 0:
            raise Unreadable("checking it took too long")


def check_nesting(depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise Unreadable(f"it is nested more than {DEEPEST_NESTING} levels deep")
