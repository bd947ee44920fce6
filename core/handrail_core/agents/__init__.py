"""The agents that Handrail knows. Each is one folder and one line in `_FOLDERS`.

A folder's `__init__` holds its `AGENT`. Its parts load on demand, which keeps a hook's start fast:
`logs` reads history, `wire` speaks the hook format and `connect` plans the installed files.
What the agents share is in `calls/` for a hook call, and in `connect/` for installing.
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal, cast

from handrail_core.base.errors import HandrailError
from handrail_core.contracts.agent import Agent, Wire

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from handrail_core.contracts.connector import Connector
    from handrail_core.contracts.levers import Levers
    from handrail_core.contracts.records import PlanLimit
    from handrail_core.contracts.signs import Signs
    from handrail_core.findings.mirror import Writer
    from handrail_core.history.reader import Reader
    from handrail_core.models.chat.agent import OneShot

_FOLDERS = {
    "claude-code": "claude_code",
    "codex": "codex",
    "opencode": "opencode",
    "pi": "pi",
    "oh-my-pi": "oh_my_pi",
    "qwen-code": "qwen_code",
    "mimo-code": "mimo_code",
    "hermes": "hermes",
    "gemini-cli": "gemini_cli",
    "copilot-cli": "copilot_cli",
    "antigravity": "antigravity",
}

Part = Literal["logs", "wire", "connect", "one_shot", "sidecar_writer", "limits"]


def having(part: Part) -> list[Agent]:
    return [get(name) for name in _FOLDERS if find_spec(f"{_package(name)}.{part}")]


def get(name: str) -> Agent:
    return cast(Agent, import_module(_package(name)).AGENT)


def reader(name: str) -> "Reader":
    return cast("Reader", import_module(f"{_package(name)}.logs"))


def readers() -> dict[str, "Reader"]:
    return {agent.name: reader(agent.name) for agent in having("logs")}


def wire(name: str) -> Wire:
    return cast(Wire, import_module(f"{_package(name)}.wire"))


@cache
def signs(name: str) -> "Signs":
    from handrail_core.contracts.signs import Signs  # a tool call has no need of it

    module = f"{_package(name)}.signs"
    return cast(Signs, import_module(module).SIGNS) if find_spec(module) else Signs()


def connector(name: str) -> "Connector":
    return cast("Connector", import_module(f"{_package(name)}.connect").CONNECTOR)


@cache
def levers(name: str) -> "Levers":
    from handrail_core.contracts.levers import Levers  # a hook has no need of it

    part = f"{_package(name)}.levers"
    return cast(Levers, import_module(part).LEVERS) if find_spec(part) else Levers()


def one_shot(name: str) -> "OneShot":
    return cast("OneShot", import_module(f"{_package(name)}.one_shot"))


def sidecar_writer(name: str) -> "Writer":
    return cast("Writer", import_module(f"{_package(name)}.sidecar_writer"))


def resume_command(name: str, session: str, folder: str) -> str | None:
    """What the user types to open a session again. `session` is the agent's own id."""
    from handrail_core.agents import resuming  # a hook has no need of it

    return resuming.command(get(name), session, folder) if name in _FOLDERS else None


def limits(name: str) -> "Callable[[Any, int], Iterable[PlanLimit]]":
    """Reads the plan limits out of what the agent reported at a time."""
    return vars(import_module(f"{_package(name)}.limits"))["reported"]  # type: ignore[no-any-return]


def _package(name: str) -> str:
    if name not in _FOLDERS:
        raise HandrailError(
            f"There is no agent named {name!r}. Choose from: {', '.join(_FOLDERS)}."
        )
    return f"{__name__}.{_FOLDERS[name]}"
