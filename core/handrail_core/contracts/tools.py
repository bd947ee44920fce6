"""The agents' tools that write no file. Any other may, so it needs a checkpoint on each side.

Names are exact, since an MCP server's tool may begin like one of them. Tools that start a subagent
are here because its own calls are seen one by one.
"""

_READING = (
    "Read Grep Glob LS LSP ToolSearch ListMcpResourcesTool ReadMcpResourceTool"
    " read grep glob ls list find ast_grep read_file grep_search list_directory search_files"
    " tool_search view_image zoom_image view_file list_dir find_by_name read_terminal"
    " list_mcp_resources list_mcp_resource_templates read_mcp_resource history session_search"
    " skill skill_search skill_view skills_list"
)
_BROWSING = (
    "WebFetch WebSearch webfetch websearch web_fetch web_search web_extract search_web"
    " read_url_content"
)
_ASKING = "AskUserQuestion ask ask_user ask_user_question request_user_input question clarify"
_PLANNING = (
    "TodoWrite TaskCreate TaskUpdate TaskGet TaskList EnterPlanMode ExitPlanMode"
    " todo todowrite todo_write task_create task_update task_list update_plan enter_plan_mode"
    " exit_plan_mode"
)
_DELEGATING = (
    "Agent Task SendMessage agent task subagent actor yield spawn_agent wait_agent list_agents"
    " send_message delegate_task invoke_subagent"
)

HARMLESS = tuple(f"{_READING} {_BROWSING} {_ASKING} {_PLANNING} {_DELEGATING}".split())
QUESTIONS = tuple(_ASKING.split())  # each waits for the user's answer
