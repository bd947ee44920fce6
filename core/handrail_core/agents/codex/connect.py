"""Connects through entries in hooks.json, which start a launcher in Codex's own folder."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from handrail_core.agents.codex import AGENT, hooks_file, mcp_entry, trust, version
from handrail_core.agents.connect import installed, json_text, launcher, overlap, switches
from handrail_core.contracts.connector import Capabilities, Connector, Entry


def _files(folder: Path) -> dict[Path, str]:
    script = hooks_file.script(folder)
    return {script: launcher.guard_script(AGENT.name, script.parent)}


def _entries(folder: Path) -> list[Entry]:
    config = folder / "config.toml"
    offer: Callable[[str], str] | None
    offer = partial(mcp_entry.add, installed.mcp_server(AGENT.name))
    if not installed.offers_mcp():
        offer = mcp_entry.remove if config.exists() else None
    prune = partial(json_text.prune, "hooks")
    return [
        Entry(folder / "hooks.json", partial(hooks_file.add, folder), hooks_file.remove, prune),
        Entry(config, offer, lambda text: mcp_entry.remove(trust.forget(folder, text))),
    ]


def _obstacle(folder: Path, project: Path | None) -> str | None:
    files = [*([project / ".codex" / "config.toml"] if project else []), folder / "config.toml"]
    return (
        hooks_file.obstacle(folder / "hooks.json")
        or switches.off_if([Path("/etc/codex/requirements.toml")], True, "allow_managed_hooks_only")
        or switches.off_if(files, False, "features", "hooks")
        or switches.off_if(files, False, "features", "codex_hooks")  # its earlier name
        or trust.obstacle(folder)
    )


CONNECTOR = Connector(
    Capabilities(
        shim=False,
        asks=None,
        sees_failures=False,
        sees_compaction=True,
        commands=False,
        tested_with="0.177.4",
        own_tools="MCP",
        compaction="Restores after it",
    ),
    _files,
    _entries,
    obstacle=_obstacle,
    cautions=lambda folder: version.cautions(folder) + trust.cautions(folder),
    version=version.installed,
    overlaps=overlap.agent_reflex("plugins/agent-reflex", "hooks.json"),
)
