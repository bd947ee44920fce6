from pathlib import Path

from handrail_core.contracts.agent import Agent

AGENT = Agent(
    "codex",
    "Codex",
    "codex",
    lambda home, env: Path(env.get("CODEX_HOME") or home / ".codex"),
    project_skills=(".agents/skills", ".codex/skills"),
    home_skills=(".agents/skills",),
    tool_prefix="mcp__handrail__",
    instruction_files=("AGENTS.md", "AGENTS.override.md"),
    effort_setting='model_reasoning_effort = "medium"',
    resume="resume",
)
