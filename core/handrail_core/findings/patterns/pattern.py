"""What a waste pattern is: a function that finds cases, and one that says if they add up."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from handrail_core.contracts.levers import Levers, Setting
from handrail_core.findings.patterns.history import Charge, History, Thread

Label = Literal["measured", "estimated", "what-if"]
Unit = Literal["prompts", "tool calls", "edits"]


class Case(Struct, gc=False):
    """One occurrence. Those of one `group` make one finding."""

    group: str
    thread: Thread
    task: int | None
    at: int
    detail: str
    charges: Sequence[Charge] = ()
    subject: str = ""  # the command, path or text; it never leaves the machine
    figure: float = 0  # whatever its pattern's summary needs
    evidence: Any = None  # the same, if that is no number
    lost_ms: int = 0  # for which the work stood still
    by_user: bool = False  # the user had to stop and type


class Period(NamedTuple):
    history: History
    since: int

    def levers(self, cases: list[Case]) -> Levers:
        return self.history.agents.levers(cases[0].thread.session.agent)


class Summary(Struct):
    observation: str
    suggestion: str
    line: str = ""  # to copy
    is_instruction: bool = True  # the line belongs in an instruction file
    project: str = ""  # if it is about one
    quotes: list[str] = []  # the user's own words
    settings: list[Setting] = []  # to add to the agent's; they stand in for the line
    skill: str = ""  # the name of the skill whose text the line is
    saving_usd: float | None = None  # if it is known, and less than the price
    weight: float = 1  # in the ranking; less for advice that leaves the work to the user


def measured(thread: Thread, history: History) -> bool:
    return not thread.averaged


def has_results(thread: Thread, history: History) -> bool:
    answered = any(call.result is not None for call in thread.calls)
    return not thread.averaged and (answered or not thread.calls)


class Pattern(NamedTuple):
    title: str
    rule: str
    formula: str
    find: Callable[[History], Iterable[Case]]
    summarize: Callable[[list[Case], Period], Summary | None]  # None below its threshold
    label: Label | None = "measured"  # None if it has no price
    is_waste: bool = True  # otherwise the price is spend, and no total adds it
    is_habit: bool = False  # so it reads only the threads in which a person typed
    can_assess: Callable[[Thread, History], bool] = measured
    needs: str = "each request's own token counts"
    reflex: str = ""  # the switch that answers it
    per: Unit | None = None  # what a follow-up counts its cases against
    share: float = 0.25  # of a price that is only spend, what the ranking takes as avoidable
    narrow: Callable[[list[Case]], list[Case]] = list  # to those of a group that count
    version: int = 1  # raise it when `find` changes; a follow-up does not compare two versions


class Found(NamedTuple):
    name: str
    pattern: Pattern
    read: History  # the threads that it could assess
    skipped: list[Thread]
    groups: dict[str, list[Case]]  # by the finding's key


def main_project(cases: list[Case]) -> str:
    """Empty unless four in five of them are in one repository."""
    [(project, count)] = Counter(case.thread.session.project for case in cases).most_common(1)
    return project if 5 * count >= 4 * len(cases) else ""


def sessions_in(cases: list[Case]) -> int:
    return len({case.thread.session.id for case in cases})
