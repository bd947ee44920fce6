import sys
from collections.abc import Mapping
from pathlib import Path

from handrail_core.contracts.agent import Agent
from handrail_core.contracts.tools import Tools

_TOOLS = Tools(
    writing=(
        "terminal process execute_code write_file patch skill_manage memory cronjob"
        " browser_navigate browser_back browser_click browser_press browser_type browser_console"
    ),
    harmless=(
        "read_file search_files read_terminal session_search tool_search skill_view skills_list"
        " web_search web_extract vision_analyze browser_scroll browser_snapshot browser_vision"
        " browser_get_images todo delegate_task"
    ),
    questions="clarify",
)


def _folder(home: Path, env: Mapping[str, str]) -> Path:
    if moved := env.get("HERMES_HOME"):
        return Path(moved)
    if sys.platform == "win32":
        return Path(env.get("LOCALAPPDATA") or home / "AppData" / "Local", "hermes")
    return home / ".hermes"


AGENT = Agent("hermes", "Hermes", "hermes", _folder, _TOOLS, resume="--resume")
