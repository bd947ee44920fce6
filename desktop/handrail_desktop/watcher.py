"""Watches the agents' session folders, and nothing else of theirs."""

import logging
import os
import threading
from collections.abc import Callable, Iterator

import watchfiles

from handrail_core import agents, settings
from handrail_core.history.sources import Log, Root, find_logs, roots
from handrail_desktop.jobs.imports import Place

log = logging.getLogger(__name__)

GATHER_MILLISECONDS = 1500
LOOK_AROUND_MILLISECONDS = 5000  # for folders that are new, and for logs that are single files


class Watcher:
    def __init__(
        self, on_change: Callable[[list[Place]], None], catch_up: Callable[[], None]
    ) -> None:
        """`catch_up` looks for what was written before a watch was in place."""
        self._on_change, self._catch_up = on_change, catch_up
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()

    def _run(self) -> None:
        folders, files = _places()
        while not self._stop.is_set():
            has_caught_up = False
            for changed in self._changes(folders):
                before, (folders, now) = folders, _places()
                changed += [(new.agent, new.path) for new in now - files]
                changed += [(agent, str(path)) for agent, path in folders - before]
                files = now
                if changed:
                    self._on_change(changed)
                elif not has_caught_up:
                    self._catch_up()
                    has_caught_up = True
                if folders != before:
                    break

    def _changes(self, folders: set[Root]) -> Iterator[list[Place]]:
        """Gives an empty list every few seconds in which nothing happened."""
        try:
            if folders:
                for events in watchfiles.watch(
                    *(folder.path for folder in folders),
                    watch_filter=None,
                    debounce=GATHER_MILLISECONDS,
                    step=GATHER_MILLISECONDS // 3,
                    rust_timeout=LOOK_AROUND_MILLISECONDS,
                    yield_on_timeout=True,
                    stop_event=self._stop,
                    ignore_permission_denied=True,
                ):
                    yield _logs_among({path for _, path in events}, folders)
        except (OSError, RuntimeError) as error:  # such as the system's limit on watches
            log.warning("Logs are checked on a timer, as they cannot be watched: %s", error)
        while not self._stop.wait(LOOK_AROUND_MILLISECONDS / 1000):
            yield []


def _places() -> tuple[set[Root], set[Log]]:
    every = roots(agents.readers(), settings.last_good().history.extra_homes)
    folders = {root for root in every if os.path.isdir(root.path)}
    files = [root for root in every if os.path.isfile(root.path)]
    return folders, set(find_logs(agents.readers(), files))


def _logs_among(changed: set[str], folders: set[Root]) -> list[Place]:
    """Hooks share the interpreter with this, so it compares text and parses no path."""
    names = {path.removesuffix("-wal") for path in changed}
    found = []
    for agent, folder in folders:
        prefix, suffixes = os.path.join(folder, ""), agents.reader(agent).SUFFIXES
        inside = (name for name in names if f"{name}{os.sep}".startswith(prefix))
        found += [
            (agent, name) for name in inside if name.endswith(suffixes) or os.path.isdir(name)
        ]
    return found
