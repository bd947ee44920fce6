from collections.abc import Mapping
from pathlib import Path

from handrail_core.contracts.agent import Agent
from handrail_core.contracts.tools import Tools

_TOOLS = Tools(
    writing="bash write edit notebook_edit apply_patch exec cron",
    harmless=(
        "read grep glob list skill skill_search memory history webfetch websearch todowrite task"
        " actor plan_exit"
    ),
    questions="question",
)


def _folder(home: Path, env: Mapping[str, str]) -> Path:
    if moved := env.get("MIMOCODE_HOME"):
        return Path(moved, "config")
    return Path(env.get("XDG_CONFIG_HOME") or home / ".config", "mimocode")


AGENT = Agent(
    "mimo-code",
    "MiMo Code",
    "mimo",
    _folder,
    _TOOLS,
    project_skills=(".mimocode/skills", ".claude/skills", ".agents/skills"),
    home_skills=(".claude/skills", ".agents/skills"),
    resume="--session",
)
