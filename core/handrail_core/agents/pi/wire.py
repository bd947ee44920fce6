"""What the Pi family's shim forwards: Pi 1.12 and oh-my-pi 19.9.

A payload is the agent's own event, with `cwd`, `session`, `subagent`, `parent` and `hasUI` added.
"""

import re
from collections.abc import Mapping
from typing import Any

from handrail_core.agents.calls import payloads
from handrail_core.agents.pi import AGENT
from handrail_core.contracts import events

# oh-my-pi adds it to a slow command's result, which would hide that results repeat.
_TIME_TAKEN = re.compile(r"\n\n?\[took [\d.]+s\]")

reply = payloads.shim_reply


def actions(name: str, arguments: Mapping[str, Any]) -> payloads.Actions:
    match name, arguments:
        case "bash", {"command": str(command)}:
            return (events.Shell(command),)
        case "powershell", {"command": str(command)}:
            return (events.Shell(command, "powershell"),)
        case "write" | "edit", _:
            return payloads.edit(arguments.get("path"))
    return ()


def parse(
    payload: Any,
    env: Mapping[str, str],
    agent: str = AGENT.name,
    meaning: payloads.Meaning = actions,
) -> list[events.Event]:
    def call() -> events.ToolCall:
        given = payload.get("input")
        return payloads.call(payload["toolCallId"], payload["toolName"], given, meaning)

    family = payload.get("subagent"), payload.get("parent")
    origin = payloads.origin(agent, payload.get("session"), payload.get("cwd"), env, *family)
    match payload["type"]:
        case "session_start":
            return [events.SessionStart(origin, env, payload.get("reason", "startup"))]
        case "before_agent_start":
            machine = origin.subagent or payload.get("source") == "extension"
            return [events.Prompt(origin, env, payload["prompt"], human=not machine)]
        case "tool_call":
            return [events.BeforeTool(origin, env, call(), can_ask=bool(payload.get("hasUI")))]
        case "tool_result":
            output, failed = payloads.text(payload.get("content")), bool(payload.get("isError"))
            output = _TIME_TAKEN.sub("", output)
            nested = "/" in payload["toolCallId"]  # its result goes to a script, not to the model
            heard = not (nested or payload.get("unheard"))
            return [events.AfterTool(origin, env, call(), output, failed, takes_note=heard)]
        case "session_before_compact":
            automatic = payload.get("reason") != "manual"
            return [events.Compaction(origin, env, automatic, takes_note=True)]
        case "agent_end":
            last = (payload.get("messages") or [{}])[-1]
            ended = events.TurnEnd(origin, env, payloads.text(last.get("content")))
            return [*_status(last, origin, env), ended]
    return _status(payload, origin, env)


def _status(given: Any, origin: events.Origin, env: Mapping[str, str]) -> list[events.Event]:
    """From an event, or from a turn's last message."""
    change: events.Change
    match given:
        case {"stopReason": "error"}:
            change = "failed"
        case {"stopReason": "aborted"}:
            change = "interrupted"
        case {"type": "agent_start"}:
            change = "working"
        case {"type": "ui_prompt_start", "kind": "confirm"} | {"type": "tool_approval_requested"}:
            change = "permission"
        case {"type": "ui_prompt_start"}:
            change = "question"
        case {"type": "ui_prompt_end" | "tool_approval_resolved"}:
            change = "answered"
        case {"type": "session_shutdown"} if given.get("reason") != "reload":
            change = "closed"
        case _:
            return []
    detail = given.get("errorMessage") or given.get("title") or given.get("toolName")
    return [events.Status(origin, env, change, detail=payloads.text(detail))]
