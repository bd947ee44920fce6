"""Parses in a child process, which starts with the first edit and leaves when edits stop."""

from concurrent.futures import Future
from functools import partial
from pathlib import PurePath

from handrail_core.base.worker import Worker
from handrail_core.steering.syntax.check import examine
from handrail_core.steering.syntax.fault import Report

IDLE_SECONDS = 300
STUCK_SECONDS = 5
LARGE_FILE = 200_000  # parsing more leaves memory behind that only a new child gives back


class Parser:
    def __init__(self) -> None:
        self._worker = Worker("syntax", idle_seconds=IDLE_SECONDS, stuck_seconds=STUCK_SECONDS)

    def examine(self, path: PurePath, source: bytes, before: bytes) -> Future[Report | None]:
        call = partial(examine, path, source, before)
        return self._worker.submit(call, is_last=len(source) > LARGE_FILE)

    def warm(self) -> None:
        if not self._worker.is_running:
            self.examine(PurePath(), b"", b"")
