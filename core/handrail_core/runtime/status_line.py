"""One line for a status bar: who is waiting, and how much of each limit is used."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

from handrail_core import agents
from handrail_core.base.errors import StoreError
from handrail_core.runtime import limits, now, readings
from handrail_core.sessions import saved, words
from handrail_core.sessions.standing import Standing

_MOST_NAMED = 2


def without_the_app(given: bytes) -> str:
    return answer(given, now.saved_standings(), lambda has_news: limits.gauges_now())


def answer(
    given: bytes, standings: Sequence[Standing], gauges: Callable[[bool], limits.Gauges]
) -> str:
    """`given` is what an agent pipes to its status line, which may hold its limits."""
    has_news = False
    with suppress(ValueError, RecursionError):
        has_news = readings.note_status_line(json.loads(given))
    try:
        used = _used(gauges(has_news))
    except StoreError:
        used = ["limits unknown"]
    return " · ".join(_counted(standings) + used)


def _counted(standings: Sequence[Standing]) -> list[str]:
    """A folder's name keeps only plain characters, since status bars read markup."""
    watched = [one for one in standings if not (one.host.headless or saved.is_forgotten(one))]
    counts = Counter(one.state for one in watched)  # those that wait come first
    parts = [f"{count} {state}" for state, count in counts.items() if state != "done"]
    waiting = dict.fromkeys(words.checkout_name(one.cwd) for one in watched if one.waits)
    if names := [re.sub(r"[^\w .-]", "", name) for name in waiting]:
        parts[0] += f" ({', '.join(names[:_MOST_NAMED])}{', …' * (len(names) > _MOST_NAMED)})"
    return parts


def _used(gauges: limits.Gauges) -> list[str]:
    by_agent: dict[str, list[str]] = {}
    for one in gauges.limits:
        by_agent.setdefault(one.agent, [agents.get(one.agent).title]).append(one.short)
    return [*map(" ".join, by_agent.values()), *(one.short for one in gauges.budgets)]
