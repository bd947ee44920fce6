"""Connects as an extension dropped into its folder, so no file of the user's is edited."""

from pathlib import Path

from handrail_core.agents.calls.command_hooks import group, may_write
from handrail_core.agents.connect import installed, launcher
from handrail_core.agents.gemini_cli import AGENT, switches
from handrail_core.contracts.connector import Capabilities, Connector

# Not PreCompress, which fires before every request.
_EVENTS = (
    "SessionStart",
    "BeforeAgent",
    "BeforeTool",
    "AfterTool",
    "AfterAgent",
    "Notification",
    "SessionEnd",
)


def _files(folder: Path) -> dict[Path, str]:
    extension = folder / "extensions" / "handrail"
    script = launcher.path(extension)
    hooks = {event: [_group(script, event)] for event in _EVENTS}
    manifest = {"name": "handrail", "version": "1.0.0", "description": installed.DESCRIPTION}
    manifest_text = installed.as_json(manifest | installed.mcp_servers(AGENT.name))
    return {
        script: launcher.guard_script(AGENT.name, extension, "AfterTool"),
        extension / "hooks" / "hooks.json": installed.as_json({"hooks": hooks}),
        extension / "gemini-extension.json": manifest_text,
    }


def _group(script: Path, event: str) -> dict[str, object]:
    line, timeout = launcher.silent_call(script, event), installed.TIMEOUT_SECONDS * 1000
    hook = {"type": "command", "name": "handrail", "command": line, "timeout": timeout}
    return group(hook, may_write(AGENT.tools, or_ask=True) if event == "BeforeTool" else None)


CONNECTOR = Connector(
    Capabilities(
        shim=False,
        asks=None,
        sees_failures=True,
        sees_compaction=False,
        commands=False,
        tested_with="0.72.0",
        own_tools="MCP",
        compaction="No",
    ),
    _files,
    obstacle=switches.obstacle,
)
