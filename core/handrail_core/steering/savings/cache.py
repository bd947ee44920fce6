"""What is known of providers' prompt caches: their prices, their lifetime, and bound thinking."""

import re

from handrail_core.base import clock
from handrail_core.contracts.events import ModelRequest
from handrail_core.steering.savings.state import State

CHARACTERS_PER_TOKEN = 4
READ, WRITE = 0.1, 1.25  # as shares of the input price, where the agent gives no prices
LONG_WRITE = 2.0  # of an entry that is kept for an hour
SHORT, LONG = 5, 60  # the minutes that can be asked for
SURELY_WARM = 4 * clock.MINUTE
# By the minutes asked for. In real logs, a five-minute entry was often still there at five and
# a half, and almost never at six.
SURELY_COLD = {SHORT: 6 * clock.MINUTE}
ANY_COLD = 65 * clock.MINUTE

# Other makers' models, and Claude from before thinking was bound to its prefix.
_UNBOUND = re.compile(
    r"gpt|^o\d|gemini|glm|kimi|minimax|qwen|mimo|deepseek|grok"
    r"|claude-3|(?:haiku|sonnet|opus)-4|claude-4"
    r"|(?:sonnet|opus|fable)-5(?![-.]\d{1,2}(?!\d))"
)
# These leave the thinking of earlier turns out of the input themselves.
_FORGETS_THINKING = re.compile(r"claude-3|haiku-4|sonnet-4(?![-.][6-9]\b)|opus-4(?![-.][5-9]\b)")
_CLAUDE = re.compile(r"claude|anthropic|fable|opus|sonnet|haiku|mythos")


def rates(request: ModelRequest) -> tuple[float, float]:
    """The price of a token read from the cache and of one written to it."""
    read, write = short_rates(request)
    return read, LONG_WRITE if is_long_lived(request) else write


def short_rates(request: ModelRequest) -> tuple[float, float]:
    prices, read, write = request.prices, READ, WRITE
    if prices and prices.input > 0 and prices.cache_read > 0:
        read, write = prices.cache_read / prices.input, max(prices.cache_write / prices.input, 1)
    return read, write


def is_long_lived(request: ModelRequest) -> bool:
    return request.cache_minutes >= LONG


def is_cold(state: State, model: str, at: int, minutes: int = 0) -> bool:
    """For what was kept that many minutes, or else for the latest request's history.

    A conversation that is first met midway is taken to be warm.
    """
    sent = state.sent
    has_expired = at - sent.at > SURELY_COLD.get(minutes or sent.cache_minutes, ANY_COLD)
    return bool(sent.at) and (sent.model != model or has_expired)


def is_claude(model: str) -> bool:
    return bool(_CLAUDE.search(model.lower()))


def bills_old_thinking(model: str) -> bool:
    """And lets it be left out. Other makers refuse a call without its reasoning."""
    return is_claude(model) and not _FORGETS_THINKING.search(model.lower())


def binds_thinking(request: ModelRequest) -> bool:
    """Whether a change ahead of a thinking block may be answered with an error."""
    return is_claude(request.model) and _may_bind(request.model) and not request.unbinds


def is_bound(request: ModelRequest) -> bool:
    """Whether it holds thinking that any change ahead of it makes invalid.

    A gateway's own name for a model may stand for Claude.
    """
    return _may_bind(request.model) and any(part.kind == "signed" for part in request.parts or ())


def _may_bind(model: str) -> bool:
    return not _UNBOUND.search(model.lower())
