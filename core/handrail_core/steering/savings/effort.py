"""Sets effort and the output cap from the task's complexity, without forfeiting a warm cache."""

from typing import NamedTuple

from handrail_core.contracts.events import Effort, ModelRequest
from handrail_core.contracts.reflexes import EFFORT
from handrail_core.models.classifier.questions import LEVELS, Level
from handrail_core.steering.savings import allowance, dialects, ledger, refusals
from handrail_core.steering.savings.state import State

NAME = EFFORT.name
CAPS = {"low": 8_192, "medium": 65_536, "high": 131_072}
_RANKS: dict[str, int] = {level: rank for rank, level in enumerate(LEVELS)}


class Task(NamedTuple):
    """A prompt whose effort is still to be set."""

    level: Level | None
    may_cap: bool
    after_pause: bool  # long enough for the cache to have expired


def steer(state: State, request: ModelRequest, lever: Effort, task: Task | None) -> None:
    if lever.chosen or dialects.is_chosen(lever.body):
        withdraw(state, request, "you chose the effort")
        return
    is_other_model = state.effort_model not in ("", request.model)
    if not (task or is_other_model) or request.origin.subagent:
        return
    task = task or Task(state.level, may_cap=bool(state.plan.cap), after_pause=False)
    is_free = not request.begun or is_other_model or task.after_pause or lever.keeps_cache
    level = task.level if is_free else _on_warm_cache(state, request, task.level, lever.default)
    own = level if level in lever.levels else None
    fields = (
        dialects.fields(request.model, lever.route, lever.url, level) if level and not own else {}
    )
    is_refused = dialects.refuses_effort(request.model, lever.route, lever.url)
    if not (own or fields) or is_refused or refusals.has(request.provider, request.model):
        level, own, fields = None, None, {}
    plan, state.effort_model = state.plan, request.model
    is_same = (plan.effort or lever.default, plan.fields) == (own or lever.default, fields)
    may_cap = task.may_cap and not state.was_cut
    cap = CAPS[level] if level and may_cap and CAPS[level] < lever.cap else 0
    if level != state.effort:
        report = ledger.note if is_same or (is_free and request.begun) else ledger.changed
        report(state, NAME, _described(level, is_free))
    state.effort, plan.effort, plan.fields, plan.cap = level, own, fields, cap


def note_cap(state: State, request: ModelRequest) -> None:
    """Only once a request shows that the shim can set it."""
    if request.sealed == "unseen":
        state.plan.cap = 0
    if state.plan.cap not in (0, state.cap_noted):
        ledger.note(state, NAME, f"Capped output at {state.plan.cap:,} tokens.")
    state.cap_noted = state.plan.cap


def lift_cap(state: State) -> None:
    """For the rest of the conversation. The cache does not depend on it."""
    if state.plan.cap:
        ledger.note(state, NAME, "Lifted the output cap: a reply ran into it.")
    state.was_cut, state.plan.cap = True, 0


def is_in_force(state: State) -> bool:
    return bool(state.effort)


def withdraw(state: State, request: ModelRequest, reason: str) -> None:
    if state.effort:
        ledger.note(state, NAME, f"Left effort to the agent: {reason}.")
    state.effort, state.plan.effort, state.plan.fields, state.plan.cap = None, None, {}, 0


def _on_warm_cache(
    state: State, request: ModelRequest, wanted: Level | None, default: str
) -> Level | None:
    """It only rises. None is the agent's own level, and so is an unjudged task."""
    own = _RANKS.get(default, _RANKS["high"])
    present, aim = _RANKS.get(state.effort or "", own), _RANKS.get(wanted or "", own)
    if aim <= present:
        return state.effort
    if present < own or allowance.covers_rewriting(state, request):
        return wanted
    detail = f"Did not raise effort to {wanted}: the history would be written to the cache again."
    ledger.note(state, NAME, detail)
    return state.effort


def _described(level: Level | None, is_free: bool) -> str:
    if not level:
        return "Left effort to the agent."
    return f"{'Set' if is_free else 'Raised'} effort to {level}."
