from pathlib import Path

from handrail_core.contracts.agent import Agent

AGENT = Agent(
    "qwen-code",
    "Qwen Code",
    "qwen",
    lambda home, env: Path(env.get("QWEN_HOME") or home / ".qwen").expanduser(),
    project_skills=(".qwen/skills", ".agents/skills"),
    home_skills=(".agents/skills",),
    tool_prefix="mcp__handrail__",
    instruction_files=("QWEN.md", "AGENTS.md"),
    resume="--resume",
)
