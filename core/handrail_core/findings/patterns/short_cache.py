"""Short pauses that outlast a five-minute cache, where an hour's cache would cost less."""

from collections.abc import Iterator

from msgspec.structs import replace

from handrail_core.base.wording import counted, dollars, roughly
from handrail_core.findings.patterns import cache
from handrail_core.findings.patterns.history import History, Request, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary

MARGIN = 1.2  # over the surcharge; a nearer result could go either way next month


def find(history: History) -> Iterator[Case]:
    for lost in cache.collapses(history):
        has_lever = history.agents.levers(lost.thread.session.agent).long_cache
        if has_lever and lost.expired and lost.pause <= cache.LONG_LIFE:
            case = lost.case(f"Pause of {roughly(lost.pause)}")
            case.evidence = lost
            yield case


def _surcharge(thread: Thread, request: Request, spared: int) -> float:
    """For keeping an hour what it would still have had to write."""
    if (rates := thread.rates(request)) is None:
        return 0
    written = max(request.cache_write_1h, request.cache_write - spared)
    short = replace(request, cache_write=written)
    return rates.cost(replace(short, cache_write_1h=written)) - rates.cost(short)


def summarize(cases: list[Case], period: Period) -> Summary | None:
    spared = {case.evidence.after.key: case.evidence.tokens for case in cases}
    surcharge = sum(
        _surcharge(thread, request, spared.get(request.key, 0))
        for thread in period.history.threads
        if thread.session.agent == cases[0].group
        for request in thread.requests
        if request.at >= period.since and request.cache_write
    )
    lost = sum(cost or 0 for case in cases for _, cost in case.charges)
    setting = period.levers(cases).long_cache
    if not setting or lost <= MARGIN * surcharge:
        return None
    return Summary(
        f"{counted(len(cases), 'pause')} of under an hour outlasted the five-minute cache, and "
        f"cost {dollars(lost)} in context paid for again.",
        f"Keep the cache for an hour. Its dearer writes would have cost {dollars(surcharge)}, so "
        f"you would have saved {dollars(lost - surcharge)}.",
        is_instruction=False,
        settings=[setting],
        saving_usd=lost - surcharge,
    )


PATTERN = Pattern(
    "Cache too short",
    "Pauses of 5 to 60 minutes lost a cache of 50,000 tokens or more, and cost a fifth more than "
    "keeping every write for an hour would have.",
    cache.FORMULA,
    find,
    summarize,
    is_habit=True,
    can_assess=cache.logs_cache,
    needs=cache.NEEDS,
    per="prompts",
)
