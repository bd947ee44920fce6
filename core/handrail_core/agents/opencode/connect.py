"""Connects as one file in the plugins folder, which v1 and v2 both load."""

from pathlib import Path

from handrail_core.agents.connect import installed, overlap
from handrail_core.agents.opencode import AGENT
from handrail_core.contracts.connector import Capabilities, Connector


def files(folder: Path, agent: str = AGENT.name) -> dict[Path, str]:
    config = installed.shim_config(agent) | {"isFork": agent != AGENT.name}
    file = folder / "plugins" / "handrail.js"
    return {file: installed.javascript("opencode", config | installed.failure_config(agent, file))}


CONNECTOR = Connector(
    Capabilities(
        shim=True,
        asks=None,
        sees_failures=True,
        sees_compaction=True,
        commands=True,
        tested_with="1.19.6 and 2.2.5",
        savings=("effort", "fold_history", "tool_exposure", "dispatch"),
        savings_notes={"tool_exposure": "Yes; in v1, not MCP tools", "dispatch": "v2 only"},
    ),
    files,
    overlaps=overlap.agent_reflex("plugins/reflex", "opencode.json", "opencode.jsonc"),
)
