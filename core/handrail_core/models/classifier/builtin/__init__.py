"""The built-in default: MiniLM with small heads. It judges prompts and nothing else.

The model runs in a child process that ends when idle. Python never unloads a native library, so
nothing less gives the memory back.
"""

import contextlib
import json
import logging
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from typing import NamedTuple

from handrail_core.base.errors import ClassifierError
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
        self._idle_seconds = idle_seconds
        self._orders: queue.SimpleQueue[tuple[str, Pending]] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._is_running = False
        self._paused_until = 0.0

    def read(self, prompt: str, skills: Sequence[Skill]) -> Pending:
        """Returns at once. The result is None if the model is missing or fails."""
        pending: Pending = Future()
        listed = [(skill.name, skill.description[:LONGEST_DESCRIPTION]) for skill in skills]
        with self._lock:
            is_free = time.monotonic() >= self._paused_until and self._orders.qsize() < MOST_WAITING
            if not (is_free and model_files.is_installed()):
                pending.set_result(None)
                return pending
            self._orders.put((json.dumps([clip(prompt, LONGEST_PROMPT), listed]), pending))
            if not self._is_running:
                self._is_running = True
                threading.Thread(target=self._run, name="built-in classifier", daemon=True).start()
        return pending

    def _run(self) -> None:
        with contextlib.ExitStack() as stack:
            process = None
            while order := self._next_order():
                line, pending = order
                try:
                    process = process or stack.enter_context(_start())
                    pending.set_result(_exchange(process, line))
                except OSError as error:
                    log.error("The built-in classifier failed: %s", error)
                    self._paused_until = time.monotonic() + PAUSE_SECONDS
                    pending.set_result(None)
                    process = None
                    with contextlib.suppress(OSError):
                        stack.close()

    def _next_order(self) -> tuple[str, Pending] | None:
        with contextlib.suppress(queue.Empty):
            return self._orders.get(timeout=self._idle_seconds)
        with self._lock:
            self._is_running = not self._orders.empty()
            return self._orders.get() if self._is_running else None


def _start() -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _exchange(process: subprocess.Popen[str], order: str) -> Reading:
    assert process.stdin
    assert process.stdout
    watchdog = threading.Timer(STUCK_SECONDS, process.kill)
    watchdog.daemon = True
    watchdog.start()
    noise = ""
    try:
        with contextlib.suppress(OSError):  # what it printed says why it has gone
            print(order, file=process.stdin, flush=True)
        for line in process.stdout:
            if line.startswith(('["', "[null")):
                return Reading(*json.loads(line))
            noise += line
    finally:
        watchdog.cancel()
    raise ChildProcessError(noise[-2000:] or "its process ended")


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
