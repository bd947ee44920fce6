"""Coming back to a large conversation after its cache has expired."""

from collections.abc import Iterator

from handrail_core.base.clock import MINUTE
from handrail_core.base.wording import roughly, times
from handrail_core.findings.patterns import cache
from handrail_core.findings.patterns.history import History
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary

SHORTEST_BREAK = 30 * MINUTE  # no one writes a handover for less


def find(history: History) -> Iterator[Case]:
    for lost in cache.collapses(history):
        calls = lost.thread.calls_by_request.get(lost.before.key)
        at_rest = lost.pause - (cache.time_in(calls) if calls else 0)  # and not in mid-turn
        if lost.expired and at_rest >= SHORTEST_BREAK:
            yield lost.case(f"Break of {roughly(lost.pause)}")


def summarize(cases: list[Case], period: Period) -> Summary:
    return Summary(
        f"A large conversation was paid for again after a break, {times(len(cases))}.",
        "Before a break, have the agent write a short handover, and come back to a new session.",
        "Write a handover note for a new session: the goal, what is done, what is next, and the "
        "files that matter.",
        is_instruction=False,
    )


PATTERN = Pattern(
    "Cold return",
    "A break of 30 minutes or more between turns outlasts the cache, with 50,000 tokens or more of "
    "context, and under half of it is then read from the cache.",
    cache.FORMULA,
    find,
    summarize,
    is_habit=True,
    can_assess=cache.logs_cache,
    needs=cache.NEEDS,
    per="prompts",
    version=2,
)
