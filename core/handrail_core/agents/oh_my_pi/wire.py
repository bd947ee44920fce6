"""oh-my-pi runs Pi's shim, and has more ways than Pi to start a process."""

import re
import shlex
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from handrail_core.agents.calls import payloads
from handrail_core.agents.oh_my_pi import AGENT
from handrail_core.agents.pi import wire
from handrail_core.contracts import patches
from handrail_core.contracts.events import Shell

_CELL_MAGIC = re.compile(r"^[ \t]*%%(?:bash|sh)\b.*\n", re.MULTILINE)
_ESCAPE = re.compile(r"^([ \t]*+)(?:\w++[ \t]*+=[ \t]*+)?!(?!=)(.*)", re.MULTILINE)
_PROCESS_INPUT = re.compile(r"\s*proc://[^/]+/?\s*", re.IGNORECASE)
_PATH_PREFIX = re.compile(r"^(?:[@:]|file://)(?=[/~])")  # which it drops
_HASHLINE = re.compile(r"^[ \t]*+(?:\[(.+)\]|(REM)|MV[ \t]++(.+))[ \t\r]*+$", re.MULTILINE)


def _actions(name: str, arguments: Mapping[str, Any]) -> payloads.Actions:
    folder = payloads.string(arguments.get("cwd"))
    match name, arguments:
        case "bash", {"command": str(command)}:
            return (Shell(_exports(arguments) + command, cwd=folder),)
        case "eval", {"code": str(code), "language": "js"}:
            return (Shell(code, "javascript"),)
        case "eval", {"code": str(code)}:
            return _python_cell(code)
        case ("hub", {"op": "start", "application": str(program)}) | (
            "debug",
            {"action": "launch", "program": str(program)},
        ):
            command = shlex.join([program, *map(str, arguments.get("args") or ())])
            return (Shell(_exports(arguments) + command, cwd=folder),)
        case "hub", {"op": "send", "text": str(typed)}:  # into a process, which may be a shell
            return (Shell(typed),)
        case "write", {"path": str(url), "content": str(typed)} if _PROCESS_INPUT.fullmatch(url):
            return (Shell(typed),)  # the same, from version 19 on
        case "write" | "edit", _:  # a URL names a tool or a note, and a tool gets its own event
            named = [arguments.get("path"), *(arguments.get("paths") or ())]
            commands = (one for one in _file_commands(arguments) if "://" not in one[-1])
            paths = [_PATH_PREFIX.sub("", payloads.text(path)) for path in named]
            edit = payloads.edit(*(path for path in paths if "://" not in path))
            return edit + payloads.as_shell(commands)
    return ()


def _file_commands(arguments: Mapping[str, Any]) -> Iterator[list[str]]:
    """The deletions and moves in an edit, whichever of its formats the model was given."""
    text, path = payloads.text(arguments.get("input")), payloads.text(arguments.get("path"))
    yield from patches.read(text).commands
    for step in map(payloads.arguments, arguments.get("edits") or ()):
        if step.get("op") == "delete":
            yield patches.remove(path)
        elif target := payloads.string(step.get("rename")):
            yield patches.move(path, target)
    path = ""
    for header, removes, target in _HASHLINE.findall("" if "@@:open" in text[:200] else text):
        if header:
            path = re.sub(r"#[0-9A-Fa-f]{4}$", "", header).strip("\"'")
        elif path:
            yield patches.remove(path) if removes else patches.move(path, target.strip("\"' \r"))


def _exports(arguments: Mapping[str, Any]) -> str:
    """A call's own variables, which its command may expand."""
    variables = payloads.arguments(arguments.get("env")).items()
    return "".join(f"export {name}={shlex.quote(str(value))}; " for name, value in variables)


def _python_cell(code: str) -> payloads.Actions:
    """Cells take IPython's escapes to the shell: `!` for a line, `%%bash` for all that follows."""
    python, *script = _CELL_MAGIC.split(code, maxsplit=1)
    commands = [found[2] for found in _ESCAPE.finditer(python)] + script
    return (Shell(_ESCAPE.sub(r"\1pass", python), "python"), *map(Shell, commands))


parse = partial(wire.parse, agent=AGENT.name, meaning=_actions)
reply = wire.reply
