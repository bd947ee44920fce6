"""Qwen Code's hook payloads and replies, as of 0.35.1."""

import sys
from collections.abc import Mapping
from functools import partial
from typing import Any

from handrail_core.agents.calls import command_hooks, failure, payloads
from handrail_core.agents.qwen_code import AGENT
from handrail_core.contracts import events

WARNS_AT = events.TurnEnd  # it shows the `systemMessage` of no other event

reply = command_hooks.reply
warning = failure.message


def parse(payload: Any, env: Mapping[str, str]) -> list[events.Event]:
    origin = command_hooks.origin(AGENT.name, payload, env)
    match payload["hook_event_name"]:
        case "UserPromptSubmit":  # it may fire before any request; a person's has this field
            typed = payloads.string(payload.get("submitted_prompt"))
            if text := typed or payloads.string(payload.get("prompt")):
                # One that was given with -i lacks it, and is the session's first.
                is_first = payloads.text(payload.get("prompt_id")) == f"{origin.session}########0"
                is_human = bool(typed) or (is_first and not origin.subagent)
                return [events.Prompt(origin, env, text, is_human)]
            return [events.ModelRequest(origin, env, model="", takes_note=True)]
        case "PreToolUse":
            return [events.BeforeTool(origin, env, _call(payload, env), can_ask=True)]
        case "PostToolUse":
            call, response = _call(payload, env), payload["tool_response"]
            output, shown = _output(response.get("llmContent")), response.get("returnDisplay")
            original = payloads.string(payloads.arguments(shown).get("originalContent"))
            return [events.AfterTool(origin, env, call, output, failed=False, original=original)]
        case "PostToolUseFailure":
            output = _output(payload.get("error"))
            return [events.AfterTool(origin, env, _call(payload, env), output, failed=True)]
    status = command_hooks.status_events(payload, origin, env, partial(_actions, env))
    return status or command_hooks.session_events(payload, origin, env, _said)


def _output(content: object) -> str:
    """A shell's result ends with a process id, which differs every time."""
    return payloads.text(content).partition("\nProcess Group PGID:")[0]


def _said(row: Any) -> events.Said | None:
    match row:
        case {"type": "user", "provenance": "real_user", "message": {"parts": [typed, *_]}}:
            return events.Said(payloads.text(typed), human=True)
        case {"type": "assistant", "message": {"parts": list(parts)}}:
            spoken = [part for part in parts if not payloads.arguments(part).get("thought")]
            return events.Said(payloads.text(spoken), human=False)
    return None


def _call(payload: Any, env: Mapping[str, str]) -> events.ToolCall:
    return command_hooks.call(payload, partial(_actions, env))


def _actions(env: Mapping[str, str], name: str, arguments: Mapping[str, Any]) -> payloads.Actions:
    match name, arguments:
        case "run_shell_command" | "monitor", {"command": str(command)}:
            cmd = sys.platform == "win32" and "MSYSTEM" not in env
            folder = payloads.string(arguments.get("directory"))
            return (events.Shell(command, "cmd" if cmd else "bash", folder),)
        case "write_file" | "edit" | "notebook_edit", _:
            return payloads.edit(arguments.get("file_path"), arguments.get("notebook_path"))
        case "exit_worktree", {"action": "remove", "name": str(worktree)}:  # it spares commits
            path = f".qwen/worktrees/{worktree}"  # git finds a worktree by the end of its path
            return payloads.as_shell([command_hooks.remove_worktree(path, arguments)])
    return ()
