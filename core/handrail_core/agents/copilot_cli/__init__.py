from pathlib import Path

from handrail_core.contracts.agent import Agent
from handrail_core.contracts.tools import Tools

_TOOLS = Tools(
    writing=(
        "bash write_bash read_bash stop_bash powershell write_powershell create edit"
        " str_replace_editor apply_patch sql"
    ),
    harmless=(
        "view grep rg glob list_bash session_store_sql skill web_fetch web_search"
        " fetch_copilot_cli_documentation report_intent exit_plan_mode task_complete task"
        " read_agent write_agent list_agents"
    ),
    questions="ask_user",
)

AGENT = Agent(
    "copilot-cli",
    "GitHub Copilot CLI",
    "copilot",
    lambda home, env: Path(env.get("COPILOT_HOME") or home / ".copilot").expanduser(),
    _TOOLS,
    project_skills=(".github/skills", ".agents/skills", ".claude/skills"),
    home_skills=(".agents/skills",),
    tool_prefix="handrail-",
    instruction_files=(
        "AGENTS.md",
        ".github/copilot-instructions.md",
        ".github/instructions/*.instructions.md",
        "copilot-instructions.md",
        "CLAUDE.md",
        "GEMINI.md",
    ),
    effort_setting='"effortLevel": "medium"',
    resume="--resume",
)
