"""A prompt cache that was lost between two requests, which two patterns explain."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from handrail_core.base.clock import HOUR, MINUTE
from handrail_core.findings.patterns.history import History, Request, Thread
from handrail_core.findings.patterns.pattern import Case

SMALLEST_CONTEXT = 50_000
NEEDS = "each request's cache reads"


class Collapse(NamedTuple):
    thread: Thread
    before: Request
    after: Request
    expired: bool  # the pause outlasted the cache

    def case(self, cause: str) -> Case:
        thread, before, after, _ = self
        paid, rates = thread.rate_paid(after), thread.rates(after)
        lost = min(before.context, after.context) - after.cache_read
        cost = None if paid is None or rates is None else lost * max(0, paid - rates.cache_read)
        sizes = f"{before.context:,}, then {after.context:,} with {after.cache_read:,} cached"
        detail = f"{cause}; context {sizes}"
        return Case(thread.session.agent, thread, after.task, after.at, detail, [(after.key, cost)])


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
