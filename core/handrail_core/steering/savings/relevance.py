"""Judges old prose ahead of a fold, on a thread of its own, so that no request waits for it."""

import contextlib
import logging
import queue
import threading

from handrail_core.models import classifier
from handrail_core.steering import facts
from handrail_core.steering.savings.state import Verdict

log = logging.getLogger(__name__)

MOST_WAITING = 200
SECONDS = 10

_NEEDED = classifier.Noul(
    "Does `message` hold a decision, finding or plan that later work on `task` depends on?"
)


class Judge:
    """One message at a time, which leaves a local classifier free for the checks that are due."""

    def __init__(self) -> None:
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
                _judge(*self._waiting.get())
            except Exception:
                log.exception("An old message could not be judged")
            self._waiting.task_done()


def _judge(verdict: Verdict, message: str, task: str, project: str) -> None:
    state = {"task": task or "the user's task", "message": message}
    answer = classifier.ask(state, {"needed": _NEEDED}, project=project, seconds=SECONDS)["needed"]
    if answer:
        found: facts.Facts = {}
        facts.read(found, message, human=False)
        verdict.facts, verdict.score = found, answer.value
