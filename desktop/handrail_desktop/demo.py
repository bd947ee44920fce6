"""The demo's made-up history, dated so that it ends today."""

import random
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from handrail_core.base import clock, paths
from handrail_core.base.clock import DAY, HOUR, MINUTE, SECOND
from handrail_core.contracts import records
from handrail_core.history import days
from handrail_core.history.archive import Batch
from handrail_core.history.prices import PriceTable
from handrail_core.history.search import index, passages
from handrail_core.store.database import opened
from handrail_desktop import demo_sessions
from handrail_desktop.demo_limits import add_sample_limits
from handrail_desktop.demo_turns import write_sample_turns

_BUSY_DAYS = 120  # before them, the sample works less
_ACTIONS: tuple[records.Action, ...] = ("shell", "shell", "read", "read", "edit", "search")


def write_sample_history() -> None:
    """Replaces the database of the current home, which must be the demo's own."""
    assert paths.home().name == "demo"
    for old in paths.home().glob("handrail.*"):
        old.unlink()
    text = files("handrail_assets").joinpath("sample_history.toml").read_text("utf-8")
    sample, dice, batch = tomllib.loads(text), random.Random(7), Batch(PriceTable([]))
    sessions: list[tuple[int, Any]] = [(start, {}) for start in _session_starts(sample["days"])]
    for scene in sample["scenes"]:
        sessions += [(clock.now() - int(back * DAY), scene) for back in scene["days_ago"]]
    for number, (start, scene) in enumerate(sessions):
        [agent] = dice.choices(sample["agents"], [agent["share"] for agent in sample["agents"]])
        agent = sample["agents"][0] if scene else agent
        batch.start_source(agent["name"], start)
        for record in _Session(f"sample-{number}", dice, agent, start).play(sample, scene):
            batch.add(record)
    _add_open_sessions(batch, sample, dice)
    add_sample_limits(batch, sample)
    batch.write()
    with opened():
        passages.add_from_archive()
        index.catch_up()
    write_sample_turns()


def _add_open_sessions(batch: Batch, sample: Any, dice: random.Random) -> None:
    """Each is played twice: first to learn how long it takes, and then so that it ends on time."""
    demo_sessions.clear()
    for number, scene in enumerate(sample["open"]):
        key, agent, seed = f"open-{number}", sample["agents"][scene["agent"]], dice.random()
        ends = clock.now() - scene["seconds"] * SECOND
        trial = _Session(key, random.Random(seed), agent, 0)
        list(trial.play(sample, scene))
        batch.start_source(agent["name"], ends)
        for record in _Session(key, random.Random(seed), agent, ends - trial.at).play(
            sample, scene
        ):
            batch.add(record)
        demo_sessions.add(agent["name"], key, scene, ends)


def _session_starts(day_count: int) -> Iterator[int]:
    dice, latest = random.Random(7), clock.now() - HOUR
    yield latest
    for back in range(day_count):
        at = latest - back * DAY
        is_weekend = days.day_of(at).weekday() >= 5
        count = dice.choice((0, 0, 1) if is_weekend else (0, 1, 1, 2, 2, 3))
        for _ in range(count if back < _BUSY_DAYS else count // 2):
            yield at - dice.randrange(5 * HOUR)


class _Session:
    def __init__(self, key: str, dice: random.Random, agent: Any, at: int) -> None:
        self._key, self._dice, self._agent, self.at = key, dice, agent, at
        self._model = dice.choice(agent["models"])
        self._effort = dice.choice(("low", "medium", "medium", "high"))
        self._context = 0

    def play(self, sample: Any, scene: Any) -> Iterator[records.Record]:
        """Ordinary tasks, and then the scene's, if there is one."""
        dice = self._dice
        project = scene.get("project") or dice.choice(sample["projects"])
        yield records.SessionHeader(self._key, project, self.at)
        for script in dice.sample(sample["tasks"], 3 if scene else dice.randint(1, 3)):
            name = dice.choice(sample["names"]), dice.choice(sample["names"])
            yield from self._task(script | {"prompt": script["prompt"].format(*name)})
        if scene:
            yield from self._task(scene)

    def _task(self, script: Any) -> Iterator[records.Record]:
        pause = script.get("pause_minutes", 0)
        self.at += (pause or 2) * MINUTE
        task = f"{self._key} {self.at}"
        yield records.Task(task, self._key, self.at, script["prompt"])
        if skill := script.get("skill"):
            yield records.Mark(task, self._key, self.at, "skill_used", skill, task=task)
        for number, call in enumerate(script.get("calls", []) + [{}] * script["steps"]):
            yield from self._step(task, call, is_cold=bool(pause) and not number)
        answer = script.get("answer", "")
        yield records.Progress(task, self.at, answer, finished=bool(answer))

    def _step(self, task: str, call: Any, is_cold: bool) -> Iterator[records.Record]:
        dice, agent = self._dice, self._agent
        self.at += dice.randrange(4 * SECOND, 25 * SECOND)
        place = (key := f"{self._key} {self.at}", self._key, self.at)
        fresh = dice.randrange(300, 4000) if self._context else 18_000
        output, cached = dice.randrange(60, 900), 0 if is_cold else self._context
        unread = self._context + fresh - cached
        written = unread * (agent["provider"] == "anthropic")
        yield records.Request(
            *place,
            self._model,
            input=unread - written + 3,
            output=output,
            cache_read=cached,
            cache_write=written,
            provider=agent["provider"],
            effort=self._effort,
            task=task,
        )
        self._context += fresh + output
        action: records.Action = "shell" if call else dice.choice(_ACTIONS)
        name, command = agent["tools"][action], call.get("command", "")
        yield records.ToolCall(*place, name, action, command, request=key, task=task)
        result = records.fingerprint(command.encode()) if call else dice.getrandbits(32)
        failed = "error" in call if call else dice.random() < 0.05
        outcome: records.Outcome = "failed" if failed else "ok"
        size = call.get("characters", 80 if call else fresh * 4)
        self.at += call.get("wait_minutes", 0) * MINUTE
        error, reason = call.get("error", ""), call.get("refused", "")
        outcome = "refused" if reason else outcome
        yield records.ToolResult(key, outcome, size, result, error, self.at, reason)
