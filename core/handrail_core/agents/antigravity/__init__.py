from collections.abc import Mapping
from pathlib import Path

from handrail_core.contracts.agent import Agent


def _folder(home: Path, env: Mapping[str, str]) -> Path:
    return home / ".gemini" / "antigravity-cli"


AGENT = Agent(
    "antigravity",
    "Antigravity",
    "agy",
    _folder,
    verified=False,
    project_skills=(".agents/skills",),
    instruction_files=("GEMINI.md", "AGENTS.md"),
)
