"""The time that Handrail adds to a tool call in each real agent.

    .venv/bin/python tests/benchmarks/hooks.py [AGENT]...

Each agent runs the same harmless command many times against the scripted model. "Wait" is how long
the agent waits around one call: for a shim it is timed inside the agent, and otherwise it is the
hook processes from start to exit. "Agent's own" is the wait with a shim that asks nothing. "Whole
call" is from a model's answer to the next request, without Handrail and then connected.
"""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from handrail_core import connect
from handrail_core.connect import launcher
from handrail_core.hooks.command import hook_command
from setup import agents as setup
from support.program import SAMPLES, Handrail
from support.real_agents import REAL_AGENTS
from support.scripted_model import ScriptedModel

CALLS = 30
THINKING_SECONDS = 0.1  # no model answers at once, and meanwhile the agent and the shim settle
TIMED_JS = """
const untimed = decide;
decide = async (...args) => {
  const started = performance.now();
  const decision = await untimed(...args);
  writeFileSync(%s, `${performance.now() - started}\\n`, { flag: "a" });
  return decision;
};
"""
# Whatever the agent has queued runs during any wait, even one in which Handrail does nothing.
IDLE_JS = "askApp = () => new Promise((resolve) => setImmediate(resolve, ''));"
TIMED_PYTHON = """
import time
def _timed(hook):
    def run(*args, **arguments):
        started = time.perf_counter()
        reply = hook(*args, **arguments)
        spent = (time.perf_counter() - started) * 1000
        with open(%s, "a") as log:
            print(spent, file=log)
        return reply
    return run
_before_tool, _after_tool, _observe = map(_timed, (_before_tool, _after_tool, _observe))
"""
# Hooks that an agent waits for on each call, besides those before and after the tool.
WAITED_FOR = {"qwen-code": ["UserPromptSubmit-tool-continuation"]}


def play(agent, log):
    """Medians of a whole call and of the shim's part in it, in milliseconds."""
    whole, inside = [], []

    def script():
        for number in range(CALLS):
            time.sleep(THINKING_SECONDS)
            log.write_text("")
            started = time.perf_counter()
            yield agent.shell(f"echo {number}")
            whole.append((time.perf_counter() - started) * 1000)
            inside.append(sum(map(float, log.read_text().split())))

    agent.run(script())
    return statistics.median(whole), statistics.median(inside)


def first_frozen_call(agent, app):
    """A whole call, on first meeting an app that has stopped answering."""
    times = []

    def script():
        yield agent.shell("echo before")
        app.send_signal(signal.SIGSTOP)
        started = time.perf_counter()
        yield agent.shell("echo frozen")
        times.append((time.perf_counter() - started) * 1000)
        app.send_signal(signal.SIGCONT)

    agent.run(script())
    return times[0]


def time_shim(plan, log, script=""):
    for change in plan:
        timed = script + TIMED_JS if change.path.suffix == ".js" else TIMED_PYTHON
        if change.path.suffix == ".js" or change.path.name == "__init__.py":
            change.path.write_text(change.after + timed % json.dumps(str(log)))


def time_hooks(agent, plan):
    scripts = [change.path for change in plan if change.path.name == "hook.sh"]
    command = ["bash", "-c", launcher.call(scripts[0])] if scripts else hook_command(agent.name)
    names = ["PreToolUse-shell", "PostToolUse-shell", *WAITED_FOR.get(agent.name, ())]
    texts = [(SAMPLES / agent.name / "hooks" / f"{name}.json").read_text() for name in names]
    times = []
    for number in range(CALLS):
        started = time.perf_counter()
        for text in texts:
            text = text.replace("git status --short", f"echo {number}")  # not a stuck loop
            payload = text.replace("/home/dev/project", str(agent.project)).encode()
            subprocess.run(command, input=payload, check=True, env=agent.environment())
        times.append((time.perf_counter() - started) * 1000)
    return statistics.median(times)


def measure(kind, home):
    model, handrail, log = ScriptedModel(), Handrail(), home / "times"
    agent = kind(home, model)
    try:
        without, _ = play(agent, log)
        plan = connect.connect(agent.name)
        agent.trust()
        app = handrail.serve()
        queued = 0
        if any(change.path.suffix == ".js" for change in plan):
            time_shim(plan, log, IDLE_JS)
            queued = play(agent, log)[1]
        time_shim(plan, log)
        connected, running = play(agent, log)
        running = running or time_hooks(agent, plan)
        frozen = first_frozen_call(agent, app) - without
        handrail.end_all()
        stopped = play(agent, log)[1] if agent.capabilities.shim else time_hooks(agent, plan)
        return running, queued, stopped, frozen, without, connected
    finally:
        handrail.end_all()
        model.close()


def main(names):
    setup.main(list(setup.PINS))
    path = os.environ["PATH"]
    print(f"Medians of {CALLS} calls, in milliseconds\n")
    print("| Agent | Wait | Agent's own | App stopped | App frozen | Whole call | Connected |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in names:
        with tempfile.TemporaryDirectory(prefix="hr-") as folder:
            home = Path(folder).resolve()
            os.environ.clear()
            os.environ.update(PATH=path, HOME=str(home), HANDRAIL_HOME=str(home / ".handrail"))
            figures = measure(REAL_AGENTS[name], home)
        print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} |", flush=True)


main(sys.argv[1:] or list(REAL_AGENTS))
