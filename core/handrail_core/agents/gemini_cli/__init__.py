from pathlib import Path

from handrail_core.contracts.agent import Agent
from handrail_core.contracts.tools import Tools

_TOOLS = Tools(
    writing="run_shell_command write_file replace",
    harmless=(
        "read_file read_many_files glob grep_search list_directory list_mcp_resources"
        " read_mcp_resource get_internal_docs list_background_processes read_background_output"
        " activate_skill web_fetch google_web_search write_todos update_topic enter_plan_mode"
        " exit_plan_mode invoke_agent complete_task"
    ),
    questions="ask_user",
)


def _has_run(folder: Path) -> bool:
    """Antigravity keeps its files there too."""
    if any(folder.glob("antigravity*")):
        return any((folder / name).exists() for name in ("settings.json", "tmp", "extensions"))
    return folder.is_dir()


AGENT = Agent(
    "gemini-cli",
    "Gemini CLI",
    "gemini",
    lambda home, env: Path(env.get("GEMINI_CLI_HOME") or home, ".gemini"),
    _TOOLS,
    _has_run,
    project_skills=(".gemini/skills", ".agents/skills"),
    home_skills=(".agents/skills",),
    own_instructions="GEMINI.md",
    tool_prefix="mcp_handrail_",
    instruction_files=("GEMINI.md",),
    resume="--resume",
)
