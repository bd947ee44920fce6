"""A tool by which the agent has its line of thinking checked against the task."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial

from handrail_core.contracts import events
from handrail_core.contracts.reflexes import CONFIDENCE
from handrail_core.models import classifier
from handrail_core.models.checks import SOUND, Verdict
from handrail_core.sessions.session import Session, Sessions
from handrail_core.steering.context import Context, Handlers
from handrail_core.steering.later import Note
from handrail_core.steering.task import Task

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

_SOUND = classifier.Noul(SOUND.question)
_RESTART = "read the task again, and look for another approach."
_NOT_CHECKED = "NOT CHECKED: {}. Go on by your own judgement."


@dataclass
class _Checks:
    suggested: bool = False
    restarts: int = 0


def handlers() -> Handlers:
    return {events.Prompt: on_prompt, events.Compaction: on_compaction}


def is_offered(context: Context) -> bool:
    return CONFIDENCE in context.switched_on and context.can_check(SOUND)


def on_prompt(event: events.Prompt, context: Context) -> str | None:
    """Notes stay in the history, so one for a conversation is enough."""
    if not event.human:
        return None
    with context.session.state(Task) as task, context.session.state(_Checks) as checks:
        if not task.judgement.follow_up:
            checks.restarts = 0
        is_due = not checks.suggested and task.level in ("medium", "high")
        if not (is_due and context.can_check(SOUND)):
            return None
        checks.suggested = True
    name = context.agent.tool_prefix + NAME
    context.fired(CONFIDENCE, "Suggested the tool.")
    return f"Handrail: If you have the tool {name}, check your plan with it."


def on_compaction(event: events.Compaction, context: Context) -> None:
    with context.session.state(_Checks) as checks:
        checks.suggested = False


def caller(sessions: Sessions, origin: events.Origin, hints: Collection[object]) -> Session:
    """An MCP server is not told its session in any standard way.

    The id may be among the `hints`, which go stale when a conversation is cleared; otherwise it is
    the latest in the folder.
    """
    own = [one for one in sessions if one.origin.agent == origin.agent and _is_working(one)]
    named = [one for one in own if one.origin.session in (origin.session or None, *hints)]
    here = [one for one in own if one.origin.cwd == origin.cwd and not origin.session]
    return (named or here or [Session(origin)])[-1]


def check(arguments: Mapping[str, object], context: Context) -> str:
    thought = arguments.get("thought")
    if not isinstance(thought, str) or not thought.strip():
        return "NOT CHECKED: give your reasoning as the text argument `thought`."
    if CONFIDENCE not in context.switched_on:
        return _NOT_CHECKED.format("the user has switched this tool off")
    verdict = _verdict(thought, context)
    context.fired(CONFIDENCE, verdict)
    return verdict


def _is_working(session: Session) -> bool:
    with session.state(Task) as task:
        return task.is_working


def _verdict(thought: str, context: Context) -> str:
    with context.session.state(Task) as task:
        state = {"task": task.text, "thought": thought}
    if not state["task"]:
        return _NOT_CHECKED.format("Handrail has not seen this task's prompt")
    if not (answer := context.ask(state, SOUND.name, _SOUND)):
        if context.check_later(SOUND, state, partial(_doubt, context, context.same_prompt())):
            return "CHECKING: go on. If the check finds a fault, a later tool result will say so."
        return _NOT_CHECKED.format("no model answered")
    score = f"confidence {answer.value:.2f}"
    if answer.value >= SOUND_FROM:
        return f"CONTINUE ({score})."
    if _may_restart(context):
        return f"RESTART ({score}): {_RESTART}"
    return f"CONTINUE ({score}): no restarts are left. Go on, and tell the user what you doubt."


def _doubt(context: Context, is_current: Callable[[], bool], verdict: Verdict) -> Note | None:
    if verdict.is_yes or not (is_current() and _may_restart(context)):
        return None
    said = f"RESTART: {_RESTART} The model that checked your plan says: {verdict.reason}"
    context.fired(CONFIDENCE, said)
    return Note(f"Handrail: {said}", is_current)


def _may_restart(context: Context) -> bool:
    with context.session.state(_Checks) as checks:
        checks.restarts += 1
        return checks.restarts <= MOST_RESTARTS
