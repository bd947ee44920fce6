"""Codex 0.177.4 has no hook for a failed turn or an approval, and runs its hooks in a daemon."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from handrail_core.agents.calls import payloads
from handrail_core.contracts.signs import Clues, Reading, Signs, has

_TAIL = 1 << 16
_TURNS = (b'"task_started"', b'"task_complete"', b'"turn_aborted"')


def _clues(payload: Any, env: Mapping[str, str]) -> Clues:
    return Clues(file=payloads.text(payload.get("transcript_path")))


def _read(file: str, session: str) -> Reading | None:
    """How the rollout's last turn ended, if it has."""
    with open(file, "rb") as rollout:
        start = rollout.seek(max(rollout.seek(0, os.SEEK_END) - _TAIL, 0))
        lines = rollout.read().splitlines()[bool(start) :]
    last = next((one for one in reversed(lines) if any(kind in one[:200] for kind in _TURNS)), None)
    match last and json.loads(last):
        case {"timestamp": str(when), "payload": {"type": "turn_aborted"}}:
            return Reading("interrupted", _time(when))
        case {"timestamp": str(when), "payload": {"type": "task_complete", "error": dict(error)}}:
            return Reading("failed", _time(when), _cause(payloads.text(error.get("message"))))
        case {"timestamp": str(when), "payload": {"type": "task_complete"}}:
            return Reading("done", _time(when))
    return None


def _cause(message: str) -> str:
    """It may be the provider's whole reply."""
    with suppress(ValueError, LookupError, TypeError):
        return payloads.text(json.loads(message)["error"]["message"])
    return message


def _time(text: str) -> int:
    return round(datetime.fromisoformat(text).timestamp() * 1000)


SIGNS = Signs(_clues, _read, has("exec", "e", "review"), has("app-server"), "CODEX_THREAD_ID")
