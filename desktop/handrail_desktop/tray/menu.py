"""What the tray shows for a given state, as plain values that can be compared."""

from datetime import datetime
from typing import Literal, NamedTuple

from handrail_core.guard.pause import PAUSE_MINUTES
from handrail_core.privacy.scrub import clip
from handrail_core.privacy.terminal import printable
from handrail_desktop.controls import TrayState

Action = Literal["open", "attend", "reflect", "pause", "allow", "login", "quit"]

_UNREADABLE = TrayState("Today: unknown", False, None, attention="Handrail's state cannot be read")


class Row(NamedTuple):
    label: str
    action: Action | None = None  # a row without one is greyed out
    checked: bool | None = None


class View(NamedTuple):
    icon: str
    tooltip: str
    rows: tuple[Row | None, ...]  # None is a separator


def describe(state: TrayState | None, starts_at_login: bool) -> View:
    state = state or _UNREADABLE
    icon, remark = "handrail", state.spend_today
    pause = Row(f"Pause guard for {PAUSE_MINUTES} minutes", "pause")
    if state.attention:
        icon, remark = "handrail-attention", state.attention
    if not state.guard_on:
        icon, remark, pause = "handrail-paused", "The guard is off", Row("The guard is off")
    elif state.paused_until is not None:
        until = f"{datetime.fromtimestamp(state.paused_until / 1000):%H:%M}"
        icon, remark = "handrail-paused", f"Guard paused until {until}"
        pause = Row(f"Resume guard (paused until {until})", "pause")
    rows = (
        Row(state.spend_today),
        *([Row(f"{state.attention}…", "attend")] if state.attention else []),
        None,
        Row("Open", "open"),
        Row("Reflecting…") if state.reflecting else Row("Reflect now", "reflect"),
        pause,
        *([Row(f"Allow once: {_one_line(state.refused[1])}", "allow")] if state.refused else []),
        None,
        Row("Start at login", "login", checked=starts_at_login),
        Row("Quit", "quit"),
    )
    return View(icon, f"Handrail · {remark}", rows)


def _one_line(command: str) -> str:
    return clip(printable(" ".join(command.split())), 60)
