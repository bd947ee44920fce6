"""A feature declares a class for what it remembers, and each session holds one of that class."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from handrail_core.base.recent import Recent
from handrail_core.contracts.events import Origin

MOST_SESSIONS = 100  # and as many subagents

State = TypeVar("State")


class Session:
    """One agent's context window. A subagent has its own, under that of its conversation."""

    def __init__(self, origin: Origin, top: "Session | None" = None) -> None:
        self.origin = origin  # as first seen
        self.top = top or self
        self._states: dict[type, Any] = {}
        self._locks: dict[type, threading.RLock] = {}

    @contextmanager
    def state(self, kind: type[State], first: Callable[[], State] | None = None) -> Iterator[State]:
        """Locked for the block, so wait for no parser or classifier in it.

        It begins as `first()`, or else as `kind()`.
        """
        with self._locks.setdefault(kind, threading.RLock()):
            if kind not in self._states:
                self._states[kind] = (first or kind)()
            yield self._states[kind]


class Sessions:
    """One for the app, in memory. Any thread may use it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tops: Recent[tuple[str, str], Session] = Recent(MOST_SESSIONS)
        self._open: dict[tuple[str, str], Session] = {}  # which no number of others pushes out
        self._subagents: Recent[tuple[Session, str], Session] = Recent(MOST_SESSIONS)

    def of(self, origin: Origin) -> Session:
        with self._lock:
            known = self._tops.get(origin.conversation) or self._open.get(origin.conversation)
            top = self._tops[origin.conversation] = known or Session(origin._replace(subagent=None))
            if not origin.subagent:
                return top
            key = (top, origin.subagent)
            session = self._subagents[key] = self._subagents.get(key) or Session(origin, top)
            return session

    def set_open(self, session: Session, is_open: bool) -> None:
        with self._lock:
            if is_open:
                self._open[session.origin.conversation] = session
            else:
                self._open.pop(session.origin.conversation, None)

    def open(self) -> list[Session]:
        """Those that an agent still has, as far as the roster knows."""
        with self._lock:
            return list(self._open.values())

    def __iter__(self) -> Iterator[Session]:
        """Without the subagents. The one that was heard from last comes last."""
        with self._lock:
            return iter(list(self._tops.values()))
