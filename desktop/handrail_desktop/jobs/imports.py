"""Keeps one import process while logs are changing, and none while they are not."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from handrail_core.base.worker import Worker, report_progress
from handrail_desktop.jobs import KILL_SECONDS, problem_of

RETRY_SECONDS = (5, 30, 120, 600)  # after one failure, two in a row, and so on
LINGER_SECONDS = 90  # starting the process costs a hundred times what a new line does
_PROGRESS_SECONDS = 0.15

Place = tuple[str, str]  # an agent, and a log or a folder of its logs


class Imports:
    def __init__(self) -> None:
        self.progress: float | None = None
        self.problem = ""
        self.on_done: Callable[[], None] = lambda: None
        self._worker = Worker(
            "import", idle_seconds=LINGER_SECONDS, grace_seconds=KILL_SECONDS, is_background=True
        )
        self.close = self._worker.close
        self._lock = threading.RLock()
        self._changed: set[Place] | None = set()  # None is everywhere
        self._is_busy = False
        self._failures = 0

    def everything(self) -> None:
        with self._lock:
            self.progress, self._changed = self.progress or 0, None
            self._start()

    def only(self, places: list[Place]) -> None:
        with self._lock:
            # After a failure, each new line would start a process only to fail again.
            if not self._failures and self._changed is not None:
                self._changed.update(places)
                self._start()

    def retry_seconds(self) -> float | None:
        return RETRY_SECONDS[: self._failures][-1] if self._failures else None

    def retry(self) -> None:
        if not self._is_busy:
            self.everything()

    def _start(self) -> None:
        if self._is_busy or self._changed == set():
            return
        places, self._changed, self._is_busy = self._changed, set(), True
        is_full = places is None  # which leaves its process large
        job = self._worker.submit(partial(_import, places), self._show, is_last=is_full)
        job.add_done_callback(self._finish)

    def _show(self, share: float) -> None:
        self.progress = share

    def _finish(self, job: Future[None]) -> None:
        with self._lock:
            self.progress, self.problem, self._is_busy = None, problem_of(job), False
            self._failures = self._failures + 1 if self.problem else 0
            if not self.problem or self._changed is None:
                self._start()
        self.on_done()


def _import(places: set[Place] | None) -> None:
    from handrail_core.agents import readers
    from handrail_core.history import importer
    from handrail_core.history.sources import Root
    from handrail_core.store.database import back_up_if_due

    last = time.monotonic()  # an import that is over at once shows no bar

    def on_progress(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _PROGRESS_SECONDS:
            last = time.monotonic()
            report_progress(done / (total or 1))

    roots = [Root(agent, Path(path)) for agent, path in sorted(places)] if places else None
    importer.sync(readers(), on_progress, roots, for_search=True)
    back_up_if_due()
