"""What the shim forwards in Hermes 0.19.0: a hook's arguments, `cwd`, `parent` and `can_ask`."""

import json
from collections.abc import Mapping
from typing import Any

from handrail_core.agents.calls import payloads
from handrail_core.agents.hermes import AGENT
from handrail_core.contracts import events

reply = payloads.shim_reply


def parse(payload: Any, env: Mapping[str, str]) -> list[events.Event]:
    session = payload.get("session_id")
    subagent = session if payload.get("platform") == "subagent" else None
    parent = payload.get("parent")
    origin = payloads.origin(AGENT.name, session, payload.get("cwd"), env, subagent, parent)
    match payload["hook_event_name"]:
        case "on_session_start":
            return [events.SessionStart(origin, env, "startup")]
        case "pre_llm_call":
            text = payloads.text(payload["user_message"])
            machine = subagent or text.startswith("[ASYNC DELEGATION")
            return [events.Prompt(origin, env, text, human=not machine)]
        case "pre_tool_call":
            return [events.BeforeTool(origin, env, _call(payload), bool(payload.get("can_ask")))]
        case "post_tool_call":
            return [_finished(payload, origin, env)]
        case "post_llm_call":  # even after a failure, if another model has stood in
            ended = events.TurnEnd(origin, env, payloads.text(payload.get("assistant_response")))
            return [events.Status(origin, env, "working"), ended]
        case "api_request_error" if _is_final(payload):  # no other event follows
            cause = payloads.text(payloads.arguments(payload.get("error")).get("message"))
            return [events.Status(origin, env, "failed", detail=cause)]
        case "pre_approval_request" if payload.get("surface") != "smart":  # a model answers that
            command = payloads.text(payload.get("command"))
            return [events.Status(origin, env, "permission", detail=command)]
        case "post_approval_response":
            return [events.Status(origin, env, "answered")]
        case "on_session_end" if payload.get("interrupted"):  # which comes after each turn
            return [events.Status(origin, env, "interrupted")]
        case "on_session_end" if payload.get("completed") is False:
            return [events.Status(origin, env, "failed")]
        case "on_session_finalize":
            return [events.Status(origin, env, "closed")]
    return []


def _is_final(error: Any) -> bool:
    tries = (error.get("retry_count") or 0) + 1
    return not error.get("retryable") or tries >= (error.get("max_retries") or 0)


def _finished(payload: Any, origin: events.Origin, env: Mapping[str, str]) -> events.AfterTool:
    call, output = _call(payload), payloads.text(payload.get("result"))
    blocked = payload.get("status") == "blocked"
    return events.AfterTool(
        origin,
        env,
        call._replace(actions=()) if blocked else call,
        output,
        failed=payload.get("status", "ok") != "ok" or _exited_badly(output),
        linted='"lint": {"status": "error"' in output,
        # The shim adds a note in `transform_tool_result`, which these calls skip.
        takes_note=not (blocked or call.name == "delegate_task" or payload.get("unheard")),
    )


def _exited_badly(result: str) -> bool:
    try:
        return bool(json.loads(result)["exit_code"])
    except (ValueError, LookupError, TypeError):
        return False


def _call(payload: Any) -> events.ToolCall:
    name, given = payload["tool_name"], payload.get("args")
    return payloads.call(payload.get("tool_call_id"), name, given, _actions)


def _actions(name: str, arguments: Mapping[str, Any]) -> payloads.Actions:
    match name, arguments:
        case "terminal", {"command": str(command)}:
            return (events.Shell(command, cwd=payloads.string(arguments.get("workdir"))),)
        case "process", {"action": "write" | "submit", "data": str(typed)}:
            return (events.Shell(typed),)  # into a process, which may be a shell
        case "execute_code", {"code": str(code)}:
            return (events.Shell(code, "python"),)
        case "patch", {"mode": "patch", "patch": str(patch)}:
            return payloads.patch(patch)
        case "write_file" | "patch", _:
            return payloads.edit(arguments.get("path"))
    return ()
