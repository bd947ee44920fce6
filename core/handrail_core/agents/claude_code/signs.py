"""Esc and approvals fire no hook in Claude Code 2.1.358. Its status file follows both."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from handrail_core.agents.claude_code import AGENT
from handrail_core.contracts.signs import Clues, Reading, Signs


def _clues(payload: Any, env: Mapping[str, str]) -> Clues:
    folder, pid = AGENT.folder(Path(env.get("HOME") or Path.home()), env), env.get("CLAUDE_PID", "")
    file = str(folder / "sessions" / f"{pid}.json") if pid.isdecimal() else ""
    return Clues(env.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli", file)


def _read(file: str, session: str) -> Reading | None:
    row = json.loads(Path(file).read_bytes())
    if not isinstance(row, dict) or row.get("sessionId") != session:
        return None
    at = row["statusUpdatedAt"] if isinstance(row.get("statusUpdatedAt"), int) else None
    match row:
        case {"status": "waiting", "waitingFor": "input needed"}:
            return Reading("question", at)
        case {"status": "waiting"}:
            return Reading("permission", at)
        case {"status": "busy"}:
            return Reading("working", at)
        case {"status": "idle" | "shell"}:  # a turn that ran to its end has sent `Stop` by now
            return Reading("interrupted", at)
    return None


SIGNS = Signs(_clues, _read)
