"""Connects as one file in the extensions folder."""

from collections.abc import Sequence
from pathlib import Path

from handrail_core.agents import Agent, installed
from handrail_core.agents.pi import AGENT
from handrail_core.agents.pi.wire import TOOLS
from handrail_core.connect import overlap
from handrail_core.connect.connector import Capabilities, Connector


def shim(agent: Agent, tools: Sequence[str], folder: Path) -> str:
    family = {"isFork": agent != AGENT, "sharedFolder": folder != agent.folder(Path.home(), {})}
    return installed.javascript("pi", installed.shim_config(agent.name, tools) | family)


CONNECTOR = Connector(
    Capabilities(
        shim=True,
        asks="When interactive",
        sees_failures=True,
        sees_compaction=True,
        commands=True,
        tested_with="1.11.0",
        savings=("effort", "fold_history", "tool_exposure", "dispatch"),
    ),
    lambda folder: {folder / "extensions" / "handrail.js": shim(AGENT, TOOLS, folder)},
    overlaps=lambda folder: overlap.notices(
        "agent-reflex", [folder / "extensions" / "agent-reflex"]
    ),
)
