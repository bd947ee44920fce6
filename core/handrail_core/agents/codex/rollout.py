"""The lines of a rollout, and what is carried from one line to the next."""

from typing import Any, Literal

from msgspec import Raw, Struct

from handrail_core.contracts.records import PlanLimit, Request
from handrail_core.history.fields import NULL, UNKNOWN_MODEL, Count
from handrail_core.history.moment import Moment

UNIQUE_ID_LENGTH = 16  # early versions and some providers merely number their turns and calls
_REPLAY_PAUSE = 1000


class TokenUsage(Struct, gc=False):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0
    output_tokens: Count = 0
    reasoning_output_tokens: Count = None


class Counters(Struct, gc=False):
    total_token_usage: TokenUsage | None = None
    last_token_usage: TokenUsage | None = None


class Item(Struct, gc=False):
    type: str = ""
    content: Raw = NULL


class Payload(Struct, gc=False):
    """The fields of every frequent kind of line. Those whose type varies by kind stay raw."""

    type: str | None = None
    turn_id: str | None = None
    item: Item | None = None
    info: Counters | None = None
    rate_limits: Raw = NULL
    role: str | None = None
    content: Raw = NULL
    phase: Any = None
    message: Raw = NULL
    name: str | None = None
    namespace: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    call_id: str | None = None
    output: Raw = NULL
    response_id: str | None = None
    usage: TokenUsage | None = None
    model: str | None = None
    effort: str | None = None
    service_tier: str | None = None
    thread_settings: Raw = NULL
    last_agent_message: str | None = None
    compaction_response_id: str | None = None
    reason: Any = None
    error: Any = None
    id: Any = None
    session_id: Any = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    history_base: Any = None
    cwd: str | None = None
    source: Any = None
    thread_source: Any = None
    originator: str | None = None
    model_provider: str | None = None
    git: Raw = NULL
    approval_policy: Any = None


class Line(Struct, gc=False):
    timestamp: str = ""
    type: str = ""
    payload: Payload | None = None


class Thread(Struct, gc=False):
    """Forks replay their parent's lines with new times and no ids, so keys are made of content."""

    id: str = ""
    session: str = ""
    subagent: str = ""
    family: str = ""  # the thread that this one descends from, through any number of forks
    forked: bool = False
    replayed_until: int = 0
    turn: str = ""
    seen: dict[str, int] = {}  # how often each thing has occurred in this turn
    task: str | None = None
    cwd: str = ""
    branch: str = ""  # logged only when the thread starts
    mode: str = ""
    headless: bool = False
    model: str = UNKNOWN_MODEL
    provider: str = ""
    effort: str = ""
    tier: str = ""
    unnamed: list[Request] = []  # made before any model was named
    is_named: bool = False  # its header has an id
    opening_until: int = 0  # counters that come with the header were copied from elsewhere
    total: TokenUsage | None = None  # as last logged, which may be stale
    reached: TokenUsage | None = None  # the last total that was not
    snapshots: bytes = b""  # hashes of the recent counters
    inherits_total: bool = False
    has_records: bool = False
    recorded: TokenUsage | None = None  # until its counters come, which an interruption can delay
    response: str | None = None
    request: Request | None = None
    calls: list[str] = []  # made by the response whose usage comes next
    limits: int = 0
    limits_at: int = 0
    fullest: PlanLimit | None = None  # of the latest readings
    counters_at: int = 0
    former_id: str = ""  # these two are from before the file was rewritten
    counted_until: int = 0

    def restarted(self, is_intact: bool) -> "Thread":
        if is_intact:
            return Thread(former_id=self.former_id, counted_until=self.counted_until)
        until = max(self.counted_until, self.counters_at, self.request.at if self.request else 0)
        former = self.id or self.former_id
        return Thread(former_id=former, counted_until=until if former else 0)

    def was_counted(self, at: int) -> bool:
        """A rewrite that cuts off the start takes with it the ids that keys were made of."""
        is_cut = not self.id or (self.id == self.former_id and not self.turn)
        return is_cut and at <= self.counted_until

    def enter(self, turn: str | None) -> None:
        if turn and turn != self.turn and len(turn) >= UNIQUE_ID_LENGTH:
            self.turn, self.seen, self.has_records = turn, {}, False

    def key(self, content: str, form: str = "") -> str:
        """Name the next occurrence of `content`. Logged in two forms, it gets one key."""
        name = form + content
        count = self.seen[name] = self.seen.get(name, 0) + 1
        return f"{self.turn or self.family}:{content}:{count}"

    def latest_key(self, content: str) -> str:
        return f"{self.turn or self.family}:{content}:{self.seen.get(content, 0)}"

    def moment(self, at: int) -> Moment:
        where = (self.cwd, self.subagent, self.task, self.is_replay(at), self.branch, self.mode)
        return Moment(self.session, at, *where)

    def doubt(self, at: int) -> Literal["none", "if_same_time", "replayed"]:
        """Whether counters at this time may repeat another rollout's under a new key."""
        is_opening = at < self.opening_until + _REPLAY_PAUSE
        if is_opening:
            self.opening_until = max(at, self.opening_until)
        if is_opening and (self.forked or self.subagent or not self.turn):
            return "replayed"
        if self.turn:
            return "none"
        return "replayed" if self.forked else "none" if self.is_named else "if_same_time"

    def is_replay(self, at: int) -> bool:
        """Decides which session a record is shown under, never whether it counts."""
        if not self.forked:
            return False
        if self.turn[14:15] == self.id[14:15] == "7":  # these UUIDs begin with their time
            return self.turn[:13] < self.id[:13]
        if replay := at <= self.replayed_until + _REPLAY_PAUSE:
            self.replayed_until = at
        return replay
