"""What agents tell Handrail and what Handrail answers, in terms that name no agent."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Verdict = Literal["pass", "ask", "deny"]


class Shell(NamedTuple):
    """A tool call that runs a command."""

    command: str
    language: Literal["bash", "powershell", "cmd", "python", "javascript"] = "bash"
    cwd: str | None = None  # when the call names a folder other than the session's


class Edit(NamedTuple):
    """A tool call that writes files."""

    paths: tuple[str, ...]


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: Mapping[str, Any]
    actions: tuple[Shell | Edit, ...] = ()  # what it does, as far as the adapter can tell


class Origin(NamedTuple):
    agent: str
    session: str
    cwd: str
    subagent: str | None = None


class Said(NamedTuple):
    text: str
    human: bool


@dataclass(frozen=True)
class Event:
    origin: Origin
    env: Mapping[str, str] = field(repr=False)  # the agent's own; it holds keys, so never stored
    # Whether a note in the reply reaches the model. If not, it waits for an event where it does.
    takes_note: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class SessionStart(Event):
    source: str  # startup, resume, fork or compact
    transcript: Callable[[], Iterable[Said]] = tuple


@dataclass(frozen=True)
class Prompt(Event):
    text: str
    human: bool
    takes_note: bool = field(default=True, kw_only=True)


@dataclass(frozen=True)
class BeforeTool(Event):
    call: ToolCall
    can_ask: bool  # whether an "ask" would reach the user


@dataclass(frozen=True)
class AfterTool(Event):
    """A call that is known never to have run has no actions."""

    call: ToolCall
    output: str
    failed: bool
    takes_note: bool = field(default=True, kw_only=True)
    may_repeat: bool = False  # an earlier event may have told of this very call
    original: str | None = None  # an edited file's text before the call, if the agent gives it
    replaced: tuple[tuple[str, str], ...] = ()  # or else each old text, with its new one
    linted: bool = False  # the agent has itself reported a syntax error


@dataclass(frozen=True)
class Compaction(Event):
    automatic: bool
    transcript: Callable[[], Iterable[Said]] = tuple


@dataclass(frozen=True)
class ModelRequest(Event):
    model: str


@dataclass(frozen=True)
class TurnEnd(Event):
    answer: str


class Decision(NamedTuple):
    """There is no "allow": that would skip the agent's own permission prompt."""

    verdict: Verdict = "pass"
    reason: str = ""
    note: str = ""  # for the model, to be added after all that it has been sent
    listen: bool = False  # this call's result may get a note, so a shim should wait for the reply


NO_OPINION = Decision()


def commands(call: ToolCall) -> list[str]:
    return [action.command for action in call.actions if isinstance(action, Shell)]


def edited(call: ToolCall) -> list[str]:
    return [path for action in call.actions if isinstance(action, Edit) for path in action.paths]
