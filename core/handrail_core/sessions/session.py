"""What the reflexes remember of a conversation. It lives in memory, and every part is bounded."""

import threading
import time
from collections import OrderedDict, deque
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from handrail_core.contracts.events import Origin
from handrail_core.models.classifier import DEADLINE_SECONDS, Judgement, Level

MOST_SESSIONS = 100
MOST_NOTES = 8
LONGEST_TASK = 2000
LOOP_WINDOW = 8

Key = TypeVar("Key")
Value = TypeVar("Value")


class Recent(OrderedDict[Key, Value], Generic[Key, Value]):
    """A dict that forgets what was set longest ago."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit

    def __setitem__(self, key: Key, value: Value) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > self.limit:
            self.popitem(last=False)


class Step(NamedTuple):
    """A finished tool call, as loop detection keeps it."""

    call: int  # a hash of the tool and its arguments
    result: int  # a hash of the whole output
    subject: str  # these two are not scrubbed yet
    excerpt: str
    changed_files: bool
    waits: bool


@dataclass
class Session:
    """Hold `lock` to read or change it, but never while waiting for a parser or a classifier."""

    origin: Origin
    lock: threading.Lock = field(default_factory=threading.Lock)
    notes: deque[str] = field(default_factory=lambda: deque(maxlen=MOST_NOTES))  # not yet sent

    task: str = ""
    level: Level | None = None
    judgement: Judgement = field(default_factory=Judgement)  # of the latest prompt
    has_begun: bool = False  # whether a person has written yet
    is_working: bool = False  # between a prompt and the end of its turn
    skills_settled: bool = False

    # By file: its failures in a row, and a hash of the text that failed last.
    edit_failures: Recent[str, tuple[int, int]] = field(default_factory=lambda: Recent(32))

    steps: deque[Step] = field(default_factory=lambda: deque(maxlen=LOOP_WINDOW))
    step_count: int = 0
    step_ids: Recent[str, None] = field(default_factory=lambda: Recent(64))
    quiet_until: Recent[int, int] = field(default_factory=lambda: Recent(16))  # by call
    unanswered: Recent[int, int] = field(default_factory=lambda: Recent(16))  # by call

    confidence_suggested: bool = False
    restarts: int = 0

    facts: dict[str, list[str]] = field(default_factory=dict)
    facts_given: bool = False


class Sessions:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: Recent[tuple[str, str, str | None], Session] = Recent(MOST_SESSIONS)

    def of(self, origin: Origin) -> Session:
        key = (origin.agent, origin.session or origin.cwd, origin.subagent)
        with self._lock:
            session = self._known[key] = self._known.get(key) or Session(origin)
        return session

    def calling(self, origin: Origin, hints: Collection[object]) -> Session:
        """The session behind a call to our own tool.

        An MCP server is not told it in any standard way. Its id may be among the `hints`,
        which go stale when a conversation is cleared; otherwise it is the latest in the folder.
        """
        with self._lock:
            own = [one for one in self._known.values() if one.origin.agent == origin.agent]
        own = [one for one in own if one.is_working and not one.origin.subagent]
        named = [one for one in own if one.origin.session in (origin.session or None, *hints)]
        here = [one for one in own if one.origin.cwd == origin.cwd and not origin.session]
        return (named or here or [Session(origin)])[-1]


class Deadline:
    """All that one event may wait for, shared by the reflexes."""

    def __init__(self, started: float) -> None:
        self._end = started + DEADLINE_SECONDS

    @classmethod
    def from_now(cls) -> "Deadline":
        return cls(time.monotonic())

    def left(self) -> float:
        return max(0, self._end - time.monotonic())
