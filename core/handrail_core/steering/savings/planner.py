"""Brings a conversation's plan up to date for each request."""

from typing import Any

from handrail_core import settings
from handrail_core.base import clock
from handrail_core.contracts import events
from handrail_core.models.checks import NEEDED
from handrail_core.models.classifier import Judgement
from handrail_core.steering.context import Context, Handlers
from handrail_core.steering.savings import (
    cache,
    dispatch,
    effort,
    exposure,
    folding,
    lapses,
    ledger,
    lifetimes,
    reach,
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
        take_prompt(one, judged, prompt, clock.now(), settings.last_good().reflexes.output_cap)


def take_prompt(one: Conversation, judged: Judgement, prompt: str, at: int, caps: bool) -> None:
    if not judged.follow_up:
        one.state.level, one.groups, one.prompt = judged.complexity, judged.tool_groups, prompt
    may_cap = judged.source == "system_one" or (judged.follow_up and one.state.plan.cap > 0)
    sent = one.state.sent
    after_pause = cache.is_cold(one.state, sent.model, at, max(sent.lifetimes or [0]))
    one.task = effort.Task(one.state.level, caps and may_cap, after_pause)


def on_turn_end(event: events.TurnEnd, context: Context) -> None:
    if context.savers:
        with opened(context) as one:
            one.saved_at = 0


def plan(request: events.ModelRequest, context: Context, judge: relevance.Judge) -> dict[str, Any]:
    """`idle` tells the shim that it need not ask again before the next prompt.

    `whole` tells it to have the agent send its whole history, where it can choose.
    """
    agent = request.origin.agent
    if request.parts is not None and request.sealed != "held":
        reach.note(agent, request.sealed != "unseen")
    with opened(context) as one:
        has_model = folding.NAME in context.savers and context.can_check(NEEDED)
        active = revise(one, request, context.savers, has_model)
        is_judged = folding.NAME in active and has_model
        wanted = _wanted(one, request, context.project(), judge) if is_judged else []
        # Even with every switch off, a stage that shows tools may hold ours, to be hidden.
        is_idle = not context.savers and request.parts is not None
        needs_whole = bool(active & reach.IN_THE_BODY) and reach.sees_requests(agent)
        asked = {"want": wanted, "idle": is_idle, "whole": needs_whole}
        return lapses.finished(one.state.plan) | asked


def revise(
    one: Conversation, request: events.ModelRequest, savers: set[str], has_model: bool
) -> set[str]:
    """Gives those of the savers that have not stood down. The replay calls this too."""
    retreat.watch_cache(one.state, request)
    active = savers - set(one.state.stood_down)
    retreat.keep_only(one.state, request, active)
    _revise(one, request, active, has_model)
    return active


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
    effort.note_cap(known, request)
    if ledger.steps(request.parts) == known.sent.steps and not known.broke:
        return  # the same request again
    if lifetimes.NAME in active:
        lifetimes.choose(known, request)
        lifetimes.count(known, request)
        request = lifetimes.as_sent(known, request)
    if folding.NAME in active:
        folding.fold(known, request, has_model)
    folded = 0 if request.sealed else folding.spared(request.parts or (), known.plan.edits)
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
