"""Runs reflections, one at a time."""

import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from handrail_core import agents
from handrail_core.base.worker import Worker, ending
from handrail_desktop.jobs import problem_of


class Reflections:
    def __init__(self, on_done: Callable[[bool], None], sync_first: bool) -> None:
        """`on_done` is told whether the run was scheduled."""
        self.last_message = ""
        self._on_done, self._sync_first = on_done, sync_first
        self._worker: Worker | None = None
        self._starting = threading.Lock()

    @property
    def running(self) -> bool:
        return self._worker is not None

    def start(self, scheduled: bool, runs: int = 1) -> None:
        with self._starting:
            if self._worker:
                return
            self.last_message, self._worker = "", Worker("reflect", is_background=True)
            job = self._worker.submit(partial(_reflect, scheduled, runs, self._sync_first))
        job.add_done_callback(partial(self._finish, scheduled))

    def close(self) -> None:
        """A call under way is recorded as `aborted`."""
        if worker := self._worker:
            worker.close()

    def _finish(self, scheduled: bool, job: Future[str]) -> None:
        self.last_message, self._worker = problem_of(job) or job.result(), None
        self._on_done(scheduled)


def _reflect(scheduled: bool, runs: int, sync_first: bool) -> str:
    from handrail_core.findings import catch_up, runner
    from handrail_core.history import importer

    signal.signal(signal.SIGTERM, lambda *_: ending.set())
    if sync_first:
        importer.sync(agents.readers())
    if runs > 1:
        return catch_up.walk(agents, ending, runs, on_run=lambda _: None).message
    return runner.reflect(agents, ending, scheduled).message
