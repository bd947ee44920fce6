"""Names the skills that fit a conversation's first prompt, and points to an unread AGENTS.md."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from handrail_core import agents
from handrail_core.contracts import events
from handrail_core.models import classifier
from handrail_core.sessions.session import Session
from handrail_core.steering import record


def available(event: events.Event) -> list[classifier.Skill]:
    """The project's skills, then the user's, from where this agent looks for them."""
    agent, home = agents.get(event.origin.agent), Path.home()
    return classifier.read_skills(
        *(
            folder / name
            for folder in _up_to_root(event.origin.cwd)
            for name in agent.project_skills
        ),
        agent.folder(home, event.env) / "skills",
        *(home / name for name in agent.home_skills),
    )


def suggestion(
    event: events.Prompt,
    session: Session,
    offered: Sequence[classifier.Skill],
    judgement: classifier.Judgement,
) -> str | None:
    if offered and judgement.skills is None:
        return None  # unanswered, so the next prompt is judged too
    with session.lock:
        session.skills_settled = True
    by_name = {skill.name: skill for skill in offered}
    if any(_is_invoked(name, event.text) for name in by_name):
        return None
    fitting = [by_name[name] for name in judgement.skills or () if name in by_name]
    if not fitting:
        return None
    record.add("skills", event.origin, f"Suggested {', '.join(one.name for one in fitting)}.")
    listed = "; ".join(f"{skill.name} ({skill.path})" for skill in fitting)
    return f"Handrail: these skills may fit this task. Load one first if it does: {listed}"


def docs_pointer(event: events.Prompt) -> str | None:
    other = agents.get(event.origin.agent).own_instructions
    if not other:
        return None
    for folder in _up_to_root(event.origin.cwd):
        docs, own = folder / "AGENTS.md", folder / other
        if os.path.isfile(docs) and os.path.isfile(own) and not _leads_to(own, docs):
            record.add("skills", event.origin, "Pointed to AGENTS.md.")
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
