"""What the tray's menu can read and do. The app provides it; the tray holds no logic."""

from typing import NamedTuple, Protocol


class TrayState(NamedTuple):
    spend_today: str  # a whole label, such as "Today: $4.20"
    reflecting: bool
    paused_until: int | None
    attention: str  # what needs it, in a few words; empty if nothing does
    refused: tuple[str, str] | None = None  # the id and command of a stop that may be allowed once
    guard_on: bool = True


class TrayControls(Protocol):
    def tray_state(self) -> TrayState: ...

    def open_window(self, page: str = "") -> None: ...

    def reflect_now(self) -> None: ...

    def toggle_pause(self) -> None: ...

    def allow_once(self, stop: str) -> None: ...

    def quit(self) -> None: ...
