"""Handrail's entries in Codex's hooks.json.

Codex ties its trust in a hook to the hook's text and position. So ours go last, change in place,
and name only the launcher.
"""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from handrail_core.agents.calls.command_hooks import group
from handrail_core.agents.connect import installed, json_text, launcher
from handrail_core.agents.connect.changes import read
from handrail_core.base import paths

# With no matcher, since Codex's cannot say "all but these".
_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop")
LIVE_EVENTS = ("PermissionRequest",)  # the guard works without these
_LAUNCHER = re.compile(r"[/\\]handrail[/\\]hook\.(sh|cmd)\b")


class Place(NamedTuple):
    event: str
    entry: int
    hook: int
    row: Any  # the whole entry

    def is_alone(self) -> bool:
        return len(self.row["hooks"]) == 1


def script(folder: Path) -> Path:
    return launcher.path(folder / "handrail")


def add(folder: Path, text: str) -> str:
    command = launcher.call(script(folder))
    hook = {"type": "command", "command": command, "timeout": installed.TIMEOUT_SECONDS}
    present = {place.event: place for place in ours(text)}
    for event in _EVENTS + LIVE_EVENTS:
        wanted, place = group(hook, None), present.get(event)
        if place is None:
            json_text.get(text, ("hooks", event), list)  # refuses anything else
            text = json_text.append(text, ("hooks", event), wanted)
        elif place.is_alone() and place.row != wanted:
            text = json_text.replace(text, ("hooks", event, place.entry), wanted)
        elif place.row["hooks"][place.hook] != hook:
            text = json_text.replace(text, ("hooks", event, place.entry, "hooks", place.hook), hook)
    return text


def remove(text: str) -> str:
    while places := ours(text):
        place = places[-1]
        keys: json_text.Keys = ("hooks", place.event, place.entry, "hooks", place.hook)
        if place.is_alone():
            keys = keys[:3] if json_text.get(text, keys[:2], list)[1:] else keys[:2]
        text = json_text.remove(text, keys)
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


def ours(text: str) -> list[Place]:
    """Each of our hooks, wherever the user has since put it."""
    return [
        Place(event, entry, index, row)
        for event, rows in json_text.get(text, ("hooks",), dict).items()
        for entry, row in enumerate(rows if isinstance(rows, list) else [])
        for index, hook in enumerate(_hooks(row))
        if isinstance(hook, dict) and _LAUNCHER.search(str(hook.get("command")))
    ]


def _hooks(row: object) -> list[object]:
    hooks = row.get("hooks") if isinstance(row, dict) else None
    return hooks if isinstance(hooks, list) else []
