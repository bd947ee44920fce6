"""Walking the whole backlog, one run after another, once the user has seen its likely cost."""

import math
import threading
from collections.abc import Callable
from statistics import mean

from msgspec import Struct

from handrail_core.base import clock
from handrail_core.base.wording import counted
from handrail_core.contracts.records import Request
from handrail_core.findings import backlog, model, payload, runner
from handrail_core.findings.adapters import Adapters
from handrail_core.findings.payload import ANSWER_TOKENS
from handrail_core.findings.runner import Outcome
from handrail_core.history.past_reflections import OWN
from handrail_core.history.prices import PriceTable
from handrail_core.models.chat import Endpoint
from handrail_core.settings import quick
from handrail_core.store.database import opened
from handrail_core.store.tables import Attempt

_RUNS_AVERAGED = 10
_CHARACTERS_PER_TOKEN = 3.5


class Estimate(Struct):
    tasks: int
    runs: int
    model: str
    tokens: int
    cost_usd: float | None  # None if the model has no price
    basis: str


@opened()
def estimate(agents: Adapters, now: int) -> Estimate:
    endpoint, seen = model.endpoint(agents), backlog.coverage(now)
    name, tasks = f"{endpoint.provider}/{endpoint.model}", seen.eligible - seen.covered
    runs = math.ceil(tasks / backlog.TASKS_PER_RUN)
    own = Attempt.select().where(Attempt.source == OWN, Attempt.model == name)
    full = own.where(Attempt.status == "success", Attempt.tasks == backlog.TASKS_PER_RUN)
    billed = full.where(Attempt.input.is_null(False))
    if past := list(billed.order_by(Attempt.started_at.desc()).limit(_RUNS_AVERAGED)):
        tokens = mean((run.input or 0) + (run.output or 0) for run in past)
        costs = [run.cost for run in past if run.cost is not None]
        cost, basis = mean(costs) if costs else None, counted(len(past), "earlier run")
    else:
        tokens, cost = _guess(endpoint, now)
        basis = f"the next payload, and a reply of {ANSWER_TOKENS:,} tokens"
    return Estimate(tasks, runs, name, round(tokens * runs), cost and cost * runs, basis)


def walk(
    agents: Adapters, stop: threading.Event, runs: int, on_run: Callable[[Outcome], None]
) -> Outcome:
    """At most `runs`, which is what the user agreed to. The first failure ends it."""
    last, findings, tasks = Outcome("caught_up", "Nothing new to reflect on."), 0, 0
    dropped = 0
    for _ in range(runs):
        if stop.is_set():
            last = Outcome("aborted", "Stopped.")
        else:
            last = runner.reflect(agents, stop, now=clock.now)
        dropped += last.dropped
        if last.status != "success":
            break
        findings, tasks = findings + last.findings, tasks + last.tasks
        on_run(last)
    if not tasks:
        return last
    done = f"{counted(findings, 'finding')} from {counted(tasks, 'task')}."
    done += f" {dropped:,} more dropped; each run says why." if dropped else ""
    last = last._replace(dropped=dropped)
    if last.status in ("success", "caught_up"):
        return Outcome("success", done, findings, tasks, dropped=dropped)
    return last._replace(message=f"{done} Then: {last.message}", findings=findings, tasks=tasks)


def _guess(endpoint: Endpoint, now: int) -> tuple[float, float | None]:
    sent = payload.build(now, endpoint)
    prompt = round((sent.size() if sent else 0) / _CHARACTERS_PER_TOKEN)
    request = Request("", "", now, endpoint.model, prompt, ANSWER_TOKENS, provider=endpoint.biller)
    return prompt + ANSWER_TOKENS, PriceTable(quick.last_good().prices).cost(request)
