"""Handrail's plugin for Hermes. It runs in Hermes's own Python, beside a copy of the hook client.

`handrail connect` writes it, and `handrail disconnect` removes it.
"""

import contextlib
import json
import os
import subprocess
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

CLIENT_SECONDS = 10
SLASH_SECONDS = 300
OBSERVED = ("on_session_start", "pre_llm_call", "post_tool_call", "post_llm_call")
# Other arguments hold the whole history, or are not JSON.
FORWARDED = (
    *("session_id", "platform", "model", "user_message", "assistant_response"),
    *("tool_name", "tool_call_id", "args", "result", "status"),
)


def register(ctx: Any) -> None:
    config = json.loads(Path(__file__).with_name("handrail.json").read_bytes())
    ctx.register_hook("pre_tool_call", partial(_before_tool, config))
    for hook in OBSERVED:
        ctx.register_hook(hook, partial(_observe, config, hook))
    ctx.register_middleware("llm_request", partial(_observe, config, "llm_request"))
    for name, description in config["commands"].items():
        ctx.register_command(name, partial(_slash, config, name), description)


def _observe(config: Any, hook: str, **arguments: Any) -> None:
    _decide(config, hook, arguments)


def _before_tool(config: Any, **arguments: Any) -> dict[str, str] | None:
    decision = _decide(config, "pre_tool_call", arguments)
    if decision.get("verdict") == "ask":  # "approve" opens Hermes's dialog
        # With a wider key, one "always" would answer every later warning.
        key = f"handrail:{os.urandom(8).hex()}"
        return {"action": "approve", "message": decision["reason"], "rule_key": key}
    if decision.get("verdict") == "deny":
        return {"action": "block", "message": decision["reason"]}
    return None


def _decide(config: Any, hook: str, arguments: dict[str, Any]) -> Any:
    """Handrail's decision, or {} for no opinion."""
    with contextlib.suppress(Exception):
        guarded = arguments.get("tool_name") in config["tools"]
        event = {name: arguments[name] for name in FORWARDED if name in arguments}
        event |= {"hook_event_name": hook, "cwd": _folder(arguments.get("task_id"))}
        event["can_ask"] = guarded and hook == "pre_tool_call" and _can_ask()
        payload = json.dumps(event, default=str).encode()
        try:
            client = import_module(".client", __name__)
            reply = client.ask_app(config["home"], config["agent"], payload)
        except (OSError, ValueError):
            vital = guarded or hook == "pre_llm_call"
            reply = _run(config["client"], payload, CLIENT_SECONDS) if vital else b""
        return json.loads(reply or "{}")
    return {}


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
        if output := _run([*config["slash"], "--", name, text], b"", SLASH_SECONDS):
            return output.decode(errors="replace").strip()
    return "Handrail did not answer. Run `handrail agents` in a terminal."


def _run(command: list[str], payload: bytes, seconds: int) -> bytes:
    return subprocess.run(command, input=payload, capture_output=True, timeout=seconds).stdout
