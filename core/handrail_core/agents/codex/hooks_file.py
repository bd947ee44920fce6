"""Handrail's entries in Codex's hooks.json.

Codex ties its trust in a hook to the hook's text and position. So ours go last, change in place,
and name only the launcher.
"""

import json
import re
from pathlib import Path
from typing import Any

from handrail_core import paths
from handrail_core.agents import installed
from handrail_core.agents.codex.wire import TOOLS
from handrail_core.agents.command_hooks import group
from handrail_core.connect import json_text, launcher
from handrail_core.connect.changes import read

_MATCHERS = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "PreToolUse": TOOLS,
    "PostToolUse": TOOLS,
    "PreCompact": None,
    "Stop": None,
}
_LAUNCHER = re.compile(r"[/\\]handrail[/\\]hook\.(sh|cmd)\b")


def script(folder: Path) -> Path:
    return launcher.path(folder / "handrail")


def add(folder: Path, text: str) -> str:
    command = launcher.call(script(folder))
    hook = {"type": "command", "command": command, "timeout": installed.TIMEOUT_SECONDS}
    present = {event: (index, row) for event, index, row in ours(text)}
    for event, matcher in _MATCHERS.items():
        wanted = group(hook, matcher)
        if event not in present:
            text = json_text.append(text, ("hooks", event), wanted)
        elif present[event][1] != wanted:
            text = json_text.replace(text, ("hooks", event, present[event][0]), wanted)
    return text


def remove(text: str) -> str:
    for event, index, _ in reversed(ours(text)):
        alone = len(json_text.get(text, ("hooks", event), list)) == 1
        text = json_text.remove(text, ("hooks", event) if alone else ("hooks", event, index))
    return text


def obstacle(file: Path) -> str | None:
    """Codex drops the whole file for what other readers of JSON let pass."""
    try:
        unknown = json.loads(read(file) or "{}").keys() - {"description", "hooks"}
        fault = f"the key {min(unknown)!r}" if unknown else None
    except json.JSONDecodeError as error:
        what = "byte order mark" if error.doc.startswith("\ufeff") else "comment or last comma"
        fault = f"the {what} at line {error.lineno}"
    return fault and (
        f"Codex loads no hook from {paths.shorten(file)}, Handrail's included. Remove {fault}."
    )


def ours(text: str) -> list[tuple[str, int, Any]]:
    """Each of our entries, with its event and its position there."""
    return [
        (event, index, row)
        for event in _MATCHERS
        for index, row in enumerate(json_text.get(text, ("hooks", event), list))
        if _is_ours(row)
    ]


def _is_ours(row: object) -> bool:
    match row:
        case {"hooks": [{"command": str(command)}]}:
            return bool(_LAUNCHER.search(command))
    return False
