"""Draws a view with pystray, on whichever backend this system has."""

import os
import sys
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from PIL import Image

from handrail_desktop.tray.menu import Row, View

if sys.platform == "darwin":
    from handrail_desktop.tray.macos import MenuBarIcon as Backend
    from handrail_desktop.tray.macos import on_ui_thread
else:
    if sys.platform == "win32":
        from pystray import Icon as Backend
    else:
        # On import, pystray would connect to X11 for a backend that has no menu.
        os.environ["PYSTRAY_BACKEND"] = "dummy"
        from handrail_desktop.tray.status_notifier import StatusNotifierIcon as Backend

        del os.environ["PYSTRAY_BACKEND"]

    def on_ui_thread(change: Callable[[], None]) -> None:
        change()


from pystray import Menu, MenuItem


class Icon:
    def __init__(self, on_click: Callable[[Row], None]) -> None:
        self._on_click = on_click
        self._native = Backend("handrail")
        self._image_name = ""

    def run(self, work: Callable[[], None]) -> None:
        """Run the system's event loop here, and `work` in a thread once that loop is ready."""
        self._native.run(setup=lambda _: work())

    def show(self, view: View) -> None:
        on_ui_thread(lambda: self._apply(view))

    def notify(self, row: Row) -> None:
        if sys.platform == "darwin" or sys.platform == "win32":  # pystray reports no click there
            self._native.notify(_clip(row.label, 255), "Handrail")
        else:
            self._native.offer(row.label, lambda: self._on_click(row))

    def stop(self) -> None:
        on_ui_thread(self._native.stop)

    def _apply(self, view: View) -> None:
        if view.icon != self._image_name:
            with (files("handrail_assets") / "icons" / f"{view.icon}.png").open("rb") as file:
                self._native.icon = Image.open(file).convert("RGBA")
            self._image_name = view.icon
        self._native.title = _clip(view.tooltip, 127)
        self._native.menu = Menu(*map(self._item, view.rows))
        self._native.visible = True

    def _item(self, row: Row | None) -> Any:
        if row is None:
            return Menu.SEPARATOR
        return MenuItem(
            row.label.replace("&", "&&") if sys.platform == "win32" else row.label,
            (lambda: self._on_click(row)) if row.action else None,
            checked=lambda _: row.checked,
            default=row.action == "open",
            enabled=row.action is not None,
        )


def _clip(text: str, units: int) -> str:
    """Windows keeps these texts in fixed buffers of UTF-16 units, and refuses longer ones."""
    return text.encode("utf-16-le", "replace")[: 2 * units].decode("utf-16-le", "ignore")
