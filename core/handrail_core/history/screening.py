"""Which records are worth storing: those that can be true, and that no later one replaces."""

from typing import Any

from handrail_core.history.records import TIMES, PlanLimit, Request

_TOO_MANY = 1 << 40


def possible(kind: type, group: list[Any]) -> list[Any]:
    first, last = TIMES.start, TIMES.stop
    group = [row for row in group if first <= row.at < last]
    if kind is Request:
        return [  # a bitwise "or" is negative, or too large, if any of its parts is
            row
            for row in group
            if 0 <= row.input | row.output | row.cache_read | row.cache_write | row.cache_write_1h
            | (row.reasoning or 0) < _TOO_MANY
        ]  # fmt: skip
    if kind is PlanLimit:
        group = [row for row in group if 0 <= row.window_minutes < _TOO_MANY]
        return [row for row in group if 0 <= row.used_percent < 1e6]
    return group


def without_superseded(requests: list[Request]) -> list[Request]:
    """A response may be logged once per block. The database would choose too, but slowly."""
    kept: list[Request] = []
    for new in requests:
        if (
            kept
            and (old := kept[-1]).key == new.key
            and new.output >= old.output
            and new.final >= old.final
            and not (new.share_of or old.kind == "side")
        ):
            new.at = min(new.at, kept.pop().at)
        kept.append(new)
    return kept
