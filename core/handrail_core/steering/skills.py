"""Names the skills that fit a conversation's first prompt, and points to an unread AGENTS.md."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from handrail_core.contracts import events
from handrail_core.contracts.agent import Agent
from handrail_core.contracts.reflexes import SKILLS
from handrail_core.models import classifier
from handrail_core.steering.context import Context, Handlers
from handrail_core.steering.task import Task


def handlers() -> Handlers:
    return {events.SessionStart: on_start, events.Prompt: on_prompt}


def on_start(event: events.SessionStart, context: Context) -> None:
    with context.session.state(Task) as task:
        is_wanted = task.wants_skills and not event.origin.subagent
    if is_wanted:
        classifier.warm(available(event, context.agent))


def on_prompt(event: events.Prompt, context: Context) -> str | None:
    if not event.human:
        return None
    with context.session.state(Task) as task:
        offered, chosen, is_first = task.skills, task.judgement.skills, task.prompts == 1
        task.wants_skills = bool(offered) and chosen is None  # unanswered, so ask again
    notes = [
        _suggestion(event, offered, chosen or (), context),
        _docs_pointer(event, context) if is_first else None,
    ]
    return "\n\n".join(filter(None, notes))


def available(event: events.Event, agent: Agent) -> list[classifier.Skill]:
    """The project's skills, the user's, and their plugins', from where this agent finds them."""
    home, project = Path.home(), _up_to_root(event.origin.cwd)
    own = agent.folder(home, event.env)
    found = classifier.read_skills(
        *(folder / name for folder in project for name in agent.project_skills),
        own / "skills",
        *(home / name for name in agent.home_skills),
    )
    plugins = agent.plugin_skills(own, project) if agent.plugin_skills else {}
    return found + [
        skill._replace(name=prefix + skill.name.removeprefix(prefix))
        for prefix, folders in plugins.items()
        for skill in classifier.read_skills(*folders)
    ]


def _suggestion(
    event: events.Prompt,
    offered: Sequence[classifier.Skill],
    chosen: Sequence[str],
    context: Context,
) -> str | None:
    by_name = {skill.name: skill for skill in offered}
    if any(_is_invoked(name, event.text) for name in by_name):
        return None
    fitting = [by_name[name] for name in chosen if name in by_name]
    if not fitting:
        return None
    context.fired(SKILLS, f"Suggested {', '.join(one.name for one in fitting)}.")
    listed = "; ".join(f"{skill.name} ({skill.path})" for skill in fitting)
    return f"Handrail: these skills may fit this task. Load one first if it does: {listed}"


def _docs_pointer(event: events.Prompt, context: Context) -> str | None:
    other = context.agent.own_instructions
    if not other:
        return None
    for folder in _up_to_root(event.origin.cwd):
        docs, own = folder / "AGENTS.md", folder / other
        if os.path.isfile(docs) and os.path.isfile(own) and not _leads_to(own, docs):
            context.fired(SKILLS, "Pointed to AGENTS.md.")
            return f"Handrail: this project has instructions for agents in {docs}. Read them first."
    return None


def _is_invoked(name: str, prompt: str) -> bool:
    return bool(re.search(rf"(?:^/(?:skill:)?|\$|<skill name=\"){re.escape(name)}\b", prompt))


def _leads_to(own: Path, docs: Path) -> bool:
    with own.open("rb") as first, docs.open("rb") as second:
        text = first.read(1 << 18)
        return b"AGENTS.md" in text or text == second.read(1 << 18)


def _up_to_root(cwd: str) -> list[Path]:
    """The folder and those above it in its repository."""
    folders = [Path(cwd), *Path(cwd).parents]
    roots = (at for at, folder in enumerate(folders) if os.path.exists(folder / ".git"))
    return folders[: next(roots, 0) + 1]
