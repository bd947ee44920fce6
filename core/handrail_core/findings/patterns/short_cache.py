"""Short pauses that outlast a five-minute cache, where an hour's cache would cost less."""

from collections.abc import Iterator

from handrail_core.base.wording import counted, dollars, roughly
from handrail_core.findings.patterns import cache
from handrail_core.findings.patterns.cold_return import SHORTEST_BREAK
from handrail_core.findings.patterns.history import History, Request, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary

MARGIN = 1.2  # over the surcharge; a nearer result could go either way next month


def find(history: History) -> Iterator[Case]:
    for lost in cache.collapses(history):
        if lost.expired and lost.pause < SHORTEST_BREAK:
            yield lost.case(f"Pause of {roughly(lost.pause)}")


def _surcharge(thread: Thread, request: Request, spared: int) -> float:
    """For keeping an hour what it would still have had to write."""
    if (rates := thread.rates(request)) is None:
        return 0
    hourly = max(rates.cache_write_1h, 2 * rates.input)  # a user's own prices may lack that rate
    written = max(0, request.cache_write - request.cache_write_1h - spared)
    return written * (hourly - rates.cache_write)


def summarize(cases: list[Case], period: Period) -> Summary:
    observation = (
        f"{counted(len(cases), 'short pause')} outlasted the five-minute cache, so the whole "
        "context was paid for again."
    )
    setting, (spared, surcharge) = period.levers(cases).long_cache, _with_an_hour(cases, period)
    if not setting or spared <= MARGIN * surcharge:
        advice = "Answer within five minutes where you can. No setting would clearly cost less."
        return Summary(observation, advice, is_instruction=False, saving_usd=0)
    return Summary(
        observation,
        f"Keep the cache for an hour. Over all pauses of up to an hour, that would have spared "
        f"{dollars(spared)}, for {dollars(surcharge)} in dearer writes.",
        is_instruction=False,
        settings=[setting],
        saving_usd=spared - surcharge,
    )


def _with_an_hour(cases: list[Case], period: Period) -> tuple[float, float]:
    """The dollars that a longer cache would have spared, and those that it would have added."""
    threads = [one for one in period.history.threads if one.session.agent == cases[0].group]
    kept = {
        lost.after.key: lost
        for lost in cache.collapses(period.history._replace(threads=threads))
        if lost.expired and lost.pause <= cache.LONG_LIFE and lost.after.at >= period.since
    }
    surcharge = sum(
        _surcharge(thread, request, kept[request.key].tokens if request.key in kept else 0)
        for thread in threads
        for request in thread.requests
        if request.at >= period.since and request.cache_write
    )
    return sum(lost.charge()[1] or 0 for lost in kept.values()), surcharge


PATTERN = Pattern(
    "Cache too short",
    "A pause of 5 to 30 minutes outlasts the cache, with 50,000 tokens or more of context. A "
    "longer cache is advised only if it would have spared a fifth more than it cost.",
    cache.FORMULA,
    find,
    summarize,
    is_habit=True,
    can_assess=cache.logs_cache,
    needs=cache.NEEDS,
    per="prompts",
)
