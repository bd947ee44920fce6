"""The app's timers. Each asks what is due now, since a timer does not run while a laptop sleeps."""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.jobstores.base import JobLookupError
from apscheduler.jobstores.memory import MemoryJobStore
from apscheduler.schedulers.background import BackgroundScheduler

from handrail_core.base import clock
from handrail_core.findings import schedule
from handrail_core.store.database import db, stay_connected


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


class _JobStore(MemoryJobStore):  # type: ignore[misc]
    def get_due_jobs(self, now: datetime) -> Any:
        """APScheduler keeps to the wall clock. With that set back a day it would rest for a day,
        and with it set ahead it would list every run that it has missed."""
        for job in self.get_all_jobs():
            if abs(job.next_run_time - now) > 2 * job.trigger.interval:
                job.modify(next_run_time=now)
        return super().get_due_jobs(now)


class Timers:
    """Jobs take turns on one thread. It stays connected to the database, or SQLite would write
    and delete its WAL files all day. A job must not call these methods, as the exit holds their
    lock while it waits for the job."""

    def __init__(self) -> None:
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            jobstores={"default": _JobStore()},
            executors={"default": ThreadPoolExecutor(1, {"initializer": stay_connected})},
            job_defaults={"coalesce": True, "misfire_grace_time": None},
        )

    def __enter__(self) -> None:
        self._scheduler.start()

    def __exit__(self, *_: object) -> None:
        """Closing the last connection moves the WAL into the database's own file."""
        reached = threading.Event()

        def disconnect() -> None:
            reached.set()
            if not db.is_closed():
                db.close()

        self.repeat(disconnect, 60, at_once=True)
        reached.wait()
        self._scheduler.shutdown()

    def repeat(self, job: Callable[[], None], seconds: float, at_once: bool = False) -> None:
        """In place of the pace that it had."""
        first = {"next_run_time": datetime.now(UTC)} if at_once else {}
        self._scheduler.add_job(
            job, "interval", seconds=seconds, id=job.__qualname__, replace_existing=True, **first
        )

    def cancel(self, job: Callable[[], None]) -> None:
        with suppress(JobLookupError):
            self._scheduler.remove_job(job.__qualname__)
