"""A tool by which the agent has its line of thinking checked against the task."""

from handrail_core import agents, settings
from handrail_core.contracts import events
from handrail_core.models import classifier
from handrail_core.sessions import visited
from handrail_core.sessions.session import Deadline, Session
from handrail_core.steering import record

MOST_RESTARTS = 2  # for one prompt
SOUND_FROM = 0.5

NAME = "systemone_check_confidence"
TOOL = {
    "name": NAME,
    "description": "Checks your plan or conclusion against the user's task.",
    "parameters": {
        "type": "object",
        "properties": {"thought": {"type": "string"}},
        "required": ["thought"],
    },
}

_SOUND = classifier.Noul("Is `thought` a sound and direct way to carry out `task`?")
_NOT_CHECKED = "NOT CHECKED: {}. Go on by your own judgement."


def is_offered(project: str) -> bool:
    return settings.last_good().reflexes.confidence and classifier.can_answer(project)


def on_prompt(event: events.Prompt, session: Session, deadline: Deadline) -> str | None:
    """Notes stay in the history, so one for a conversation is enough."""
    if not event.human or not is_offered(visited.project(event.origin)):
        return None
    with session.lock:
        if session.confidence_suggested or session.level not in ("medium", "high"):
            return None
        session.confidence_suggested = True
    name = agents.get(event.origin.agent).tool_prefix + NAME
    record.add("confidence", event.origin, "Suggested the tool.")
    return f"Handrail: If you have the tool {name}, check your plan with it."


def check(session: Session, arguments: object, deadline: Deadline) -> str:
    thought = arguments.get("thought") if isinstance(arguments, dict) else None
    if not isinstance(thought, str) or not thought.strip():
        return "NOT CHECKED: give your reasoning as the text argument `thought`."
    if not settings.last_good().reflexes.confidence:
        return _NOT_CHECKED.format("the user has switched this tool off")
    verdict = _verdict(session, thought, deadline)
    record.add("confidence", session.origin, verdict)
    return verdict


def _verdict(session: Session, thought: str, deadline: Deadline) -> str:
    with session.lock:
        task = session.task
    if not task:
        return _NOT_CHECKED.format("Handrail has not seen this task's prompt")
    answer = classifier.ask(
        {"task": task, "thought": thought},
        {"sound": _SOUND},
        project=visited.project(session.origin),
        seconds=deadline.left(),
    )["sound"]
    if not answer:
        return _NOT_CHECKED.format("no System One model answered")
    score = f"confidence {answer.value:.2f}"
    if answer.value >= SOUND_FROM:
        return f"CONTINUE ({score})."
    with session.lock:
        session.restarts += 1
        if session.restarts <= MOST_RESTARTS:
            return f"RESTART ({score}): read the task again, and look for another approach."
    return f"CONTINUE ({score}): no restarts are left. Go on, and tell the user what you doubt."
