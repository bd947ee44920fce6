"""Judges each prompt that a person writes, in one batch for all the reflexes that want to know."""

from handrail_core.contracts import events
from handrail_core.contracts.reflexes import COMPLEXITY, SKILLS, TOOL_EXPOSURE
from handrail_core.models import classifier
from handrail_core.privacy.scrub import excerpt
from handrail_core.steering import skills
from handrail_core.steering.context import Context, Handlers
from handrail_core.steering.task import Task

LONGEST_TASK = 2000


def handlers() -> Handlers:
    return {events.SessionStart: on_start, events.Prompt: on_prompt, events.TurnEnd: on_turn_end}


def on_start(event: events.SessionStart, context: Context) -> None:
    if event.source in ("resume", "fork", "compact"):
        with context.session.state(Task) as task:
            task.prompts, task.wants_skills = max(task.prompts, 1), False


def on_prompt(event: events.Prompt, context: Context) -> None:
    with context.session.state(Task) as task:
        task.is_working = True
        task.prompts += event.human
        is_first, wants_skills = task.prompts == 1, task.wants_skills
    if not event.human:
        return
    wants_skills &= SKILLS in context.switched_on
    offered = skills.available(event, context.agent) if wants_skills else []
    judgement = classifier.Judgement(follow_up=classifier.is_follow_up(event.text))
    if COMPLEXITY in context.switched_on or offered or context.savers:
        judgement = classifier.judge(
            event.text,
            offered,
            project=context.project(),
            tools=is_first and TOOL_EXPOSURE.name in context.savers,
            seconds=context.seconds_left(),
        )
    with context.session.state(Task) as task:
        task.judgement, task.skills = judgement, offered
        if not judgement.follow_up:
            task.text, task.level = excerpt(event.text, LONGEST_TASK), None


def on_turn_end(event: events.TurnEnd, context: Context) -> None:
    with context.session.state(Task) as task:
        task.is_working = False
