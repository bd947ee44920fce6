from collections.abc import Mapping
from pathlib import Path

from handrail_core.contracts.agent import Agent
from handrail_core.contracts.tools import Tools

_TOOLS = Tools(
    writing="bash eval debug hub write edit ast_edit lsp wait",
    harmless="read grep glob find ast_grep web_search todo task yield",
    questions="ask",
)


def base_folder(home: Path, env: Mapping[str, str]) -> Path:
    """Holds the default agent folder and every profile."""
    return home / (env.get("PI_CONFIG_DIR") or ".omp")


def _folder(home: Path, env: Mapping[str, str]) -> Path:
    return Path(env.get("PI_CODING_AGENT_DIR") or base_folder(home, env) / "agent").expanduser()


AGENT = Agent(
    "oh-my-pi",
    "oh-my-pi",
    "omp",
    _folder,
    _TOOLS,
    project_skills=(".omp/skills", ".claude/skills", ".agents/skills"),
    home_skills=(".agents/skills",),
    instruction_files=("AGENTS.md", ".omp/AGENTS.md"),
    effort_setting="defaultThinkingLevel: medium",
    resume="--resume",
)
