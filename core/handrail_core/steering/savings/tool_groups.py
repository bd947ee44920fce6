"""What a tool is for, as far as its name tells."""

import re
from functools import lru_cache

from handrail_core.contracts.events import DISPATCH_TOOL, REVEAL_TOOL
from handrail_core.steering import confidence

OWN = (REVEAL_TOOL, DISPATCH_TOOL, confidence.NAME)

# The tools that any task may need, and those that steer the agent, in every agent's spelling.
_CORE = """
    read read_file grep glob ls find search search_files edit multiedit write write_file patch
    apply_patch bash shell terminal powershell exec exec_command write_stdin process execute
    codemode tool_search toolsearch task subagent agent actor delegate_task skill skill_view
    question ask clarify askuserquestion structuredoutput invalid plan_exit exitplanmode yield
"""
# By the word that a name starts with, or else ends with. The first match wins.
_GROUPS = {
    "web": "web websearch webfetch fetch browse browser http url",
    "shell": "bash shell exec execute eval terminal run command powershell cmd process",
    "edit": "edit write patch multiedit create replace",
    "read": "read grep glob ls list find cat search lookup query",
    "agents": "task subagent delegate skill skills question ask clarify agent actor workflow",
}
_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+")


def is_core(name: str) -> bool:
    return name.lower() in _CORE.split()


@lru_cache(1024)
def writes_files(name: str) -> bool:
    """One of the agent's own, so what it was given can be read from the file again."""
    return is_core(name) and group(name) == "edit"


def is_own(name: str) -> bool:
    return name.endswith(OWN)


@lru_cache(1024)
def group(name: str) -> str:
    words = [word.lower() for word in _WORD.findall(name)]
    ends = {*words[:1], *words[-1:]}
    return next((title for title, signs in _GROUPS.items() if ends & set(signs.split())), "other")
