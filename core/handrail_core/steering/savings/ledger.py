"""What each change to a session's requests is estimated to have saved or lost."""

import zlib
from collections.abc import Sequence
from itertools import takewhile

from msgspec.structs import replace

from handrail_core.base import clock
from handrail_core.contracts.events import InputBuckets, ModelRequest, Part
from handrail_core.contracts.reflexes import FOLD_HISTORY, TOOL_EXPOSURE
from handrail_core.steering.savings import cache
from handrail_core.steering.savings.state import MOST_CHANGES, Change, Effect, Sent, State

SMALLEST_CACHED = 4096  # tokens; providers cache nothing shorter
MISSES = 2  # in a row


def note(state: State, reflex: str, detail: str) -> None:
    if all((one.reflex, one.detail) != (reflex, detail) for one in state.changes[-1:]):
        state.changes = [*state.changes, Change(clock.now(), reflex, detail)][-MOST_CHANGES:]


def changed(state: State, reflex: str, detail: str) -> None:
    """Notes a change to what the provider has cached, or is about to."""
    note(state, reflex, detail)
    state.broke.append(reflex)
    suspect(state, reflex)


def suspect(state: State, reflex: str) -> None:
    """It is the first to be blamed, should the provider now miss its cache."""
    state.suspects = [*(other for other in state.suspects if other != reflex), reflex]
    state.misses = 0


def culprit(state: State, usage: InputBuckets) -> str | None:
    """The latest change, once the provider has missed its cache twice with no hit since."""
    state.caches = state.caches or usage.cache_read + usage.cache_write > 0
    if state.sent.reusable < SMALLEST_CACHED or not state.caches:
        return None
    if usage.cache_read >= state.sent.reusable / 2:
        state.misses, state.suspects = 0, []
        return None
    state.misses += 1
    return state.suspects[-1] if state.suspects and state.misses >= MISSES else None


def count(state: State, request: ModelRequest, spared: dict[str, int], folded: int) -> None:
    """Enters a request, from which each reflex has taken `spared` characters.

    Of those, `folded` were in its history.
    """
    parts, last, now = request.parts or (), state.sent, request.at
    history = sum([part.size for part in parts]) - folded
    grew = _digest(parts[: last.parts]) == last.digest
    whole, (read, write) = state.fixed + history + folded, cache.rates(request)
    if not request.begun or cache.is_cold(state, request.model, now):
        state.untouched += write * whole
        for reflex, size in spared.items():
            enter(state, request, reflex, writes=size)
    else:
        added = max(0, whole - state.fixed - last.history - last.folded) if last.at else 0
        state.untouched += read * (whole - added) + write * added
        for reflex, size in spared.items():
            enter(state, request, reflex, reads=size)
        if state.broke:
            _enter_break(state, request, folded, history)
    is_reused = grew and not state.broke and last.model == request.model
    reusable = sum(request.usage or ()) if is_reused and now - last.at < cache.SURELY_WARM else 0
    sizes = (steps(parts), len(parts), _digest(parts), history, folded, reusable)
    state.sent = Sent(now, request.model, *sizes, request.cache_minutes, state.plan.lifetimes)
    state.requests += 1
    state.broke = []


def steps(parts: Sequence[Part]) -> int:
    return [part.kind for part in parts].count("step")


def opening(parts: Sequence[Part]) -> int:
    """The size of the messages before the first reply."""
    return sum([part.size for part in takewhile(lambda part: part.kind != "step", parts)])


def _enter_break(state: State, request: ModelRequest, folded: int, history: int) -> None:
    """All of the history is taken to be written again, as it is where a cache has breakpoints."""
    last = state.sent
    again = min(history, last.history + last.folded - folded) if last.at else history
    reflex = state.broke[0]
    if TOOL_EXPOSURE.name in state.broke:  # tools come first of all
        reflex = TOOL_EXPOSURE.name
        again += state.system + sum(state.tools.values())
    elif last.lifetimes and set(state.broke) == {FOLD_HISTORY.name}:  # the start has its own mark
        again = max(0, again - opening(request.parts or ()))
    enter(state, request, reflex, reads=again, writes=-again)


def enter(
    state: State, request: ModelRequest, reflex: str, reads: int = 0, writes: int = 0
) -> None:
    if not (reads or writes):
        return
    blank = Effect(reflex, request.provider, request.model, 0, 0, cache.is_long_lived(request))
    found = [one for one in state.effects if replace(one, reads=0, writes=0) == blank]
    if not found:
        state.effects += (found := [blank])
    found[0].reads += round(reads / cache.CHARACTERS_PER_TOKEN)
    found[0].writes += round(writes / cache.CHARACTERS_PER_TOKEN)


def _digest(parts: Sequence[Part]) -> int:
    return zlib.crc32("\n".join([part.key for part in parts]).encode(errors="replace"))
