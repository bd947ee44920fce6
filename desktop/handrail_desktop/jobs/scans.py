"""Looks for waste patterns in a child process: when a page asks, and otherwise once a day."""

import threading
from collections.abc import Callable

from handrail_core.base import clock
from handrail_core.base.clock import DAY, HOUR
from handrail_core.findings.patterns import report
from handrail_desktop.jobs.child import Child


class Scans:
    def __init__(self, on_done: Callable[[], None], unasked: bool) -> None:
        """`unasked` allows the daily one, which only a notification needs."""
        self.problem = ""
        self._on_done, self._unasked = on_done, unasked
        self._child: Child | None = None
        self._wanted = False
        self._failed_at: int | None = None
        self._starting = threading.Lock()

    @property
    def running(self) -> bool:
        return self._child is not None

    def want(self) -> None:
        self._wanted = True

    def check(self) -> None:
        """Starts one only if it could find something new."""
        now = clock.now()
        with self._starting:
            is_resting = self._failed_at is not None and abs(now - self._failed_at) < HOUR
            if self._child or is_resting or not (self._wanted or self._unasked):
                return
            wait = report.wait_before_scan(now)
            self._wanted &= wait is not None
            if wait != 0 or not (self._wanted or abs(now - report.scanned_at()) > DAY):
                return
            self._wanted = False
            child = self._child = Child("scan")
        threading.Thread(target=self._follow, args=(child,), daemon=True).start()

    def close(self) -> None:
        with self._starting:
            self._wanted = self._unasked = False
        if child := self._child:
            child.end(grace=0.3)  # a scan is safe to kill

    def _follow(self, child: Child) -> None:
        self.problem = child.hear().get("error", "")
        child.end()
        self._failed_at = clock.now() if self.problem else None
        self._child = None
        self._on_done()
