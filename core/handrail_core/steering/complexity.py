"""Gives a new task the level that its prompt was judged to have."""

from handrail_core.contracts import events
from handrail_core.contracts.reflexes import COMPLEXITY
from handrail_core.steering.context import Context, Handlers
from handrail_core.steering.task import Task

_JUDGES = {"system_one": "the System One model", "builtin": "the built-in model"}


def handlers() -> Handlers:
    return {events.Prompt: on_prompt}


def on_prompt(event: events.Prompt, context: Context) -> None:
    with context.session.state(Task) as task:
        judged = task.judgement
        if not event.human or judged.follow_up or not judged.complexity:
            return
        task.level = judged.complexity
    judge = _JUDGES.get(judged.source, "a rule")
    context.fired(COMPLEXITY, f"{judged.complexity.capitalize()}, by {judge}.")
