from pathlib import Path

from handrail_core.contracts.agent import Agent
from handrail_core.contracts.tools import Tools

_TOOLS = Tools(
    writing="Bash apply_patch exec exec_command write_stdin wait",
    harmless=(
        "view_image web_search tool_search list_mcp_resources list_mcp_resource_templates"
        " read_mcp_resource update_plan clock__curr_time sleep request_user_input_async"
        " send_message_to_user_async spawn_agent wait_agent list_agents list_agent_models"
        " followup_task interrupt_agent send_message"
    ),
    questions="request_user_input",
)

AGENT = Agent(
    "codex",
    "Codex",
    "codex",
    lambda home, env: Path(env.get("CODEX_HOME") or home / ".codex"),
    _TOOLS,
    project_skills=(".agents/skills", ".codex/skills"),
    home_skills=(".agents/skills",),
    tool_prefix="mcp__handrail__",
    instruction_files=("AGENTS.md", "AGENTS.override.md"),
    effort_setting='model_reasoning_effort = "medium"',
    resume="resume",
)
