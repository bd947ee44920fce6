"""What the tray shows for a given state, as plain values that can be compared."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from handrail_core.base import clock
from handrail_core.guard.pause import PAUSE_MINUTES
from handrail_core.limits.gauges import Budget, Limit
from handrail_core.privacy.scrub import clip
from handrail_core.privacy.terminal import printable
from handrail_core.runtime.now import OpenSession
from handrail_desktop.controls import Refusal, TrayState

Action = Literal["open", "page", "session", "reflect", "pause", "allow", "login", "quit"]

MOST_SESSIONS = 8

_UNREADABLE = TrayState("Today: unknown", False, None, attention="Handrail's state cannot be read")


class Row(NamedTuple):
    label: str
    action: Action | None = None  # a row without one is greyed out
    arguments: tuple[str, ...] = ()  # so that a click does what its row said, whatever came since
    checked: bool | None = None


class View(NamedTuple):
    icon: str
    tooltip: str
    rows: tuple[Row | None, ...]  # None is a separator


def describe(state: TrayState | None, starts_at_login: bool) -> View:
    state = state or _UNREADABLE
    icon, remark = _sign(state)
    sessions = [*_sessions(state.sessions), None] if state.sessions else []
    rows = (
        *sessions,
        *_gauges(state.gauges),
        Row(state.spend_today),
        *([Row(f"{state.attention}…", "page", ("settings/health",))] if state.attention else []),
        None,
        Row("Open", "open"),
        Row("Reflecting…") if state.reflecting else Row("Reflect now", "reflect"),
        _pause(state),
        *([_allow(state.refused)] if state.refused else []),
        None,
        Row("Start at login", "login", checked=starts_at_login),
        Row("Quit", "quit"),
    )
    return View(icon, f"Handrail · {remark}", rows)


def _sign(state: TrayState) -> tuple[str, str]:
    """A wait comes first: it passes, while the others may stand for days."""
    match [one for one in state.sessions if one.state == "waiting"]:
        case [one]:
            return "handrail-waiting", _one_line(f"{one.label} {one.status.lower()}")
        case [_, *others]:
            return "handrail-waiting", f"{len(others) + 1} sessions are waiting for you"
    if not state.guard_on:
        return "handrail-paused", "The guard is off"
    if state.paused_until is not None:
        return "handrail-paused", f"Guard paused until {_time(state.paused_until)}"
    if state.attention:
        return "handrail-attention", state.attention
    nearest = max(state.gauges, key=lambda one: one.level, default=None)
    return "handrail", nearest.line if nearest and nearest.level else state.spend_today


def _sessions(sessions: Sequence[OpenSession]) -> Iterator[Row]:
    for one in sessions[:MOST_SESSIONS]:
        is_old = clock.now() - one.since > 12 * clock.HOUR
        since = f"{datetime.fromtimestamp(one.since / 1000):%a} " * is_old + _time(one.since)
        parts = (f"{one.status} since {since}", one.label, one.detail or one.task)
        label = " · ".join(_one_line(part, 44) for part in parts if part)
        yield Row(label, "session", (one.agent, one.session))
    if more := len(sessions[MOST_SESSIONS:]):
        yield Row(f"{more} more…", "page", ("today",))


def _gauges(gauges: Sequence[Limit | Budget]) -> Iterator[Row]:
    for one in gauges:
        yield Row(one.line, "page", ("today",))
        if isinstance(one, Limit) and one.forecast:
            yield Row(f"    {one.forecast}", "page", ("today",))


def _pause(state: TrayState) -> Row:
    if not state.guard_on:
        return Row("The guard is off")
    if state.paused_until is not None:
        return Row(f"Resume guard (paused until {_time(state.paused_until)})", "pause")
    return Row(f"Pause guard for {PAUSE_MINUTES} minutes", "pause")


def _allow(stop: Refusal) -> Row:
    label = f"Allow once for {_one_line(stop.label)}: {_one_line(stop.command)}"
    return Row(label, "allow", (stop.id,))


def _time(at: int) -> str:
    return f"{datetime.fromtimestamp(at / 1000):%H:%M}"


def _one_line(text: str, most: int = 60) -> str:
    return clip(printable(" ".join(text.split())), most)
