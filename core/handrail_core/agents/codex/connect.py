"""Connects through entries in hooks.json, which start a launcher in Codex's own folder."""

from functools import partial
from pathlib import Path

from handrail_core.agents.codex import AGENT, hooks_file, trust
from handrail_core.connect import launcher, overlap
from handrail_core.connect.connector import Capabilities, Connector, Entry
from handrail_core.hooks.command import hook_command


def _entries(folder: Path) -> list[Entry]:
    return [
        Entry(folder / "hooks.json", partial(hooks_file.add, folder), hooks_file.remove),
        Entry(folder / "config.toml", None, partial(trust.forget, folder)),
    ]


CONNECTOR = Connector(
    Capabilities(
        shim=False,
        asks=None,
        sees_failures=False,
        sees_compaction=True,
        commands=False,
        tested_with="0.177.4",
    ),
    lambda folder: {hooks_file.script(folder): launcher.script(hook_command(AGENT.name))},
    _entries,
    obstacle=trust.obstacle,
    overlaps=lambda folder: overlap.notices(
        "agent-reflex", [folder / "plugins" / "agent-reflex"], [folder / "hooks.json"]
    ),
)
