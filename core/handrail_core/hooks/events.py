"""What agents tell Handrail and what Handrail answers, in terms that name no agent."""

from collections.abc import Mapping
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


@dataclass(frozen=True)
class Event:
    origin: Origin
    env: Mapping[str, str] = field(repr=False)  # the agent's own; it holds keys, so never stored


@dataclass(frozen=True)
class SessionStart(Event):
    source: str  # startup, resume, fork or compact


@dataclass(frozen=True)
class Prompt(Event):
    text: str
    human: bool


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


@dataclass(frozen=True)
class Compaction(Event):
    automatic: bool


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


NO_OPINION = Decision()
