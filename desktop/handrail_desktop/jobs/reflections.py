"""Runs reflections, one at a time."""

import threading
from collections.abc import Callable
from typing import Any

from handrail_desktop.jobs.child import Child

OnDone = Callable[[dict[str, Any], bool], None]
"""Called with the outcome, and whether the run was scheduled."""


class Reflections:
    def __init__(self, on_done: OnDone, sync_first: bool) -> None:
        self.last_message = ""
        self._on_done = on_done
        self._options = [] if sync_first else ["--no-sync"]
        self._child: Child | None = None
        self._starting = threading.Lock()

    @property
    def running(self) -> bool:
        return self._child is not None

    def start(self, scheduled: bool, runs: int = 1) -> None:
        options = [
            *self._options,
            *["--scheduled"] * scheduled,
            *["--runs", str(runs)] * (runs > 1),
        ]
        with self._starting:
            if self._child:
                return
            self.last_message = ""
            child = self._child = Child("reflect", *options)
        threading.Thread(target=self._follow, args=(child, scheduled), daemon=True).start()

    def close(self) -> None:
        """A call under way is recorded as `aborted`."""
        if child := self._child:
            child.end()

    def _follow(self, child: Child, scheduled: bool) -> None:
        outcome = child.hear()
        child.end()
        self.last_message = outcome.setdefault("message", outcome.get("error", ""))
        self._child = None
        self._on_done(outcome, scheduled)
