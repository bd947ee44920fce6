"""One run of viewer.py, seen from the app."""

import subprocess
import threading
from contextlib import suppress

from handrail_core.base import paths, worker

_LOAD_SECONDS = 60
_EXIT_SECONDS = 3


class WindowProcess:
    def __init__(self, command: list[str]) -> None:
        with (paths.folder("logs") / "window.log").open("wb") as log:
            self._child = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,  # Ctrl+C goes to the app, which then closes the window
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        assert self._child.stdin
        self._input = self._child.stdin
        self._settled = threading.Event()
        self._loaded = False
        threading.Thread(target=self._watch, name="window-watch", daemon=True).start()

    def load(self, url: str) -> bool:
        """Whether the first page loaded. If not, the process has ended."""
        self.show(url)
        self._settled.wait(_LOAD_SECONDS)
        if not self._loaded:
            self.end()
        return self._loaded

    def show(self, url: str) -> bool:
        """Raise the window, and go to `url` unless it is empty. False once the window is gone."""
        with suppress(OSError, ValueError):
            self._input.write(f"{url}\n".encode())  # not in argv, which every user can read
            return True
        return False

    def end(self) -> None:
        worker.end(self._child, _EXIT_SECONDS)

    def _watch(self) -> None:
        assert self._child.stdout
        with self._child.stdout as reports:
            for line in reports:
                if line.strip() == b"closed":
                    self._loaded = True  # closed by the user, who does not want a browser instead
                    break
                if line.strip() == b"loaded":
                    self._loaded = True
                    self._settled.set()
        self.end()
        self._settled.set()
