"""A plan's limits as Claude Code 2.1.358 gives them: to the mod, a status line and a transcript."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from handrail_core.contracts.records import PlanLimit

_MINUTES = {"five_hour": 300, "seven_day": 10_080}
_KIND = re.compile(rf"({'|'.join(_MINUTES)})(?:_(\w+))?")  # as in `seven_day_opus`
_OLDER_HIT = re.compile(r"You've hit your [\w -]*limit|(Claude AI usage|5-hour|Weekly) limit reach")


def reported(payload: Any, at: int) -> Iterator[PlanLimit]:
    match payload:
        case {"rateLimits": list(windows)}:
            for one in windows:
                yield from _reading(one["kind"], one.get("percentUsed"), one.get("resetsAt"), at)
        case {"rate_limits": dict(windows)}:
            for kind, one in windows.items():
                if isinstance(one, dict):
                    yield from _reading(kind, one.get("used_percentage"), one.get("resets_at"), at)


def hit(quota: Any, text: str, at: int) -> Iterator[PlanLimit]:
    """From the row that stands for a failed request. An API key's 429 is no plan's limit."""
    match quota:
        case {"status": "rejected"}:
            window = _window(quota.get("rateLimitType"), None, quota.get("resetsAt"), at)
            yield window or PlanLimit(0, at, None)
        case _ if _OLDER_HIT.match(text):
            yield PlanLimit(0, at, None)


def _reading(kind: object, percent: Any, reset: object, at: int) -> Iterator[PlanLimit]:
    if type(percent) in (int, float) and (window := _window(kind, percent, reset, at)):
        yield window


def _window(kind: object, percent: float | None, reset: object, at: int) -> PlanLimit | None:
    if not (found := _KIND.fullmatch(str(kind))):
        return None
    if isinstance(reset, str):
        reset = datetime.fromisoformat(reset).timestamp()
    resets_at = round(reset * 1000) if isinstance(reset, int | float) else None
    model = found[2] or ""
    return PlanLimit(_MINUTES[found[1]], at, percent, resets_at, model, model.capitalize())
