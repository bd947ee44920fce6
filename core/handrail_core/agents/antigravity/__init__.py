from handrail_core.contracts.agent import Agent

AGENT = Agent(
    "antigravity",
    "Antigravity",
    "agy",
    lambda home, env: home / ".gemini" / "antigravity-cli",
    verified=False,
    project_skills=(".agents/skills",),
    instruction_files=("GEMINI.md", "AGENTS.md"),
    resume="--conversation",
)
