"""Undoes a change that was switched off, broke the cache, or got a request refused."""

from handrail_core.contracts.events import ModelRequest
from handrail_core.steering.savings import effort, exposure, ledger, refusals
from handrail_core.steering.savings.state import Reflex, State


def watch_cache(state: State, request: ModelRequest) -> None:
    is_next = request.parts is not None and ledger.steps(request.parts) == state.sent.steps + 1
    if is_next and request.usage and (reflex := ledger.culprit(state, request.usage)):
        _stand_down(state, request, reflex, "the provider's usage shows it breaking the cache")


def after_refusal(state: State, request: ModelRequest, error: str, passed_untouched: bool) -> None:
    blamed: list[Reflex] = []
    if refusals.is_about_effort(error) and state.effort:
        refusals.add(request.provider, request.model)
        blamed = ["effort"]
    elif passed_untouched:
        blamed = ["effort", "fold_history", "tool_exposure"]
    elif refusals.is_about_history(error):
        blamed = ["fold_history", "tool_exposure"]
    state.plan.unbind &= "fold_history" not in blamed
    for reflex in filter(lambda reflex: _is_in_force(state, reflex), blamed):
        _stand_down(state, request, reflex, "the provider rejected the request")


def withdraw(state: State, request: ModelRequest, reflex: Reflex, reason: str) -> None:
    if not _is_in_force(state, reflex):
        return
    if reflex == "effort":
        effort.withdraw(state, request, reason)
    elif reflex == "tool_exposure":
        exposure.restore(state, request, reason)
    else:
        state.plan.edits = {}
        ledger.changed(state, request.origin, reflex, f"Restored the history: {reason}.")


def _stand_down(state: State, request: ModelRequest, reflex: Reflex, reason: str) -> None:
    withdraw(state, request, reflex, "it stands down")
    state.stood_down.append(reflex)
    state.suspects, state.misses = [other for other in state.suspects if other != reflex], 0
    ledger.note(state, request.origin, reflex, f"Stood down for this session: {reason}.")


def _is_in_force(state: State, reflex: Reflex) -> bool:
    if reflex == "tool_exposure":
        return exposure.is_trimming(state)
    return bool({"effort": state.effort, "fold_history": state.plan.edits}.get(reflex))
