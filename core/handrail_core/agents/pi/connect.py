"""Connects as one file in the extensions folder."""

from pathlib import Path

from handrail_core.agents.connect import installed, overlap
from handrail_core.agents.pi import AGENT
from handrail_core.contracts.agent import Agent
from handrail_core.contracts.connector import Capabilities, Connector


def shim(agent: Agent, file: Path) -> str:
    folder = file.parent.parent
    config = installed.shim_config(agent.name) | installed.failure_config(agent.name, file)
    family = {"isFork": agent != AGENT, "sharedFolder": folder != agent.folder(Path.home(), {})}
    return installed.javascript("pi", config | family)


def _files(folder: Path) -> dict[Path, str]:
    file = folder / "extensions" / "handrail.js"
    return {file: shim(AGENT, file)}


CONNECTOR = Connector(
    Capabilities(
        shim=True,
        asks="When interactive",
        sees_failures=True,
        sees_compaction=True,
        commands=True,
        tested_with="1.12.0",
        savings=("effort", "fold_history", "tool_exposure", "dispatch"),
    ),
    _files,
    overlaps=overlap.agent_reflex("extensions/agent-reflex"),
)
