"""Claude Code's hook payloads and replies, as of 2.1.358."""

import json
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from handrail_core.agents.calls import command_hooks, payloads
from handrail_core.agents.claude_code import AGENT
from handrail_core.contracts import events
from handrail_core.contracts.agent import Foreign

_WORKTREE = r"(.+)[/\\]\.claude[/\\]worktrees[/\\]([^/\\]+)"


def reply(event: events.Event, decision: events.Decision) -> str:
    """Before a compaction, plain text reaches the summariser, and JSON does not."""
    is_plain = isinstance(event, events.Compaction)
    return decision.note if is_plain else command_hooks.reply(event, decision)


def parse(payload: Any, env: Mapping[str, str]) -> list[events.Event]:
    _refuse_editors(payload, env)
    origin = command_hooks.origin(AGENT.name, payload, env)
    match payload["hook_event_name"]:
        case "UserPromptSubmit":
            text = payload["prompt"]
            return [events.Prompt(origin, env, text, not text.startswith("<task-notification>"))]
        case "PreToolUse":
            return [events.BeforeTool(origin, env, _call(payload), _can_ask(env))]
        case "PostToolUse":
            return [_succeeded(payload, origin, env)]
        case "PostToolUseFailure":
            output = payloads.text(payload.get("error"))
            return [events.AfterTool(origin, env, _call(payload), output, failed=True)]
        case "PostToolBatch":  # the only hook to see reads, and calls that were refused
            return [_in_batch(row, origin, env) for row in payload["tool_calls"]]
    status = command_hooks.status_events(payload, origin, env, _meaning(payload))
    return status or command_hooks.session_events(payload, origin, env, _said)


def _refuse_editors(payload: Any, env: Mapping[str, str]) -> None:
    """Cursor and VS Code run Claude Code's hooks for agents of their own.

    Cursor may block a call whose hook prints no JSON (aovestdipaperino/tokensave#187). VS Code
    adds a time to each payload, and the variable keeps the guard on should Claude Code do so too.
    """
    if "cursor_version" in payload:
        raise Foreign("{}" if str(payload.get("hook_event_name")).lower() == "pretooluse" else "")
    if "timestamp" in payload and "CLAUDE_CODE_ENTRYPOINT" not in env:
        raise Foreign


def _succeeded(payload: Any, origin: events.Origin, env: Mapping[str, str]) -> events.AfterTool:
    call, response = _call(payload), payload.get("tool_response")
    original = payloads.string(payloads.arguments(response).get("originalFile"))
    replaced = command_hooks.replaced(call.arguments)
    output = "" if events.edited(call) else _output(response)  # an edit's holds the whole file
    return events.AfterTool(origin, env, call, output, False, original=original, replaced=replaced)


def _in_batch(row: Any, origin: events.Origin, env: Mapping[str, str]) -> events.AfterTool:
    call, output = _call(row), _output(row.get("tool_response"))
    refused = output.startswith("<tool_use_error>")
    call = call._replace(actions=()) if refused else call
    # This hook runs in the background, where a `systemMessage` is not for the user.
    return events.AfterTool(origin, env, call, output, refused, may_repeat=True, takes_notice=False)


def _said(row: Any) -> events.Said | None:
    match row:
        case {"isMeta": True} | {"isCompactSummary": True} | {"isSidechain": True}:
            return None
        case {"type": "user" | "assistant" as role, "message": {"content": content}}:
            parts = map(payloads.text, content if isinstance(content, list) else [content])
            text = "\n".join(part for part in parts if not part.startswith(("<", "[Request")))
            return events.Said(text, human=role == "user")
    return None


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
    return command_hooks.call(payload, _meaning(payload))


def _meaning(payload: Any) -> payloads.Meaning:
    return partial(_actions, payloads.text(payload.get("cwd")))


def _actions(cwd: str, name: str, arguments: Mapping[str, Any]) -> payloads.Actions:
    match name, arguments:
        case "Bash" | "Monitor", {"command": str(command)}:
            return (events.Shell(command),)
        case "PowerShell", {"command": str(command)}:
            return (events.Shell(command, "powershell"),)
        case "Write" | "Edit" | "MultiEdit" | "NotebookEdit", _:
            return payloads.edit(arguments.get("file_path"), arguments.get("notebook_path"))
        case "ExitWorktree", {"action": "remove"} if found := re.match(_WORKTREE, cwd):
            commands = [command_hooks.remove_worktree(found[0], arguments)]
            if arguments.get("discard_changes"):
                commands.append(["git", "branch", "-D", f"worktree-{found[2]}"])
            return payloads.as_shell(commands, found[1])
    return ()
