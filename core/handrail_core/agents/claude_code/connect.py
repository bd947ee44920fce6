"""Connects as a plugin dropped into the skills folder, so no file of the user's is edited."""

import json
from pathlib import Path

from handrail_core.agents.claude_code import AGENT
from handrail_core.agents.claude_code.wire import HOOKS
from handrail_core.connect.changes import Change
from handrail_core.hooks.command import hook_command

TIMEOUT_SECONDS = 10  # Claude Code would wait 600


def connect(folder: Path) -> list[Change]:
    plugin = folder / "skills" / "handrail"
    program, *arguments = hook_command(AGENT.name)
    hook = {"type": "command", "command": program, "args": arguments, "timeout": TIMEOUT_SECONDS}
    hooks = {
        event: [({"matcher": tools} if tools else {}) | {"hooks": [hook]}]
        for event, tools in HOOKS.items()
    }
    manifest = {"name": "handrail", "description": "Stops commands that would lose work."}
    return [
        Change.to(plugin / "hooks" / "hooks.json", _json({"hooks": hooks})),
        Change.to(plugin / ".claude-plugin" / "plugin.json", _json(manifest)),
    ]


def disconnect(folder: Path) -> list[Change]:
    return [Change.to(change.path, None) for change in reversed(connect(folder))]


def _json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
