from pathlib import Path

from handrail_core.contracts.agent import Agent
from handrail_core.contracts.tools import Tools

_TOOLS = Tools(
    writing=(
        "Bash Monitor PowerShell Write Edit MultiEdit NotebookEdit EnterWorktree ExitWorktree"
        " Skill Workflow TaskStop CronCreate CronDelete"
    ),
    harmless=(
        "Read Grep Glob LS LSP ToolSearch DeferredToolPlaceholder ListMcpResourcesTool"
        " ReadMcpResourceTool McpTaskCheck WebFetch WebSearch TodoWrite TaskCreate TaskUpdate"
        " TaskGet TaskList EnterPlanMode ExitPlanMode CronList ScheduleWakeup ReportFindings Agent"
        " Task ListAgents SendMessage"
    ),
    questions="AskUserQuestion",
)


def _plugin_skills(own: Path, project: list[Path]) -> dict[str, list[Path]]:
    from handrail_core.agents.claude_code import plugins  # every hook loads this package

    return plugins.skill_folders(own, project)


AGENT = Agent(
    "claude-code",
    "Claude Code",
    "claude",
    lambda home, env: Path(env.get("CLAUDE_CONFIG_DIR") or home / ".claude"),
    _TOOLS,
    project_skills=(".claude/skills",),
    plugin_skills=_plugin_skills,
    own_instructions="CLAUDE.md",
    tool_prefix="mcp__plugin_handrail_handrail__",
    instruction_files=(
        "CLAUDE.md",
        "CLAUDE.local.md",
        ".claude/CLAUDE.md",
        ".claude/rules/*.md",
        "rules/*.md",
    ),
    effort_setting="/effort medium",
    resume="--resume",
)
