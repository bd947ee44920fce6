"""OpenCode's databases: version 1, version 2, and one upgraded from the first to the second."""

from collections.abc import Mapping
from pathlib import Path

from handrail_core.agents.opencode import database

SUFFIXES = (".db",)


def roots(home: Path, env: Mapping[str, str]) -> list[Path]:
    folder = Path(env.get("XDG_DATA_HOME") or home / ".local" / "share", "opencode")
    return database.databases(folder, "opencode", env.get("OPENCODE_DB"))


read = database.read
