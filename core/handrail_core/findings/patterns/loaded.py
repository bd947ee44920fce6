"""Skills and MCP servers that the user added, that every session is told of, and none calls."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from handrail_core.base.clock import DAY
from handrail_core.findings.patterns.history import History, Thread
from handrail_core.models.classifier.skills import read_skills

FEWEST_SESSIONS = 10
STILL_LISTED = 14 * DAY

_NAME = re.compile(r"[\w.:-]+")  # no wildcard, and nothing scrubbed
_SKILL_FILE = re.compile(r"([\w.:-]+)[/\\]SKILL\.md")


class Unused(NamedTuple):
    name: str
    kind: str  # skill, plugin skill or MCP server


def never_used(history: History, agent: str, threads: list[Thread]) -> dict[str, Unused]:
    """By name. What is not known to be the user's own is taken to come with the agent."""
    sessions: dict[tuple[str, str], set[int]] = defaultdict(set)
    current = set()
    for thread in threads:
        for mark in thread.marks:
            if mark.kind in ("skill_listed", "mcp_listed"):
                sessions[mark.kind, mark.name].add(thread.session.id)
                if history.end - mark.at <= STILL_LISTED:
                    current.add((mark.kind, mark.name))
    listed = sorted(one for one in current if len(sessions[one]) >= FEWEST_SESSIONS)
    if not listed:
        return {}
    used, levers = _used(history.everything), history.agents.levers(agent)
    needed = {name.partition(":")[0] for _, name in sessions if _short(name) in used}  # plugins
    added = _added_skills(history, agent, {thread.session.project for thread in threads})
    found = {}
    for mark_kind, name in listed:
        if _short(name) in used or "handrail" in name or not _NAME.fullmatch(name):
            continue
        if mark_kind == "mcp_listed":
            if name not in levers.own_servers:
                found[name] = Unused(name, "MCP server")
        elif name in added:
            found[name] = Unused(name, "skill")
        elif ":" in name and name.partition(":")[0] not in needed and levers.hide_skill:
            found[name] = Unused(name, "plugin skill")
    return found


def _used(threads: list[Thread]) -> set[str]:
    """By anyone: a skill that only a subagent or a script uses is still needed."""
    names: set[str] = set()
    for thread in threads:
        names.update(mark.name for mark in thread.marks if mark.kind == "skill_used")
        for call in thread.calls:
            if call.name.startswith("mcp__"):
                names.add(call.name.split("__")[1])
            elif "SKILL.md" in call.subject:
                names.update(_SKILL_FILE.findall(call.subject))
    return set(map(_short, names))


def _short(name: str) -> str:
    """A plugin's skill is called with or without its prefix."""
    return name.rpartition(":")[2].casefold()


def _added_skills(history: History, name: str, projects: Iterable[str]) -> set[str]:
    agent, commands = history.agents.get(name), history.agents.levers(name).commands
    folders = [agent.folder(Path.home(), os.environ) / "skills"]
    folders += [Path.home() / one for one in agent.home_skills]
    folders += [Path(top, one) for top in filter(None, projects) for one in agent.project_skills]
    names = set()
    for skill in read_skills(*folders):
        if ".system" not in Path(skill.path).parts:  # where an agent unpacks its own
            names |= {skill.name, Path(skill.path).parent.name}
    for top in (folder.parent / commands for folder in folders if commands):
        names |= {":".join(one.relative_to(top).with_suffix("").parts) for one in top.rglob("*.md")}
    return names
