"""Judges each prompt that a person writes: its level, and in the same batch the skills that fit."""

from handrail_core import settings
from handrail_core.contracts import events
from handrail_core.models import classifier
from handrail_core.privacy.scrub import excerpt
from handrail_core.sessions import visited
from handrail_core.sessions.session import LONGEST_TASK, Deadline, Session
from handrail_core.steering import record, skills
from handrail_core.steering.savings import planner

_JUDGES = {"system_one": "the System One model", "builtin": "the built-in default"}


def on_start(event: events.SessionStart, session: Session, deadline: Deadline) -> None:
    if event.source in ("resume", "fork", "compact"):
        with session.lock:
            session.has_begun = session.skills_settled = True
    elif not event.origin.subagent and settings.last_good().reflexes.skills:
        classifier.warm(skills.available(event))


def on_prompt(event: events.Prompt, session: Session, deadline: Deadline) -> str | None:
    if not event.human:
        return None
    switches = settings.last_good().reflexes
    with session.lock:
        first, session.has_begun = not session.has_begun, True
        unsettled = switches.skills and not session.skills_settled
    offered = skills.available(event) if unsettled else []
    judgement = classifier.Judgement(follow_up=classifier.is_follow_up(event.text))
    savings = planner.switched_on(event.origin.agent)
    tools = first and "tool_exposure" in savings
    if switches.complexity or offered or savings:
        judgement = classifier.judge(
            event.text,
            offered,
            project=visited.project(event.origin),
            tools=tools,
            seconds=deadline.left(),
        )
    with session.lock:
        session.judgement = judgement
    if not judgement.follow_up:
        _begin_task(event, session, judgement if switches.complexity else classifier.Judgement())
    notes = [
        skills.suggestion(event, session, offered, judgement) if unsettled else None,
        skills.docs_pointer(event) if first and switches.skills else None,
    ]
    return "\n\n".join(filter(None, notes))


def _begin_task(event: events.Prompt, session: Session, judgement: classifier.Judgement) -> None:
    task = excerpt(event.text, LONGEST_TASK)
    with session.lock:
        session.task, session.level, session.restarts = task, judgement.complexity, 0
    if level := judgement.complexity:
        judge = _JUDGES.get(judgement.source, "a rule")
        record.add("complexity", event.origin, f"{level.capitalize()}, by {judge}.")
