"""Connects as an extension dropped into its folder, so no file of the user's is edited."""

import sys
from pathlib import Path

from handrail_core.agents.calls.command_hooks import group, may_write
from handrail_core.agents.connect import installed, launcher, overlap, slash, switches
from handrail_core.agents.connect.command import slash_command
from handrail_core.agents.qwen_code import AGENT
from handrail_core.contracts.connector import Capabilities, Connector


def _files(folder: Path) -> dict[Path, str]:
    extension = folder / "extensions" / "handrail"
    hook, typed = launcher.path(extension), launcher.path(extension, "slash")
    manifest = {"name": "handrail", "version": "1.0.0", "description": installed.DESCRIPTION}
    servers = installed.mcp_servers(AGENT.name, alwaysLoadTools=True)  # or it hides behind a search
    return {
        hook: launcher.guard_script(AGENT.name, extension, "Stop"),
        typed: launcher.script([*slash_command(), "--hook", "--agent=qwen-code"]),
        **installed.command_files(extension, "commands/{}.md"),
        extension / "hooks" / "hooks.json": installed.as_json({"hooks": _hooks(hook, typed)}),
        extension / "qwen-extension.json": installed.as_json(manifest | servers),
    }


def _hooks(hook_script: Path, slash_script: Path) -> dict[str, object]:
    hook = _run(hook_script, installed.TIMEOUT_SECONDS)
    typed = _run(slash_script, installed.SLASH_SECONDS)
    return {
        "SessionStart": [group(hook, None)],
        "UserPromptSubmit": [group(hook, None)],
        "UserPromptExpansion": [group(typed, f"^(handrail.)?({'|'.join(slash.COMMANDS)})$")],
        "PreToolUse": [group(hook, may_write(AGENT.tools))],
        "PostToolUse": [group(hook, None)],
        "PostToolUseFailure": [group(hook, None)],
        "PreCompact": [group(hook, None)],
        "Stop": [group(_run(hook_script, installed.TIMEOUT_SECONDS, "Stop"), None)],
        "PermissionRequest": [group(hook, None)],
        "Notification": [group(hook, "idle_prompt")],
        "StopFailure": [group(hook, None)],
        "SessionEnd": [group(hook, None)],
    }


def _run(script: Path, seconds: int, *event: str) -> dict[str, object]:
    """A timeout of 1000 or more is milliseconds in every version; a smaller one is not."""
    shell = {"shell": "powershell"} if sys.platform == "win32" else {}
    line = launcher.call(script, *event)
    return {"type": "command", "command": line, "timeout": seconds * 1000, **shell}


def _obstacle(folder: Path, project: Path | None) -> str | None:
    local = [project / ".qwen" / "settings.json"] if project else []
    for key in switches.listed(folder / "settings.json", "hooks", "disabled"):
        if key.startswith(f"v1:PreToolUse:{may_write(AGENT.tools)}:"):  # as /hooks writes it
            return switches.off_by("`hooks.disabled`", folder / "settings.json")
    all_off = switches.all_hooks_off([*local, folder / "settings.json"])
    return all_off or switches.extension_disabled(AGENT.program, folder, project)


CONNECTOR = Connector(
    Capabilities(
        shim=False,
        asks="When interactive",
        sees_failures=True,
        sees_compaction=True,
        commands=True,
        tested_with="0.35.1",
        own_tools="MCP",
    ),
    _files,
    obstacle=_obstacle,
    overlaps=overlap.agent_reflex("extensions/agent-reflex"),
)
