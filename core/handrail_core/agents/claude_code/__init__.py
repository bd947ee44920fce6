from pathlib import Path

from handrail_core.contracts.agent import Agent

AGENT = Agent(
    "claude-code",
    "Claude Code",
    "claude",
    lambda home, env: Path(env.get("CLAUDE_CONFIG_DIR") or home / ".claude"),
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
    resume="--resume",
)
