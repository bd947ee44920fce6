"""Gemini CLI has no hook for an approval, an interruption or a failed request."""

from collections.abc import Mapping
from typing import Any

from handrail_core.agents.calls import payloads, transcripts
from handrail_core.contracts.signs import Clues, Reading, Signs, has
from handrail_core.history.jsonl import milliseconds


def _clues(payload: Any, env: Mapping[str, str]) -> Clues:
    return Clues(file=payloads.text(payload.get("transcript_path")))


def _ending(row: Any) -> Reading | None:
    """The end of an earlier turn is older than the latest prompt, and so changes nothing."""
    match row:
        case {"type": "info", "content": "Request cancelled.", "timestamp": str(when)}:
            return Reading("interrupted", milliseconds(when))
        case {"type": "error", "content": str(error), "timestamp": str(when)} if "API" in error:
            return Reading("failed", milliseconds(when), error.strip("[]"))
    return None


SIGNS = Signs(
    _clues,
    lambda file, session: transcripts.latest(file, _ending),
    is_headless=has("-p", "--prompt"),
    session_variable="GEMINI_CLI_IN_SHELL",
)
