"""What the replayed history's input cost was made of, and what each saver would have done to it."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

from msgspec import Struct

from handrail_core.base import clock
from handrail_core.contracts import reflexes
from handrail_core.contracts.connector import Capabilities, Connector
from handrail_core.history.prices import PriceTable
from handrail_core.models import classifier
from handrail_core.settings import quick
from handrail_core.steering.savings import reach
from handrail_core.steering.savings.replay import bill, playback, threads
from handrail_core.steering.savings.replay.playback import Outcome
from handrail_core.steering.savings.replay.threads import Thread
from handrail_core.store.database import db, opened

LATEST = 100  # sessions
LEAST_GAIN = 0.01  # of an agent's input cost, for a saver to be offered
PARTS = {
    "start": "What conversations start with",
    "file_reads": "File reads",
    "other_results": "Other tool results",
    "conversation": "Prompts, replies and calls",
    "cold_returns": "Paid again after the cache went cold",
}

_EFFORT = reflexes.EFFORT.name
_REPLAYED = (_EFFORT, reflexes.FOLD_HISTORY.name, reflexes.CACHE_LIFETIMES.name)
_UNKNOWN = {
    _EFFORT: "What it saves is output, which a replay cannot tell.",
    reflexes.TOOL_EXPOSURE.name: "Logs do not hold the tools that were offered.",
    reflexes.DISPATCH.name: "It needs a classifier server.",
}
_SESSIONS = """SELECT session.id, agent FROM session JOIN busy ON session = session.id
    WHERE EXISTS (SELECT 1 FROM request WHERE session = session.id AND kind IN ('main', 'subagent'))
    GROUP BY session.id ORDER BY max(slot) DESC LIMIT ?"""
_REQUESTS = "SELECT count(*) FROM request WHERE session = ?"

Connectors = Callable[[str], Connector]


class Effect(Struct):
    """On input cost, in dollars at API prices."""

    input_cost_ratio: float | None = None  # None where it cannot be told
    net_usd: float | None = None  # a loss is negative
    saved_usd: float = 0
    cache_writes_usd: float = 0  # lost
    rereads_usd: float = 0  # lost
    rereads: int = 0
    sessions_at_a_loss: int = 0


class Verdict(Effect, kw_only=True):
    """On one saver, with the others off."""

    title: str
    gains_in: list[str] = []  # the agents for which it is offered
    tag: str = ""  # why not to switch it on
    note: str = ""


class Replay(Effect, kw_only=True):
    """The effect is that of all the replayed savers together."""

    at: int
    sessions: int
    requests: int
    left_out: int  # requests with no price or no counts of their own, and side calls
    input_cost_usd: float
    parts: dict[str, float]  # shares of that cost
    by_reflex: dict[str, Verdict]


@opened()
def replay(connector: Connectors, everything: bool) -> Replay:
    sessions = db.execute_sql(_SESSIONS, (-1 if everything else LATEST,)).fetchall()
    logged = sum(db.execute_sql(_REQUESTS, (one,)).fetchone()[0] for one, _ in sessions)
    loaded = threads.load(sessions, PriceTable(quick.last_good().prices))
    priced = [one for one in loaded if any(map(bill.logged, one.steps))]
    requests = sum(step.rates is not None for one in priced for step in one.steps)
    parts: dict[str, float] = defaultdict(float)
    costs: dict[str, float] = defaultdict(float)  # by agent
    for thread in priced:
        for part, usd in bill.parts(thread).items():
            parts[part] += usd
            costs[thread.agent] += usd
    able = {agent: connector(agent).capabilities for _, agent in sessions}
    play = functools.partial(_play, priced, able, functools.cache(classifier.judge_here))
    total = sum(costs.values())
    return Replay(
        **_figures(play(_REPLAYED).values(), total),
        at=clock.now(),
        sessions=len({one.session for one in priced}),
        requests=requests,
        left_out=logged - requests,
        input_cost_usd=total,
        parts={part: parts[part] / total for part in PARTS} if total else {},
        by_reflex={
            one.name: _verdict(one, play([one.name]) if one.name in _REPLAYED else {}, able, costs)
            for one in reflexes.ALL
            if one.rewrites
        },
    )


def _play(
    loaded: Sequence[Thread],
    able: Mapping[str, Capabilities],
    judge: playback.Judge,
    savers: Sequence[str],
) -> dict[tuple[str, int], Outcome]:
    """By agent and session. A saver does nothing for an agent in which it cannot work."""
    usable = {agent: reach.usable(agent, able[agent]).intersection(savers) for agent in able}
    outcomes: dict[tuple[str, int], Outcome] = defaultdict(Outcome)
    for (agent, session, _), own in groupby(loaded, lambda one: (one.agent, one.session, one.name)):
        if usable[agent]:
            playback.play(list(own), usable[agent], able[agent], judge, outcomes[agent, session])
    return outcomes


def _figures(outcomes: Iterable[Outcome], total: float) -> dict[str, Any]:
    outcomes = list(outcomes)
    net = sum(one.net for one in outcomes)
    return {
        "input_cost_ratio": 1 - net / total if total else None,
        "net_usd": net if total else None,
        "saved_usd": sum(one.saved for one in outcomes),
        "cache_writes_usd": sum(one.rewritten for one in outcomes),
        "rereads_usd": sum(one.reread for one in outcomes),
        "rereads": sum(one.rereads for one in outcomes),
        "sessions_at_a_loss": sum(one.net < 0 for one in outcomes),
    }


def _verdict(
    reflex: reflexes.Reflex,
    outcomes: Mapping[tuple[str, int], Outcome],
    able: Mapping[str, Capabilities],
    costs: Mapping[str, float],
) -> Verdict:
    name, total = reflex.name, sum(costs.values())
    figures = _figures(outcomes.values(), total) if name in _REPLAYED else {}
    verdict = Verdict(**figures, title=reflex.title, note=_UNKNOWN.get(name, ""))
    nets: dict[str, float] = defaultdict(float)
    for (agent, _), outcome in outcomes.items():
        nets[agent] += outcome.net
    verdict.gains_in = [agent for agent, net in nets.items() if net > LEAST_GAIN * costs[agent]]
    if able and not any(name in one.savings for one in able.values()):
        verdict.tag, verdict.note = "Not in your agents", "Your agents have no lever for it."
    elif able and not any(name in reach.usable(agent, able[agent]) for agent in able):
        verdict.tag, verdict.note = "Cannot work here", f"It cannot work: {reach.UNSEEN}."
    elif total and not (verdict.gains_in or verdict.note):
        verdict.tag = "No gain for you"
    return verdict
