"""What is known of providers' prompt caches: their prices, their lifetime, and bound thinking."""

import re

from handrail_core.base import clock
from handrail_core.contracts.events import ModelRequest
from handrail_core.steering.savings.state import State

CHARACTERS_PER_TOKEN = 4
READ, WRITE = 0.1, 1.25  # as shares of the input price, where the agent gives no prices
SURELY_WARM = 4 * clock.MINUTE
SURELY_COLD = 65 * clock.MINUTE  # Anthropic keeps an entry for five minutes, or an hour

# Other makers' models, and Claude from before thinking was bound to its prefix.
_UNBOUND = re.compile(
    r"gpt|^o\d|gemini|glm|kimi|minimax|qwen|mimo|deepseek|grok"
    r"|claude-3|(?:haiku|sonnet|opus)-4|claude-4"
    r"|(?:sonnet|opus|fable)-5(?![-.]\d{1,2}(?!\d))"
)
_CLAUDE = re.compile(r"claude|anthropic|fable|opus|sonnet|haiku|mythos")


def rates(request: ModelRequest) -> tuple[float, float]:
    """The price of a token read from the cache and of one written to it."""
    prices = request.prices
    if not (prices and prices.input > 0 and prices.cache_read > 0):
        return READ, WRITE
    return prices.cache_read / prices.input, max(prices.cache_write / prices.input, 1)


def is_cold(state: State, model: str) -> bool:
    """A conversation that is first met midway is taken to be warm."""
    sent = state.sent
    return bool(sent.at) and (sent.model != model or clock.now() - sent.at > SURELY_COLD)


def is_claude(model: str) -> bool:
    return bool(_CLAUDE.search(model.lower()))


def binds_thinking(request: ModelRequest) -> bool:
    """Whether a change ahead of a thinking block may be answered with an error."""
    return is_claude(request.model) and _may_bind(request)


def is_bound(request: ModelRequest) -> bool:
    """Whether it holds such a block. A gateway's own name for a model may stand for Claude."""
    return _may_bind(request) and any(part.kind == "signed" for part in request.parts or ())


def _may_bind(request: ModelRequest) -> bool:
    return not (request.unbinds or _UNBOUND.search(request.model.lower()))
