"""Connects as one named entry in the global hooks.json, which starts a launcher beside it."""

import sys
from functools import partial
from pathlib import Path

from handrail_core.agents.antigravity import AGENT
from handrail_core.agents.antigravity.wire import warning
from handrail_core.agents.calls.command_hooks import group
from handrail_core.agents.connect import installed, keyed, launcher, overlap
from handrail_core.contracts.connector import Capabilities, Connector, Entry


def _config(folder: Path) -> Path:
    return folder.parent / "config"


def _script(folder: Path) -> Path:
    return launcher.path(_config(folder) / "handrail")


def _files(folder: Path) -> dict[Path, str]:
    script = _script(folder)
    return {script: launcher.guard_script(AGENT.name, script.parent, "PreInvocation", warning)}


def _hook(script: Path, event: str) -> dict[str, object]:
    if sys.platform == "win32":  # quotes break its `cmd /c`; hooks start beside hooks.json
        command = rf"(if exist handrail\{script.name} call handrail\{script.name} {event}) & exit 0"
    else:
        command = launcher.call(script, event)
    return {"type": "command", "command": command, "timeout": installed.TIMEOUT_SECONDS}


def _add(script: Path, text: str) -> str:
    """Tool events take groups and the others a flat list. The wrong shape can void the file."""
    wanted = {
        **{event: [group(_hook(script, event), "*")] for event in ("PreToolUse", "PostToolUse")},
        **{event: [_hook(script, event)] for event in ("PreInvocation", "Stop")},
    }
    return keyed.put((), wanted, text)


def _entries(folder: Path) -> list[Entry]:
    add, remove = partial(_add, _script(folder)), partial(keyed.remove, ())
    servers = keyed.mcp_entry(AGENT.name, _config(folder) / "mcp_config.json")
    return [Entry(_config(folder) / "hooks.json", add, remove), servers]


CONNECTOR = Connector(
    Capabilities(
        shim=False,
        asks="When interactive",
        sees_failures=False,
        sees_compaction=False,
        commands=False,
        tested_with=None,
        loops_in="Commands and edits",
        own_tools="MCP",
        compaction="No",
    ),
    _files,
    _entries,
    overlaps=lambda folder: overlap.notices(
        "agent-reflex", [_config(folder) / "plugins" / "agent-reflex"]
    ),
)
