"""The open sessions: kept up from their events, their agents' own files and their processes."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, get_args

from handrail_core.base import clock
from handrail_core.base.errors import HandrailError
from handrail_core.contracts import events
from handrail_core.contracts.signs import Reading, Signs
from handrail_core.sessions import saved
from handrail_core.sessions.session import Session, Sessions
from handrail_core.sessions.standing import Standing, State

if TYPE_CHECKING:
    from psutil import Process

    from handrail_core.sessions.processes import Newcomers

DIALOG_WITHIN = 3 * clock.SECOND  # of a request for permission, unless another hook answers it
UNSEEN_FOR = 12 * clock.HOUR  # after which one with no known process is taken to be closed
LEFT_FOR = 10 * clock.MINUTE  # the same, of an idle one whose process has gone on to another


@dataclass
class _Followed:
    standing: Standing
    process: "Process | None" = None
    written_at: int = 0  # when its agent's file had been written, at the last reading
    reading: Reading | None = None
    newcomers: "Newcomers | None" = None


class Roster:
    """Any thread may use it. The app has one, and a hook or a command without it makes its own."""

    def __init__(
        self, sessions: Sessions, signs_of: Callable[[str], Signs], saves: bool = True
    ) -> None:
        self._sessions, self._signs_of, self._saves = sessions, signs_of, saves
        self.on_change: Callable[[], None] = lambda: None
        self.on_refusal: Callable[[Standing, events.ToolCall], None] = lambda standing, call: None

    def restore(self) -> None:
        """Take in what earlier processes have saved."""
        for standing in saved.load_all():
            with suppress(HandrailError):  # an agent that this version does not know
                self._signs_of(standing.agent)
                origin = events.Origin(standing.agent, standing.session, standing.cwd)
                with self._changing(self._sessions.of(origin)):
                    pass
        self.read_signs()
        self.drop_closed()

    def listed(self) -> list[Standing]:
        """Copies. Those that wait come first, and of them the one that has waited longest."""
        found = []
        for session in self._sessions.open():
            with session.state(_Followed) as one:
                found.append(replace(one.standing, waits=dict(one.standing.waits)))
        return sorted(found, key=_place)

    def find(self, agent: str, session: str) -> Standing | None:
        found = (one for one in self.listed() if (one.agent, one.session) == (agent, session))
        return next(found, None)

    def has_signs(self) -> bool:
        """Whether a session is in a turn that `read_signs` alone might see change."""
        return any(
            (one.waits and self._signs_of(one.agent).session_variable)
            or (one.file and one.state in ("working", "waiting"))
            for one in self.listed()
        )

    def hear(self, event: events.Event, decision: events.Decision, payload: Any) -> None:
        origin, at = event.origin, clock.now()
        top = origin._replace(session=origin.parent or origin.session, subagent=None, parent=None)
        with self._changing(self._sessions.of(top)) as one:
            is_own = top == origin
            if not one.standing.is_open:
                if not _opens(event) or (origin.parent and not is_own):
                    return
                one.standing = Standing(*top.conversation, top.cwd, is_open=True, began_at=at)
                if not isinstance(event, events.SessionStart | events.TurnEnd):
                    one.standing.phase = "working"
                self._identify(one, event, payload)
            elif is_own and self._may_have_moved(one, event):
                self._identify(one, event, payload)
            if is_own and isinstance(event, events.Prompt):
                clues = self._signs_of(origin.agent).clues(payload, event.env)
                one.standing.file = clues.file or one.standing.file
            one.standing.hear(event, decision, at)
            is_stopped = is_own and decision.verdict != "pass"
            if is_stopped and isinstance(event, events.BeforeTool) and not event.can_ask:
                self.on_refusal(one.standing, event.call)

    def mark_told(self, standing: Standing) -> None:
        origin = events.Origin(standing.agent, standing.session, standing.cwd)
        with self._changing(self._sessions.of(origin)) as one:
            one.standing.told_of = standing.since

    def read_signs(self) -> None:
        """Catch the changes that fire no hook. With none, it costs one `stat` a session."""
        for session in self._sessions.open():
            with session.state(_Followed) as one:
                reading = self._reading(one)
            if reading:
                with self._changing(session) as one:
                    _apply(one.standing, reading)

    def drop_closed(self) -> None:
        listed, now = self.listed(), clock.now()
        latest = {one.host.pid: one.heard_at for one in sorted(listed, key=lambda x: x.heard_at)}
        for session in self._sessions.open():
            with self._changing(session) as one:
                standing, silent = one.standing, now - one.standing.heard_at
                if not standing.host.pid:
                    is_closed = silent > UNSEEN_FOR
                else:
                    is_left = standing.heard_at < latest.get(standing.host.pid, 0)
                    is_left &= standing.state in ("done", "failed") and silent > LEFT_FOR
                    is_closed = is_left or not _runs(one)
                standing.is_open &= not is_closed

    @contextmanager
    def _changing(self, session: Session) -> Iterator[_Followed]:
        key, cwd = session.origin.conversation, session.origin.cwd
        with session.state(
            _Followed, lambda: _Followed(saved.load(*key) or Standing(*key, cwd))
        ) as one:
            before = _gist(one.standing)
            yield one
            self._sessions.set_open(session, one.standing.is_open)
            has_changed = _gist(one.standing) != before
            if has_changed and self._saves:
                saved.save(one.standing)
        if has_changed:
            self.on_change()

    def _may_have_moved(self, one: _Followed, event: events.Event) -> bool:
        """A session can be resumed by another process."""
        if isinstance(event, events.SessionStart):
            return event.source != "compact"
        return isinstance(event, events.Prompt) and not _runs(one)

    def _identify(self, one: _Followed, event: events.Event, payload: Any) -> None:
        from handrail_core.sessions import processes  # later calls have no need of it

        standing, signs = one.standing, self._signs_of(event.origin.agent)
        clues, earlier = signs.clues(payload, event.env), standing.host.pid
        taken = {other.host.pid for other in saved.load_all() if other.session != standing.session}
        standing.host = processes.identify(clues, signs, event.env, standing.cwd, taken)
        standing.file, one.process, one.reading = clues.file, None, None
        if earlier and earlier != standing.host.pid:
            standing.change("interrupted", clock.now())

    def _reading(self, one: _Followed) -> Reading | None:
        standing, signs = one.standing, self._signs_of(one.standing.agent)
        with suppress(OSError, ValueError):  # it may be half written, and is then read again
            written_at = os.stat(standing.file).st_mtime_ns if standing.file else 0
            if written_at != one.written_at:
                one.reading = reading = signs.read(standing.file, standing.session)
                one.written_at = written_at
                if reading:
                    return reading._replace(at=reading.at or written_at // 1_000_000)
        wait, now = standing.wait, clock.now()
        if wait and one.reading and one.reading.change == "working":
            return Reading("answered", now) if now - wait.at > DIALOG_WITHIN else None
        if not (signs.session_variable and wait and wait.kind == "permission"):
            one.newcomers = None
            return None
        from handrail_core.sessions.processes import Newcomers

        one.newcomers = one.newcomers or Newcomers(
            signs.session_variable, standing.session, standing.host.pid
        )
        return Reading("answered", now) if one.newcomers.has_begun(wait.at) else None


def _apply(standing: Standing, reading: Reading) -> None:
    """It speaks for the whole screen, but only of what came after the last hook's news."""
    at, waits = reading.at or 0, standing.waits
    if reading.change in ("permission", "question"):
        if not waits and at >= standing.began_at:
            standing.change(reading.change, at, detail=reading.detail)
    elif reading.change == "failed" and standing.state == "done":
        if at >= standing.began_at - standing.worked:  # a hook may call the same end a plain one
            standing.change("failed", max(at, standing.began_at), detail=reading.detail)
    elif at >= max([standing.began_at, *(wait.at for wait in waits.values())]):
        for actor in list(waits):
            standing.change("answered", at, actor)
        standing.change(reading.change, at, detail=reading.detail)


def _runs(one: _Followed) -> bool:
    from handrail_core.sessions import processes

    one.process = one.process or processes.find(one.standing.host)
    return one.process is not None and processes.runs(one.process)


def _opens(event: events.Event) -> bool:
    """Not what may trail in after a session has closed."""
    if isinstance(event, events.Status):
        return event.change in ("working", "permission", "question", "failed")
    return not (isinstance(event, events.AfterTool) and event.may_repeat)


def _gist(one: Standing) -> object:
    """What is worth saving and showing when it changes."""
    shown = one.phase, one.began_at, one.task, one.error, tuple(one.waits.values())
    return one.is_open and (shown, one.host, one.file, one.told_of)


def _place(one: Standing) -> tuple[int, int]:
    return get_args(State).index(one.state), one.since if one.waits else -one.since
