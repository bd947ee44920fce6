"""The fields of a transcript line that Handrail reads: loose, as the format is no contract."""

from typing import Any

from msgspec import Raw, Struct

from handrail_core.history.fields import Count


class Part(Struct, gc=False):
    pass


class CacheWrites(Part):
    ephemeral_1h_input_tokens: Count = None


class OutputDetails(Part):
    thinking_tokens: Count = None


class MessageUsage(Part):
    input_tokens: Count = None
    cache_creation_input_tokens: Count = None
    cache_read_input_tokens: Count = None
    cache_creation: CacheWrites | None = None
    output_tokens: Count = None
    output_tokens_details: OutputDetails | None = None
    service_tier: str | None = None
    iterations: "list[MessageUsage] | None" = None
    speed: str | None = None
    type: str | None = None  # these two are an iteration's
    model: str | None = None


class Block(Part):
    type: str = ""
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Raw = Raw(b"{}")
    tool_use_id: str | None = None
    content: Raw = Raw(b"")
    is_error: bool | None = None


class Message(Part):
    id: str | None = None
    model: str | None = None
    content: str | list[Block] | None = None
    stop_reason: str | None = None
    usage: MessageUsage | None = None


class ModelCall(Part, rename="camel"):
    request_id: str | None = None
    model: str | None = None
    usage: MessageUsage | None = None


class Attachment(Part, rename="camel"):
    type: str | None = None
    names: Any = None
    added_names: Any = None
    came: ModelCall | None = None


class Origin(Part):
    kind: str | None = None


class Relay(Part, rename="camel"):
    agent_id: str | None = None
    message: "Line | str | None" = None


class Line(Part, rename="camel"):
    is_sidechain: bool | None = None
    agent_id: str | None = None
    message: Message | str | None = None
    request_id: str | None = None
    type: str | None = None
    uuid: str | None = None
    timestamp: str | float | None = None
    effort: Any = None
    entrypoint: str | None = None
    cwd: str | None = None
    session_id: str | None = None
    subtype: str | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    turn_origin: str | None = None
    origin: Origin | str | None = None
    attachment: Attachment | None = None
    data: Relay | str | list[Raw] | None = None
