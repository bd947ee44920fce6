"""Coming back to a large conversation after its cache has expired."""

from collections.abc import Iterator

from handrail_core.base.wording import counted, duration
from handrail_core.findings.patterns import cache
from handrail_core.findings.patterns.history import History
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary


def find(history: History) -> Iterator[Case]:
    for lost in cache.collapses(history):
        if lost.expired:
            yield lost.case(f"Pause of {duration(lost.after.at - lost.before.at)}")


def summarize(cases: list[Case], period: Period) -> Summary:
    return Summary(
        f"A large conversation was paid for again after a pause, {counted(len(cases), 'time')}.",
        "Before a break, have the agent write a short handover, and come back to a new session.",
        "Write a handover note for a new session: the goal, what is done, what is next, and the "
        "files that matter.",
        is_instruction=False,
    )


PATTERN = Pattern(
    "Cold return",
    "A pause longer than the cache lives (5 minutes, or an hour after a 1-hour write), with 50,000 "
    "tokens or more of context, and under half of it then read from the cache.",
    "(smaller of the two contexts − cache reads) × (rate paid − cache-read rate)",
    find,
    summarize,
    is_habit=True,
    can_assess=cache.logs_cache,
    needs=cache.NEEDS,
    per="prompts",
)
