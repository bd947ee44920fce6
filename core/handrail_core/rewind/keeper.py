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
QUIT_SECONDS = 2.0
_BACKGROUND_SECONDS = 60
_LOCK_SECONDS = 0.5  # that a hook waits for the book
_LAST_SECONDS = 0.05
_FAULTS = (OSError, ValueError, sqlite3.Error)  # these cost a checkpoint and never a verdict

# Given the guard's verdict and how long it may wait, what the checkpoint has to say.
Finish = Callable[[events.Verdict, float], Outcome]
_Job = Callable[[checkpoints.Book, Project], Outcome]


def alone(event: events.Event) -> Finish:
    """With no watch, each checkpoint surveys the whole project."""
    recorder_of = _recorder_for(event)

    def finish(verdict: events.Verdict, seconds: float) -> Outcome:
        with contextlib.suppress(*_FAULTS), checkpoints.opened(_LOCK_SECONDS) as book:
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
        self._shelf = checkpoints.Shelf()
        self._watched: dict[str, _Watched] = {}  # the one that was used last comes last

    def begin(self, event: events.Event) -> Finish:
        """Starts the checkpoint. Only a tool call waits for it. Raises `CannotSee`."""
        try:
            with self._shelf.opened(_LOCK_SECONDS) as book:
                root = root_for(book, event)
        except _FAULTS:
            return lambda verdict, seconds: Outcome()
        is_call = isinstance(event, events.BeforeTool | events.AfterTool)
        if is_call:
            _check_access(root)
        recorder_of = _recorder_for(event)

        def record(book: checkpoints.Book, project: Project) -> Outcome:
            outcome = recorder_of(book, project, Deadline(_BACKGROUND_SECONDS)).record()
            return listeners.hold(book, author_of(event.origin), root, outcome)  # it may be late

        def withdraw(book: checkpoints.Book, project: Project) -> Outcome:
            return recorder_of(book, project, Deadline(0)).withdraw()

        pending = self._submit(root, record)

        def finish(verdict: events.Verdict, seconds: float) -> Outcome:
            outcome, deadline = Outcome(), Deadline(seconds)
            if verdict == "deny":
                self._submit(root, withdraw)
            elif is_call:
                with contextlib.suppress(*_FAULTS):  # `TimeoutError` too
                    outcome = pending.result(max(seconds, 0))
            patience = min(max(deadline.left(), _LAST_SECONDS), _LOCK_SECONDS)
            with contextlib.suppress(*_FAULTS), self._shelf.opened(patience) as book:
                return listeners.deliver(book, event, root, outcome)
            return outcome

        return finish

    def rest(self, at_once: bool = False) -> None:
        """Stop watching the projects in which no agent is at work."""
        deadline, closing = Deadline(QUIT_SECONDS if at_once else 0), []
        with self._lock:
            for root, one in list(self._watched.items()):
                if at_once or abs(clock.now() - one.used_at) > RESTS_AFTER:
                    closing.append(self._watched.pop(root).close())
        for thread in closing:  # a checkpoint that is cut short leaves the book as it was
            thread.join(max(deadline.left(), 0))
        if not self._watched:
            self._shelf.clear()

    def _submit(self, root: str, job: _Job) -> "Future[Outcome]":
        with self._lock:
            one = self._watched.pop(root, None) or _Watched(root, self._shelf)
            self._watched[root] = one
            if len(self._watched) > MOST_WATCHED:
                self._watched.pop(next(iter(self._watched))).close()
            return one.submit(job)


class _Watched:
    """A project's own thread, so that its checkpoints keep their order and hold up no other's."""

    def __init__(self, root: str, shelf: checkpoints.Shelf) -> None:
        import queue  # the hook has no need of it

        self._root, self._shelf, self.used_at = root, shelf, clock.now()
        self._jobs: queue.SimpleQueue[tuple[_Job, Future[Outcome]] | None] = queue.SimpleQueue()
        self._held = contextlib.ExitStack()
        self._project: Project | None = None
        # An executor's thread would hold up the app's exit.
        self._thread = threading.Thread(target=self._serve, name="rewind", daemon=True)
        self._thread.start()

    def submit(self, job: _Job) -> "Future[Outcome]":
        from concurrent.futures import Future

        self.used_at = clock.now()
        self._jobs.put((job, pending := Future[Outcome]()))
        return pending

    def close(self) -> threading.Thread:
        self._jobs.put(None)
        return self._thread

    def _serve(self) -> None:
        with self._held:
            for job, pending in iter(self._jobs.get, None):
                try:
                    pending.set_result(self._run(job))
                except Exception as error:  # raised again in whoever waits for it
                    pending.set_exception(error)

    def _run(self, job: _Job) -> Outcome:
        from handrail_core.rewind import watches

        if self._project is None:
            watch = self._held.enter_context(contextlib.closing(watches.watch(self._root)))
            self._project = Project(self._root, watch)
        with self._shelf.opened() as book:
            return job(book, self._project)


def _recorder_for(event: events.Event) -> Callable[[checkpoints.Book, Project, Deadline], Recorder]:
    at = clock.now()
    return lambda book, project, deadline: Recorder(book, project, event, at, deadline)


def _check_access(root: str) -> None:
    try:
        os.scandir(root).close()
    except PermissionError:
        raise CannotSee from None
    except (OSError, ValueError):
        pass
