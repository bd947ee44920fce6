"""When the daily reflection is due. It is worked out from stored attempts, so sleep loses none."""

from itertools import takewhile

from msgspec import Struct

from handrail_core import settings
from handrail_core.base.clock import DAY, HOUR
from handrail_core.findings import backlog, lease
from handrail_core.findings.failures import FAILURES
from handrail_core.history.past_reflections import OWN
from handrail_core.store.database import opened
from handrail_core.store.tables import Attempt

AFTER_SUCCESS = DAY
AFTER_FAILURE = HOUR
MOST_BILLED_FAILURES = 3

_NEEDS_THE_USER = ("auth", "quota", "not_found", "unsupported", "context_too_small")


class Schedule(Struct):
    not_before: int | None
    paused: str | None  # why daily runs wait for a manual run that succeeds


@opened()
def current(now: int) -> Schedule:
    own = Attempt.select().where(Attempt.source == OWN, Attempt.finished_at <= now + DAY)
    newest_first = own.order_by(Attempt.finished_at.desc())  # but none from a clock set far ahead
    success = newest_first.where(Attempt.status == "success").first()
    failures = list(takewhile(lambda row: row.status != "success", newest_first.limit(50)))
    floors = [success.finished_at + AFTER_SUCCESS] if success else []
    floors += [max((row.finished_at or 0) + AFTER_FAILURE, row.retry_at or 0) for row in failures]
    return Schedule(max(floors, default=None), _pause(failures))


@opened()
def is_due(now: int, daily: bool = False) -> bool:
    """`daily` turns daily mode on for this process, whatever the stored switch says."""
    chosen = settings.last_good().reflection
    if not chosen.model or not (chosen.auto or daily):
        return False
    return allows(now) and not lease.holder(now) and backlog.any_waiting(now)


def allows(now: int) -> bool:
    schedule = current(now)
    return not schedule.paused and now >= (schedule.not_before or 0)


def _pause(failures: list[Attempt]) -> str | None:
    model = settings.last_good().reflection.model.lower()
    failures = list(takewhile(lambda row: row.model.lower() == model, failures))
    if failures and failures[0].category in _NEEDS_THE_USER:
        return FAILURES[failures[0].category][1]
    billed = [row for row in failures if _may_be_billed(row)]
    if len(billed) >= MOST_BILLED_FAILURES:
        return f"{len(billed)} runs in a row were billed and gave nothing."
    return None


def _may_be_billed(row: Attempt) -> bool:
    is_unknown = row.category in ("timeout", "agent_failed")
    return row.status == "invalid" or is_unknown or bool(row.input)
