"""The tray icon. One worker thread reads the app's state and runs the menu's actions."""

import logging
import os
import sys
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING

from handrail_core.base.errors import HandrailError
from handrail_desktop import login_item
from handrail_desktop.controls import TrayControls
from handrail_desktop.tray.menu import Action, Row, View, describe

if TYPE_CHECKING:
    from handrail_desktop.tray.icon import Icon

log = logging.getLogger(__name__)


def available() -> bool:
    """Whether there is a display to show a tray icon or a window on."""
    if sys.platform in ("darwin", "win32"):
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


class Tray:
    """Any thread or signal handler may call `refresh`, `notify` and `stop`, even before `run`."""

    _icon: "Icon"

    def __init__(self, controls: TrayControls) -> None:
        self._controls = controls
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._shown: View | None = None
        self._actions: dict[Action, Callable[..., None]] = {
            "open": controls.open_window,
            "page": controls.open_window,
            "session": controls.go_to_session,
            "reflect": controls.reflect_now,
            "pause": controls.toggle_pause,
            "allow": controls.allow_once,
            "login": lambda: login_item.set_enabled(not login_item.enabled()),
            "quit": controls.quit,
        }

    def run(self) -> None:
        """Show the icon until `stop`. Call this on the main thread."""
        from handrail_desktop.tray.icon import Icon  # with no display, pystray is never loaded

        self._icon = Icon(on_click=self._click)
        try:
            self._icon.run(self._work)
        finally:
            self.stop()

    def refresh(self) -> None:
        self._jobs.put(self._redraw)

    def notify(self, text: str, session: tuple[str, str] | None = None) -> None:
        """A click on it leads to the session, or else opens the window."""
        row = Row(text, "session", session) if session else Row(text, "page", ("today",))
        self._jobs.put(lambda: self._icon.notify(row))

    def stop(self) -> None:
        self._jobs.put(None)

    def _click(self, row: Row) -> None:
        if row.action:
            self._jobs.put(partial(self._actions[row.action], *row.arguments))
        self.refresh()

    def _work(self) -> None:
        self._attempt(self._redraw)
        for job in iter(self._jobs.get, None):
            self._attempt(job)
        self._icon.stop()

    def _attempt(self, job: Callable[[], None]) -> None:
        try:
            job()
        except HandrailError as error:
            self.notify(str(error))
        except Exception:  # the menu must outlive any one failure, or Quit is gone
            log.exception("The tray could not finish an action")

    def _redraw(self) -> None:
        try:
            view = describe(self._controls.tray_state(), login_item.enabled())
        except Exception:
            log.exception("The tray could not read the app's state")
            view = describe(None, starts_at_login=False)
        if view != self._shown:
            self._icon.show(view)
            self._shown = view
