"""Handrail's plugin for Hermes. It runs in Hermes's own Python, beside a copy of the hook client.

`handrail connect` writes it, and `handrail disconnect` removes it.
"""

import contextlib
import json
import os
import subprocess
import sys
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from . import fallback, formats, steering
from .plans import Plans

SLASH_SECONDS = 300
OBSERVED = (
    "on_session_start",
    "post_llm_call",
    "api_request_error",
    "on_session_end",
    "on_session_finalize",
)
DIALOGS = ("pre_approval_request", "post_approval_response")
# Other arguments hold the whole history, or are not JSON.
FORWARDED = (
    "session_id",
    "platform",
    "user_message",
    "assistant_response",
    "tool_name",
    "tool_call_id",
    "args",
    "result",
    "status",
    "completed",
    "interrupted",
    "command",
    "surface",
    "error",
    "retryable",
    "retry_count",
    "max_retries",
)

_teller = ThreadPoolExecutor(1, "handrail")
_told: "deque[Future[Any]]" = deque(maxlen=1)  # the latest event given to it
_listening: deque[str] = deque(maxlen=100)  # calls whose result may get a note
_notes: deque[tuple[str, str]] = deque(maxlen=100)  # each with its call, until it joins the result
_calling: deque[str] = deque(maxlen=1)  # the session of the latest call, which a dialog leaves out
_parents: deque[tuple[str, str]] = deque(maxlen=100)  # of each subagent, the user's own session


def register(ctx: Any) -> None:
    config = json.loads(Path(__file__).with_name("handrail.json").read_bytes())
    book = Plans(config, partial(_ask_quietly, config))
    ctx.register_hook("pre_tool_call", partial(_before_tool, config))
    ctx.register_hook("pre_llm_call", partial(_before_prompt, config, book))
    ctx.register_hook("post_tool_call", partial(_after_tool, config))
    ctx.register_hook("transform_tool_result", _with_note)
    ctx.register_hook("subagent_start", _adopt)
    for hook in OBSERVED:
        ctx.register_hook(hook, partial(_observe, config, hook))
    for hook in DIALOGS:
        ctx.register_hook(hook, partial(_observe_dialog, config, hook))
    ctx.register_middleware("llm_execution", partial(_around_request, book))
    ctx.register_hook("on_session_end", _catch_up)  # after each turn; a headless run then exits
    for name, description in config["commands"].items():
        ctx.register_command(name, partial(_slash, config, name), description)
    with contextlib.suppress(Exception):  # a plugin that fails to load guards nothing
        for tool in _hear(config, {"handrail": "tools", "cwd": _folder(None)}).get("tools", ()):
            handler = partial(_own_tool, config, book, tool["name"])
            ctx.register_tool(name=tool["name"], toolset="handrail", schema=tool, handler=handler)


def _observe(config: Any, hook: str, **arguments: Any) -> None:
    """These need no answer, so they go in order from a thread, and do not hold Hermes up."""
    with contextlib.suppress(Exception):
        _tell(config, _event(hook, arguments))


def _observe_dialog(config: Any, hook: str, **arguments: Any) -> None:
    for session in list(_calling):
        _observe(config, hook, **arguments | {"session_id": session})


def _adopt(parent_session_id: str = "", child_session_id: str = "", **_: Any) -> None:
    _parents.append((child_session_id, dict(_parents).get(parent_session_id, parent_session_id)))


def _catch_up(**_: Any) -> None:
    wait(list(_told))


def _before_tool(config: Any, **arguments: Any) -> dict[str, str] | None:
    with contextlib.suppress(Exception):
        _catch_up()
        _calling.extend(filter(None, [arguments.get("session_id")]))
        can_ask = arguments.get("tool_name") not in config["harmless"] and _can_ask()
        decision = _deliver(config, _event("pre_tool_call", arguments) | {"can_ask": can_ask})
        if decision.get("listen"):
            _listening.append(arguments.get("tool_call_id", ""))
        if decision["verdict"] == "deny":
            return {"action": "block", "message": decision["reason"]}
        if decision["verdict"] == "ask":  # "approve" opens Hermes's dialog
            # With a wider key, one "always" would answer every later warning.
            key = f"handrail:{os.urandom(8).hex()}"
            return {"action": "approve", "message": decision["reason"], "rule_key": key}
    return None


def _before_prompt(config: Any, book: Plans, **arguments: Any) -> dict[str, str] | None:
    if steering.is_review():
        return None
    book.new_prompt(arguments.get("session_id", ""))
    note = _hear(config, _event("pre_llm_call", arguments)).get("note")
    return {"context": note} if note else None


def _around_request(book: Plans, request: Any, next_call: Any, **call: Any) -> Any:
    """If this fails before it has sent anything, Hermes sends the request as it was."""
    session = call.get("session_id")
    if not session or call.get("api_mode") not in formats.ROUTES:
        return next_call(request)
    subagent = session if call.get("platform") == "subagent" else None
    place = {"session": session, "subagent": subagent, "cwd": _folder(call.get("task_id"))}
    return steering.Attempt(book, place, request, call).run(next_call)


def _after_tool(config: Any, **arguments: Any) -> None:
    call, event = arguments.get("tool_call_id"), _event("post_tool_call", arguments)
    if not call or call not in _listening:
        _tell(config, event | {"unheard": True})
    elif note := _hear(config, event).get("note"):
        _notes.append((call, note))


def _with_note(result: Any = None, tool_call_id: str = "", **_: Any) -> str | None:
    """A JSON result stays JSON, since Hermes reads it again."""
    found = next((pair for pair in list(_notes) if pair[0] == tool_call_id), None)
    if not found or not isinstance(result, str):
        return None
    _notes.remove(found)
    with contextlib.suppress(ValueError, TypeError):
        return json.dumps(json.loads(result) | {"note": found[1]}, ensure_ascii=False)
    return f"{result}\n\n{found[1]}"


def _own_tool(config: Any, book: Plans, name: str, arguments: Any, **call: Any) -> str:
    request = {"handrail": "call", "name": name, "arguments": arguments}
    session, unanswered = call.get("session_id"), "NOT CHECKED: Handrail is not running."
    if name == config["reveal"]:
        standing = book.standing(session or "")
        standing.plan, request["pool"] = book.lapsed(standing, revealed=True), standing.pool
        unanswered = "All tools are available from your next step on."
    reply = _hear(config, request | {"session": session, "cwd": _folder(None)})
    return json.dumps({"result": reply.get("text", unanswered)})


def _hear(config: Any, event: dict[str, Any]) -> Any:
    _catch_up()
    with contextlib.suppress(ValueError):
        return _deliver(config, event)
    return {}


def _ask_quietly(config: Any, event: dict[str, Any]) -> Any:
    try:
        return json.loads(_ask_app(config, json.dumps(event, default=str).encode()) or "{}")
    except (OSError, ValueError):
        return {}


def _tell(config: Any, event: dict[str, Any]) -> None:
    _told.append(_teller.submit(_deliver, config, event))


def _ask_app(config: Any, payload: bytes) -> Any:
    client = import_module(".client", __name__)
    return client.ask_app(config["home"], config["agent"], payload, os.getpid())


def _event(hook: str, arguments: dict[str, Any]) -> dict[str, Any]:
    event = {name: arguments[name] for name in FORWARDED if name in arguments}
    session, task = event.get("session_id"), f"task {arguments.get('task_id')}"
    event["parent"] = dict(_parents).get(session or task)
    if event.get("tool_name") == "execute_code":  # the calls of its script name only the task
        _adopt(session or "", task)
    return event | {"hook_event_name": hook, "cwd": _folder(arguments.get("task_id"))}


def _deliver(config: Any, event: dict[str, Any]) -> Any:
    """Without the app, the hook client is started only for a turn's ends, dialogs and writes."""
    payload = json.dumps(event, default=str).encode()
    try:
        reply = _ask_app(config, payload)
    except (OSError, ValueError):
        writes = "tool_name" in event and event["tool_name"] not in config["harmless"]
        hook = event.get("hook_event_name")
        is_cut_short = event.get("completed") is False or "retryable" in event
        vital = writes or is_cut_short or hook in ("pre_llm_call", "post_llm_call", *DIALOGS)
        reply = fallback.ask_client(config, event, payload) if vital else b""
    decision = json.loads(reply) if reply else {"verdict": "pass"}
    if decision.get("notice"):
        with contextlib.suppress(OSError, ValueError):  # the verdict that came with it must stand
            fallback.show(decision["notice"])
    return decision


def _folder(task: str | None) -> str:
    """Hooks are not told where the session's shell stands, and a `cd` there lasts."""
    with contextlib.suppress(Exception):
        key = sys.modules["tools.approval"].get_current_session_key(default="") or task
        if folder := sys.modules["tools.terminal_tool"].get_session_cwd(key):
            return str(folder)
    return os.path.abspath(os.path.expanduser(os.environ.get("TERMINAL_CWD", ".")))


def _can_ask() -> bool:
    """Under --yolo Hermes answers its own dialog with yes; under -q nobody answers it."""
    with contextlib.suppress(Exception):
        scripted = any(word in ("-q", "-z") or word.startswith("--query") for word in sys.argv)
        if scripted or not sys.stdin.isatty():
            return False
        approval = import_module("tools.approval")
        return approval._is_interactive_cli() and not approval.is_approval_bypass_active()
    return False


def _slash(config: Any, name: str, text: str = "") -> str:
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        if output := fallback.run([*config["slash"], "--", name, text], b"", SLASH_SECONDS).stdout:
            return output.decode(errors="replace").strip()
    return "Handrail did not answer. Run `handrail agents` in a terminal."
