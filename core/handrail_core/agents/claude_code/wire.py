"""Claude Code's hook payloads and replies, as of 2.1.358."""

import json
from collections.abc import Mapping
from typing import Any

from handrail_core.agents.claude_code import AGENT
from handrail_core.hooks import events

# Each hook that is installed, with the tools that it is for.
HOOKS = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "PreToolUse": "Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit",
    "PostToolUse": "Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit",
    "PostToolUseFailure": "Bash|PowerShell",
    "PreCompact": None,
    "Stop": None,
}


def parse(payload: Any, env: Mapping[str, str]) -> events.Event | None:
    origin = events.Origin(
        AGENT.name, payload.get("session_id", ""), payload["cwd"], payload.get("agent_id")
    )
    match payload["hook_event_name"]:
        case "SessionStart":
            return events.SessionStart(origin, env, payload.get("source", "startup"))
        case "UserPromptSubmit":
            text = payload["prompt"]
            return events.Prompt(origin, env, text, not text.startswith("<task-notification>"))
        case "PreToolUse":
            return events.BeforeTool(origin, env, _call(payload), can_ask=True)
        case "PostToolUse":
            output = json.dumps(payload.get("tool_response"))
            return events.AfterTool(origin, env, _call(payload), output, failed=False)
        case "PostToolUseFailure":
            output = payload.get("error", "")
            return events.AfterTool(origin, env, _call(payload), output, failed=True)
        case "PreCompact":
            return events.Compaction(origin, env, automatic=payload.get("trigger") == "auto")
        case "Stop":
            return events.TurnEnd(origin, env, payload.get("last_assistant_message") or "")
    return None


def reply(event: events.Event, decision: events.Decision) -> str:
    if decision.verdict == "pass" or not isinstance(event, events.BeforeTool):
        return ""
    output = {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision.verdict,
        "permissionDecisionReason": decision.reason,
    }
    return json.dumps({"hookSpecificOutput": output})


def _call(payload: Any) -> events.ToolCall:
    name, arguments = payload["tool_name"], payload["tool_input"]
    return events.ToolCall(
        payload.get("tool_use_id", ""), name, arguments, _actions(name, arguments)
    )


def _actions(name: str, arguments: Any) -> tuple[events.Shell | events.Edit, ...]:
    match name, arguments:
        case "Bash" | "Monitor", {"command": str(command)}:
            return (events.Shell(command),)
        case "PowerShell", {"command": str(command)}:
            return (events.Shell(command, "powershell"),)
        case "Write" | "Edit" | "MultiEdit", {"file_path": str(path)}:
            return (events.Edit((path,)),)
        case "NotebookEdit", {"notebook_path": str(path)}:
            return (events.Edit((path,)),)
    return ()
