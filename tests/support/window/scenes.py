"""Made-up homes for looking at the window and timing it, outside pytest."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from handrail_core.base import clock, paths
from handrail_core.base.clock import HOUR, MINUTE
from handrail_core.guard import rules
from handrail_core.rewind.comparison import LARGEST_FILE
from handrail_core.runtime import dispatch
from handrail_core.runtime.live import Live
from handrail_core.settings import file, known_secrets
from support.app.program import ROOT, Handrail
from support.guarding.guard import Workspace
from support.logs.transcript import Transcript
from support.models.chat_server import FINDING, ChatServer, completion
from support.rewinding.shop import Shop, lines
from support.steering.outlined import Outlined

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
    """A year with three connected agents, and something in every list that the window has."""
    maker = [sys.executable, ROOT / "tests/tools/make-history", home, "--agents", ",".join(AGENTS)]
    subprocess.run([*maker, "--megabytes", str(megabytes)], check=True, capture_output=True)
    _work_today(home)
    file.update({"reflexes.fold_history": True})
    handrail.run("connect", *AGENTS)
    space = Workspace(home / "code")
    for agent, command in STOPPED:
        handrail.hook(agent, space.payload(command))
    _go_round_in_circles(space)
    _fold_histories(home)
    _change_files(home)
    _fill_settings(home, space)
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


def _go_round_in_circles(space):
    call = space.payload("npm test") | {
        "hook_event_name": "PostToolUse",
        "tool_response": "2 failed",
    }
    live = Live()
    for _ in range(3):
        dispatch.answer("claude-code", json.dumps(call).encode(), {}, live)


def _fold_histories(home):
    """A loss, a saving with no price, and two with one."""
    for project, model, steps in (
        ("infra", "claude-sonnet-4-6", 1),
        ("dotfiles", "house-model", 60),
        ("web-app", "claude-sonnet-4-6", 60),
        ("shop-api", "claude-opus-4-7", 140),
    ):
        agent = Outlined(home / "code" / project, project, model)
        agent.prompt(PROMPTS[0])
        agent.steps(steps)
        if project == "infra":
            while not agent.step().get("edits"):
                pass
            agent.cache = lambda request: (0, 30_000)  # the provider's cache stays broken
            agent.steps(4)
        agent.send(type="agent_end")


def _change_files(home):
    """The latest turn has a change in doubt, a conflict, a merge and a file that is not covered."""
    shop = Shop(home)
    with (shop.root / "dump.sql").open("wb") as large:
        large.truncate(LARGEST_FILE + 1)
    shop.prompt(PROMPTS[1])
    shop.agent_writes("src/orders.py", lines("order"))
    shop.prompt(PROMPTS[0])
    shop.agent_runs("sed -i s/value3/fixed/ src/app.py src/cart.py")
    with shop.call(session="two"), shop.call():
        shop.run("echo draft > notes.md; printf 'a\\0' > logo.bin")
    shop.agent_runs("rm src/orders.py")
    shop.run("sed -i s/fixed/mine/ src/app.py; echo more >> src/cart.py")


def _fill_settings(home, space):
    rules.add("allow", "docker compose down -v", str(space.dirty))
    rules.add("stop", "npm publish")
    known_secrets.remember("staging-db", "marigoldmeadow")
    Transcript(home / "laptop", "away", clock.now() - 200 * HOUR, "/home/dev/code/infra").task()
    price = {"model": "house-model-large", "input": 0.6, "output": 2.4, "cache_read": 0.06}
    file.update({"history.prices": [price], "history.extra_homes": ["~/laptop"]})
    file.update({"privacy.excluded_projects": ["client-portal", "/home/dev/code/tax-return"]})
