"""Puts checks to the user's chat model. No hook waits for it: its verdict comes as a later note."""

import logging
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from handrail_core import privacy, settings
from handrail_core.base.worker import Worker
from handrail_core.models.checks import Check, Evidence, Verdict
from handrail_core.sessions.session import Session

log = logging.getLogger(__name__)

MOST_WAITING = 8
REST_SECONDS = 300


class Outcome(NamedTuple):
    verdict: Verdict | None = None
    should_rest: bool = False  # the model failed, or today's cap is reached


class Note(NamedTuple):
    text: str
    still_holds: Callable[[], bool]


@dataclass
class _Arrived:
    notes: deque[Note] = field(default_factory=lambda: deque(maxlen=MOST_WAITING))


class Checker:
    """One for the app. `answer` runs in a child process, one check at a time."""

    def __init__(self, answer: Callable[[Check, Evidence], Outcome]) -> None:
        self._answer = answer
        self._worker = Worker("chat checks", idle_seconds=60, grace_seconds=0, is_background=True)
        self._rests: tuple[float, object] = (0, None)  # until when, and under which settings

    def takes(self, check: Check, project: str) -> bool:
        chosen = settings.last_good()
        until, rested = self._rests
        is_resting = time.monotonic() < until and rested == chosen.chat_checks
        if check.name not in chosen.passed_chat_checks() or is_resting:
            return False
        return self._worker.waiting() < MOST_WAITING and not privacy.is_excluded(project)

    def ask(self, check: Check, evidence: Evidence) -> Future[Verdict | None]:
        """Its result is None where the answer is unknown. It never fails."""
        verdict: Future[Verdict | None] = Future()
        call = self._worker.submit(partial(self._answer, check, dict(evidence)))
        call.add_done_callback(lambda done: verdict.set_result(self._read(done)))
        return verdict

    def _read(self, done: Future[Outcome]) -> Verdict | None:
        if error := done.exception():
            log.error("A chat check failed", exc_info=error)
        outcome = Outcome(should_rest=True) if error else done.result()
        if outcome.should_rest:
            self._rests = (time.monotonic() + REST_SECONDS, settings.last_good().chat_checks)
        return outcome.verdict


def leave(session: Session, note: Note) -> None:
    with session.state(_Arrived) as arrived:
        arrived.notes.append(note)


def has_notes(session: Session) -> bool:
    with session.state(_Arrived) as arrived:
        return bool(arrived.notes)


def take(session: Session) -> list[str]:
    with session.state(_Arrived) as arrived:
        notes = list(arrived.notes)
        arrived.notes.clear()
    return [note.text for note in notes if note.still_holds()]
