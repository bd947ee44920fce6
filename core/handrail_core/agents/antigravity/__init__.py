from handrail_core.contracts.agent import Agent
from handrail_core.contracts.tools import Tools

_TOOLS = Tools(
    writing=(
        "run_command send_command_input write_file edit_file write_to_file replace_file_content"
        " multi_replace_file_content"
    ),
    harmless=(
        "view_file read_file list_dir find_by_name grep_search read_terminal search_web"
        " read_url_content invoke_subagent send_message"
    ),
)

AGENT = Agent(
    "antigravity",
    "Antigravity",
    "agy",
    lambda home, env: home / ".gemini" / "antigravity-cli",
    _TOOLS,
    verified=False,
    project_skills=(".agents/skills",),
    instruction_files=("GEMINI.md", "AGENTS.md"),
    resume="--conversation",
)
