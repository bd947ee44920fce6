"""Handrail's window: a child process with a native web view, or else the browser."""

import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress

from handrail_desktop.window import backends
from handrail_desktop.window.process import WindowProcess

_IN_BROWSER = "Opening Handrail in your browser (`handrail open --print` gives the link)."


class Window:
    """`link(page)` makes a URL that works once. `say` shows the user a line."""

    def __init__(self, link: Callable[[str], str], say: Callable[[str], None]) -> None:
        self._link = link
        self._say = say
        self._opening = threading.Lock()  # held until a window has loaded
        self._starting = threading.Lock()  # held briefly, so that `close` misses no process
        self._process: WindowProcess | None = None
        self._closed = False
        self._advised = False

    def open(self, page: str = "") -> None:
        """Returns at once. An open window is raised, and with no `page` it stays where it is."""
        threading.Thread(target=self._open, args=(page,), name="window", daemon=True).start()

    def close(self) -> None:
        """Close the window for good, and wait for its process to end."""
        with self._starting:
            self._closed = True
        if self._process:
            self._process.end()

    def _open(self, page: str) -> None:
        with self._opening:
            if self._raise(page) or self._start(page) or self._closed:
                return
            if not self._advised:
                self._advised = True
                self._say(f"{_IN_BROWSER} {backends.remedy()}")
            # Its first use lists the browsers, and a second thread would meanwhile find none.
            with suppress(webbrowser.Error):
                webbrowser.get()
        if not webbrowser.open(self._link(page)):  # may block for as long as the browser runs
            self._say(f"No browser could be started. Open this link: {self._link(page)}")

    def _raise(self, page: str) -> bool:
        return self._process is not None and self._process.show(page and self._link(page))

    def _start(self, page: str) -> bool:
        for command in backends.commands():
            with self._starting:
                if self._closed:
                    return False
                self._process = WindowProcess(command)
            if self._process.load(self._link(page)):
                return True
        return False
