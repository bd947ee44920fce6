"""Connects as a plugin dropped into the skills folder, so no file of the user's is edited."""

from pathlib import Path

from handrail_core.agents import installed
from handrail_core.agents.claude_code import AGENT
from handrail_core.agents.claude_code.wire import TOOLS
from handrail_core.agents.command_hooks import group
from handrail_core.connect import overlap, slash
from handrail_core.connect.connector import Capabilities, Connector
from handrail_core.hooks.command import hook_command, slash_command


def _files(folder: Path) -> dict[Path, str]:
    plugin = folder / "skills" / "handrail"
    manifest = {"name": "handrail", "description": installed.DESCRIPTION}
    servers = installed.mcp_servers(AGENT.name, alwaysLoad=True)  # or it hides behind a search
    return {
        **installed.command_files(plugin, "skills/{}/SKILL.md"),  # commands/ would need a prefix
        plugin / "hooks" / "hooks.json": installed.as_json({"hooks": _hooks()}),
        plugin / ".claude-plugin" / "plugin.json": installed.as_json(manifest | servers),
    }


def _hooks() -> dict[str, object]:
    hook = _run(hook_command(AGENT.name), installed.TIMEOUT_SECONDS)
    typed = _run([*slash_command(), "--hook", "--agent=claude-code"], installed.SLASH_SECONDS)
    return {
        "SessionStart": [group(hook, None)],
        "UserPromptSubmit": [group(hook, None)],
        "UserPromptExpansion": [group(typed, f"^handrail:({'|'.join(slash.COMMANDS)})$")],
        "PreToolUse": [group(hook, TOOLS)],
        "PostToolUse": [group(hook, TOOLS)],
        "PostToolUseFailure": [group(hook, TOOLS)],
        "PostToolBatch": [group(hook | {"async": True}, None)],
        "PreCompact": [group(hook, None)],
        "Stop": [group(hook, None)],
    }


def _run(command: list[str], seconds: int) -> dict[str, object]:
    """With `args`, the program starts with no shell."""
    return {"type": "command", "command": command[0], "args": command[1:], "timeout": seconds}


CONNECTOR = Connector(
    Capabilities(
        shim=False,
        asks="When interactive",
        sees_failures=True,
        sees_compaction=True,
        commands=True,
        tested_with="2.1.358",
        own_tools="MCP",
    ),
    _files,
    leftovers=lambda folder: [folder / "plugins" / "data" / "handrail-skills-dir"],
    obstacle=lambda folder: installed.hooks_switched_off(folder / "settings.json"),
    overlaps=lambda folder: overlap.notices(
        "agent-reflex", [folder / "plugins" / "agent-reflex"], [folder / "settings.json"]
    ),
)
