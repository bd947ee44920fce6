from pathlib import Path

from handrail_core.contracts.agent import Agent

AGENT = Agent(
    "pi",
    "Pi",
    "pi",
    lambda home, env: Path(env.get("PI_CODING_AGENT_DIR") or home / ".pi" / "agent").expanduser(),
    project_skills=(".pi/skills", ".agents/skills"),
    home_skills=(".agents/skills",),
    effort_setting='"defaultThinkingLevel": "medium"',
    resume="--session",
)
