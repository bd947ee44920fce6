"""What the agents' `wire` modules read and write alike."""

import json
import os
from collections.abc import Mapping
from typing import Any

from handrail_core.hooks.events import Decision, Edit, Event, Origin, Shell

Actions = tuple[Shell | Edit, ...]

_PATCH_HEADS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def origin(
    agent: str, session: object, cwd: object, env: Mapping[str, str], subagent: object = None
) -> Origin:
    """A payload that lacks its folder is still judged, from where the agent was started."""
    folder = _path(cwd) or env.get("PWD") or os.path.expanduser("~")
    return Origin(agent, string(session) or "", folder, string(subagent))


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
    """The files that an `apply_patch` text touches."""
    heads = (line for line in content.splitlines() if line.startswith(_PATCH_HEADS))
    return edit(*(head.partition(":")[2].strip() for head in heads))


def shim_reply(event: Event, decision: Decision) -> str:
    """Shims take the decision as it is, and apply it with their agent's own means."""
    return json.dumps(decision._asdict())


def arguments(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}
