"""Undoes a change that was switched off, broke the cache, or got a request refused."""

import re

from handrail_core.contracts.events import ModelRequest
from handrail_core.steering.savings import effort, exposure, folding, ledger, lifetimes, refusals
from handrail_core.steering.savings.state import State

_SAVERS = {saver.NAME: saver for saver in (effort, folding, lifetimes, exposure)}
_ABOUT_HISTORY = re.compile(r"(?i)bound to|binding|signature|prefix|reasoning_content")
_ABOUT_EFFORT = re.compile(r"(?i)effort|thinking|reasoning|output_config|temperature|top_p")


def keep_only(state: State, request: ModelRequest, active: set[str]) -> None:
    for name, saver in _SAVERS.items():
        if name not in active and saver.is_in_force(state):
            saver.withdraw(state, request, "it is switched off")


def watch_cache(state: State, request: ModelRequest) -> None:
    is_next = request.parts is not None and ledger.steps(request.parts) == state.sent.steps + 1
    if is_next and request.usage and (name := ledger.culprit(state, request.usage)):
        _stand_down(state, request, name, "the provider's usage shows it breaking the cache")


def after_refusal(state: State, request: ModelRequest, error: str, passed_untouched: bool) -> None:
    blamed, is_about_history = [], _ABOUT_HISTORY.search(error)
    if state.effort and _ABOUT_EFFORT.search(error) and not is_about_history:
        refusals.add(request.provider, request.model)
        blamed = [effort.NAME]
    elif passed_untouched:
        blamed = list(_SAVERS)
    elif is_about_history:
        blamed = [folding.NAME, exposure.NAME]
    state.plan.unbind &= folding.NAME not in blamed
    for name in filter(lambda name: _SAVERS[name].is_in_force(state), blamed):
        _stand_down(state, request, name, "the provider rejected the request")


def _stand_down(state: State, request: ModelRequest, name: str, reason: str) -> None:
    if _SAVERS[name].is_in_force(state):
        _SAVERS[name].withdraw(state, request, "it stands down")
    state.stood_down.append(name)
    state.suspects, state.misses = [other for other in state.suspects if other != name], 0
    is_stuck = _SAVERS[name].is_in_force(state)  # an agent with a tool search keeps its first list
    rest = " Its hidden tools stay behind the agent's tool search." * is_stuck
    ledger.note(state, name, f"Stood down for this session: {reason}.{rest}")
