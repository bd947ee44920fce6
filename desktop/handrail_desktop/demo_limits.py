"""The demo's made-up plan limits and budget."""

from typing import Any

from handrail_core.base import clock
from handrail_core.base.clock import HOUR, MINUTE
from handrail_core.contracts.records import PlanLimit
from handrail_core.history.archive import Batch
from handrail_core.settings import file


def add_sample_limits(batch: Batch, sample: Any) -> None:
    now = clock.now()
    for limit in sample["limits"]:
        batch.start_source(sample["agents"][limit["agent"]]["name"], now)
        minutes, resets_at = limit["minutes"], now + int(limit["hours_left"] * HOUR)
        for minutes_ago, used in limit["readings"]:
            batch.add(PlanLimit(minutes, now - minutes_ago * MINUTE, used, resets_at))
    file.update({"limits.daily_budget": sample["daily_budget"]})
