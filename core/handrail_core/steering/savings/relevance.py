"""Judges old prose ahead of a fold, on a thread of its own, so that no request waits for it."""

import contextlib
import logging
import queue
import threading

from handrail_core.models import classifier
from handrail_core.models.checks import NEEDED
from handrail_core.steering import facts
from handrail_core.steering.later import Checker
from handrail_core.steering.savings.state import Verdict

log = logging.getLogger(__name__)

MOST_WAITING = 200
SECONDS = 10

_NEEDED = classifier.Noul(NEEDED.question)


class Judge:
    """One message at a time, which leaves a local classifier free for the checks that are due."""

    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._waiting: queue.Queue[tuple[Verdict, str, str, str]] = queue.Queue(MOST_WAITING)
        threading.Thread(target=self._work, name="relevance", daemon=True).start()

    def submit(self, message: str, task: str, project: str) -> Verdict:
        """It is filled in later, or never; prose with no score stays as it is."""
        verdict = Verdict()
        with contextlib.suppress(queue.Full):
            self._waiting.put_nowait((verdict, facts.beginning(message), task, project))
        return verdict

    def finish(self) -> None:
        self._waiting.join()

    def _work(self) -> None:
        while True:
            try:
                self._judge(*self._waiting.get())
            except Exception:
                log.exception("An old message could not be judged")
            self._waiting.task_done()

    def _judge(self, verdict: Verdict, message: str, task: str, project: str) -> None:
        score = self._score({"task": task or "the user's task", "message": message}, project)
        if score is not None:
            found: facts.Facts = {}
            facts.read(found, message, human=False)
            verdict.facts, verdict.score = found, score

    def _score(self, state: dict[str, str], project: str) -> float | None:
        answers = classifier.ask(state, {NEEDED.name: _NEEDED}, project=project, seconds=SECONDS)
        if answer := answers[NEEDED.name]:
            return answer.value
        if not self._checker.takes(NEEDED, project):
            return None
        said = self._checker.ask(NEEDED, state).result()
        return None if said is None else float(said.is_yes)
