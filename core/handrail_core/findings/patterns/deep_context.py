"""Starting new tasks on top of a very long conversation."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from handrail_core.base.wording import counted
from handrail_core.contracts.reflexes import FOLD_HISTORY
from handrail_core.findings.patterns.history import Charge, History, Request, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary, sessions_in

DEEP = 150_000
FEWEST_TASKS = 3


def find(history: History) -> Iterator[Case]:
    begun: set[int | None] = {None}
    for thread in history.threads:
        for task, run in groupby(thread.requests, lambda request: request.task):
            first = next(run)
            if task not in begun and first.context > DEEP:
                charges = [_reading(thread, one, first.context) for one in (first, *run)]
                detail = f"Began at {first.context:,} tokens; {counted(len(charges), 'request')}"
                yield Case(thread.session.agent, thread, task, first.at, detail, charges)
            begun.add(task)


def _reading(thread: Thread, request: Request, inherited: int) -> Charge:
    rates = thread.rates(request)
    return request.key, min(inherited, request.cache_read) * rates.cache_read if rates else None


def in_deep_sessions(cases: list[Case]) -> list[Case]:
    tasks = Counter(case.thread.session.id for case in cases)
    return [case for case in cases if tasks[case.thread.session.id] >= FEWEST_TASKS]


def summarize(cases: list[Case], period: Period) -> Summary:
    return Summary(
        f"{counted(len(cases), 'task')} in {counted(sessions_in(cases), 'session')} began with "
        f"over {DEEP:,} tokens of context.",
        "Start a new session when the subject changes, or compact between tasks.",
        "/compact",
        is_instruction=False,
    )


PATTERN = Pattern(
    "Deep context",
    "Three or more tasks of one session begin above 150,000 tokens of context.",
    "For each request of those tasks: inherited tokens read from the cache × cache-read rate. "
    "It is spend; no saving is claimed.",
    find,
    summarize,
    is_waste=False,
    is_habit=True,
    reflex=FOLD_HISTORY.name,
    per="prompts",
    narrow=in_deep_sessions,
)
