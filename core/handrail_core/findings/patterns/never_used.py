"""Skills and MCP servers that every session is told about and none calls."""

from collections import defaultdict
from collections.abc import Iterator

from handrail_core.base.clock import DAY
from handrail_core.base.wording import counted
from handrail_core.findings.patterns.history import History, Thread
from handrail_core.findings.patterns.pattern import Case, Pattern, Period, Summary
from handrail_core.privacy.scrub import clip

FEWEST_SESSIONS = 10
SPAN = 14 * DAY

_KINDS = {"skill_listed": "skill", "mcp_listed": "MCP server"}


def find(history: History) -> Iterator[Case]:
    listed: dict[tuple[str, str, str], dict[int, tuple[int, Thread]]] = defaultdict(dict)
    for thread in history.threads:
        for mark in thread.marks if thread.is_users else ():
            if mark.kind in _KINDS and history.end - mark.at <= SPAN:
                what = (thread.session.agent, _KINDS[mark.kind], mark.name)
                listed[what][thread.session.id] = (mark.at, thread)
    used = _used(history) if listed else set()
    for (agent, kind, name), sessions in listed.items():
        if len(sessions) >= FEWEST_SESSIONS and _short(name) not in used:
            at, thread = max(sessions.values(), key=lambda listing: listing[0])
            detail = f"Listed in {len(sessions)} sessions, this one last, and never called"
            yield Case(f"{agent} {kind}", thread, None, at, detail, subject=name)


def _used(history: History) -> set[str]:
    """By anyone: a skill that only a subagent or a script uses is still needed."""
    tools = {call.name for thread in history.threads for call in thread.calls}
    marks = (mark for thread in history.threads for mark in thread.marks)
    skills = {mark.name for mark in marks if mark.kind == "skill_used"}
    servers = {name.split("__")[1] for name in tools if name.startswith("mcp__")}
    return set(map(_short, skills | servers))


def _short(name: str) -> str:
    """A plugin's skill is called with or without its prefix."""
    return name.rpartition(":")[2].casefold()


def _logs_listings(thread: Thread, history: History) -> bool:
    return thread.session.agent in history.listing


def summarize(cases: list[Case], period: Period) -> Summary:
    kind = cases[0].group.partition(" ")[2]
    names = ", ".join(sorted(case.subject for case in cases))
    return Summary(
        f"{counted(len(cases), kind)} never called, though listed in {FEWEST_SESSIONS} or more "
        f"sessions in 14 days: {clip(names, 100)}.",
        "Turn off those that you added and do not need.",
        f"Show me how to turn off each {kind} here that I installed myself: {names}",
        is_instruction=False,
    )


PATTERN = Pattern(
    "Loaded, never used",
    "A skill or MCP server is listed in ten or more sessions of the last 14 days, and was never "
    "called.",
    "No price: the logs do not show how much of the context it takes.",
    find,
    summarize,
    label=None,
    can_assess=_logs_listings,
    needs="a list of the skills or MCP servers loaded",
)
