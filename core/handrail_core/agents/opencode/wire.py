"""What the OpenCode family's shim forwards: OpenCode 1.19 and 2.2, and MiMo Code 0.1.

A payload is `{hook, cwd, subagent, parent, input, output}`. Hooks of v2 have no `output`.
"""

import re
from collections.abc import Mapping
from typing import Any

from handrail_core.agents.calls import payloads
from handrail_core.agents.opencode import AGENT
from handrail_core.contracts import events, patches

_SHELLS = ("bash", "shell", "exec_command")
_EDITS = ("write", "edit", "multiedit", "notebook_edit")
_PATCHES = ("apply_patch", "patch")
_SCRIPT = "exec"

_STRING = r"""(?s)(["'`])((?:\\.|(?!\1)[^\\])*+)\1?"""

reply = payloads.shim_reply


def parse(payload: Any, env: Mapping[str, str], agent: str = AGENT.name) -> list[events.Event]:
    given, output = payload["input"], payload.get("output") or {}
    message = output.get("message") or {}
    subagent = payload.get("subagent") or message.get("agentID") or given.get("agentID")
    subagent = None if subagent == "main" else subagent
    session, parent = given.get("sessionID"), payload.get("parent")
    origin = payloads.origin(agent, session, payload.get("cwd"), env, subagent, parent)
    match payload["hook"]:
        case "session.created":
            return [events.SessionStart(origin, env, "startup")]
        case "chat.message":
            typed = payloads.text([part for part in output["parts"] if not part.get("synthetic")])
            text = (typed or payloads.text(output["parts"])).strip()
            return [events.Prompt(origin, env, text, human=bool(typed) and not subagent)]
        case "session.prompt":
            return [events.Prompt(origin, env, given["prompt"]["text"], human=not subagent)]
        case "compaction":
            return [events.Compaction(origin, env, automatic=True, takes_note=True)]
        case "idle":
            return [events.TurnEnd(origin, env, payloads.text(given.get("finalText")))]
    if change := _change(payload["hook"], given):
        return [events.Status(origin, env, change, detail=_detail(given))] if session else []
    return _tool_events(payload, given, output, origin, env)


def _change(hook: str, given: Any) -> events.Change | None:
    match hook.split("."), given:
        case ["permission", "asked"], _:
            return "permission"
        case ["question" | "form", "asked" | "created"], _:
            return "question"
        case ["permission" | "question" | "form", _], _:
            return "answered"
        case _, {"error": {"name": "ContextOverflowError"}} if hook == "session.error":
            return None  # it compacts, and goes on
        case ["session", "error"], {"error": {"name": "MessageAbortedError"}}:
            return "interrupted"
        case ["session", "error"] | ["session", "execution", "failed"], _:
            return "failed"
        case ["session", "execution", "interrupted"], _:
            return "interrupted"
        case ["session", "deleted"], _:
            return "closed"
    return None


def _detail(given: Any) -> str:
    match given:
        case {"error": {"data": {"message": str(cause)}} | {"message": str(cause)}}:
            return cause
        case {"patterns": list(asked)} | {"resources": list(asked)}:
            return "; ".join(map(payloads.text, asked))
    return ""


def _tool_events(
    payload: Any, given: Any, output: Any, origin: events.Origin, env: Mapping[str, str]
) -> list[events.Event]:
    heard = not payload.get("unheard")  # otherwise the shim does not wait for the reply
    match payload["hook"]:
        case "tool.execute.before":
            # v1 has no way to ask. The dialog of v2 hides the reason, and `--auto` answers yes.
            return [events.BeforeTool(origin, env, _call(given, output), can_ask=False)]
        case "tool.execute.after" if error := given.get("error"):
            text = error if isinstance(error, str) else payloads.text(error.get("message"))
            call = _call(given, {})._replace(actions=())
            return [events.AfterTool(origin, env, call, text, failed=True, takes_note=heard)]
        case "tool.execute.after":
            result = given.get("result") or output
            text = payloads.text(result.get("content") or result.get("output"))
            failed = bool((result.get("metadata") or {}).get("exit"))
            return [events.AfterTool(origin, env, _call(given, {}), text, failed, takes_note=heard)]
    return []


def _call(given: Any, output: Any) -> events.ToolCall:
    arguments = output.get("args") or given.get("args") or given.get("input")
    return payloads.call(given.get("callID") or given.get("id"), given["tool"], arguments, _actions)


def _actions(name: str, arguments: Mapping[str, Any]) -> payloads.Actions:
    def first(*keys: str) -> str | None:
        return next(filter(None, (payloads.string(arguments.get(key)) for key in keys)), None)

    if name in _SHELLS and (command := first("command", "cmd")):
        return (events.Shell(command, cwd=first("workdir")),)
    if name in _EDITS:
        return payloads.edit(first("filePath", "file_path", "path", "notebook_path"))
    if name in _PATCHES:
        return payloads.patch(first("patchText", "patch_text") or "")
    if name == _SCRIPT and "apply_patch" in (code := first("code") or ""):
        return _scripted_patches(code)
    return ()


def _scripted_patches(code: str) -> payloads.Actions:
    """A patch in one of MiMo Code's scripts passes no hook, so it is read from the script's text.

    It gets no `Edit`, since the shim reports each finished call of a script by itself.
    """
    strings = "\n".join(text for _, text in re.findall(_STRING, code))
    patch = patches.read(re.sub(r"\\(.)", lambda m: "\n" if m[1] in "nr" else m[1], strings))
    return payloads.as_shell(patch.whole())
