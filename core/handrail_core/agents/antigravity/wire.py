"""Antigravity's hook payloads and replies, from its changelog up to 1.5.4 and users' reports.

It denies a call for any output that it cannot read, `{}` included, and for any exit code but 0.
"""

import json
import sys
from collections.abc import Mapping
from typing import Any

from handrail_core.agents.antigravity import AGENT
from handrail_core.agents.calls import payloads
from handrail_core.contracts import events

_EDITS = (
    "write_file",
    "edit_file",
    "write_to_file",
    "replace_file_content",
    "multi_replace_file_content",
)
WARNS_AT = events.ModelRequest


def parse(payload: Any, env: Mapping[str, str]) -> list[events.Event]:
    cwd = payload.get("cwd") or next(iter(payload.get("workspacePaths") or ()), None)
    origin = payloads.origin(AGENT.name, payload.get("conversationId"), cwd, env)
    match _event_name(payload, env):
        case "PreToolUse":
            return [events.BeforeTool(origin, env, _call(payload), can_ask=True)]
        case "PostToolUse":
            call, error = _call(payload), payloads.text(payload.get("error"))
            # It gives no output. To scroll or click again is no loop, so such calls must differ.
            output = error or ("" if call.actions else call.id)
            return [events.AfterTool(origin, env, call, output, bool(error), takes_note=False)]
        case "PreInvocation":
            model = payloads.text(payload.get("modelName"))
            request = events.ModelRequest(origin, env, model, takes_note=True)
            typed = payloads.string(payload.get("lastUserInput"))
            if typed and payload.get("invocationNum") == 0:
                return [events.Prompt(origin, env, typed, human=True), request]
            return [request]
        case "Stop" if payload.get("terminationReason") == "ERROR":
            failed = events.Status(
                origin, env, "failed", detail=payloads.text(payload.get("error"))
            )
            return [failed, events.TurnEnd(origin, env, answer="")]
        case "Stop":
            return [events.TurnEnd(origin, env, answer="")]
    return []


def reply(event: events.Event, decision: events.Decision) -> str:
    """No reply can show a notice, so the note that comes with one asks the model to pass it on."""
    if decision.verdict == "pass" or not isinstance(event, events.BeforeTool):
        return decision.note and _for_model(decision.note)
    verdict = "force_ask" if decision.verdict == "ask" else "deny"  # plain "ask" may not prompt
    return json.dumps({"decision": verdict, "reason": decision.reason})


def warning(notice: str) -> str:
    """A hook can show the user nothing but a dialog, which a headless run takes as a refusal."""
    return _for_model(f"Tell the user this now: {notice}")


def _for_model(note: str) -> str:
    return json.dumps({"injectSteps": [{"ephemeralMessage": note}]})


def _event_name(payload: Any, env: Mapping[str, str]) -> object:
    """Before 1.5.4 a payload does not name its event, so the launcher passes the name on."""
    guess = "PreToolUse" if "toolCall" in payload else None
    return payload.get("hookEventName") or env.get("HANDRAIL_EVENT") or guess


def _call(payload: Any) -> events.ToolCall:
    call = payload["toolCall"]
    call_id = str(call.get("id") or payload.get("stepIdx", ""))
    return payloads.call(call_id, call["name"], call.get("args"), _actions)


def _actions(name: str, arguments: Mapping[str, Any]) -> payloads.Actions:
    match name, arguments:
        case ("run_command", {"CommandLine": str(command)}) | (
            "send_command_input",
            {"Input": str(command)},
        ):
            folder = payloads.string(arguments.get("Cwd"))
            windows = sys.platform == "win32"
            return (events.Shell(command, "powershell" if windows else "bash", folder),)
        case _ if name in _EDITS:
            return payloads.edit(arguments.get("TargetFile"), arguments.get("Path"))
    return ()
