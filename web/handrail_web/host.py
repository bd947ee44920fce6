"""What the routes need from the running app. The desktop package provides it."""

from typing import Any, Literal, Protocol, runtime_checkable

from litestar.di import NamedDependency
from msgspec import Struct

Errand = Literal["doctor", "export", "forget", "prices", "replay", "replay all"]


class Work(Struct):
    """What the app's child processes are doing."""

    importing: float | None = None  # the share that is done, from 0 to 1
    reflecting: bool = False
    last_reflection: str = ""  # the outcome of the last one that this process ran
    problem: str = ""
    scanning: bool = False  # for waste patterns


@runtime_checkable  # Litestar checks what it injects
class RunningApp(Protocol):
    is_demo: bool
    reflects_daily: bool  # for this process only, whatever the stored switch says

    def work(self) -> Work: ...

    def import_now(self) -> None: ...

    def reflect_now(self, runs: int = 1) -> None: ...

    def stop_reflecting(self) -> None: ...

    def want_patterns(self) -> None:
        """Have the stored waste patterns brought up to date, if the archive has changed."""

    def run_errand(self, errand: Errand, folder: str = "") -> Any:
        """Waits for a child process to do it, and gives what its command prints as JSON."""

    def starts_at_login(self) -> bool: ...

    def set_start_at_login(self, wanted: bool) -> None: ...

    def plan_command(self) -> list[str]:
        """What putting `handrail` on the PATH would change; nothing, if it is there."""

    def link_command(self) -> None: ...

    def refresh(self) -> None:
        """Something that the tray shows, or that the app acts on, may have changed."""

    def open_window(self, page: str = "") -> None: ...

    def show_terminal(self, agent: str, session: str) -> bool:
        """False if that session's terminal could not be brought forward."""

    def close_window(self) -> None: ...

    def quit(self) -> None: ...


Host = NamedDependency[RunningApp]
"""For a route's parameter `host`."""
