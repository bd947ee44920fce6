"""Codex's hook payloads and replies, as of 0.177.4. Each call in a code-mode script has its own."""

import json
import sys
from collections.abc import Mapping
from typing import Any

from handrail_core.agents.calls import command_hooks, payloads
from handrail_core.agents.codex import AGENT
from handrail_core.contracts import events

reply = command_hooks.reply


def parse(payload: Any, env: Mapping[str, str]) -> list[events.Event]:
    origin = command_hooks.origin(AGENT.name, payload, env)
    match payload["hook_event_name"]:
        case "UserPromptSubmit":
            text = payloads.text(payload["prompt"])
            return [events.Prompt(origin, env, text, human=not origin.subagent)]
        case "PreToolUse":  # Codex takes "ask" for a failed hook, and runs the command
            call = command_hooks.call(payload, _actions)
            return [events.BeforeTool(origin, env, call, can_ask=False, takes_note=True)]
        case "PostToolUse":  # it carries no exit code, so a failed command looks like any other
            call, response = command_hooks.call(payload, _actions), payload.get("tool_response")
            output = response if isinstance(response, str) else json.dumps(response)
            return [events.AfterTool(origin, env, call, output, failed=False)]
    status = command_hooks.status_events(payload, origin, env, _actions)
    return status or command_hooks.session_events(payload, origin, env, _said, steers=False)


def _said(row: Any) -> events.Said | None:
    match row:
        case {
            "payload": {"item": {"type": "UserMessage" | "AgentMessage" as kind, "content": parts}}
        }:
            return events.Said(payloads.text(parts), human=kind == "UserMessage")
    return None


def _actions(name: str, arguments: Mapping[str, Any]) -> payloads.Actions:
    match name, arguments:
        case "Bash", {"command": str(command)}:
            return (events.Shell(command, "powershell" if sys.platform == "win32" else "bash"),)
        case "apply_patch", {"command": str(patch)}:
            return payloads.patch(patch)
    return ()
