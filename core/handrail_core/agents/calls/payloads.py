"""What the agents' `wire` modules read and write alike."""

import json
import os
import shlex
from collections.abc import Callable, Iterable, Mapping
from typing import Any
from zlib import crc32

from handrail_core.contracts import patches
from handrail_core.contracts.events import Decision, Edit, Event, Origin, Shell, ToolCall

Actions = tuple[Shell | Edit, ...]
Meaning = Callable[[str, Mapping[str, Any]], Actions]  # of a tool's name and arguments


def origin(
    agent: str,
    session: object,
    cwd: object,
    env: Mapping[str, str],
    subagent: object = None,
    parent: object = None,
) -> Origin:
    """A payload that lacks its folder is still judged, from where the agent was started."""
    folder = _path(cwd) or env.get("PWD") or os.path.expanduser("~")
    return Origin(agent, string(session) or "", folder, string(subagent), string(parent))


def call(id: object, name: object, given: object, meaning: Meaning) -> ToolCall:
    return ToolCall(text(id), text(name), arguments(given), meaning(text(name), arguments(given)))


def unnumbered_call(name: object, given: object, meaning: Meaning) -> ToolCall:
    """For an agent that gives a call no id. What the call says is the same at both of its ends."""
    return call(
        f"{crc32(json.dumps([name, given], sort_keys=True).encode()):x}", name, given, meaning
    )


def _path(value: object) -> str | None:
    try:
        return string(value) if b"\0" not in os.fsencode(string(value) or "") else None
    except UnicodeError:
        return None


def string(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def text(content: object) -> str:
    """The words of a message or result, given as a string or as a list of parts."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text, content)))
    if isinstance(content, dict):
        return string(content.get("text")) or ""
    return string(content) or ""


def edit(*paths: object) -> Actions:
    named = tuple(dict.fromkeys(filter(None, map(string, paths))))
    return (Edit(named),) if named else ()


def patch(content: str) -> Actions:
    found = patches.read(content)
    return edit(*found.paths) + as_shell(found.commands)


def as_shell(commands: Iterable[list[str]], cwd: str | None = None) -> Actions:
    """What a tool does by itself, as the commands that would do the same."""
    script = "; ".join(map(shlex.join, commands))
    return (Shell(script, cwd=cwd),) if script else ()


def reply_of(**fields: object) -> str:
    """Empty fields are left out, and with none there is no reply."""
    given = {key: value for key, value in fields.items() if value}
    return json.dumps(given) if given else ""


def shim_reply(event: Event, decision: Decision) -> str:
    """Shims take the decision as it is, and apply it with their agent's own means."""
    return json.dumps(decision._asdict())


def arguments(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}
