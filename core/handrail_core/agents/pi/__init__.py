from collections.abc import Mapping
from pathlib import Path

from handrail_core.contracts.agent import Agent


def _folder(home: Path, env: Mapping[str, str]) -> Path:
    return Path(env.get("PI_CODING_AGENT_DIR") or home / ".pi" / "agent").expanduser()


AGENT = Agent(
    "pi",
    "Pi",
    "pi",
    _folder,
    project_skills=(".pi/skills", ".agents/skills"),
    home_skills=(".agents/skills",),
    effort_setting='"defaultThinkingLevel": "medium"',
)
