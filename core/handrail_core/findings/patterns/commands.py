"""What a tool call is for, as far as its name and command line tell."""

import re
from functools import lru_cache
from typing import Literal

from handrail_core.findings.patterns.history import Call

Purpose = Literal["sleep", "status", "write", "test", "read", "look", "other"]

_WAITING_TOOL = re.compile(r"(?i)(?:^|_)(?:sleep|a?wait|poll)(?:$|_)")
_STATUS_TOOL = re.compile(r"(?i)(?:bash|task|agent|shell|command)_?(?:output|status)$|write_stdin")
_START = r"(?:cd \S+ ?(?:&&|;) ?)?"
_PURPOSES: dict[Purpose, re.Pattern[str]] = {
    "sleep": re.compile(rf"{_START}(?:sleep|wait|Start-Sleep)\b"),
    "write": re.compile(
        r"(?s).*?(?:\b(?:sed|perl) -\w*i|(?<![\w/.-])(?:mv|cp|rm|mkdir|touch|tee|patch|chmod"
        r"|apply_patch|install) |(?<![\d&=>-])>>? ?(?!/dev/null|&)[\w./~$\"']|--(?:fix|write)\b"
        r"|\bgit (?:add|commit|checkout|switch|stash|apply|restore|reset|merge|rebase|pull)\b)"
    ),
    "status": re.compile(
        rf"{_START}(?:gh (?:run (?:view|list|watch)|pr (?:checks|status|view))"
        r"|glab ci (?:status|get)"
        r"|kubectl (?:get|logs|rollout status)|docker (?:compose )?(?:ps|logs)|systemctl status"
        r"|(?:ps|pgrep|jobs|squeue|tail|nvidia-smi)\b|curl .*(?:health|status|ready))"
    ),
    "test": re.compile(r"(?s).*?\b(?:pytest|jest|vitest|mocha|rspec|phpunit|tox|(?:unit)?test)\b"),
    "read": re.compile(r"(?:cat|nl|head|sed -n|Get-Content) "),
    "look": re.compile(rf"{_START}(?:ls|rg|grep|find|fd|wc|tree|git (?:log|show|diff|status))\b"),
}
_BY_ACTION: dict[str, Purpose] = {"edit": "write", "read": "read", "search": "look"}


def purpose(call: Call) -> Purpose:
    if call.action == "shell":
        return _of_command(call.subject) if call.subject else _of_tool(call.name)
    return _BY_ACTION.get(call.action) or _of_tool(call.name)


def identity(call: Call) -> tuple[str, str | int]:
    """A command is the same whatever description the model gave it, unless it was clipped."""
    is_whole = call.action == "shell" and call.subject and "…" not in call.subject
    return call.name, call.subject if is_whole else call.arguments


def shown(call: Call) -> str:
    return call.subject or call.name


@lru_cache(1 << 16)
def _of_command(command: str) -> Purpose:
    return next((name for name, form in _PURPOSES.items() if form.match(command)), "other")


@lru_cache(1024)
def _of_tool(name: str) -> Purpose:
    if _WAITING_TOOL.search(name):
        return "sleep"
    return "status" if _STATUS_TOOL.search(name) else "other"
