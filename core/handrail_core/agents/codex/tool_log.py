"""Tool calls and their results, as rollouts hold them."""

import re
from collections.abc import Iterator

import msgspec

from handrail_core.agents.codex.rollout import UNIQUE_ID_LENGTH, Payload, Thread
from handrail_core.contracts.records import Action, Record
from handrail_core.history import fields
from handrail_core.history.results import Wording

_TOOLS: fields.Tools = {
    "exec_command": ("shell", "cmd"),
    "shell": ("shell", "command"),
    "shell_command": ("shell", "command"),
    "local_shell": ("shell", "command"),
    "view_image": ("read", "path"),
    "read_file": ("read", "file_path"),
    "grep_files": ("search", "pattern"),
    "list_dir": ("search", "dir_path"),
    "spawn_agent": ("delegate", ""),
}
_PATCHED_FILE = re.compile(r"\*\*\* (?:Add|Update|Delete) File: (.+?)(?:\\n|$)", re.MULTILINE)
_SCRIPTED_COMMAND = re.compile(r'\bcmd"?\s*:\s*"((?:[^"\\]|\\.)*+)"')
_SCRIPTED_MCP_TOOL = re.compile(r"\btools\.(mcp__\w+)")
_READS_FILE = re.compile(r"\b(?:cat|sed|head|nl|bat|type|Get-Content)\s")

# Outputs are searched as logged, so their line breaks and quotes are escaped.
_ERROR = re.compile(
    rb'(?:\[[^]]{0,40}?"text": ?)?"(?:Script failed|apply_patch verification failed|patch rejected'
    rb"|Command blocked|exec_command failed|execution error|failed |aborted|unsupported call"
    rb"|Wall time: [\d.]+ seconds\\naborted by user|[ a-z]{0,20}rejected by "
    rb"|This action was rejected|approval policy is|user (?:rejected|cancelled) MCP)"
)
# An error may be wrapped in the script or the tool that met it.
_WRAPPED = r"(?:(?:Script failed|\w+ failed|execution error).{0,500}?)?"
_WORDING = Wording(
    refused=rf"{_WRAPPED}[ a-z]{{0,20}}rejected by user(?! approval)|user rejected MCP",
    denied=rf"{_WRAPPED}(?:Command blocked|patch rejected|This action was rejected"
    r"|rejected by configuration|approval policy is|blocked by policy)",
    cancelled=r"(?:Wall time: [\d.]+ seconds\\n)?aborted|user cancelled MCP",
)
_EXIT_CODE = re.compile(rb'code(?: |: |\\": ?)(-?\d)')
_HEAD = 400


def call(payload: Payload, thread: Thread, at: int) -> Iterator[Record]:
    name = payload.name or (payload.type or "").removesuffix("_call")
    if payload.namespace and payload.namespace.startswith("mcp__"):
        name = f"{payload.namespace.removesuffix('__')}__{name.removeprefix('__')}"
    action, subject = _describe(name, given := _arguments(payload))
    key = payload.call_id or ""
    if len(key) < UNIQUE_ID_LENGTH:
        key = thread.key(f"call/{key}")
    thread.inherits_total = False
    here = thread.moment(at)
    if not here.copied:
        thread.calls.append(key)
    yield from here.call(key, name, given, action, subject)
    if action == "shell" and (skill := fields.skill_in(subject)) and _READS_FILE.search(subject):
        yield here.mark(key, "skill_used", skill)


def result(payload: Payload, thread: Thread, at: int) -> Iterator[Record]:
    if not (key := payload.call_id):
        return
    if len(key) < UNIQUE_ID_LENGTH:
        key = thread.latest_key(f"call/{key}")
    output = bytes(payload.output)
    start, end = _body(output)
    code = _EXIT_CODE.search(output, 0, start) if start else _EXIT_CODE.search(output, end)
    failed = (code is not None and code[1] != b"0") or _ERROR.match(output) is not None
    yield _WORDING.result(key, at, failed, output, output[start:end])


def _arguments(payload: Payload) -> str:
    """A function's JSON, or a custom tool's free text."""
    given = payload.arguments or payload.input or payload.action or ""
    return given if type(given) is str else msgspec.json.encode(given).decode()


def _describe(name: str, arguments: str) -> tuple[Action, str]:
    if name not in ("apply_patch", "exec"):
        return fields.describe(_TOOLS, name, arguments)
    # In code mode every call is a script named `exec`; what it does shows in its source.
    if patched := _PATCHED_FILE.search(arguments):
        return "edit", patched[1]
    if name == "apply_patch":
        return "edit", ""
    if command := _SCRIPTED_COMMAND.search(arguments):
        return "shell", fields.argument(f'{{"cmd":"{command[1]}"}}', "cmd") or command[1]
    tool = _SCRIPTED_MCP_TOOL.search(arguments)
    return "other", tool[1] if tool else ""


def _body(output: bytes) -> tuple[int, int]:
    """Where a command's own output lies, between the exit code, chunk id and timings."""
    if output[:13] == rb'"{\"output\":':
        return 0, max(0, output.rfind(rb"\"metadata\":"))
    start = output.find(rb"\"output\":", 0, _HEAD) if output[:1] == b"[" else -1
    if start < 0:
        start = output.find(rb"\nOutput:", 0, _HEAD)
    return start if start > 0 else 0, len(output)
