"""Connects as one file in the plugins folder, which v1 and v2 both load."""

from fnmatch import fnmatchcase
from pathlib import Path

from handrail_core.agents.connect import installed, overlap, switches
from handrail_core.agents.opencode import AGENT
from handrail_core.contracts.connector import Capabilities, Connector


def files(folder: Path, agent: str = AGENT.name) -> dict[Path, str]:
    config = installed.shim_config(agent) | {"isFork": agent != AGENT.name}
    file = folder / "plugins" / "handrail.js"
    return {file: installed.javascript("opencode", config | installed.failure_config(agent, file))}


def _obstacle(folder: Path, project: Path | None) -> str | None:
    """Version 2's list of plugins, in which the last entry that fits decides."""
    places = [folder, *((project, project / ".opencode") if project else ())]
    files = (place / name for place in places for name in ("opencode.json", "opencode.jsonc"))
    rules = [(rule, file) for file in files for rule in switches.listed(file, "plugins")]
    for rule, file in reversed(rules):
        if fnmatchcase("handrail", rule.removeprefix("-")):
            return switches.off_by(f"`{rule}` under `plugins`", file) if rule[0] == "-" else None
    return None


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
        unbinds=True,
    ),
    files,
    obstacle=_obstacle,
    overlaps=overlap.agent_reflex("plugins/reflex", "opencode.json", "opencode.jsonc"),
)
