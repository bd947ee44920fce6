"""Notifications on their way to the user. Those that come in a burst are shown as one."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

GATHER_SECONDS = 1.0
APART_SECONDS = 10.0
MOST_LINES = 3
_MOST_HELD = 100


class Notice(NamedTuple):
    text: str
    session: tuple[str, str] | None = None  # the agent and id that a click leads to
    is_current: Callable[[], bool] = lambda: True  # asked again just before it is shown


class Notifier:
    """Any thread may `send`. The sender sees to its own switch, and to saying a thing once."""

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self.on_send: Callable[[], None] = lambda: None
        self._now, self._lock = now, threading.Lock()
        self._held: dict[str, Notice] = {}
        self._due_at = self._quiet_until = 0.0

    def send(self, notice: Notice) -> None:
        with self._lock:
            if not self._held:
                self._due_at = max(self._now() + GATHER_SECONDS, self._quiet_until)
            if len(self._held) < _MOST_HELD:
                self._held[notice.text] = notice
        self.on_send()

    def seconds_left(self) -> float | None:
        """Until `take` has something. None if nothing is held."""
        with self._lock:
            return max(self._due_at - self._now(), 0) if self._held else None

    def take(self) -> Notice | None:
        with self._lock:
            if not self._held or self._now() < self._due_at:
                return None
            held, self._held = self._held, {}
        if not (current := [notice for notice in held.values() if notice.is_current()]):
            return None
        self._quiet_until = self._now() + APART_SECONDS
        return _merged(current)


def _merged(notices: Sequence[Notice]) -> Notice:
    lines = [notice.text for notice in notices[:MOST_LINES]]
    if more := len(notices) - len(lines):
        lines.append(f"And {more} more.")
    sessions = {notice.session for notice in notices}
    return Notice("\n".join(lines), sessions.pop() if len(sessions) == 1 else None)
