"""Has a conversation's start cached for an hour, and the rest for five minutes.

The start is all that comes before the first reply. With a cache mark of its own, it outlasts a
fold and a pause. The rest is mostly read within seconds, and an hour costs 60% more to write.
"""

from dataclasses import replace

from handrail_core.contracts.events import ModelRequest
from handrail_core.contracts.reflexes import CACHE_LIFETIMES
from handrail_core.steering.savings import cache, ledger
from handrail_core.steering.savings.cache import LONG, SHORT
from handrail_core.steering.savings.state import State

NAME = CACHE_LIFETIMES.name


def choose(state: State, request: ModelRequest) -> None:
    """The agent's five minutes become an hour only once the user has been seen to pause."""
    plan, own = state.plan, request.cache_minutes
    if request.sealed or not (request.can_mark and own):
        plan.lifetimes = None
        return
    start, rest = plan.lifetimes or (own, SHORT)
    if _has_expired(state, request, SHORT) and not _has_expired(state, request, LONG):
        start = LONG
    if not plan.lifetimes:
        ledger.suspect(state, NAME)
    if (start, rest) not in (plan.lifetimes, (own, own)):
        which = "start cached for an hour, and the rest for five minutes"
        ledger.note(state, NAME, f"Had the conversation's {which}.")
    plan.lifetimes = (max(start, own), rest)


def as_sent(state: State, request: ModelRequest) -> ModelRequest:
    lifetimes = state.plan.lifetimes
    return replace(request, cache_minutes=lifetimes[1]) if lifetimes else request


def count(state: State, request: ModelRequest) -> None:
    """Enters what the lifetimes do to the cost of the request, were nothing folded."""
    if not state.plan.lifetimes:
        return
    parts, last, own = request.parts or (), state.sent, request.cache_minutes
    opening, history = ledger.opening(parts), sum([part.size for part in parts])
    is_new = not request.begun or ledger.steps(parts) < last.steps
    added = max(0, history - last.history - last.folded) if last.at else 0
    sections = (state.fixed + opening, 0), (history - opening, added)
    held = last.lifetimes or (own, own)
    for (size, new), kept, asked in zip(sections, held, state.plan.lifetimes, strict=True):
        for sign, before, now in (1, own, own), (-1, kept, asked):
            written = size if is_new or _has_expired(state, request, before) else min(size, new)
            sent = replace(request, cache_minutes=now)
            ledger.enter(state, sent, NAME, reads=sign * (size - written), writes=sign * written)


def is_in_force(state: State) -> bool:
    return bool(state.plan.lifetimes)


def withdraw(state: State, request: ModelRequest, reason: str) -> None:
    state.plan.lifetimes = None
    ledger.note(state, NAME, f"Left the cache's lifetime to the agent: {reason}.")


def _has_expired(state: State, request: ModelRequest, minutes: int) -> bool:
    return cache.is_cold(state, request.model, request.at, minutes)
