"""The app's timers. Each asks what is due now, since a timer does not run while a laptop sleeps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from handrail_core.base import clock
from handrail_core.findings import schedule
from handrail_core.store.database import stay_connected


class DailyReflection:
    def __init__(
        self, start: Callable[[], None], forced: bool, now: clock.Clock = clock.now
    ) -> None:
        self._start, self._forced, self._now = start, forced, now
        self._started_at: int | None = None

    def check(self) -> None:
        now = self._now()
        # A run that cannot begin, for want of a key, stores no attempt; it keeps the floor too.
        if self._started_at is not None and abs(now - self._started_at) < schedule.AFTER_FAILURE:
            return
        if schedule.is_due(now, self._forced):
            self._started_at = now
            self._start()


class _Scheduler(BackgroundScheduler):  # type: ignore[misc]
    def _process_jobs(self) -> Any:
        """APScheduler keeps to the wall clock. With that set back a day it would rest for a day,
        and with it set ahead it would list every run that it has missed."""
        now, jobs = datetime.now(UTC), self.get_jobs()
        for job in jobs:
            if abs(job.next_run_time - now) > job.trigger.interval:
                job.modify(next_run_time=now)
        longest = min((job.trigger.interval.total_seconds() for job in jobs), default=None)
        return longest and min(super()._process_jobs() or 0, longest)


@contextmanager
def repeating(jobs: dict[Callable[[], None], float]) -> Iterator[None]:
    """Run each job every so many seconds, off the main thread."""
    scheduler = _Scheduler(
        timezone=UTC,
        executors={"default": ThreadPoolExecutor(1, {"initializer": stay_connected})},
        job_defaults={"coalesce": True, "misfire_grace_time": None},
    )
    for job, seconds in jobs.items():
        scheduler.add_job(job, "interval", seconds=seconds)
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown()
