from pathlib import Path

from handrail_core.contracts.agent import Agent
from handrail_core.contracts.tools import Tools

_TOOLS = Tools(
    writing="bash powershell write edit codemode",
    harmless="read grep find ls tool_search subagent",
    questions="ask_user question",
)

AGENT = Agent(
    "pi",
    "Pi",
    "pi",
    lambda home, env: Path(env.get("PI_CODING_AGENT_DIR") or home / ".pi" / "agent").expanduser(),
    _TOOLS,
    project_skills=(".pi/skills", ".agents/skills"),
    home_skills=(".agents/skills",),
    effort_setting='"defaultThinkingLevel": "medium"',
    resume="--session",
)
