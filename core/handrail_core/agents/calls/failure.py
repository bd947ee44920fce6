"""A hook that could not judge a call: what the user is told, how often, and the trace of it.

The hook client, the launcher and the shims all keep to this. `failures/AGENT` holds the latest
cause, and the date of `failures/AGENT.SESSION` is when that session was last told.
"""

import contextlib
import json
import os
import re
import sys
import time
from pathlib import Path

from handrail_core.base import own_command, paths

QUIET_MINUTES = 15
KEPT_SECONDS = 7 * 86400
OPENING = "Handrail is not guarding this session"
_NEXT_STEP = "Run `handrail doctor`, or install Handrail again if that fails."
NOTICE = f"{OPENING}, because {{}}. {_NEXT_STEP}"
# What can be told from outside the hook client.
CAUSES = {
    "gone": "its Python is gone or cannot start",
    "killed": "its hook was killed, perhaps for lack of memory",
    "late": "its hook did not answer in time",
    "broken": "its program files cannot be loaded",
}
_SHOWN_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse")


def folder() -> Path:
    return paths.home() / "failures"


def notice_from(installed: Path) -> str:
    """`NOTICE`, from a file in an agent's folder that may have outlived Handrail."""
    return f"{NOTICE} If you have removed Handrail, delete {paths.shorten(installed)}."


def report(agent: str, payload: bytes, error: Exception) -> bytes:
    """The hook client's reply. A shim takes the notice from stderr."""
    if payload.startswith(b'{"handrail"'):  # a probe or a plan, which guards nothing
        return b""
    cause = _cause(error)
    with contextlib.suppress(OSError):
        _write(agent, cause)
    notice = own_command.respelled(NOTICE).replace("{}", cause, 1)
    os.write(sys.stderr.fileno(), f"{notice}\n".encode(errors="replace"))
    # An agent with another format may refuse the call over a reply that it does not know.
    if _field("hook_event_name", payload) not in _SHOWN_EVENTS:
        return b""
    if not _is_due(agent, _field("session_id", payload)):
        return b""
    return message(notice).encode()


def message(notice: str) -> str:
    return json.dumps({"systemMessage": notice})


def untold(agent: str, session: str) -> str:
    """A notice of a recent failure, which may be over by now."""
    at, cause = latest(agent) or (0, "")
    is_recent = time.time() - at < QUIET_MINUTES * 60
    if is_recent and _is_due(agent, re.sub(r"[^\w-]", "", session)[:100] + "-late"):
        when = time.strftime("%H:%M", time.localtime(at))
        step = own_command.respelled(_NEXT_STEP)
        return f"Handrail left a call unguarded at {when}, because {cause}. {step}"
    return ""


def latest(agent: str) -> tuple[float, str] | None:
    """When the agent's hook last failed, in seconds, and why."""
    with contextlib.suppress(OSError):
        trace = folder() / agent
        if time.time() - (at := trace.stat().st_mtime) < KEPT_SECONDS:
            return at, trace.read_text("utf-8", "replace").strip() or "its hook failed"
        for path in folder().glob(f"{agent}*"):
            path.unlink()
    return None


def _cause(error: Exception) -> str:
    """An error's own message may quote the command, and so a secret."""
    if isinstance(error, ImportError):
        return f"the library {error.name} cannot be loaded" if error.name else CAUSES["broken"]
    if isinstance(error, MemoryError):
        return "its hook ran out of memory"
    if isinstance(error, OSError) and error.filename:
        return f"it cannot use {error.filename!r} ({error.strerror})"
    return f"its hook failed with {type(error).__name__}"


def _field(name: str, payload: bytes) -> str:
    """The payload may be what there was no memory to parse."""
    found = re.search(rb'"%s": *"([\w-]{1,100})' % name.encode(), payload)
    return found[1].decode() if found else ""


def _is_due(agent: str, session: str) -> bool:
    name = f"{agent}.{session}"
    with contextlib.suppress(OSError):
        if time.time() - (folder() / name).stat().st_mtime < QUIET_MINUTES * 60:
            return False
    with contextlib.suppress(OSError):
        _write(name, "told")
    return True


def _write(name: str, text: str) -> None:
    path = paths.folder("failures") / name
    path.touch(mode=0o600)
    path.write_text(text, "utf-8", "replace")
