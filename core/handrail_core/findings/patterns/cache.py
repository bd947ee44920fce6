"""A prompt cache that was lost between two requests, which four patterns explain."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from handrail_core.base.clock import HOUR, MINUTE
from handrail_core.findings.patterns.history import Call, Charge, History, Request, Thread
from handrail_core.findings.patterns.pattern import Case

SMALLEST_CONTEXT = 50_000
SHORT_LIFE, LONG_LIFE = 5 * MINUTE, HOUR
NEEDS = "each request's cache reads"
FORMULA = "(smaller of the two contexts − cache reads) × (rate paid − cache-read rate)"


class Collapse(NamedTuple):
    thread: Thread
    before: Request
    after: Request
    expired: bool  # the pause outlasted the cache

    @property
    def pause(self) -> int:
        return self.after.at - self.before.at

    @property
    def tokens(self) -> int:
        return min(self.before.context, self.after.context) - self.after.cache_read

    def charge(self) -> Charge:
        paid, rates = self.thread.rate_paid(self.after), self.thread.rates(self.after)
        if paid is None or rates is None:
            return self.after.key, None
        return self.after.key, self.tokens * max(0, paid - rates.cache_read)

    def case(self, cause: str) -> Case:
        thread, before, after, _ = self
        sizes = f"{before.context:,}, then {after.context:,} with {after.cache_read:,} cached"
        detail = f"{cause}; context {sizes}"
        return Case(thread.session.agent, thread, after.task, after.at, detail, [self.charge()])


def logs_cache(thread: Thread, history: History) -> bool:
    """A server that reports no cache tokens looks like a miss at every request."""
    models = {request.model for request in thread.requests}
    return not thread.averaged and all(
        (thread.session.agent, model) in history.caching for model in models
    )


def collapses(history: History) -> Iterator[Collapse]:
    for thread in history.threads:
        yield from _in_thread(thread)


def lost_after(thread: Thread, call: Call) -> Collapse | None:
    """If the cache had expired by the request that followed this call, and there was one."""
    if not any(request.cache_read for request in thread.requests):
        return None
    found = (one for one in _in_thread(thread) if one.expired and one.before.key == call.request)
    return next(found, None)


def time_in(calls: list[Call]) -> int:
    """From the last of one request's calls to the last of their results."""
    return max(0, max(call.ended_at or 0 for call in calls) - calls[-1].at)


def _in_thread(thread: Thread) -> Iterator[Collapse]:
    lifetime = SHORT_LIFE
    for before, after in pairwise(thread.requests):
        if before.cache_write:
            lifetime = LONG_LIFE if before.cache_write_1h else SHORT_LIFE
        if before.context >= SMALLEST_CONTEXT and 2 * after.cache_read < min(
            before.context, after.context
        ):
            yield Collapse(thread, before, after, after.at - before.at > lifetime)
