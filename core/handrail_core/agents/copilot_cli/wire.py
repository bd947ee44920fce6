"""Copilot CLI's hook payloads and replies, as of 1.0.102, in its dialect for camelCase events."""

import contextlib
import json
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from handrail_core.agents.calls import payloads, transcripts
from handrail_core.agents.copilot_cli import AGENT
from handrail_core.contracts import events
from handrail_core.contracts.agent import Foreign

WARNS_AT = (events.AfterTool, events.TurnEnd)

_SHELL_END = re.compile(r"<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*\Z")


def parse(payload: Any, env: Mapping[str, str]) -> list[events.Event]:
    """A payload does not name its event, but each has a field of its own."""
    if "sessionId" not in payload or isinstance(payload.get("timestamp"), str):
        raise Foreign  # VS Code loads this hook too, and speaks another dialect
    family = payload.get("agentId"), payload.get("parentAgentId")
    origin = payloads.origin(AGENT.name, payload["sessionId"], payload.get("cwd"), env, *family)
    match payload:
        case {"toolName": _, "toolResult": dict(result)}:
            output = payloads.text(result.get("textResultForLlm"))
            return [_result(payload, origin, env, output, result.get("resultType") != "success")]
        case {"toolName": _, "error": str(error)}:
            return [_result(payload, origin, env, error, failed=True)]
        case {"toolName": _}:  # with nobody to ask, it refuses
            return [events.BeforeTool(origin, env, _call(payload), can_ask=True)]
        case {"prompt": str(text)}:
            is_human = not (origin.subagent or text.startswith("<system_notification>"))
            return [events.Prompt(origin, env, text, human=is_human)]
        case {"source": str(source)}:
            source = "resume" if source == "resume" else "startup"
            return [events.SessionStart(origin, env, source, takes_note=True)]
        case {"trigger": trigger}:
            transcript = partial(transcripts.read, payload.get("transcriptPath"), _said)
            return [events.Compaction(origin, env, trigger != "manual", transcript)]
        case {"stopReason": _}:
            return [events.TurnEnd(origin, env, answer="")]
        case {"notification_type": "permission_prompt"}:
            subject = payloads.text(payload.get("message")).removeprefix("Run command: ")
            return [events.Status(origin, env, "permission", detail=subject)]
        case {"notification_type": "elicitation_dialog"}:
            return [events.Status(origin, env, "question")]
        case {"reason": str()} if not origin.subagent:
            return [events.Status(origin, env, "closed")]
    return []


def reply(event: events.Event, decision: events.Decision) -> str:
    if decision.verdict != "pass" and isinstance(event, events.BeforeTool):
        reason = f"{decision.reason}\n\n{decision.note}".strip()
        return json.dumps(
            {"permissionDecision": decision.verdict, "permissionDecisionReason": reason}
        )
    shown = decision.notice and warning(decision.notice)
    return shown + payloads.reply_of(additionalContext=decision.note)


def warning(notice: str) -> str:
    """It shows no `systemMessage`, but a line of progress stays on the screen."""
    return json.dumps({"type": "progress", "message": notice}) + "\n"


def _result(
    payload: Any, origin: events.Origin, env: Mapping[str, str], output: str, failed: bool
) -> events.AfterTool:
    call = _call(payload)
    if events.commands(call) and (end := _SHELL_END.search(output, max(0, len(output) - 200))):
        output, failed = output[: end.start()], end[1] != "0"  # each shell has a new number
    change = [payloads.text(call.arguments.get(name)) for name in ("old_str", "new_str")]
    replaced = ((change[0], change[1]),) if change[0] else ()
    return events.AfterTool(origin, env, call, output, failed, replaced=replaced)


def _said(row: Any) -> events.Said | None:
    match row:
        case {"agentId": str()} | {"data": {"source": str()}}:
            return None
        case {"type": "user.message" | "assistant.message" as kind, "data": {"content": str(text)}}:
            return events.Said(text, human=kind == "user.message")
    return None


def _call(payload: Any) -> events.ToolCall:
    """A patch comes as bare text. Older versions gave all arguments as a JSON string."""
    given = payload.get("toolArgs")
    if isinstance(given, str):
        with contextlib.suppress(ValueError):
            given = json.loads(given)
    arguments = {"input": given} if isinstance(given, str) else given
    return payloads.unnumbered_call(payload["toolName"], arguments, _actions)


def _actions(name: str, arguments: Mapping[str, Any]) -> payloads.Actions:
    match name, arguments:
        case ("bash", {"command": str(text)}) | ("write_bash", {"input": str(text)}):
            return (events.Shell(text),)
        case ("powershell", {"command": str(text)}) | ("write_powershell", {"input": str(text)}):
            return (events.Shell(text, "powershell"),)
        case "apply_patch", {"input": str(patch)} | {"patch": str(patch)}:
            return payloads.patch(patch)
        case "create" | "edit" | "str_replace_editor", _ if arguments.get("command") != "view":
            return payloads.edit(arguments.get("path"))
    return ()
