"""The time that Handrail adds to a tool call in each real agent.

    .venv/bin/python tests/benchmarks/hooks.py [--calls N] [AGENT]...

Each agent runs the same harmless command many times against the scripted model. "Wait" is how long
the agent waits around one call: for a shim it is timed inside the agent, and otherwise it is the
hook processes from start to exit. "Agent's own" is the wait with a shim that asks nothing. "Whole
call" is from a model's answer to the next request, without Handrail and then connected.

A JavaScript shim changes its mode call by call within one run, which gives two direct measures.
"Alone" is the whole wait when the agent is first given time to finish its own queued work. "Added"
is how much longer a whole call takes with the shim on than with it off. That needs a few hundred
calls on a quiet machine for a narrow interval.
"""

import argparse
import json
import operator
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from handrail_core.agents import connect
from handrail_core.agents.connect import launcher
from handrail_core.agents.connect.command import hook_command
from setup import agents as setup
from support.agents.real_agents import REAL_AGENTS
from support.agents.scripted_model import ScriptedModel
from support.app.program import SAMPLES, Handrail

CALLS = 30
COLUMNS = "Wait | Agent's own | Alone | App stopped | App frozen | Whole call | Connected | Added"
THINKING_SECONDS = 0.1  # no model answers at once, and meanwhile the agent and the shim settle
# Whatever the agent has queued runs during any wait, even an "idle" one in which nothing is asked.
MODES = ("on", "settled", "idle", "off")
TIMED_JS = """
const [untimed, alwaysTell, reallyAsk, timesFile] = [decide, tell, askApp, %s];
const askNothing = () => new Promise((resolve) => setImmediate(resolve, ""));
const mode = () => readFileSync(`${timesFile}.mode`, "utf8");
tell = (...args) => void (/on|settled/.test(mode()) && alwaysTell(...args));
decide = async (...args) => {
  if (mode() === "off") return {};
  if (mode() === "settled") await new Promise((resolve) => setTimeout(resolve, 50));
  askApp = mode() === "idle" ? askNothing : reallyAsk;
  const started = performance.now();
  const decision = await untimed(...args);
  writeFileSync(timesFile, `${performance.now() - started}\\n`, { flag: "a" });
  return decision;
};
"""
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


def play(agent, log, modes=("on",), calls=CALLS):
    """For each mode of the shim, whole calls and the shim's part in them, in milliseconds."""
    whole, inside = {mode: [] for mode in modes}, {mode: [] for mode in modes}
    switch, chance = log.with_suffix(".mode"), random.Random(0)
    turns = [mode for _ in range(calls) for mode in chance.sample(modes, len(modes))]

    def script():
        for number, mode in enumerate(turns):
            time.sleep(THINKING_SECONDS)
            log.write_text("")
            switch.write_text(mode)
            started = time.perf_counter()
            yield agent.shell(f"echo {number}")
            whole[mode].append((time.perf_counter() - started) * 1000)
            inside[mode].append(sum(map(float, log.read_text().split())))
        switch.write_text("on")

    switch.write_text("on")
    agent.run(script())
    return whole, {mode: statistics.median(times) for mode, times in inside.items()}


def added(whole):
    """The median of the differences between neighbouring calls, with its 95% interval."""
    differences = sorted(map(operator.sub, whole["on"], whole["off"]))
    edge = max(int(len(differences) / 2 - 0.98 * len(differences) ** 0.5) - 1, 0)
    low, high = differences[edge], differences[-1 - edge]
    return f"{statistics.median(differences):.1f} ({low:.1f} to {high:.1f})"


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


def time_shim(plan, log):
    for change in plan:
        timed = TIMED_JS if change.path.suffix == ".js" else TIMED_PYTHON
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


def measure(kind, home, calls):
    model, handrail, log = ScriptedModel(), Handrail(), home / "times"
    agent = kind(home, model)
    try:
        without = statistics.median(play(agent, log)[0]["on"])
        plan = connect.connect(agent.name)
        agent.trust()
        app = handrail.serve()
        time_shim(plan, log)
        is_script = agent.capabilities.shim and any(one.path.suffix == ".js" for one in plan)
        whole, inside = play(agent, log, MODES if is_script else ("on",), calls)
        running = inside["on"] or time_hooks(agent, plan)
        frozen = first_frozen_call(agent, app) - without
        handrail.end_all()
        stopped = play(agent, log)[1]["on"] if agent.capabilities.shim else time_hooks(agent, plan)
        connected = statistics.median(whole["on"][:CALLS])
        queued, alone = inside.get("idle", 0), inside.get("settled", running)
        figures = (running, queued, alone, stopped, frozen, without, connected)
        return [*(f"{figure:.1f}" for figure in figures), added(whole) if is_script else ""]
    finally:
        handrail.end_all()
        model.close()


def main(names, calls):
    setup.main(list(setup.PINS))
    path = os.environ["PATH"]
    print(f"Medians of {calls} calls, in milliseconds\n")
    print(f"| Agent | {COLUMNS} |\n|---|{'--:|' * len(COLUMNS.split('|'))}")
    for name in names:
        with tempfile.TemporaryDirectory(prefix="hr-") as folder:
            home = Path(folder).resolve()
            os.environ.clear()
            os.environ.update(PATH=path, HOME=str(home), HANDRAIL_HOME=str(home / ".handrail"))
            figures = measure(REAL_AGENTS[name], home, calls)
        print(f"| {name} | {' | '.join(figures)} |", flush=True)


parser = argparse.ArgumentParser()
parser.add_argument("agents", nargs="*", default=list(REAL_AGENTS))
parser.add_argument("--calls", type=int, default=CALLS)
options = parser.parse_args()
main(options.agents, options.calls)
