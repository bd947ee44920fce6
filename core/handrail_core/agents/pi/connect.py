"""Connects as one file in the extensions folder."""

import os
from fnmatch import fnmatchcase
from pathlib import Path

from handrail_core.agents.connect import installed, overlap, switches
from handrail_core.agents.pi import AGENT
from handrail_core.contracts.agent import Agent
from handrail_core.contracts.connector import Capabilities, Connector

_FILE = "extensions/handrail.js"


def shim(agent: Agent, file: Path) -> str:
    folder = file.parent.parent
    config = installed.shim_config(agent.name) | installed.failure_config(agent.name, file)
    family = {"isFork": agent != AGENT, "sharedFolder": folder != agent.folder(Path.home(), {})}
    return installed.javascript("pi", config | family)


def _files(folder: Path) -> dict[Path, str]:
    file = folder / _FILE
    return {file: shim(AGENT, file)}


def _obstacle(folder: Path, project: Path | None) -> str | None:
    """`-path` outranks `+path`, which outranks `!pattern`."""
    file, paths = folder / "settings.json", (_FILE, (folder / _FILE).as_posix())
    fitting = {}
    for rule in switches.listed(file, "extensions"):
        sign, target = rule[:1], os.path.expanduser(rule[1:]).replace("\\", "/")
        is_matched = any(_fits(path, target) for path in (*paths, Path(_FILE).name))
        if is_matched if sign == "!" else target.removeprefix("./") in paths:
            fitting[sign] = rule
    off = fitting.get("-") or ("+" not in fitting and fitting.get("!"))
    return switches.off_by(f"`{off}` under `extensions`", file) if off else None


def _fits(path: str, pattern: str) -> bool:
    return fnmatchcase(path, pattern) and ("**" in pattern or path.count("/") == pattern.count("/"))


CONNECTOR = Connector(
    Capabilities(
        shim=True,
        asks="When interactive",
        sees_failures=True,
        sees_compaction=True,
        commands=True,
        tested_with="1.12.0",
        savings=("effort", "fold_history", "tool_exposure", "dispatch"),
        unbinds=True,
    ),
    _files,
    obstacle=_obstacle,
    overlaps=overlap.agent_reflex("extensions/agent-reflex"),
)
