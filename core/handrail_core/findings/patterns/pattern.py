"""What a waste pattern is: a function that finds cases, and one that says if they add up."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from handrail_core.contracts.agent import Agent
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


class Period(NamedTuple):
    history: History
    since: int
    agent: Callable[[str], Agent]  # by name


class Summary(Struct):
    observation: str
    suggestion: str
    line: str = ""  # to copy
    is_instruction: bool = True  # the line belongs in an instruction file
    project: str = ""  # if it is about one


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
    narrow: Callable[[list[Case]], list[Case]] = list  # to those of a group that count
    version: int = 1  # raise it when `find` changes; a follow-up does not compare two versions


class Found(NamedTuple):
    name: str
    pattern: Pattern
    read: History  # the threads that it could assess
    skipped: list[Thread]
    groups: dict[str, list[Case]]  # by the finding's key


def sessions_in(cases: list[Case]) -> int:
    return len({case.thread.session.id for case in cases})
