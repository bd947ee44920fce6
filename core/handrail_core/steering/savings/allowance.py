"""What the reflexes may spend of their own accord: their savings so far, and a little more.

Giving back what one of them took, a tool or the agent's own effort, is never held to it.
Costs are in characters, at the input price.
"""

from handrail_core.contracts.events import ModelRequest
from handrail_core.steering.savings import cache
from handrail_core.steering.savings.state import State

SHARE = 0.015  # of the untouched cost; the limit is 0.02, and sizes are estimates


def covers(state: State, request: ModelRequest, loss: float) -> bool:
    read, write = cache.short_rates(request)
    saved = sum(
        one.reads * read + one.writes * (cache.LONG_WRITE if one.long_lived else write)
        for one in state.effects
    )
    return loss <= saved * cache.CHARACTERS_PER_TOKEN + SHARE * state.untouched


def covers_rewriting(state: State, request: ModelRequest) -> bool:
    """The history of a conversation that is first met midway has no known size."""
    read, write = cache.rates(request)
    return bool(state.sent.at) and covers(state, request, (write - read) * state.sent.history)


def covers_tool(state: State, size: int) -> bool:
    """A tool is in every request, as the agent's own tools and system text are."""
    return size <= SHARE * state.fixed
