"""The day's one notification, if there is anything new to say."""

import json

from handrail_core.base.clock import DAY
from handrail_core.findings import board, consent
from handrail_core.findings.adapters import Adapters
from handrail_core.store import meta
from handrail_core.store.database import opened

LEAST_DOLLARS = 1  # a cheaper pattern is not worth an interruption

_NAME = "notified"
_KEYS_KEPT = 500


@opened()
def take(agents: Adapters, now: int) -> str | None:
    """Its text. Once taken, it is never given again, and nothing else is for 24 hours."""
    at, told = json.loads(meta.read(_NAME) or "[0, []]")
    if abs(now - at) < DAY:
        return None
    news = {key: text for key, text in _news(agents, now).items() if key not in told}
    if not news:
        return None
    meta.write(_NAME, json.dumps([now, [*told, *news][-_KEYS_KEPT:]]))
    more = f" {len(news) - 1} more in Handrail." if len(news) > 1 else ""
    return next(iter(news.values())).replace("`", "") + more


def _news(agents: Adapters, now: int) -> dict[str, str]:
    results = {
        f"result of {tried.key}": f"Two weeks on: {tried.follow_up.verdict}. {tried.observation}"
        for tried in board.answered(dismissed=False)
        if tried.follow_up and tried.follow_up.verdict != "waiting"
    }
    if consent.is_unanswered():
        results[consent.SETTING] = "Reflections can read more, if you agree. See the Findings page."
    return results | {
        advice.key: advice.observation
        for advice in board.worth_changing(agents, now)
        if not advice.waste or (advice.waste.cost_usd or 0) >= LEAST_DOLLARS
    }
