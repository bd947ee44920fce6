from collections.abc import Mapping
from pathlib import Path

from handrail_core.contracts.agent import Agent


def _folder(home: Path, env: Mapping[str, str]) -> Path:
    if moved := env.get("MIMOCODE_HOME"):
        return Path(moved, "config")
    return Path(env.get("XDG_CONFIG_HOME") or home / ".config", "mimocode")


AGENT = Agent(
    "mimo-code",
    "MiMo Code",
    "mimo",
    _folder,
    project_skills=(".mimocode/skills", ".claude/skills", ".agents/skills"),
    home_skills=(".claude/skills", ".agents/skills"),
    resume="--session",
)
