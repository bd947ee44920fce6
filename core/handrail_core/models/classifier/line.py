"""The line to one model: it merges questions, remembers verdicts and stops calling a dead server.

Requests run on threads of their own, so a caller can leave at its deadline. A late answer is still
kept, and has woken the model.
"""

import hashlib
import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field

from handrail_core.base.recent import Recent
from handrail_core.models.classifier.questions import Answer, Noul, Question, State

log = logging.getLogger(__name__)

GATHER_SECONDS = 0.005
FIRST_PAUSE_SECONDS = 15
LONGEST_PAUSE_SECONDS = 600
KEPT_VERDICTS = 1024

_TRIAL = ("The sky is blue.", {"trial": Noul("Does the text name a colour?")})

Send = Callable[[State, Mapping[str, Question]], Mapping[str, Answer]]
Verdict = Future[Answer | None]


class Outage(Exception):
    """Raised by `Send` when the next request would fail too."""


@dataclass(eq=False)
class _Batch:
    state: State
    due: float
    questions: dict[str, Question] = field(default_factory=dict)
    verdicts: dict[str, Verdict] = field(default_factory=dict)


class Line:
    def __init__(self, send: Send, now: Callable[[], float] = time.monotonic) -> None:
        self.trouble = ""
        self._send, self._now = send, now
        self._lock = threading.Lock()
        self._verdicts: Recent[tuple[bytes, bytes], Verdict] = Recent(KEPT_VERDICTS)
        self._gathering: dict[bytes, _Batch] = {}
        self._flying: set[_Batch] = set()
        self._pause = 0.0
        self._paused_until: float | None = None

    def is_up(self, patience: float) -> bool:
        """After a pause, a fixed question tries the server in the background. Nobody waits."""
        with self._lock:
            now = self._now()
            if self._paused_until is None:
                return all(now < batch.due for batch in self._flying)
            if now >= self._paused_until and not self._flying:
                self._launch(_Batch(_TRIAL[0], now + patience, dict(_TRIAL[1])))
            return False

    def submit(
        self, state: State, questions: Mapping[str, Question], patience: float
    ) -> dict[str, Verdict]:
        """Questions about one state travel together. Other states would sway their answers."""
        subject = _digest(state)
        is_up = self.is_up(patience)
        verdicts = {}
        with self._lock:
            for name, question in questions.items():
                key = (subject, _digest(question))
                verdict = self._verdicts.pop(key, None)
                if verdict and verdict.done() and verdict.result() is None:
                    verdict = None  # unknown is no verdict
                if is_up and not verdict:
                    verdict = self._board(subject, state, name, question, patience)
                if verdict and (is_up or verdict.done()):
                    verdicts[name] = verdict
                if verdict:
                    self._verdicts[key] = verdict
        return verdicts

    def _board(
        self, subject: bytes, state: State, name: str, question: Question, patience: float
    ) -> Verdict:
        if subject not in self._gathering:
            self._gathering[subject] = _Batch(state, self._now() + patience)
            self._launch(self._gathering[subject], subject)
        batch = self._gathering[subject]
        while name in batch.questions:
            name += "_"
        batch.questions[name] = question
        return batch.verdicts.setdefault(name, Future())

    def _launch(self, batch: _Batch, subject: bytes = b"") -> None:
        self._flying.add(batch)
        threading.Thread(target=self._fly, args=(batch, subject), daemon=True).start()

    def _fly(self, batch: _Batch, subject: bytes) -> None:
        time.sleep(GATHER_SECONDS)
        with self._lock:
            self._gathering.pop(subject, None)
        answers: Mapping[str, Answer] = {}
        try:
            answers = self._send(batch.state, batch.questions)
            trouble = "It answered too late." if self._now() >= batch.due else ""
        except Outage as outage:
            trouble = str(outage)
        except Exception:
            log.exception("A classifier request failed")
            trouble = "The request could not be made. See Handrail's log."
        with self._lock:
            self._flying.discard(batch)
            self._note(trouble, is_trial=not subject)
        for name, verdict in batch.verdicts.items():
            verdict.set_result(answers.get(name))

    def _note(self, trouble: str, is_trial: bool) -> None:
        if self._paused_until is not None and not is_trial:
            return  # it left before the pause began
        self.trouble = trouble
        if trouble:
            self._pause = min(max(2 * self._pause, FIRST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS)
            self._paused_until = self._now() + self._pause
        elif is_trial:
            self._paused_until = None  # the pause stays long until a real batch is on time too
        else:
            self._pause = 0


def _digest(value: object) -> bytes:
    return hashlib.blake2b(repr(value).encode(), digest_size=16).digest()
