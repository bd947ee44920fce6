from collections.abc import Mapping
from pathlib import Path

from handrail_core.contracts.agent import Agent


def _folder(home: Path, env: Mapping[str, str]) -> Path:
    configuration = Path(env.get("XDG_CONFIG_HOME") or home / ".config")
    return Path(env.get("OPENCODE_CONFIG_DIR") or configuration / "opencode")


AGENT = Agent(
    "opencode",
    "OpenCode",
    "opencode",
    _folder,
    project_skills=(".opencode/skills", ".claude/skills", ".agents/skills"),
    home_skills=(".claude/skills", ".agents/skills"),
    resume="--session",
)
