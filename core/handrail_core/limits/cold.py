"""What to say of a deep session whose prompt cache is about to go cold, or has."""

from handrail_core.base.clock import MINUTE
from handrail_core.base.wording import dollars
from handrail_core.history.contexts import Context
from handrail_core.limits import words

SHORTEST_NOTICE = 2 * MINUTE  # the app looks once a minute
GRACE = MINUTE  # in real logs, caches often outlast their time by some seconds
LEAST_DOLLARS = 1  # after a finished turn, which the user may never mean to follow up


def is_near(context: Context, is_asking: bool, now: int) -> bool:
    if context.cold_at is None:
        return False
    notice = max(SHORTEST_NOTICE, (context.cold_at - context.at) // 12)
    at_stake = (context.cold_usd or 0) - (context.warm_usd or 0)
    return 0 < context.cold_at - now <= notice and (is_asking or at_stake >= LEAST_DOLLARS)


def warning(context: Context, label: str, now: int) -> str:
    left = words.span((context.cold_at or now) - now)
    return f"{label}: its cache goes cold in {left}. After that, {_resending(context)}."


def line(context: Context, now: int) -> str:
    """Empty while the cache may be warm."""
    if context.cold_at is None or now < context.cold_at + GRACE:
        return ""
    pause = words.span(now - context.at)
    return f"After {pause} this session's cache has likely gone cold: {_resending(context)}."


def _resending(context: Context) -> str:
    tokens = f"{round(context.tokens, -3):,} tokens"
    if context.cold_usd is None:
        return f"its {tokens} are paid for again"
    cold, warm = dollars(context.cold_usd), dollars(context.warm_usd)
    return f"sending its {tokens} costs about {cold} instead of {warm}, at API prices"
