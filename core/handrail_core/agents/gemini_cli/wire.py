"""Gemini CLI's hook payloads and replies, as of 0.72.0.

Handrail never asks here: an "ask" hangs a headless run, and no payload says whether it is one.
"""

import json
import re
import sys
from collections.abc import Mapping
from typing import Any

from handrail_core.agents.calls import command_hooks, failure, payloads
from handrail_core.agents.gemini_cli import AGENT, wording
from handrail_core.contracts import events

WARNS_AT = (events.AfterTool, events.TurnEnd)

warning = failure.message


def parse(payload: Any, env: Mapping[str, str]) -> list[events.Event]:
    origin = command_hooks.origin(AGENT.name, payload, env)
    match payload["hook_event_name"]:
        case "SessionStart":  # a headless run would put a note in the middle of the prompt
            source = "resume" if payload.get("source") == "resume" else "startup"
            return [events.SessionStart(origin, env, source)]
        case "BeforeAgent":
            typed = wording.typed(payload["prompt"])
            return [events.Prompt(origin, env, typed or payload["prompt"], human=bool(typed))]
        case "BeforeTool":
            return [events.BeforeTool(origin, env, _call(payload), can_ask=False)]
        case "AfterTool":
            return [_result(payload, origin, env)]
        case "AfterAgent":
            answer = payloads.text(payload.get("prompt_response"))
            return [events.TurnEnd(origin, env, answer.removeprefix("[no response text]"))]
        case "Notification" if payload.get("notification_type") == "ToolPermission":
            return [_dialog(payloads.arguments(payload.get("details")), origin, env)]
        case "SessionEnd":
            return [events.Status(origin, env, "closed")]
    return []


def reply(event: events.Event, decision: events.Decision) -> str:
    """It ignores the nested `permissionDecision` that Claude Code reads, and runs the command."""
    if decision.verdict != "pass" and isinstance(event, events.BeforeTool):
        reason = f"{decision.reason}\n\n{decision.note}".strip()
        return json.dumps({"decision": "deny", "reason": reason})
    note = decision.note and {"additionalContext": decision.note}
    return payloads.reply_of(hookSpecificOutput=note, systemMessage=decision.notice)


def _dialog(
    shown: Mapping[str, Any], origin: events.Origin, env: Mapping[str, str]
) -> events.Status:
    if shown.get("type") == "ask_user":
        return events.Status(origin, env, "question")
    subject = shown.get("command") or shown.get("fileName") or shown.get("title")
    return events.Status(origin, env, "permission", detail=payloads.text(subject))


def _result(payload: Any, origin: events.Origin, env: Mapping[str, str]) -> events.AfterTool:
    call, response = _call(payload), payloads.arguments(payload.get("tool_response"))
    output = payloads.text(response.get("llmContent")).partition(f"\n{wording.PROCESS_ID}")[0]
    exited = events.commands(call) and re.search(f"^{wording.EXIT_CODE}$", output[-200:], re.M)
    shown = payloads.arguments(response.get("returnDisplay"))
    failed = bool(response.get("error") or exited)
    original = payloads.string(shown.get("originalContent"))
    return events.AfterTool(origin, env, call, output, failed, original=original)


def _call(payload: Any) -> events.ToolCall:
    return payloads.unnumbered_call(payload["tool_name"], payload.get("tool_input"), _actions)


def _actions(name: str, arguments: Mapping[str, Any]) -> payloads.Actions:
    match name, arguments:
        case "run_shell_command", {"command": str(command)}:
            folder, windows = payloads.string(arguments.get("dir_path")), sys.platform == "win32"
            return (events.Shell(command, "powershell" if windows else "bash", folder),)
        case "write_file" | "replace", _:
            return payloads.edit(arguments.get("file_path"))
    return ()
