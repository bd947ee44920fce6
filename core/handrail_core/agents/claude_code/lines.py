"""The fields of a transcript line that Handrail reads: loose, as the format is no contract."""

from typing import Any

from msgspec import Raw, Struct, field

from handrail_core.history.fields import NULL, Count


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
    inference_geo: Any = None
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
    thinking: Raw = Raw(b"")
    signature: Raw = Raw(b"")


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


class Origin(Part):
    kind: str | None = None


class Attachment(Part, rename="camel"):
    type: str | None = None
    names: Any = None
    content: Raw = NULL
    added_names: Any = None
    came: ModelCall | None = None
    prompt: Raw = NULL  # this and the rest are a queued prompt's
    command_mode: Any = None
    origin: Any = None
    is_meta: Any = None
    source_uuid: Any = field(default=None, name="source_uuid")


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
    quota_limits: Any = None
    data: Relay | str | list[Raw] | None = None
    git_branch: str | None = None
    permission_mode: str | None = None
    prompt_source: Any = None
    plan_content: Raw = NULL
    worktree_session: Raw = NULL
    pr_url: str | None = None


class Command(Struct, gc=False):
    """A slash command, which is a task only if the model answers it."""

    key: str
    at: int
    name: str
    is_local: bool = False  # Claude Code has answered it by itself


class State(Struct, dict=True):
    """What is carried from line to line. Its `vars` are not stored, so they may hold a prompt."""

    session: str = ""
    task: str | None = None
    joined: list[str] = []  # the turn's earlier tasks, when a prompt was typed in the middle of it
    command: Command | None = None
    opened_at: int = 0  # the file's first time; in a fork, the copied rows are older
    cwd: int = 0  # its fingerprint
    checkout: str = ""  # until a row with a time comes
    mode: str = ""
