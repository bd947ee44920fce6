"""What a log reader finds, in terms that name no agent.

A `key` is the record's own identity among all logs of its agent, never a file and line: forks copy
history. The same key may be given any number of times, in any order, and counts once.
Times are milliseconds since 1970, UTC. Text is given raw and whole; the archive scrubs and clips.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from xxhash import xxh32_intdigest

TIMES = range(946_684_800_000, 7_258_118_400_000)  # the years 2000 to 2199
FORGOTTEN = "[forgotten]"  # for the prompt of a turn that worked in a forgotten project

# side: compaction, titles, advisors
Kind = Literal["main", "subagent", "side", "reflection", "check"]
OWN_KINDS = ("reflection", "check")  # Handrail's calls, which say nothing of how the user works
MarkKind = Literal[
    "skill_used",
    "skill_listed",
    "mcp_listed",
    "compaction",
    "interruption",
    "pull_request",  # its name is its address
    "pull_request_call",  # a call that should open one; it becomes one if its result names any
]
# Refused by the user, denied by a rule or hook, cancelled by an interruption or another call.
Outcome = Literal["ok", "failed", "refused", "denied", "cancelled"]
Source = Literal["typed", "command", "program"]  # command: a slash command or a skill
Action = Literal["shell", "read", "edit", "search", "delegate", "other"]


class SessionHeader(Struct, gc=False):
    """A top-level conversation. Its subagents' records carry its key."""

    key: str
    project: str  # the working folder; empty when unknown
    at: int
    headless: bool = False  # no person at a prompt
    remote: str = ""  # the repository's address, in any of git's spellings
    checkout: str = ""  # the folder from which it went into a worktree, or its repository's root


class Request(Struct, gc=False):
    """One model response that used tokens. The four buckets do not overlap.

    Of one key's copies, the counts kept are those with the largest `share_of`, then `output`.
    Given again as a side call, it stays one.
    """

    key: str
    session: str
    at: int
    model: str  # a side call with none is given its conversation's
    input: int
    output: int  # reasoning included
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0  # the part of cache_write that is kept for an hour
    reasoning: int | None = None
    provider: str = ""
    effort: str = ""  # empty when unknown
    tier: str = ""  # empty for standard; otherwise such as "fast", "priority" or "flex"
    kind: Kind = "main"
    thread: str = ""  # tells one subagent from another
    task: str | None = None  # if None, the task of its session that was open at the time
    final: bool = True  # False while the logged output may be only a lower bound
    copied: bool = False  # known to be replayed from another session
    calls: tuple[str, ...] = ()  # keys of its tool calls that were given before it, unlinked
    share_of: int = 0  # if set, the counts are an even share of a total over this many requests
    branch: str = ""  # empty when unknown, or on no branch
    region: str = ""  # where it had to run, if the user chose that
    thought: int = 0  # characters of signed thinking; of one key's copies, the most is kept


class Retraction(Struct, gc=False):
    """The key of a request that never was, which an earlier version may have archived.

    A request that was given with an `Echo` stays.
    """

    request: str


class Echo(Struct, gc=False):
    """What a request shares with its copies, for logs in which a copy may get another key.

    One that is in doubt is dropped if another request has its signature, and so is its task.
    """

    signature: str
    request: str
    at: int
    doubt: Literal["none", "if_same_time", "replayed"] = "none"
    task: str | None = None


class Task(Struct, gc=False):
    """A human prompt in a top-level session."""

    key: str
    session: str
    at: int
    prompt: str
    copied: bool = False
    branch: str = ""
    mode: str = ""  # the permission mode, in the agent's own word
    source: Source = "typed"
    follows: Literal["", "queue"] = ""  # queue: typed mid-turn. The archive adds "interruption"


class Progress(Struct, gc=False):
    """Later activity of a task. The latest one decides whether the task is finished."""

    task: str
    at: int
    answer: str = ""  # the assistant's visible text, if this is any
    finished: bool = False  # a recorded end of turn


class ToolCall(Struct, gc=False):
    key: str
    session: str
    at: int
    name: str  # as the agent spells it
    action: Action = "other"
    subject: str = ""  # the command, path or pattern
    arguments: int = 0  # their `fingerprint`
    request: str | None = None  # the key of the request that made the call
    thread: str = ""
    task: str | None = None
    copied: bool = False
    branch: str = ""
    mode: str = ""
    size: int = 0  # of its arguments, as logged
    files: str = ""  # all that a patch names, one to a line


class ToolResult(Struct, gc=False):
    """Given after its call."""

    call: str
    outcome: Outcome
    size: int  # of what the model saw, in bytes as logged
    content: int  # a hash of that
    error: str = ""  # the start of a failure's text; only its class is kept
    at: int | None = None
    reason: str = ""  # what the user typed with a refusal
    pull_request: str = ""  # the last one that the output names


class Mark(Struct, gc=False):
    """Something else that happened in a session."""

    key: str
    session: str
    at: int
    kind: MarkKind
    name: str = ""
    thread: str = ""
    task: str | None = None
    copied: bool = False
    branch: str = ""
    size: int = 0  # the characters that a listed skill or server takes in the context


class Visit(Struct, gc=False):
    """Where a turn worked, which need not be its session's project. A `Moment` makes these."""

    session: str
    at: int
    turn: str  # its task's key, where that is known
    paths: set[str]


class PlanLimit(Struct, gc=False):
    """How much of a subscription's allowance was used, or a hit: a request refused for it."""

    window_minutes: int  # 0 for a hit whose window is not known
    at: int
    used_percent: float | None  # None for a hit
    resets_at: int | None = None
    limit_id: str = ""  # empty for the plan's own limit; others are for single models
    name: str = ""


class PastFinding(Struct):
    category: str
    observation: str
    evidence: str
    suggestion: str
    expected_impact: str
    confidence: str
    tasks: list[str]


class PastReflection(Struct):
    """A finished reflection that the agent's own logs hold."""

    key: str
    at: int
    finished_at: int
    model: str
    status: str
    category: str | None  # why it failed
    tasks: list[str]  # that it saw; a success covers them
    findings: list[PastFinding]
    usage: Request | None  # for the attempt's own record; it is also given as a request


class Rejected(NamedTuple):
    """A line or row that could not be read. It is counted and shown."""

    reason: str


Record = (
    SessionHeader
    | Request
    | Retraction
    | Echo
    | Task
    | Progress
    | ToolCall
    | ToolResult
    | Mark
    | Visit
    | PlanLimit
    | PastReflection
    | Rejected
)

fingerprint: Callable[[Any], int] = xxh32_intdigest
"""32 bits of anything that holds bytes."""
