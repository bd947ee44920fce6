"""What a thread's requests cost as they were logged, and what a change to them would have cost."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from handrail_core.steering.savings import cache
from handrail_core.steering.savings.replay.threads import Step, Thread


class Tariff(NamedTuple):
    """Dollars a token."""

    input: float = 0
    read: float = 0
    short_write: float = 0
    long_write: float = 0
    cache_minutes: int = 0  # that the agent asked for, where it can ask

    def write(self, minutes: int) -> float:
        return self.long_write if minutes == cache.LONG else self.short_write


def tariffs(thread: Thread) -> Iterator[Tariff]:
    """For each step. One that wrote nothing to the cache would have written as the last one did."""
    writer = next((step for step in thread.steps if step.cache_write), None)
    for step in thread.steps:
        writer, rates = step if step.cache_write else writer, step.rates
        if not rates:
            yield Tariff()
        elif not writer:
            yield Tariff(rates.input, rates.cache_read, rates.input)
        else:
            is_long = writer.cache_write_1h >= writer.cache_write
            minutes = (cache.LONG if is_long else cache.SHORT) * cache.is_claude(step.model)
            prices = rates.input, rates.cache_read, rates.cache_write, rates.cache_write_1h
            yield Tariff(*prices, minutes)


def logged(step: Step) -> float:
    """The cost of its input."""
    rates = step.rates
    return rates.cost(step) - rates.output * step.output - rates.per_request if rates else 0


def parts(thread: Thread) -> dict[str, float]:
    """Dollars by what they were paid for.

    A token is charged to its part as new once, and as a cache read from then on. What more was
    paid for a token that had been sent before is a cold return.
    """
    dollars: dict[str, float] = defaultdict(float)
    held: dict[str, float] = defaultdict(float)  # tokens
    for step, tariff in zip(thread.steps, tariffs(thread), strict=True):
        before = min(sum(held.values()), step.tokens)
        fresh = step.tokens - step.cache_read
        price = (logged(step) - tariff.read * step.cache_read) / fresh if fresh else tariff.read
        missed = max(0, before - step.cache_read)
        dollars["cold_returns"] += (price - tariff.read) * missed
        for piece in step.added:
            held[piece.share] += piece.tokens
        for share, tokens in held.items():
            dollars[share] += tariff.read * tokens
        new = [piece for piece in step.added if piece.tokens > 0]
        premium = (price - tariff.read) * (fresh - missed) / (sum(one.tokens for one in new) or 1)
        for piece in new:
            dollars[piece.share] += premium * piece.tokens
    return dollars
