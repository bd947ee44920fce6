"""Plan limits, budgets and cold caches, from what agents report to what the user is told."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import peewee
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_core.base import clock, paths
from handrail_core.base.clock import DAY, HOUR, MINUTE, SECOND
from handrail_core.history import contexts, plan_limits
from handrail_core.limits import shares
from handrail_core.runtime import dispatch, limits, readings
from handrail_core.runtime.live import Live
from handrail_core.settings import file, model, quick
from handrail_core.store.database import opened
from handrail_core.store.migrations import MIGRATIONS
from support.logs.agent_logs import imported, rows
from support.logs.transcript import START, Transcript

AGENT = "claude-code"
DEEP = {"input_tokens": 0, "cache_read_input_tokens": 198_900, "cache_creation_input_tokens": 1000}
LONG_LIVED = DEEP | {"cache_creation": {"ephemeral_1h_input_tokens": 1000}}


class Time:
    """It begins on a Wednesday at noon."""

    at = START

    def __call__(self):
        return self.at


@pytest.fixture
def now(monkeypatch):
    time = Time()
    monkeypatch.setattr(clock, "now", time)
    return time


def report(used, resets_at=START + 3 * HOUR, kind="five_hour"):
    reset = datetime.fromtimestamp(resets_at / 1000, UTC).isoformat()
    window = {"kind": kind, "percentUsed": used, "resetsAt": reset}
    payload = json.dumps({"handrail": "limits", "rateLimits": [window]}).encode()
    assert dispatch.answer(AGENT, payload, {}) == b""


def status_line(used, resets_at=START + 3 * HOUR):
    window = {"used_percentage": used, "resets_at": resets_at // 1000}
    readings.note_status_line({"rate_limits": {"five_hour": window, "seven_day": None}})


def texts(now):
    return [one.text for kind in limits.gauges_now(now) for one in kind]


def refuse(log, text="Refused", **quota):
    fields = {"quotaLimits": {"status": "rejected", **quota}} if quota else {}
    log.response(text, message={"model": "<synthetic>"}, error="rate_limit", **fields)


def test_a_reading_shows_its_age_and_goes_when_its_window_resets(now):
    assert texts(now) == []
    report(42.9)
    report(17, START + 2 * DAY, "seven_day_opus")
    assert texts(now) == [
        "Claude Code 5-hour limit: 42% used, resets 15:00",
        "Claude Code Opus weekly limit: 17% used, resets Friday 12:00",
    ]
    now.at += 3 * HOUR
    assert texts(now) == [
        "Claude Code Opus weekly limit: 17% used as of 3 h ago, resets Friday 12:00"
    ]


def test_an_idle_sessions_status_line_neither_lowers_nor_freshens_a_reading(now):
    status_line(42)
    now.at += MINUTE
    status_line(60)
    for used, resets_at in [(42, 3 * HOUR), (60, 3 * HOUR + SECOND), (99, MINUTE)]:
        now.at += 10 * MINUTE
        status_line(used, START + resets_at)
        [limit] = limits.gauges_now(now).limits
        assert (limit.used_percent, limit.seen_at) == (60, START + MINUTE)
    now.at += 3 * HOUR
    status_line(2, START + 8 * HOUR)
    assert [one.short for one in limits.gauges_now(now).limits] == ["5h 2%"]


figures = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)


@given(used=figures, reset=figures | st.just(START // 1000 + 60))
def test_no_status_line_gives_an_error_or_a_percentage_that_is_not_one(now, used, reset):
    now.at += 1
    window = {"used_percentage": used, "resets_at": reset}
    readings.note_status_line({"rate_limits": {"five_hour": window}})
    for limit in limits.gauges_now(now).limits:
        assert 0 <= limit.used_percent <= 1e6
        assert not limit.reached or limit.used_percent >= 100
    assert type(used) is not bool or (used,) not in rows(
        f"SELECT used_percent FROM plan_limit WHERE at = {now.at}"
    )


@pytest.mark.parametrize(
    ("series", "forecast"),
    [
        ([(0, 20), (30, 40), (30, 60)], "At this pace, runs out 14:00"),
        ([(0, 20), (60, 60)], ""),  # too few
        ([(0, 20), (1, 40), (1, 60)], ""),  # too close together
        ([(0, 90), (30, 91), (30, 92)], ""),  # within rounding
        ([(0, 20), (30, 30), (30, 40)], ""),  # it lasts until the reset
    ],
)
def test_the_pace_needs_enough_readings(now, series, forecast):
    for number, (minutes, used) in enumerate(series):
        now.at += minutes * MINUTE
        report(used, START + 3 * HOUR + number * SECOND)
    assert limits.gauges_now(now).limits[0].forecast == forecast


def test_the_pace_leaves_out_another_accounts_window_and_lapses_with_its_readings(now):
    week = START + 6 * DAY
    for used, resets_at in [(1, week - DAY), (2, week - DAY), (40, week), (50, week)]:
        now.at += 12 * HOUR
        report(used, resets_at, "seven_day")
    assert limits.gauges_now(now).limits[0].runs_out_at is None
    now.at += 12 * HOUR
    report(70, week, "seven_day")
    assert limits.gauges_now(now).limits[0].forecast == "At this pace, runs out Sunday 00:00"
    now.at += 3 * DAY
    assert limits.gauges_now(now).limits[0].runs_out_at is None


def test_a_hit_is_kept_and_given_no_percentage(home, now):
    report(62)
    log = Transcript(home).task()
    refuse(log, "API Error: Rate limit reached")
    refuse(log, "You've hit your limit · resets 5pm")
    for _ in range(2):
        refuse(log, rateLimitType="five_hour", resetsAt=(START + 3 * HOUR) // 1000)
    imported()
    now.at += MINUTE
    [limit] = limits.gauges_now(now).limits
    assert (limit.used_percent, limit.level) == (None, 95)
    assert limit.text == "Claude Code 5-hour limit: reached, resets 15:00"
    assert rows("SELECT window_minutes FROM plan_limit WHERE hit") == [(0,), (300,), (300,)]
    with opened():
        assert plan_limits.times_reached(limit, 0) == 1
    report(20)  # on a larger plan
    assert texts(now) == ["Claude Code 5-hour limit: 20% used, resets 15:00"]


def test_each_mark_is_warned_of_once_in_a_window_across_restarts(now):
    def warned(used, resets_at=START + 3 * HOUR):
        now.at += SECOND
        report(used, resets_at)
        return [one.text.split()[4] for one in limits.Watch(now).due([])]

    seen = [warned(used) for used in (79.9, 80, 79, 85, 95, 100)]
    assert seen == [[], ["80%"], [], [], ["95%"], []]
    assert warned(99, START + 3 * HOUR + 40 * SECOND) == []
    now.at += 4 * HOUR
    assert [warned(used, START + 9 * HOUR) for used in (96, 90)] == [["96%"], []]
    file.update({"limits.warn_plan": False})
    now.at += 6 * HOUR
    assert warned(96, START + 14 * HOUR) == []


def test_budgets_count_their_own_period_and_name_what_is_unpriced(home, now):
    dear = {"input_tokens": 0, "output_tokens": 100_000}  # $1.50
    for name, at in [("february", START - 4 * DAY), ("monday", START - 2 * DAY), ("today", START)]:
        Transcript(home, name, at).task(usage=dear)
    Transcript(home, "local").task(message={"model": "my-own"})
    imported()
    file.update({"limits.daily_budget": 1.75, "limits.monthly_budget": 10})
    daily = "Daily budget: 85%+ used, $1.50 of $1.75, plus 1 unpriced request"
    assert texts(now) == [
        daily,
        "Monthly budget: 30%+ used, $3.00 of $10.00, plus 1 unpriced request",
    ]
    assert [one.text for _ in range(2) for one in limits.Watch(now).due([])] == [f"{daily}."]
    now.at += DAY
    assert texts(now)[0] == "Daily budget: 0% used, $0.00 of $1.75"
    Transcript(home, "tomorrow", now.at).task(usage=dear)
    imported()
    file.update({"limits.warn_budget": False})
    assert limits.Watch(now).due([]) == []
    file.update({"limits.warn_budget": True})
    assert len(limits.Watch(now).due([])) == 1


def test_a_window_is_shared_among_the_sessions_that_worked_in_it(home, now):
    long = Transcript(home, "long", START - 3 * HOUR).task("Long")
    long.at = START - HOUR
    long.tasks(2)
    Transcript(home, "short", START - HOUR).task("Short")
    Transcript(home, "other", START - HOUR, "/work/blog").task("Other")
    imported()
    report(40)
    report(5, START + DAY, "seven_day_opus")
    five_hours, opus = map(shares.of, limits.gauges_now(now).limits)
    assert (five_hours.sessions[0].name, five_hours.sessions[0].share) == ("Long", 0.5)
    assert [(one.name, one.share) for one in five_hours.repositories] == [
        ("shop", 0.75),
        ("blog", 0.25),
    ]
    assert opus.sessions == []


def test_a_context_follows_the_main_thread_its_cache_and_its_prices(home):
    log = Transcript(home).task(usage=LONG_LIVED)
    log.response(
        usage=DEEP | {"cache_read_input_tokens": 199_900, "cache_creation_input_tokens": 0}
    )
    last = log.at
    log.response(isSidechain=True, agentId="helper")
    imported()
    assert contexts.of(AGENT, "one") == pytest.approx((200_000, last, last + HOUR, 1.2, 0.06))
    file.update(
        {
            "history.prices": [
                {"model": "claude-sonnet-4-6", "input": 1, "output": 1, "cache_write": 1.25}
            ]
        }
    )
    imported()
    assert contexts.of(AGENT, "one").cold_usd == pytest.approx(0.4)
    log.row("system", subtype="compact_boundary")
    Transcript(home, "uncached").task()
    imported()
    assert contexts.of(AGENT, "one") is None
    assert contexts.of(AGENT, "uncached").cold_at is None


def test_a_deep_session_that_waits_is_warned_of_once_before_it_goes_cold(home, now):
    Transcript(home).task(usage=DEEP)
    Transcript(home, "done").task(usage=DEEP)
    Transcript(home, "dear").task(usage=LONG_LIVED)
    Transcript(home, "shallow").task(usage=DEEP | {"cache_read_input_tokens": 9000})
    imported()
    idle = [
        limits.Idle(AGENT, name, name, is_asking=name in ("one", "shallow"))
        for name in ("one", "done", "dear", "shallow", "unknown")
    ]
    told = {}
    for minute in range(70):
        now.at = START + minute * MINUTE + 2 * SECOND
        told |= {one.text: minute for one in limits.Watch(now).due(idle)}
    cost = "After that, sending its 200,000 tokens costs about {} instead of $0.06, at API prices."
    assert told == {
        f"one: its cache goes cold in 2 min. {cost.format('$0.75')}": 3,
        f"dear: its cache goes cold in 5 min. {cost.format('$1.20')}": 55,
    }


def test_a_prompt_gets_each_line_once_and_for_the_user_alone(home, now):
    def prompt(session="one", text="Go on", agent=AGENT):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": text}
        payload["cwd"] = str(home)
        return json.loads(dispatch.answer(agent, json.dumps(payload).encode(), {}, live) or "{}")

    file.update({"reflexes.rewind": False})
    live = Live()
    live.limits = limits.Watch(now)
    live.limits.is_open = live.limits.is_current = True
    Transcript(home).task(usage=DEEP)
    imported()
    now.at += 4 * MINUTE
    assert prompt() == {}
    now.at += 17 * MINUTE
    assert prompt(text="<task-notification>") == {}
    assert prompt() == {
        "systemMessage": "Handrail: After 20 min this session's cache has likely gone cold: "
        "sending its 200,000 tokens costs about $0.75 instead of $0.06, at API prices."
    }
    report(85)
    limits.gauges_now(now)
    near = {"systemMessage": "Handrail: Claude Code 5-hour limit: 85% used, resets 15:00."}
    assert [prompt(), prompt(), prompt("two"), prompt(agent="codex")] == [near, {}, near, {}]
    file.update({"limits.line_when_near": False, "limits.line_when_cold": False})
    live.sessions = type(live.sessions)()
    assert prompt() == {}


def test_the_released_readings_begin_the_series(now):
    paths.folder()
    with closing(peewee.SqliteDatabase(paths.database_file())) as old:
        for step in MIGRATIONS[:5]:
            step(old)
        old.user_version = 5
    with closing(sqlite3.connect(paths.database_file())) as old, old:
        old.execute("INSERT INTO plan_limit VALUES ('codex', 10080, ?, 39, NULL)", (START,))
    assert texts(now) == ["Codex weekly limit: 39% used"]


def test_the_quick_settings_have_the_same_defaults():
    assert quick.Limits()._asdict() == model.Limits().model_dump()
