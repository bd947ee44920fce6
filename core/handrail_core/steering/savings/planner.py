"""Brings a conversation's plan up to date for each request."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import msgspec

from handrail_core import agents, settings
from handrail_core.contracts import events
from handrail_core.models import classifier
from handrail_core.sessions import visited
from handrail_core.sessions.session import Deadline, Session
from handrail_core.steering.savings import (
    cache,
    dispatch,
    effort,
    exposure,
    folding,
    ledger,
    relevance,
    retreat,
)
from handrail_core.steering.savings.conversations import Conversation, Conversations
from handrail_core.steering.savings.state import SWITCHES, Reflex

if TYPE_CHECKING:
    from handrail_core.settings.model import Reflexes

MOST_WANTED = 50


def switched_on(agent: str) -> set[Reflex]:
    """Those whose lever the agent has."""
    switches: Reflexes = settings.last_good().reflexes
    chosen = {name for name in SWITCHES if getattr(switches, name)}
    return chosen and chosen & set(agents.connector(agent).capabilities.savings)


class Planner:
    def __init__(self) -> None:
        self.judge = relevance.Judge()
        self._conversations = Conversations()

    def on_prompt(self, event: events.Prompt, session: Session, deadline: Deadline) -> None:
        if not event.human or not switched_on(event.origin.agent):
            return
        with session.lock:
            judged, prompt = session.judgement, session.task
        with self._conversations.opened(event.origin) as one:
            if not judged.follow_up:
                one.state.level, one.groups, one.prompt = (
                    judged.complexity,
                    judged.tool_groups,
                    prompt,
                )
            may_cap = judged.source == "system_one" or (judged.follow_up and one.state.plan.cap > 0)
            after_pause = cache.is_cold(one.state, one.state.sent.model)
            one.task = effort.Task(one.state.level, may_cap, after_pause)

    def on_turn_end(self, event: events.TurnEnd, session: Session, deadline: Deadline) -> None:
        if switched_on(event.origin.agent):
            with self._conversations.opened(event.origin) as one:
                one.saved_at = 0

    def plan(self, request: events.ModelRequest) -> dict[str, Any]:
        """`idle` tells the shim that it need not ask again before the next prompt."""
        with self._conversations.opened(request.origin) as one:
            chosen = switched_on(request.origin.agent)
            retreat.watch_cache(one.state, request)
            active = chosen - set(one.state.stood_down)
            for reflex in set(SWITCHES) - active:
                retreat.withdraw(one.state, request, reflex, "it is switched off")
            self._revise(one, request, active)
            wanted = self._wanted(one, request) if "fold_history" in active else []
            plan = msgspec.to_builtins(one.state.plan)
            # Even with every switch off, a stage that shows tools may hold ours, to be hidden.
            is_idle = not chosen and request.parts is not None
        return {"plan": plan, "want": wanted, "idle": is_idle}

    def rejected(self, request: events.ModelRequest, error: str, passed_untouched: bool) -> None:
        """The provider answered a changed request with an error of the caller's making."""
        with self._conversations.opened(request.origin) as one:
            retreat.after_refusal(one.state, request, error, passed_untouched)

    def run(
        self, origin: events.Origin, arguments: Mapping[str, Any], pool: list[dispatch.Tool]
    ) -> dict[str, Any]:
        """Answers a call of `reflex_run`: with the call for the shim to make, or with a text."""
        if "dispatch" not in switched_on(origin.agent):
            return {"text": "Nothing was run: the user has switched this tool off."}
        reply: dict[str, Any]
        try:
            name, given = dispatch.pick(origin, arguments, pool, Deadline.from_now())
            reply, detail = {"run": {"name": name, "arguments": given}}, f"Picked {name}."
        except dispatch.NotRun as reason:
            detail = f"Nothing was run: {reason}"
            reply = {"text": detail}
        with self._conversations.opened(origin) as one:
            ledger.note(one.state, origin, "dispatch", detail)
        return reply

    def _revise(self, one: Conversation, request: events.ModelRequest, active: set[Reflex]) -> None:
        known = one.state
        if request.was_cut:
            effort.lift_cap(known, request)
        if request.effort and "effort" in active:
            effort.steer(known, request, request.effort, one.task)
            one.task = None
        if request.tools is not None:
            exposure.take_stock(known, request)
            if not known.tools_settled and (active or events.REVEAL_TOOL in request.tools):
                exposure.choose(known, request, one.groups if "tool_exposure" in active else None)
        if known.sent.model not in ("", request.model):
            exposure.restore(known, request, "the model changed")
        if request.parts is None or not (active or known.changes):
            return
        exposure.follow(known, request)
        if ledger.steps(request.parts) == known.sent.steps and not known.broke:
            return  # the same request again
        if "fold_history" in active:
            folding.fold(known, request)
        spared: dict[Reflex, int] = {
            "fold_history": folding.spared(request.parts, known.plan.edits),
            "tool_exposure": exposure.spared(known),
            "dispatch": -exposure.shown(known, events.DISPATCH_TOOL),
        }
        ledger.count(known, request, spared)

    def _wanted(self, one: Conversation, request: events.ModelRequest) -> list[str]:
        """The texts to come with the next request."""
        if not classifier.can_answer(project := visited.project(request.origin)):
            return []
        wanted = folding.unjudged(one.state, request)
        for key in filter(request.texts.__contains__, wanted):
            text = request.texts[key]
            one.state.verdicts[key] = self.judge.submit(text, one.prompt, project)
        return [key for key in wanted if key not in request.texts][:MOST_WANTED]
