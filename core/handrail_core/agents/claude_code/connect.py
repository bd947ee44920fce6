"""Connects as a plugin dropped into the skills folder, so no file of the user's is edited."""

import json
import sys
from pathlib import Path

from handrail_core.agents.calls.command_hooks import group, may_write
from handrail_core.agents.claude_code import AGENT, switches
from handrail_core.agents.connect import installed, launcher, overlap, slash
from handrail_core.agents.connect.changes import SIGNATURE
from handrail_core.agents.connect.command import hook_command, slash_command
from handrail_core.contracts.connector import Capabilities, Connector

# The level that Claude Code gives each model unasked. A mod is not told who chose a level, so any
# other is taken to be the user's, and so is that of a model that is not here.
_OWN_EFFORT = {
    "medium": "(opus|sonnet|haiku)-5-[56]|(fable|mythos)-5-2",
    "high": "opus-4-[568]|sonnet-4-6|(opus|sonnet|fable|mythos)-5|(fable|mythos)-5-1",
    "xhigh": "opus-4-7",
}
_REGISTER_LIMITS = """export function register(on) {
  on("session.measure", async ($, e, next) => reportLimits($, e, next));
}
"""
_WINDOWS_PROCESS = "(Get-CimInstance Win32_Process -Filter ('ProcessId=' + {}))"


def _files(folder: Path) -> dict[Path, str]:
    plugin = folder / "skills" / "handrail"
    manifest = {"name": "handrail", "description": installed.DESCRIPTION}
    servers = installed.mcp_servers(AGENT.name, alwaysLoad=True)  # or it hides behind a search
    modules = {"modules": ["./mod.js"]}
    script = launcher.path(plugin / "hooks")
    guard = {} if sys.platform == "win32" else {script: launcher.guard_script(AGENT.name, plugin)}
    return {
        **guard,
        **installed.command_files(plugin, "skills/{}/SKILL.md"),  # commands/ would need a prefix
        plugin / "hooks" / "mod.js": _mod() if installed.rewrites_requests() else _limits_mod(),
        plugin / "hooks" / "hooks.json": installed.as_json({"hooks": _hooks(script)} | modules),
        plugin / ".claude-plugin" / "plugin.json": installed.as_json(manifest | servers),
    }


def _mod() -> str:
    own = {"ownEffort": _OWN_EFFORT, "commandLine": _command_line()}
    return installed.javascript("claude_code", installed.shim_config(AGENT.name) | own)


def _limits_mod() -> str:
    """A plugin has one module. This one stays out of the way of requests and tools."""
    config = json.dumps({"client": hook_command(AGENT.name)})
    script = Path(__file__).with_name("limits.js").read_text("utf-8")
    return f"// {SIGNATURE}\nconst HANDRAIL = {config};\n\n{script}\n{_REGISTER_LIMITS}"


def _command_line() -> list[str]:
    """Prints its parent's arguments, which a mod cannot see."""
    if sys.platform == "win32":
        parent = _WINDOWS_PROCESS.format("$PID") + ".ParentProcessId"
        script = _WINDOWS_PROCESS.format(parent) + ".CommandLine"
        return ["powershell", "-NoProfile", "-Command", script]
    return ["/bin/sh", "-c", "cat /proc/$PPID/cmdline 2>/dev/null || ps -ww -o args= -p $PPID"]


def _hooks(script: Path) -> dict[str, object]:
    hook = _guard(script)
    typed = _run([*slash_command(), "--hook", "--agent=claude-code"], installed.SLASH_SECONDS)
    return {
        "SessionStart": [group(hook, None)],
        "UserPromptSubmit": [group(hook, None)],
        "UserPromptExpansion": [group(typed, f"^handrail:({'|'.join(slash.COMMANDS)})$")],
        "PreToolUse": [group(hook, may_write(AGENT.tools))],
        "PostToolUse": [group(hook, may_write(AGENT.tools))],
        "PostToolUseFailure": [group(hook, may_write(AGENT.tools))],
        "PostToolBatch": [group(_guard(script, "PostToolBatch") | {"async": True}, None)],
        "PreCompact": [group(hook, None)],
        "Stop": [group(hook, None)],
        "PermissionRequest": [group(hook, None)],
        "StopFailure": [group(_guard(script, "StopFailure"), None)],
        "SessionEnd": [group(_guard(script, "SessionEnd"), None)],
    }


def _guard(script: Path, *event: str) -> dict[str, object]:
    """Windows would start PowerShell for a launcher, which takes far longer than the call."""
    if sys.platform == "win32":
        return _run(hook_command(AGENT.name), installed.TIMEOUT_SECONDS)
    line = launcher.call(script, *event)
    return {"type": "command", "command": line, "timeout": installed.TIMEOUT_SECONDS}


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
        savings=("effort", "fold_history", "cache_lifetimes", "tool_exposure"),
        savings_notes={
            "fold_history": "Not on Bedrock or Vertex",
            "cache_lifetimes": "Not on Bedrock or Vertex",
            "tool_exposure": "Behind its tool search",
        },
        unbinds=True,
    ),
    _files,
    leftovers=lambda folder: [folder / "plugins" / "data" / "handrail-skills-dir"],
    obstacle=switches.obstacle,
    overlaps=overlap.agent_reflex("plugins/agent-reflex", "settings.json"),
)
