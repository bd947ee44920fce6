from collections.abc import Mapping
from pathlib import Path

from handrail_core.contracts.agent import Agent
from handrail_core.contracts.tools import Tools

_TOOLS = Tools(
    writing="bash shell write edit patch apply_patch execute",
    harmless="read grep glob list skill webfetch websearch todowrite task subagent",
    questions="question",
)


def _folder(home: Path, env: Mapping[str, str]) -> Path:
    configuration = Path(env.get("XDG_CONFIG_HOME") or home / ".config")
    return Path(env.get("OPENCODE_CONFIG_DIR") or configuration / "opencode")


AGENT = Agent(
    "opencode",
    "OpenCode",
    "opencode",
    _folder,
    _TOOLS,
    project_skills=(".opencode/skills", ".claude/skills", ".agents/skills"),
    home_skills=(".claude/skills", ".agents/skills"),
    resume="--session",
)
