"""A prompt cache that was lost between two requests, which two patterns explain."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from handrail_core.base.clock import HOUR, MINUTE
from handrail_core.findings.patterns.history import Charge, History, Request, Thread

SMALLEST_CONTEXT = 50_000
NEEDS = "each request's cache reads"


class Collapse(NamedTuple):
    thread: Thread
    before: Request
    after: Request
    expired: bool  # the pause outlasted the cache

    def charge(self) -> Charge:
        after, paid = self.after, self.thread.rate_paid(self.after)
        rates = self.thread.rates(after)
        if paid is None or rates is None:
            return after.key, None
        lost = min(self.before.context, after.context) - after.cache_read
        return after.key, lost * max(0, paid - rates.cache_read)

    def describe(self) -> str:
        before, after = self.before, self.after
        return (
            f"context {before.context:,}, then {after.context:,} with {after.cache_read:,} cached"
        )


def logs_cache(thread: Thread, history: History) -> bool:
    """A server that reports no cache tokens looks like a miss at every request."""
    models = {request.model for request in thread.requests}
    return not thread.averaged and all(
        (thread.session.agent, model) in history.caching for model in models
    )


def collapses(history: History) -> Iterator[Collapse]:
    for thread in history.threads:
        lifetime = 5 * MINUTE
        for before, after in pairwise(thread.requests):
            if before.cache_write:
                lifetime = HOUR if before.cache_write_1h else 5 * MINUTE
            if before.context >= SMALLEST_CONTEXT and 2 * after.cache_read < min(
                before.context, after.context
            ):
                yield Collapse(thread, before, after, after.at - before.at > lifetime)
