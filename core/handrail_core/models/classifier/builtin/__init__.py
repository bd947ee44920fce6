"""The built-in model: MiniLM with small heads. It judges prompts and nothing else.

The model runs in a child process that ends when idle. Python never unloads a native library, so
nothing less gives the memory back.
"""

import logging
import os
import time
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

from handrail_core.base.errors import ClassifierError
from handrail_core.base.worker import Worker
from handrail_core.models.classifier.builtin import model_files, runtime
from handrail_core.models.classifier.questions import Level
from handrail_core.models.classifier.rules import LONGEST_PROMPT
from handrail_core.models.classifier.skills import LONGEST_DESCRIPTION, Skill
from handrail_core.privacy.scrub import clip

log = logging.getLogger(__name__)

IDLE_SECONDS = 60
STUCK_SECONDS = 120
PAUSE_SECONDS = 300
MOST_WAITING = 16


class Reading(NamedTuple):
    complexity: Level | None
    spare_groups: list[str]
    skills: list[str]
    shortlist: list[int]  # positions in the list of skills, likeliest first


Pending = Future[Reading | None]


class Model:
    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._worker = Worker("classifier", idle_seconds=idle_seconds, stuck_seconds=STUCK_SECONDS)
        self._paused_until = 0.0

    def read(self, prompt: str, skills: Sequence[Skill]) -> Pending:
        """Returns at once. The result is None if the model is missing or fails."""
        pending: Pending = Future()
        is_free = time.monotonic() >= self._paused_until and self._worker.waiting() < MOST_WAITING
        if is_free and model_files.is_installed():
            listed = [Skill(one.name, one.description[:LONGEST_DESCRIPTION]) for one in skills]
            call = partial(_read_in_child, clip(prompt, LONGEST_PROMPT), listed)
            self._worker.submit(call).add_done_callback(partial(self._settle, pending))
        else:
            pending.set_result(None)
        return pending

    def _settle(self, pending: Pending, done: Future[Reading]) -> None:
        if error := done.exception():
            log.error("The built-in classifier failed: %s", str(error) or "its process ended")
            self._paused_until = time.monotonic() + PAUSE_SECONDS
        pending.set_result(None if error else done.result())


def _read_in_child(prompt: str, skills: list[Skill]) -> Reading:
    os.environ.update(OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    from handrail_core.models.classifier.builtin import loaded

    return loaded.read(prompt, skills)


MODEL = Model()


def self_test() -> int:
    """The milliseconds that a prompt takes once the model is loaded."""
    runtime.require()
    if not model_files.is_installed():
        raise ClassifierError(
            "The built-in model is not downloaded. Run `handrail classifier download`."
        )
    easy = MODEL.read("Correct the typo in the title.", ()).result()
    started = time.monotonic()
    hard = MODEL.read("Design a distributed database with consensus.", ()).result()
    if not (easy and hard) or (easy.complexity, hard.complexity) != ("low", "high"):
        raise ClassifierError(
            "The built-in model does not work. Run `handrail classifier download` to repair it."
        )
    return round((time.monotonic() - started) * 1000)
