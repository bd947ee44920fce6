"""The entries of a session file, in Pi's spelling and oh-my-pi's."""

from typing import Any

from msgspec import Raw, Struct, field

from handrail_core.contracts.records import Request
from handrail_core.history.fields import NULL, Count
from handrail_core.history.moment import Moment

# Until Pi 0.31 entries had no ids. Resuming such a session rewrites it with random ones, so the
# id of an entry of that age is no identity.
_IDS_SINCE = "2026-02"


class _Lifetimes(Struct, gc=False):
    ephemeral1h: Count = 0


class EntryUsage(Struct, gc=False, rename="camel"):
    input: Count = 0
    output: Count = 0
    cache_read: Count = 0
    cache_write: Count = 0
    cache_write_1h: Count = field(default=0, name="cacheWrite1h")
    cttl: _Lifetimes | None = None
    reasoning: Count = None
    reasoning_tokens: Count = None
    orchestration: "EntryUsage | None" = None  # billed, but outside the buckets above

    def request(self, key: str, model: str, here: Moment, **details: Any) -> Request | None:
        """None if nothing was used, as when a call fails."""
        extra = self.orchestration or _NOTHING
        fresh = (self.input or 0) + (extra.input or 0)
        output = (self.output or 0) + (extra.output or 0)
        read = (self.cache_read or 0) + (extra.cache_read or 0)
        written = self.cache_write or 0
        if not (fresh or output or read or written):
            return None
        hour = min(written, (self.cttl.ephemeral1h if self.cttl else self.cache_write_1h) or 0)
        reasoning = self.reasoning_tokens if self.reasoning is None else self.reasoning
        return here.request(
            key, model, fresh, output, read, written, hour, reasoning=reasoning, **details
        )


_NOTHING = EntryUsage()


class Block(Struct, gc=False):
    type: str = ""
    text: str | None = None
    id: str | None = None
    name: str | None = None
    arguments: Raw = NULL


class Message(Struct, gc=False, rename="camel"):
    role: str = ""
    tool_call_id: str | None = None
    content: Raw = NULL
    details: Raw = NULL
    is_error: bool | None = None
    provider: str | None = None
    model: str | None = None
    usage: EntryUsage | None = None
    stop_reason: str | None = None
    timestamp: Any = None
    thinking_level: str | None = None
    service_tier: str | None = None
    disabled_features: list[str] | None = None
    attribution: str | None = None
    synthetic: bool | None = None
    sections: Raw = NULL


class Entry(Struct, gc=False, rename="camel"):
    type: str = ""
    id: str | None = None
    timestamp: str = ""
    message: Message | str | None = None
    cwd: str | None = None
    parent_session: str | None = None
    branched_from: str | None = None
    provider: str | None = None
    model: str | None = None
    model_id: str | None = None
    thinking_level: str | None = None
    service_tier: dict[str, str | None] | str | None = None
    usage: EntryUsage | None = None
    custom_type: str | None = None
    details: Raw = NULL

    def key(self) -> str:
        """Forks copy entries unchanged. An id has only 8 hex digits, too few on its own."""
        if self.id and self.timestamp >= _IDS_SINCE:
            return f"{self.id}:{self.timestamp}"
        if not isinstance(message := self.message, Message):
            return f"{self.type}:{self.timestamp}"
        usage = message.usage or _NOTHING
        counts = f"{usage.input}/{usage.cache_read}/{usage.output}"
        return f"{message.role}:{self.timestamp}:{message.timestamp}:{message.model}:{counts}"
