import sys
from collections.abc import Mapping
from pathlib import Path

from handrail_core.contracts.agent import Agent


def _folder(home: Path, env: Mapping[str, str]) -> Path:
    if moved := env.get("HERMES_HOME"):
        return Path(moved)
    if sys.platform == "win32":
        return Path(env.get("LOCALAPPDATA") or home / "AppData" / "Local", "hermes")
    return home / ".hermes"


AGENT = Agent("hermes", "Hermes", "hermes", _folder, resume="--resume")
