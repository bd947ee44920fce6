"""The hook format that Claude Code set, and that Codex and Qwen Code follow."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

from handrail_core.agents.calls import payloads, transcripts
from handrail_core.contracts import events
from handrail_core.contracts.tools import Tools


def may_write(tools: Tools, or_ask: bool = False) -> str:
    """For a matcher that can look ahead."""
    spared = tools.harmless.split() if or_ask else tools.never_writing()
    return f"^(?!(?:{'|'.join(spared)})$).+"


def origin(agent: str, payload: Any, env: Mapping[str, str]) -> events.Origin:
    return payloads.origin(
        agent, payload.get("session_id"), payload.get("cwd"), env, payload.get("agent_id")
    )


def call(payload: Any, meaning: payloads.Meaning) -> events.ToolCall:
    name, given = payload["tool_name"], payload.get("tool_input")
    return payloads.call(payload.get("tool_use_id"), name, given, meaning)


def session_events(
    payload: Any,
    origin: events.Origin,
    env: Mapping[str, str],
    reading: transcripts.Reading,
    steers: bool = True,
) -> list[events.Event]:
    """The events that all three send alike. With `steers`, a note reaches the summariser."""
    transcript = partial(transcripts.read, payload.get("transcript_path"), reading)
    match payload["hook_event_name"]:
        case "SessionStart":
            source = payload.get("source", "startup")
            return [events.SessionStart(origin, env, source, transcript, takes_note=True)]
        case "PreCompact":
            automatic = payload.get("trigger") == "auto"
            return [events.Compaction(origin, env, automatic, transcript, takes_note=steers)]
        case "Stop":
            answer = payloads.text(payload.get("last_assistant_message"))
            return [events.TurnEnd(origin, env, answer)]
    return []


def status_events(
    payload: Any, origin: events.Origin, env: Mapping[str, str], meaning: payloads.Meaning
) -> list[events.Event]:
    """The hooks that only tell of a session's state."""
    match payload:
        case {"hook_event_name": "PermissionRequest"}:
            return [events.Status(origin, env, "permission", call(payload, meaning))]
        case {"hook_event_name": "StopFailure"}:
            cause = payloads.text(payload.get("last_assistant_message") or payload.get("error"))
            return [events.Status(origin, env, "failed", detail=cause)]
        case {"hook_event_name": "Notification", "notification_type": "idle_prompt"}:
            return [events.Status(origin, env, "interrupted")]  # if the turn has not ended already
        case {"hook_event_name": "SessionEnd"}:
            return [events.Status(origin, env, "closed")]
    return []


def reply(event: events.Event, decision: events.Decision) -> str:
    """Add no key lightly: Codex rejects a reply with one it does not know, and runs the command."""
    output = {"additionalContext": decision.note} if decision.note else {}
    if decision.verdict != "pass" and isinstance(event, events.BeforeTool):
        output = {
            "permissionDecision": decision.verdict if event.can_ask else "deny",
            "permissionDecisionReason": f"{decision.reason}\n\n{decision.note}".strip(),
        }
    specific = output and {"hookEventName": _hook_name(event)} | output
    return payloads.reply_of(hookSpecificOutput=specific, systemMessage=decision.notice)


def _hook_name(event: events.Event) -> str:
    match event:
        case events.AfterTool(may_repeat=True):
            return "PostToolBatch"
        case events.AfterTool(failed=failed):
            return "PostToolUseFailure" if failed else "PostToolUse"
        case events.BeforeTool():
            return "PreToolUse"
        case events.SessionStart():
            return "SessionStart"
        case events.Compaction():
            return "PreCompact"
    return "UserPromptSubmit"


def replaced(arguments: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    edits = arguments.get("edits")
    return tuple(
        (payloads.text(edit.get("old_string")), payloads.text(edit.get("new_string")))
        for edit in map(payloads.arguments, edits if isinstance(edits, list) else [arguments])
    )


def remove_worktree(path: str, arguments: Mapping[str, Any]) -> list[str]:
    force = ["--force"] if arguments.get("discard_changes") else []
    return ["git", "worktree", "remove", *force, path]


def typed(payload: Any, body: str) -> tuple[str, str] | None:
    """The name and text of a typed command, unless it is a namesake that lacks our `body`."""
    name = payload["command_name"]
    if name.startswith("handrail") or body in payload["prompt"]:
        return name.removeprefix("handrail").lstrip(":."), payload.get("command_args") or ""
    return None


def show(text: str) -> str:
    """Blocking the command's prompt shows the text to the user, and starts no model turn."""
    return json.dumps({"decision": "block", "reason": text})


def group(hook: Mapping[str, object], matcher: str | None) -> dict[str, object]:
    """One entry of an event's list in hooks.json."""
    return {**({"matcher": matcher} if matcher else {}), "hooks": [hook]}
