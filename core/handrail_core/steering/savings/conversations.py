"""Holds each conversation's state in memory, and saves it before a shim acts on it."""

import contextlib
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec

from handrail_core.base import clock
from handrail_core.contracts.events import Origin
from handrail_core.privacy.scrub import scrub_folder
from handrail_core.runtime.data import forgotten
from handrail_core.sessions.session import MOST_SESSIONS, Recent
from handrail_core.steering.savings import effort, state
from handrail_core.steering.savings.state import Plan, State

SAVE_EVERY = 30 * clock.SECOND  # the account; a new plan is saved before it is used


@dataclass
class Conversation:
    state: State
    lock: threading.Lock = field(default_factory=threading.Lock)
    task: effort.Task | None = None
    groups: tuple[str, ...] | None = None
    prompt: str = ""
    saved_at: int = 0


class Conversations:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: Recent[tuple[str, str, str | None], Conversation] = Recent(MOST_SESSIONS)

    @contextlib.contextmanager
    def opened(self, origin: Origin) -> Iterator[Conversation]:
        key = (origin.agent, origin.session, origin.subagent)
        with self._lock:
            one = self._known[key] = self._known.get(key) or Conversation(
                state.load(origin) or State(origin.agent, origin.session, scrub_folder(origin.cwd))
            )
        with one.lock:
            before = _promises(one.state)
            yield one
            if forgotten.includes(one.state.cwd, origin.cwd):
                return  # its plan holds until the app stops
            is_new = before != _promises(one.state)
            has_account = one.state.changes or one.state.effects or one.state.plan != Plan()
            if is_new or (has_account and abs(clock.now() - one.saved_at) > SAVE_EVERY):
                one.saved_at = clock.now()
                with contextlib.suppress(OSError):  # the plan holds until the app stops
                    state.save(origin, one.state)


def _promises(known: State) -> object:
    """What must be on disk before the shim acts on it."""
    return msgspec.structs.astuple(known.plan), known.changes, len(known.verdicts)
