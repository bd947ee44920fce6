"""Copilot CLI has no hook for an approval or an interruption, and that for errors sees retries."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from handrail_core.agents.calls import transcripts
from handrail_core.agents.copilot_cli import AGENT
from handrail_core.contracts.signs import Clues, Reading, Signs, has
from handrail_core.history.jsonl import milliseconds


def _clues(payload: Any, env: Mapping[str, str]) -> Clues:
    session = payload.get("parentAgentId") or payload["sessionId"]
    return Clues(
        file=str(AGENT.folder(Path.home(), env) / "session-state" / session / "events.jsonl")
    )


def _change(row: Any) -> Reading | None:
    match row:
        case {"type": "permission.completed", "data": {"decisionSource": "human_response"}}:
            return Reading("answered", milliseconds(row.get("timestamp", "")))
        case {"agentId": str()}:
            return None
        case {"type": "abort", "timestamp": str(when)}:
            return Reading("interrupted", milliseconds(when))
        case {"type": "session.error", "data": {"message": str(error)}, "timestamp": str(when)}:
            return Reading("failed", milliseconds(when), error)
    return None


SIGNS = Signs(
    _clues, lambda file, session: transcripts.latest(file, _change), has("-p", "--prompt")
)
