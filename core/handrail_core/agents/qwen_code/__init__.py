from collections.abc import Mapping
from pathlib import Path

from handrail_core.contracts.agent import Agent


def _folder(home: Path, env: Mapping[str, str]) -> Path:
    return Path(env.get("QWEN_HOME") or home / ".qwen").expanduser()


AGENT = Agent(
    "qwen-code",
    "Qwen Code",
    "qwen",
    _folder,
    project_skills=(".qwen/skills", ".agents/skills"),
    home_skills=(".agents/skills",),
    tool_prefix="mcp__handrail__",
    instruction_files=("QWEN.md", "AGENTS.md"),
)
