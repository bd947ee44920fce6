from collections.abc import Mapping
from pathlib import Path

from handrail_core.contracts.agent import Agent


def _folder(home: Path, env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or home / ".claude")


AGENT = Agent(
    "claude-code",
    "Claude Code",
    "claude",
    _folder,
    project_skills=(".claude/skills",),
    own_instructions="CLAUDE.md",
    tool_prefix="mcp__plugin_handrail_handrail__",
    instruction_files=(
        "CLAUDE.md",
        "CLAUDE.local.md",
        ".claude/CLAUDE.md",
        ".claude/rules/*.md",
        "rules/*.md",
    ),
    effort_setting="/effort medium",
)
