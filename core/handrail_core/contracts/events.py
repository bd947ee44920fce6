"""What agents tell Handrail and what Handrail answers, in terms that name no agent."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from handrail_core.base import clock
from handrail_core.contracts.tools import ToolKind

Verdict = Literal["pass", "ask", "deny"]
# "permission" and "question" begin a wait for the user. "answered" ends it, and says nothing more.
Change = Literal[
    "working", "permission", "question", "answered", "done", "interrupted", "failed", "closed"
]

# Handrail's own tools that a shim has a part in.
REVEAL_TOOL = "systemone_reveal_tools"
DISPATCH_TOOL = "reflex_run"

# A signature holds the whole thinking, of which the text may be only a summary. This share of its
# length is what the thinking is billed at.
SIGNATURE_SHARE = 0.6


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
    kind: ToolKind = "writing"  # from its agent's `tools`


class Origin(NamedTuple):
    agent: str
    session: str
    cwd: str
    subagent: str | None = None
    parent: str | None = None  # the user's own session, where a subagent has another

    @property
    def conversation(self) -> tuple[str, str]:
        """The key of whatever is kept for a session. Its subagents have the same."""
        return self.agent, self.session or self.cwd


class Written(NamedTuple):
    """A file that a call turned out to have written."""

    path: str
    before: Callable[[], bytes | None] | None  # None for a new file; gives None if unreadable


class Said(NamedTuple):
    text: str
    human: bool


class Part(NamedTuple):
    """A piece of the history in a model request. A `step` marks where a reply begins."""

    key: str  # the same in every request that holds this very piece
    kind: Literal["user", "step", "prose", "reasoning", "signed", "call", "output", "failure"]
    size: int  # in characters
    tool: str = ""  # of a call or its result
    path: str = ""  # the file that the call named


class Effort(NamedTuple):
    """How hard the agent would have the model think, and the means to change that."""

    chosen: bool = False  # by the user
    default: str = ""  # the agent's own level, if it is known
    levels: Sequence[str] = ()  # those that the agent's own lever takes for this model
    keeps_cache: bool = False  # the agent sends a new level in a form that leaves the cache whole
    cap: int = 0  # the agent's own limit on output tokens
    route: str = ""  # with `url` and `body`, for a request whose fields can be set directly
    url: str = ""
    body: Mapping[str, Any] = {}  # without its history, system text and tools


class InputBuckets(NamedTuple):
    """The tokens of a request in each, or the price of one."""

    input: float = 0
    cache_read: float = 0
    cache_write: float = 0


@dataclass(frozen=True)
class Event:
    origin: Origin
    env: Mapping[str, str] = field(repr=False)  # the agent's own; it holds keys, so never stored
    # Whether a note in the reply reaches the model. If not, it waits for an event where it does.
    takes_note: bool = field(default=False, kw_only=True)
    takes_notice: bool = field(default=True, kw_only=True)  # the same, of a line for the user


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
    written: Sequence[Written] = ()  # as the checkpoints around it show


@dataclass(frozen=True)
class Compaction(Event):
    automatic: bool
    transcript: Callable[[], Iterable[Said]] = tuple


@dataclass(frozen=True)
class ModelRequest(Event):
    """An agent that shows a request in stages sends one of these for each, with what it has."""

    model: str
    at: int = field(default_factory=lambda: clock.now())
    provider: str = ""
    begun: bool = True  # whether the history holds a reply
    parts: Sequence[Part] | None = None  # as the agent would send them; given once for a request
    texts: Mapping[str, str] = field(default_factory=dict)  # of the parts that were asked for
    tools: Mapping[str, int] | None = None  # each schema's size
    defers: bool = False  # a hidden tool stays within the model's reach, by the agent's own search
    system: int = 0  # the system text's size
    effort: Effort | None = None
    usage: InputBuckets | None = None  # as the provider reported it for the latest reply
    was_cut: bool = False  # a reply has run into the limit on output tokens
    prices: InputBuckets | None = None
    unbinds: bool = False  # the provider is told to drop thinking whose prefix has changed
    can_unbind: bool = False  # the shim will tell it so, if the plan asks
    can_mark: bool = False  # the shim will set its cache marks, if the plan asks
    cache_minutes: int = 0  # for which the request asks to be cached, if it says
    # Why no edit can reach it: the provider holds its history, or the shim is not shown it at all.
    sealed: Literal["", "held", "unseen"] = ""


@dataclass(frozen=True)
class TurnEnd(Event):
    answer: str


@dataclass(frozen=True)
class Status(Event):
    """A change of state that no other event implies. It gets no decision.

    A prompt or a tool call already means "working", and a `TurnEnd` "done".
    """

    change: Change
    call: ToolCall | None = None  # the one that it waits on
    detail: str = ""  # what it asks, if there is no call; or why it failed


class Decision(NamedTuple):
    """There is no "allow": that would skip the agent's own permission prompt."""

    verdict: Verdict = "pass"
    reason: str = ""
    note: str = ""  # for the model, to be added after all that it has been sent
    listen: bool = False  # this call's result may get a note, so a shim should wait for the reply
    notice: str = ""  # for the user alone


NO_OPINION = Decision()


def waits_for_user(event: BeforeTool, decision: Decision) -> bool:
    return (decision.verdict == "ask" and event.can_ask) or event.call.kind == "question"


def commands(call: ToolCall) -> list[str]:
    return [action.command for action in call.actions if isinstance(action, Shell)]


def edited(call: ToolCall) -> list[str]:
    return [path for action in call.actions if isinstance(action, Edit) for path in action.paths]
