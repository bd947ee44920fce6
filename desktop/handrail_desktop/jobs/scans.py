"""Looks for waste patterns in a child process: when a page asks, and otherwise once a day."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

from handrail_core import agents
from handrail_core.base import clock
from handrail_core.base.clock import DAY, HOUR
from handrail_core.base.worker import Worker
from handrail_core.findings.patterns import report
from handrail_desktop.jobs import KILL_SECONDS, problem_of


class Scans:
    def __init__(self, on_done: Callable[[], None], unasked: bool) -> None:
        """`unasked` allows the daily one, which only a notification needs."""
        self.problem, self.running = "", False
        self._on_done, self._unasked = on_done, unasked
        self._worker = Worker("scan", grace_seconds=KILL_SECONDS, is_background=True)
        self.close = self._worker.close
        self._wanted = False
        self._failed_at: int | None = None
        self._starting = threading.Lock()

    def want(self) -> None:
        self._wanted = True

    def check(self) -> None:
        """Starts one only if it could find something new."""
        now = clock.now()
        with self._starting:
            is_resting = self._failed_at is not None and abs(now - self._failed_at) < HOUR
            if self.running or is_resting or not (self._wanted or self._unasked):
                return
            wait = report.wait_before_scan(now)
            self._wanted &= wait is not None
            if wait != 0 or not (self._wanted or abs(now - report.last_stamp().at) > DAY):
                return
            self._wanted, self.running = False, True
        self._worker.submit(_scan).add_done_callback(self._finish)

    def _finish(self, job: Future[None]) -> None:
        self.problem = problem_of(job)
        self._failed_at = clock.now() if self.problem else None
        self.running = False
        self._on_done()


def _scan() -> None:
    from handrail_core.findings.patterns.scan import scan
    from handrail_core.steering.savings.replay import kept

    scan(agents, clock.now())
    if not kept.fresh(everything=False):  # a finding offers a saver only where it would gain
        kept.renew(agents.connector, everything=False)
