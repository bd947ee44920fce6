"""Who takes the checkpoints: the app, which watches each project, or else the hook itself."""

import contextlib
import os
import sqlite3
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from handrail_core.base import clock
from handrail_core.base.clock import Deadline
from handrail_core.base.errors import CannotSee
from handrail_core.contracts import events
from handrail_core.rewind import listeners
from handrail_core.rewind.project import Project
from handrail_core.rewind.recorder import Outcome, Recorder, author_of, root_for
from handrail_core.snapshots import checkpoints

if TYPE_CHECKING:
    from concurrent.futures import Future

MOST_WATCHED = 16
RESTS_AFTER = 30 * clock.MINUTE
HOOK_SECONDS = 2.0
_BACKGROUND_SECONDS = 60
_FAULTS = (
    OSError,
    sqlite3.Error,
)  # these cost a checkpoint and never a verdict; doctor tells of them

# Given the guard's verdict and how long it may wait, what the checkpoint has to say.
Finish = Callable[[events.Verdict, float], Outcome]


def alone(event: events.Event) -> Finish:
    """With no watch, each checkpoint surveys the whole project."""
    recorder_of = _recorder_for(event)

    def finish(verdict: events.Verdict, seconds: float) -> Outcome:
        with contextlib.suppress(*_FAULTS), checkpoints.opened() as book:
            project = Project(root_for(book, event))
            if verdict != "deny":
                outcome = recorder_of(book, project, Deadline(HOOK_SECONDS)).record()
                return listeners.deliver(book, event, project.root, outcome)
        return Outcome()

    return finish


class Keeper:
    """One for the app. Any thread may call it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._watched: dict[str, _Watched] = {}  # the one that was used last comes last

    def begin(self, event: events.Event) -> Finish:
        """Starts the checkpoint. Only a tool call waits for it. Raises `CannotSee`."""
        try:
            with checkpoints.opened() as book:
                root = root_for(book, event)
        except _FAULTS:
            return lambda verdict, seconds: Outcome()
        is_call = isinstance(event, events.BeforeTool | events.AfterTool)
        if is_call:
            _check_access(root)
        recorder_of = _recorder_for(event)

        def record(book: checkpoints.Book, project: Project) -> Outcome:
            outcome = recorder_of(book, project, Deadline(_BACKGROUND_SECONDS)).record()
            listeners.hold(
                book, author_of(event.origin), root, outcome.note
            )  # it may come too late
            return outcome._replace(note="")

        def withdraw(book: checkpoints.Book, project: Project) -> Outcome:
            return recorder_of(book, project, Deadline(0)).withdraw()

        pending = self._submit(root, record)

        def finish(verdict: events.Verdict, seconds: float) -> Outcome:
            outcome = Outcome()
            if verdict == "deny":
                self._submit(root, withdraw)
            elif is_call:
                with contextlib.suppress(*_FAULTS):  # `TimeoutError` too
                    outcome = pending.result(max(seconds, 0))
            with contextlib.suppress(*_FAULTS), checkpoints.opened() as book:
                return listeners.deliver(book, event, root, outcome)
            return outcome

        return finish

    def rest(self, at_once: bool = False) -> None:
        """Stop watching the projects in which no agent is at work."""
        with self._lock:
            for root, one in list(self._watched.items()):
                if at_once or abs(clock.now() - one.used_at) > RESTS_AFTER:
                    self._watched.pop(root).close(wait=at_once)

    def _submit(
        self, root: str, job: Callable[[checkpoints.Book, Project], Outcome]
    ) -> "Future[Outcome]":
        with self._lock:
            one = self._watched.pop(root) if root in self._watched else _Watched(root)
            self._watched[root] = one
            if len(self._watched) > MOST_WATCHED:
                self._watched.pop(next(iter(self._watched))).close()
            return one.submit(job)


class _Watched:
    """A project's own thread, so that its checkpoints keep their order and hold up no other's."""

    def __init__(self, root: str) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._root, self.used_at = root, clock.now()
        self._thread = ThreadPoolExecutor(1, "rewind")
        self._held = contextlib.ExitStack()
        self._project: Project | None = None

    def submit(self, job: Callable[[checkpoints.Book, Project], Outcome]) -> "Future[Outcome]":
        self.used_at = clock.now()
        return self._thread.submit(self._run, job)

    def close(self, wait: bool = False) -> None:
        self._thread.submit(self._held.close)
        self._thread.shutdown(wait)

    def _run(self, job: Callable[[checkpoints.Book, Project], Outcome]) -> Outcome:
        from handrail_core.rewind import watches

        if self._project is None:
            self._held.enter_context(checkpoints.opened())  # or each close would wait for the disk
            watch = self._held.enter_context(contextlib.closing(watches.watch(self._root)))
            self._project = Project(self._root, watch)
        with checkpoints.opened() as book:
            return job(book, self._project)


def _recorder_for(event: events.Event) -> Callable[[checkpoints.Book, Project, Deadline], Recorder]:
    at = clock.now()
    return lambda book, project, deadline: Recorder(book, project, event, at, deadline)


def _check_access(root: str) -> None:
    try:
        os.scandir(root).close()
    except PermissionError:
        raise CannotSee from None
    except OSError:
        pass
