"""Made-up homes for looking at the window and timing it, outside pytest."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from handrail_core import clock, paths
from handrail_core.clock import HOUR, MINUTE
from support.chat_server import FINDING, ChatServer, completion
from support.guard import Workspace
from support.program import ROOT, Handrail
from support.transcript import Transcript

AGENTS = ("claude-code", "codex", "pi")
STOPPED = (  # only ever read by the guard
    ("claude-code", "git clean -fdx"),
    ("codex", "git checkout -- . && git pull --rebase"),
    ("claude-code", "rm notes.md"),
    ("codex", "git reset --hard HEAD~1"),
)
PROMPTS = (
    "The checkout tests fail since the last merge. Find out why and fix it.",
    "Add pagination to the orders endpoint, with a test for the last page.",
    "Review my changes to billing and list anything risky.",
)
ADVICE = {
    "observation": "Prompts about failing tests name no test, so each task begins with a search.",
    "evidence": "The task ran the whole suite before it opened a file.",
    "suggestion": "Paste the failing test's name and its error into the prompt.",
    "expected_impact": "Fewer searches and shorter tasks.",
}


@contextmanager
def throwaway_home():
    """Empties this process's environment around a new home. Gives it and the `handrail` program."""
    with tempfile.TemporaryDirectory(prefix="hr-", ignore_cleanup_errors=True) as folder:
        home, handrail = Path(folder).resolve(), Handrail()
        os.environ.clear()
        os.environ.update(HOME=str(home), PATH="/usr/bin:/bin", LANG="C.UTF-8", TZ="UTC")
        os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
        time.tzset()
        try:
            yield home, handrail
        finally:
            handrail.end_all()


def furnish(home, handrail, megabytes):
    """A year with three connected agents, today's work, the guard's stops and a reflection."""
    maker = [sys.executable, ROOT / "tests/tools/make-history", home, "--agents", ",".join(AGENTS)]
    subprocess.run([*maker, "--megabytes", str(megabytes)], check=True, capture_output=True)
    _work_today(home)
    handrail.run("connect", *AGENTS)
    space = Workspace(home / "code")
    for agent, command in STOPPED:
        handrail.hook(agent, space.payload(command))
    with closing(ChatServer()) as chat:
        chat.body = completion(FINDING | ADVICE)
        handrail.run("reflect", "model", "openai-compatible/smol", "--base-url", chat.url)
        handrail.run("reflect", "run")
    handrail.run("reflect", "patterns")
    (paths.home() / "welcomed").touch()


def _work_today(home):
    for number, project in enumerate(("shop-api", "web-app", "infra")):
        at = clock.now() - HOUR + number * 10 * MINUTE
        log = Transcript(home, f"today-{number}", at, f"/home/dev/code/{project}")
        for turn, prompt in enumerate(PROMPTS[number:], 1):
            log.prompt(prompt)
            for step in range(8):
                log.tool("Read", {"file_path": f"src/{turn}-{step}.py"})
            log.response(usage={"cache_read_input_tokens": 40_000 * turn, "output_tokens": 4000})
