"""Where one open session stands, and how each event moves it."""

import json
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from zlib import crc32

from handrail_core.base.clock import SECOND
from handrail_core.contracts import events

Phase = Literal["working", "done", "failed"]
State = Literal["waiting", "failed", "done", "working"]  # in the order in which they are listed

LONGEST_TEXT = 140
_TOGETHER = 2 * SECOND  # calls that run side by side begin within this
_MOST_CALLS = 32


class Wait(NamedTuple):
    at: int
    kind: Literal["permission", "question"]
    subject: str = ""
    call: int = 0  # a checksum, since a request for permission lacks its call's id


class Host(NamedTuple):
    """The program that a session runs in."""

    pid: int = 0  # 0 if it could not be found
    born: float = 0  # which tells it from a later process with that id
    headless: bool = False
    terminal: dict[str, str] | None = None  # the variables that say where it is shown


@dataclass
class Standing:
    agent: str
    session: str
    cwd: str
    is_open: bool = False
    phase: Phase = "done"
    began_at: int = 0  # of the phase, or since the last wait in it
    worked: int = 0  # for how long it had run unattended when the turn ended
    is_interrupted: bool = False
    waits: dict[str, Wait] = field(default_factory=dict)  # by subagent, the main one under ""
    task: str = ""
    error: str = ""
    host: Host = field(default_factory=Host)
    file: str = ""
    told_of: int = 0  # the `since` of the last state that was due a notification
    heard_at: int = 0
    calls: dict[int, None] = field(default_factory=dict)  # the latest to begin

    @property
    def wait(self) -> Wait | None:
        return min(self.waits.values(), default=None)

    @property
    def state(self) -> State:
        return "waiting" if self.waits else self.phase

    @property
    def since(self) -> int:
        return self.wait.at if self.wait else self.began_at

    def hear(self, event: events.Event, decision: events.Decision, at: int) -> None:
        origin, self.heard_at = event.origin, at
        actor = origin.subagent or (origin.session if origin.parent else "")
        match event:
            case events.Status():
                self.change(event.change, at, actor, event.detail, event.call)
            case events.BeforeTool():
                self._before(event, decision, at, actor)
            case events.AfterTool():
                self._after(event, at, actor)
            case events.TurnEnd():
                self.change("done", at, actor)
            case events.ModelRequest():
                self.change("working", at, actor)
            case events.Prompt() if not actor:
                self.change("working", at)
                if event.human:
                    self.task, self.began_at, self.cwd = _shown(event.text), at, origin.cwd

    def change(
        self,
        change: events.Change,
        at: int,
        actor: str = "",
        detail: str = "",
        call: events.ToolCall | None = None,
    ) -> None:
        """A subagent can begin and end a wait of its own, and nothing more."""
        if change in ("permission", "question"):
            self._begin_wait(change, at, actor, detail, call)
            return
        if self.waits.pop(actor, None) and not self.waits:
            self.began_at = at
        if actor or change == "answered":
            return
        if change == "closed":
            self.is_open = False
        elif change == "working":
            self._enter("working", at)
        elif change == "failed" or self.phase == "working":  # an end may be reported twice
            self._enter("failed" if change == "failed" else "done", at)
            self.error = _shown(detail) if change == "failed" else ""
            self.is_interrupted = change == "interrupted"
            if self.is_interrupted:
                self.waits.clear()

    def _enter(self, phase: Phase, at: int) -> None:
        if phase == self.phase:
            return
        if self.phase == "working":
            self.worked = at - self.began_at
        elif phase == "working":
            self.worked, self.error = 0, ""
        self.phase, self.began_at = phase, at

    def _begin_wait(
        self,
        kind: Literal["permission", "question"],
        at: int,
        actor: str,
        detail: str,
        call: events.ToolCall | None,
    ) -> None:
        """One dialog may be reported twice: as the guard's question, and then as the agent's."""
        is_users_own = self.phase != "working" and not (call or actor)  # a menu, say
        if self.host.headless or is_users_own:
            return
        kind = "question" if call and call.kind == "question" else kind
        wait = Wait(at, kind, described(call) if call else _shown(detail), _checksum(call))
        earlier = self.waits.get(actor)
        if not earlier or (wait.call and earlier.call and wait.call != earlier.call):
            self.waits[actor] = wait
        elif wait.subject and not earlier.subject:
            self.waits[actor] = wait._replace(at=earlier.at)

    def _before(
        self, event: events.BeforeTool, decision: events.Decision, at: int, actor: str
    ) -> None:
        checksum, wait = _checksum(event.call), self.waits.get(actor)
        self.calls = dict.fromkeys([*self.calls, checksum][-_MOST_CALLS:])
        if not wait or wait.call == checksum or at - wait.at > _TOGETHER:
            self.change("working", at, actor)
        if events.waits_for_user(event, decision):
            self.change("permission", at, actor, call=event.call)

    def _after(self, event: events.AfterTool, at: int, actor: str) -> None:
        """A result may come late, even after the turn's end, so it only ever ends a wait."""
        checksum, wait = _checksum(event.call), self.waits.get(actor)
        is_another = event.may_repeat or (checksum in self.calls and bool(wait and wait.call))
        if wait and (wait.call == checksum or not is_another):
            self.change("answered", at, actor)


def _checksum(call: events.ToolCall | None) -> int:
    """An agent may add to a call's arguments on the way, such as the user's answers."""
    if call is None:
        return 0
    named = events.commands(call) or events.edited(call) or call.name
    return crc32(json.dumps(named).encode()) or 1


def described(call: events.ToolCall) -> str:
    return _shown(_subject(call))


def _subject(call: events.ToolCall) -> str:
    match call.arguments:
        case {"questions": [{"question": str(question)}, *_]} | {"question": str(question)}:
            return question
    edited = [path.replace("\\", "/").rpartition("/")[2] for path in events.edited(call)]
    return "; ".join(events.commands(call)) or " ".join([call.name, *edited])


def _shown(text: str) -> str:
    if not text:
        return ""
    from handrail_core.privacy.scrub import excerpt  # most calls have no need of it

    line = " ".join(excerpt(text, 3 * LONGEST_TEXT).split())
    return line if len(line) <= LONGEST_TEXT else f"{line[: LONGEST_TEXT - 1]}…"
