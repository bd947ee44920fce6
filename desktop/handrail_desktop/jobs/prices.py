"""The daily download of prices, for those who turned it on."""

from collections.abc import Callable

from handrail_core.base import clock
from handrail_core.base.worker import Worker
from handrail_core.history import price_updates
from handrail_desktop.jobs import KILL_SECONDS


class DailyPrices:
    def __init__(self, on_refreshed: Callable[[], None]) -> None:
        self._on_refreshed = on_refreshed
        self._worker = Worker("prices", grace_seconds=KILL_SECONDS, is_background=True)

    def check(self) -> None:
        """A failure is recorded by the job, and shown in Settings."""
        if not self._worker.is_running and price_updates.is_due(clock.now()):
            job = self._worker.submit(price_updates.refresh)
            job.add_done_callback(lambda done: done.exception() or self._on_refreshed())

    def close(self) -> None:
        self._worker.close()
