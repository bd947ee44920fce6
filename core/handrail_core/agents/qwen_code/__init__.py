from pathlib import Path

from handrail_core.contracts.agent import Agent
from handrail_core.contracts.tools import Tools

_TOOLS = Tools(
    writing=(
        "run_shell_command monitor write_file edit notebook_edit enter_worktree exit_worktree"
        " tool_call task_stop cron_create cron_delete artifact record_artifact"
    ),
    harmless=(
        "read_file grep_search glob list_directory zoom_image display_image read_mcp_resource"
        " tool_search skill web_fetch web_search todo_write task_create task_update task_list"
        " enter_plan_mode exit_plan_mode get_goal update_goal propose_goal cron_list loop_wakeup"
        " get_context_remaining prune_tool_result report_findings agent list_agents send_message"
    ),
    questions="ask_user_question",
)

AGENT = Agent(
    "qwen-code",
    "Qwen Code",
    "qwen",
    lambda home, env: Path(env.get("QWEN_HOME") or home / ".qwen").expanduser(),
    _TOOLS,
    project_skills=(".qwen/skills", ".agents/skills"),
    home_skills=(".agents/skills",),
    tool_prefix="mcp__handrail__",
    instruction_files=("QWEN.md", "AGENTS.md"),
    resume="--resume",
)
