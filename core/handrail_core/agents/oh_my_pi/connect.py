"""Connects as Pi does, in the main folder and in each profile."""

import os
from pathlib import Path

from handrail_core.agents.connect import overlap, switches
from handrail_core.agents.oh_my_pi import AGENT, base_folder
from handrail_core.agents.pi import connect as pi
from handrail_core.contracts.connector import Connector

_SWITCHES = {"disabledExtensions": "extension-module:handrail-omp", "disabledProviders": "native"}


def _files(folder: Path) -> dict[Path, str]:
    """The name differs from Pi's, since PI_CODING_AGENT_DIR can give the two one folder."""
    profiles = sorted(base_folder(Path.home(), os.environ).glob("profiles/*/agent"))
    files = [place / "extensions" / "handrail-omp.js" for place in (folder, *profiles)]
    return dict.fromkeys(files, pi.shim(AGENT, files[0]))


def _overlaps(folder: Path) -> list[str]:
    plugins = base_folder(Path.home(), os.environ) / "plugins"
    places = [plugins / "node_modules" / "omp-reflect", folder / "extensions" / "omp-reflect"]
    return overlap.notices("omp-reflect", places, [plugins / "package.json", folder / "config.yml"])


def _obstacle(folder: Path, project: Path | None) -> str | None:
    """A project's list replaces the user's."""
    local = [project / ".omp" / name for name in ("config.yml", "settings.json")] if project else []
    files = [*local, folder / "config.yml", folder / "config.yaml"]
    for key, name in _SWITCHES.items():
        _, file = switches.deciding(files, key)
        if file and name in switches.listed(file, key):
            return switches.off_by(f"`{name}` under `{key}`", file)
    return None


CONNECTOR = Connector(
    pi.CONNECTOR.capabilities._replace(
        tested_with="19.9.4", savings=("effort", "fold_history", "tool_exposure")
    ),
    _files,
    obstacle=_obstacle,
    overlaps=_overlaps,
)
