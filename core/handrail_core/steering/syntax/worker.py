"""Parses in a child process, so that a grammar can neither bloat, stall nor crash the app.

The child starts with the first edit and leaves when edits stop.
"""

import contextlib
import pickle
import queue
import subprocess
import sys
import threading
from pathlib import PurePath

from handrail_core.steering.syntax.fault import Report

IDLE_SECONDS = 300
STUCK_SECONDS = 5
LARGE_FILE = 200_000  # parsing more leaves memory behind that only a new child gives back

Job = tuple[PurePath, bytes, bytes | None]
Reply = queue.SimpleQueue[Report | None]


class Worker:
    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Job, Reply]] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._running = False

    def examine(self, job: Job, seconds: float) -> Report | None:
        """Raises `TimeoutError` if the file was not checked in time."""
        try:
            return self._submit(job).get(timeout=seconds)
        except queue.Empty:
            raise TimeoutError from None

    def warm(self) -> None:
        if not self._running:
            self._submit((PurePath(), b"", None))

    def _submit(self, job: Job) -> Reply:
        reply: Reply = queue.SimpleQueue()
        with self._lock:
            self._jobs.put((job, reply))
            self._start()
        return reply

    def _start(self) -> None:
        if not self._running and not self._jobs.empty():
            threading.Thread(target=self._keep_child, name="syntax", daemon=True).start()
            self._running = True

    def _keep_child(self) -> None:
        try:
            with contextlib.suppress(queue.Empty, OSError, EOFError, pickle.UnpicklingError):
                self._feed_child()
        finally:
            with self._lock:
                self._running = False
                self._start()

    def _feed_child(self) -> None:
        job, reply = self._jobs.get()  # taken first, so that a child that cannot start drops it
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "handrail_core.steering.syntax"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as child:
            assert child.stdin
            assert child.stdout
            while True:
                watchdog = threading.Timer(STUCK_SECONDS, child.kill)
                watchdog.daemon = True
                watchdog.start()
                try:
                    pickle.dump(job, child.stdin)
                    child.stdin.flush()
                    reply.put(pickle.load(child.stdout))
                finally:
                    watchdog.cancel()
                if len(job[1]) > LARGE_FILE:
                    return
                job, reply = self._jobs.get(timeout=IDLE_SECONDS)
                if child.poll() is not None:  # it was ended while idle
                    self._jobs.put((job, reply))
                    return
