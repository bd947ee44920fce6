"""The demo's made-up history, dated so that it ends today."""

import random
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from handrail_core import clock, paths
from handrail_core.clock import DAY, HOUR, MINUTE, SECOND
from handrail_core.history import days, records
from handrail_core.history.archive import Batch
from handrail_core.history.prices import PriceTable

_ACTIONS: tuple[records.Action, ...] = ("shell", "shell", "read", "read", "edit", "search")


def write_sample_history() -> None:
    """Replaces the database of the current home, which must be the demo's own."""
    assert paths.home().name == "demo"
    for old in paths.home().glob(f"{paths.database_file().name}*"):
        old.unlink()
    sample = tomllib.loads(files("handrail_assets").joinpath("sample_history.toml").read_text())
    dice, batch = random.Random(7), Batch(PriceTable([]))
    for start in _session_starts(dice, sample["days"]):
        [agent] = dice.choices(sample["agents"], [agent["share"] for agent in sample["agents"]])
        batch.start_source(agent["name"], start)
        for record in _session(dice, sample, agent, start):
            batch.add(record)
    batch.write()


def _session_starts(dice: random.Random, day_count: int) -> Iterator[int]:
    latest = clock.now() - HOUR
    yield latest
    for back in range(day_count):
        at = latest - back * DAY
        is_weekend = days.day_of(at).weekday() >= 5
        for _ in range(dice.choice((0, 0, 1) if is_weekend else (0, 1, 1, 2, 2, 3))):
            yield at - dice.randrange(5 * HOUR)


def _session(dice: random.Random, sample: Any, agent: Any, at: int) -> Iterator[records.Record]:
    session, context = f"sample-{at}", 0
    model, effort = dice.choice(agent["models"]), dice.choice(("low", "medium", "medium", "high"))
    yield records.Session(session, dice.choice(sample["projects"]), at)
    for script in dice.sample(sample["tasks"], dice.randint(1, 3)):
        task = str(at := at + 2 * MINUTE)
        yield records.Task(task, session, at, script["prompt"])
        if skill := script.get("skill"):
            yield records.Mark(task, session, at, "skill_used", skill, task=task)
        for _ in range(script["steps"]):
            key = str(at := at + dice.randrange(4 * SECOND, 25 * SECOND))
            fresh, output = (
                dice.randrange(300, 4000) if context else 18_000,
                dice.randrange(60, 900),
            )
            written = fresh * (agent["provider"] == "anthropic")
            counts = (fresh - written + 3, output, context, written)
            request = records.Request(key, session, at, model, *counts, effort=effort, task=task)
            request.provider = agent["provider"]
            yield request
            context += fresh + output
            action = dice.choice(_ACTIONS)
            yield records.ToolCall(key, session, at, agent["tools"][action], action, task=task)
            yield records.ToolResult(key, dice.random() < 0.05, fresh * 4, dice.getrandbits(32))
        yield records.Progress(task, at, script["answer"], finished=True)
