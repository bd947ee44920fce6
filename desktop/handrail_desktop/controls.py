"""What the tray's menu can read and do. The app provides it; the tray holds no logic."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from handrail_core.limits.gauges import Budget, Limit
from handrail_core.runtime.now import OpenSession


class Refusal(NamedTuple):
    """A stop that may be allowed once."""

    id: str
    label: str  # its agent and folder
    command: str


class TrayState(NamedTuple):
    spend_today: str  # a whole label, such as "Today: $4.20"
    reflecting: bool
    paused_until: int | None
    attention: str  # what needs it, in a few words; empty if nothing does
    refused: Refusal | None = None
    guard_on: bool = True
    sessions: Sequence[OpenSession] = ()
    gauges: Sequence[Limit | Budget] = ()


class TrayControls(Protocol):
    def tray_state(self) -> TrayState: ...

    def open_window(self, page: str = "") -> None: ...

    def go_to_session(self, agent: str, session: str) -> None: ...

    def reflect_now(self) -> None: ...

    def toggle_pause(self) -> None: ...

    def allow_once(self, stop: str) -> None: ...

    def quit(self) -> None: ...
