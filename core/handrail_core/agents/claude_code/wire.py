"""Claude Code's hook payloads and replies, as of 2.1.358."""

import json
from collections.abc import Mapping
from typing import Any

from handrail_core.agents import command_hooks, payloads
from handrail_core.agents.claude_code import AGENT
from handrail_core.hooks import events

TOOLS = "Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit"

reply = command_hooks.reply


def parse(payload: Any, env: Mapping[str, str]) -> list[events.Event]:
    origin = command_hooks.origin(AGENT.name, payload, env)
    match payload["hook_event_name"]:
        case "UserPromptSubmit":
            text = payload["prompt"]
            return [events.Prompt(origin, env, text, not text.startswith("<task-notification>"))]
        case "PreToolUse":
            return [events.BeforeTool(origin, env, _call(payload), _can_ask(env))]
        case "PostToolUse":
            output = _output(payload.get("tool_response"))
            return [events.AfterTool(origin, env, _call(payload), output, failed=False)]
        case "PostToolUseFailure":
            output = payloads.text(payload.get("error"))
            return [events.AfterTool(origin, env, _call(payload), output, failed=True)]
        case "PostToolBatch":  # the only hook to see a call that was refused for its arguments
            return [
                events.AfterTool(origin, env, _call(row)._replace(actions=()), output, failed=True)
                for row in payload["tool_calls"]
                if (output := _output(row.get("tool_response"))).startswith("<tool_use_error>")
            ]
    return command_hooks.session_events(payload, origin, env)


def _can_ask(env: Mapping[str, str]) -> bool:
    """The dialog shows in every mode, dontAsk and bypassPermissions too, but never under -p."""
    return env.get("CLAUDE_CODE_ENTRYPOINT") != "sdk-cli"


def _output(response: Any) -> str:
    match response:
        case str():
            return response
        case {"stdout": str(stdout), "stderr": str(stderr)}:
            return stdout + stderr
    return json.dumps(response)


def _call(payload: Any) -> events.ToolCall:
    return command_hooks.call(payload, _actions)


def _actions(name: str, arguments: Mapping[str, Any]) -> payloads.Actions:
    match name, arguments:
        case "Bash" | "Monitor", {"command": str(command)}:
            return (events.Shell(command),)
        case "PowerShell", {"command": str(command)}:
            return (events.Shell(command, "powershell"),)
        case "Write" | "Edit" | "MultiEdit" | "NotebookEdit", _:
            return payloads.edit(arguments.get("file_path"), arguments.get("notebook_path"))
    return ()
