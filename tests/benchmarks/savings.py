"""What the request reflexes do to input cost, and the time that they add, in each real agent.

    .venv/bin/python tests/benchmarks/savings.py [--time] [AGENT... | all]

Pi is run if none is named; all take half an hour. --time leaves out the costs.

Each agent plays the same work untouched and then connected. Its requests to the scripted model are
priced by support/billing.py, and each figure is a share of the untouched run's cost.
"""

import contextlib
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from handrail_core import agents
from handrail_core.agents import connect
from handrail_core.models.classifier import TOOL_GROUPS
from handrail_core.settings import file
from handrail_core.steering.savings.folding import SHORT_SESSION
from setup import agents as setup
from support.agents import billing
from support.agents.real_agents import REAL_AGENTS, save
from support.agents.saving import EASY, HARD, RULE, VerifiedJudge, printing
from support.agents.scripted_model import ScriptedModel
from support.app.program import Handrail

OUTPUT = 5000
CALLS = 100
TIMED_CALLS = 170  # the last ten requests hold over 200,000 tokens of history
# By the words that declare a shim's work on a request. That is renamed, and the timer calls it.
TIMERS = {
    "function rewritten(": """
async function rewritten($, init) {
  const started = performance.now();
  const changed = await untimed($, init);
  await $.fs.write(%s, `${performance.now() - started}\\n`);
  return changed;
}
""",
    "def _changed(": """
def timed(attempt):
    from time import perf_counter
    started, changed = perf_counter(), attempt.untimed()
    with open(%s, "a") as log:
        print((perf_counter() - started) * 1000, file=log)
    return changed
Attempt._changed = timed
""",
    "function planFor(": """
async function planFor(...args) {
  const started = performance.now();
  const plan = await untimed(...args);
  writeFileSync(%s, `${performance.now() - started}\\n`, { flag: "a" });
  return plan;
}
""",
}


@contextlib.contextmanager
def prepared(kind, fold=False, verified=False, connected=True, trims=True, confidence=True):
    path = os.environ["PATH"]
    with tempfile.TemporaryDirectory(prefix="hr-") as folder, contextlib.ExitStack() as stack:
        home = Path(folder).resolve()
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(home), HANDRAIL_HOME=str(home / ".handrail"))
        agent, handrail = kind(home, ScriptedModel()), Handrail()
        stack.callback(agent.model.close)
        stack.callback(handrail.end_all)
        agent.use_reasoning_model()
        if agent.name == "pi":  # as it comes, with the fewest tools and the shortest system text
            stock = {"defaultProvider": "mock", "defaultModel": "m1"}
            save(home / ".pi" / "agent" / "settings.json", stock)
        if verified:
            stack.enter_context(VerifiedJudge(needed=("read", "edit") if trims else TOOL_GROUPS))
        if connected:
            file.update({"reflexes.fold_history": fold, "reflexes.confidence": confidence})
            agent.installed = connect.connect(agent.name)
            handrail.serve()
        yield agent


def work(agent, calls, prompts=(f"{HARD} {RULE}",), between=lambda: None):
    """The requests for some prompts, each with so many calls."""
    requests = []
    for turn, prompt in enumerate(prompts):

        def script(turn=turn):
            for number in range(calls):
                yield printing(agent, f"{turn}-{number}", OUTPUT)
                between()

        agent.run(script(), prompt=prompt, options=agent.resume if turn else ())
        requests += [request for request in agent.model.requests if request.get("tools")]
    assert all(RULE in json.dumps(request) for request in requests), "the first rule was lost"
    return requests


def played(kind, calls, prompts=(f"{HARD} {RULE}",), **options):
    with prepared(kind, **options) as agent:
        return billing.costs(work(agent, calls, prompts))


def timed(kind):
    """With everything on: the costs, and the shim's time at the end."""
    with prepared(kind, fold=True, verified=True) as agent:
        log, waits = agent.home / "times", []
        log.touch()
        for change in agent.installed:
            if words := next((words for words in TIMERS if words in change.after), None):
                renamed = change.after.replace(words, f"{words.split()[0]} untimed(")
                change.path.write_text(renamed + TIMERS[words] % json.dumps(str(log)))

        def between():
            waits.append(sum(map(float, log.read_text().split())))
            log.write_text("")
            time.sleep(0.02)

        costs = billing.costs(work(agent, TIMED_CALLS, between=between))
        return costs, statistics.median(waits[-10:]), max(waits[-10:])


def measure(kind):
    plain = played(kind, CALLS, connected=False)
    masked = played(kind, CALLS, fold=True)
    hard, median, most = timed(kind)
    easy = [EASY, *(f"Now fix typo {number}." for number in range(3))]
    rising, mixed = [*easy, *[HARD] * 6], [f"{HARD} {RULE}", *[EASY, HARD] * 4, EASY]
    session = played(kind, 10, rising, connected=False)[-1]

    def prompted(prompts, **options):
        return played(kind, 10, prompts, **options)[-1] / session

    def worst(prompt, **options):
        """Had it ended at any request."""
        untouched = played(kind, SHORT_SESSION, [prompt], connected=False)
        costs = zip(played(kind, SHORT_SESSION, [prompt], **options), untouched, strict=True)
        return max(ours / theirs for ours, theirs in costs)

    four = {"fold": True, "verified": True, "confidence": False}
    return {
        "100 calls, folding alone": masked[CALLS] / plain[CALLS],
        "100 calls, all on": hard[CALLS] / plain[CALLS],
        "10 prompts, folding alone": prompted(rising, fold=True),
        "10 prompts, all on": prompted(rising, fold=True, verified=True),
        "10 prompts, all but folding": prompted(mixed, verified=True),
        "Short, nothing set up": worst(EASY),
        "Short, the four reflexes": worst(EASY, **four),
        "Short, the same with nothing to trim": worst(mixed[0], **four, trims=False),
        "Short, with the confidence tool too": worst(mixed[0], verified=True, trims=False),
        "10 prompts, effort given back at the fifth": prompted(rising, verified=True),
        "Ended just after the first fold": max(
            hard[n] / plain[n] for n in range(SHORT_SESSION + 1, CALLS)
        ),
        "ms at 200,000 tokens, median": median,
        "ms at 200,000 tokens, most": most,
    }


def main(names, only_time):
    if names == ["all"]:
        levers = {pin: agents.connector(kind.name) for pin, kind in REAL_AGENTS.items()}
        names = [pin for pin, connector in levers.items() if connector.capabilities.savings]
    setup.main(list(setup.PINS))
    for name in names:
        if only_time:
            _, median, most = timed(REAL_AGENTS[name])
            print(f"{name}: {median:.1f} ms at the median, {most:.1f} at most", flush=True)
            continue
        print(f"\n| {name} | |\n|---|--:|")
        for title, figure in measure(REAL_AGENTS[name]).items():
            print(f"| {title} | {figure:.{1 if title.startswith('ms') else 3}f} |", flush=True)


main([word for word in sys.argv[1:] if word != "--time"] or ["pi"], "--time" in sys.argv)
