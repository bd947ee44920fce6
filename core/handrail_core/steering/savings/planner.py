"""Brings a conversation's plan up to date for each request."""

from typing import Any

from handrail_core.contracts import events
from handrail_core.models.checks import NEEDED
from handrail_core.steering.context import Context, Handlers
from handrail_core.steering.savings import (
    cache,
    dispatch,
    effort,
    exposure,
    folding,
    lapses,
    ledger,
    relevance,
    retreat,
)
from handrail_core.steering.savings.conversations import Conversation, opened
from handrail_core.steering.task import Task

MOST_WANTED = 50


def handlers() -> Handlers:
    return {events.Prompt: on_prompt, events.TurnEnd: on_turn_end}


def on_prompt(event: events.Prompt, context: Context) -> None:
    if not event.human or not context.savers:
        return
    with context.session.state(Task) as task:
        judged, prompt = task.judgement, task.text
    with opened(context) as one:
        if not judged.follow_up:
            one.state.level, one.groups, one.prompt = judged.complexity, judged.tool_groups, prompt
        may_cap = judged.source == "system_one" or (judged.follow_up and one.state.plan.cap > 0)
        after_pause = cache.is_cold(one.state, one.state.sent.model)
        one.task = effort.Task(one.state.level, may_cap, after_pause)


def on_turn_end(event: events.TurnEnd, context: Context) -> None:
    if context.savers:
        with opened(context) as one:
            one.saved_at = 0


def plan(request: events.ModelRequest, context: Context, judge: relevance.Judge) -> dict[str, Any]:
    """`idle` tells the shim that it need not ask again before the next prompt."""
    with opened(context) as one:
        retreat.watch_cache(one.state, request)
        active = context.savers - set(one.state.stood_down)
        retreat.keep_only(one.state, request, active)
        has_model = folding.NAME in active and context.can_check(NEEDED)
        _revise(one, request, active, has_model)
        wanted = _wanted(one, request, context.project(), judge) if has_model else []
        # Even with every switch off, a stage that shows tools may hold ours, to be hidden.
        is_idle = not context.savers and request.parts is not None
        return lapses.finished(one.state.plan) | {"want": wanted, "idle": is_idle}


def rejected(
    request: events.ModelRequest, context: Context, error: str, passed_untouched: bool
) -> None:
    """The provider answered a changed request with an error of the caller's making."""
    with opened(context) as one:
        retreat.after_refusal(one.state, request, error, passed_untouched)


def _revise(
    one: Conversation, request: events.ModelRequest, active: set[str], has_model: bool
) -> None:
    known = one.state
    if request.was_cut:
        effort.lift_cap(known)
    if request.effort and effort.NAME in active:
        effort.steer(known, request, request.effort, one.task)
        one.task = None
    if request.tools is not None:
        exposure.take_stock(known, request)
        if not known.tools_settled and (active or events.REVEAL_TOOL in request.tools):
            exposure.choose(known, request, one.groups if exposure.NAME in active else None)
    if known.sent.model not in ("", request.model):
        exposure.withdraw(known, request, "the model changed")
    if request.parts is None or not (active or known.changes):
        return
    exposure.follow(known, request)
    if ledger.steps(request.parts) == known.sent.steps and not known.broke:
        return  # the same request again
    if folding.NAME in active:
        folding.fold(known, request, has_model)
    folded = folding.spared(request.parts, known.plan.edits)
    spared = {
        folding.NAME: folded,
        exposure.NAME: exposure.spared(known),
        dispatch.NAME: -exposure.shown(known, events.DISPATCH_TOOL),
    }
    ledger.count(known, request, spared, folded)


def _wanted(
    one: Conversation, request: events.ModelRequest, project: str, judge: relevance.Judge
) -> list[str]:
    """The texts to come with the next request."""
    wanted = folding.unjudged(one.state, request)
    for key in filter(request.texts.__contains__, wanted):
        one.state.verdicts[key] = judge.submit(request.texts[key], one.prompt, project)
    return [key for key in wanted if key not in request.texts][:MOST_WANTED]
