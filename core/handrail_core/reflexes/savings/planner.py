"""Keeps each session's plan, and brings it up to date for each request."""

import contextlib
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import msgspec

from handrail_core import agents, classifier, clock, settings
from handrail_core.hooks import events
from handrail_core.reflexes.savings import (
    cache,
    dispatch,
    effort,
    exposure,
    folding,
    ledger,
    refusals,
    relevance,
    state,
)
from handrail_core.reflexes.savings.state import SWITCHES, Plan, Reflex, State
from handrail_core.reflexes.session import MOST_SESSIONS, Deadline, Recent, Session
from handrail_core.scrub import scrub

if TYPE_CHECKING:
    from handrail_core.settings.model import Reflexes

SAVE_EVERY = 30 * clock.SECOND  # the account; a new plan is saved before it is used
MOST_WANTED = 50


@dataclass
class _Open:
    state: State
    lock: threading.Lock = field(default_factory=threading.Lock)
    task: effort.Task | None = None
    groups: tuple[str, ...] | None = None
    prompt: str = ""
    saved_at: int = 0


def switched_on(agent: str) -> set[Reflex]:
    """Those whose lever the agent has."""
    switches: Reflexes = settings.last_good().reflexes
    chosen = {name for name in SWITCHES if getattr(switches, name)}
    return chosen and chosen & set(agents.connector(agent).capabilities.savings)


class Planner:
    def __init__(self) -> None:
        self.judge = relevance.Judge()
        self._lock = threading.Lock()
        self._known: Recent[tuple[str, str, str | None], _Open] = Recent(MOST_SESSIONS)

    def on_prompt(self, event: events.Prompt, session: Session, deadline: Deadline) -> None:
        if not event.human or not switched_on(event.origin.agent):
            return
        with session.lock:
            judged, prompt = session.judgement, session.task
        with self._opened(event.origin) as one:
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
            with self._opened(event.origin) as one:
                one.saved_at = 0

    def plan(self, request: events.ModelRequest) -> dict[str, Any]:
        """`idle` tells the shim that it need not ask again before the next prompt."""
        with self._opened(request.origin) as one:
            chosen = switched_on(request.origin.agent)
            _watch(one.state, request)
            active = chosen - set(one.state.stood_down)
            for reflex in set(SWITCHES) - active:
                _withdraw(one.state, request, reflex, "it is switched off")
            self._revise(one, request, active)
            wanted = self._wanted(one, request) if "fold_history" in active else []
            plan = msgspec.to_builtins(one.state.plan)
            # Even with every switch off, a stage that shows tools may hold ours, to be hidden.
            is_idle = not chosen and request.parts is not None
        return {"plan": plan, "want": wanted, "idle": is_idle}

    def rejected(self, request: events.ModelRequest, error: str, passed_untouched: bool) -> None:
        """The provider answered a changed request with an error of the caller's making."""
        with self._opened(request.origin) as one:
            blamed: list[Reflex] = []
            if refusals.is_about_effort(error) and one.state.effort:
                refusals.add(request.provider, request.model)
                blamed = ["effort"]
            elif passed_untouched:
                blamed = ["effort", "fold_history", "tool_exposure"]
            elif refusals.is_about_history(error):
                blamed = ["fold_history", "tool_exposure"]
            one.state.plan.unbind &= "fold_history" not in blamed
            for reflex in filter(lambda reflex: _is_in_force(one.state, reflex), blamed):
                _stand_down(one.state, request, reflex, "the provider rejected the request")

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
        with self._opened(origin) as one:
            ledger.note(one.state, origin, "dispatch", detail)
        return reply

    @contextlib.contextmanager
    def _opened(self, origin: events.Origin) -> Iterator[_Open]:
        key = (origin.agent, origin.session, origin.subagent)
        with self._lock:
            one = self._known[key] = self._known.get(key) or _Open(
                state.load(origin) or State(origin.agent, origin.session, scrub(origin.cwd))
            )
        with one.lock:
            before = _promises(one.state)
            yield one
            is_new = before != _promises(one.state)
            has_account = one.state.changes or one.state.effects or one.state.plan != Plan()
            if is_new or (has_account and abs(clock.now() - one.saved_at) > SAVE_EVERY):
                one.saved_at = clock.now()
                with contextlib.suppress(OSError):  # the plan holds until the app stops
                    state.save(origin, one.state)

    def _revise(self, one: _Open, request: events.ModelRequest, active: set[Reflex]) -> None:
        known = one.state
        if request.effort and "effort" in active:
            effort.steer(known, request, request.effort, one.task)
            one.task = None
        if request.tools is not None:
            known.tools, known.system = dict(request.tools), request.system or known.system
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
            "dispatch": -known.tools.get(events.DISPATCH_TOOL, 0),
        }
        ledger.count(known, request, spared)

    def _wanted(self, one: _Open, request: events.ModelRequest) -> list[str]:
        """The texts to come with the next request."""
        if not classifier.can_answer(request.origin.cwd):
            return []
        wanted = folding.unjudged(one.state, request)
        for key in filter(request.texts.__contains__, wanted):
            text = request.texts[key]
            one.state.verdicts[key] = self.judge.submit(text, one.prompt, request.origin.cwd)
        return [key for key in wanted if key not in request.texts][:MOST_WANTED]


def _promises(known: State) -> object:
    """What must be on disk before the shim acts on it."""
    return msgspec.structs.astuple(known.plan), known.changes, len(known.verdicts)


def _watch(known: State, request: events.ModelRequest) -> None:
    is_next = request.parts is not None and ledger.steps(request.parts) == known.sent.steps + 1
    if is_next and request.usage and (reflex := ledger.culprit(known, request.usage)):
        _stand_down(known, request, reflex, "the provider's usage shows it breaking the cache")


def _stand_down(known: State, request: events.ModelRequest, reflex: Reflex, reason: str) -> None:
    _withdraw(known, request, reflex, "it stands down")
    known.stood_down.append(reflex)
    known.suspects, known.misses = [other for other in known.suspects if other != reflex], 0
    ledger.note(known, request.origin, reflex, f"Stood down for this session: {reason}.")


def _is_in_force(known: State, reflex: Reflex) -> bool:
    if reflex == "tool_exposure":
        return exposure.is_trimming(known)
    return bool({"effort": known.effort, "fold_history": known.plan.edits}.get(reflex))


def _withdraw(known: State, request: events.ModelRequest, reflex: Reflex, reason: str) -> None:
    if not _is_in_force(known, reflex):
        return
    if reflex == "effort":
        effort.withdraw(known, request, reason)
    elif reflex == "tool_exposure":
        exposure.restore(known, request, reason)
    else:
        known.plan.edits = {}
        ledger.changed(known, request.origin, reflex, f"Restored the history: {reason}.")
