"""What the user should know about the prices that they entered, and the models that lack one."""

from collections.abc import Iterable
from difflib import get_close_matches

from handrail_core.history import price_list
from handrail_core.settings.quick import Price
from handrail_core.store.database import db, opened


@opened()
def unpriced() -> list[str]:
    query = """SELECT model FROM day_usage WHERE unpriced AND model != ''
        GROUP BY model ORDER BY sum(unpriced) DESC, model"""
    return [model for (model,) in db.execute_sql(query)]


@opened()
def warnings(prices: Iterable[Price]) -> dict[str, str]:
    """By model, as it was entered."""
    used = {
        name.lower(): name for (name,) in db.execute_sql("SELECT DISTINCT model FROM day_usage")
    }
    found = {}
    for price in prices:
        name = price.model.strip().lower()
        if name not in used:
            near = [one for one in used if name in one] or get_close_matches(name, used, 1)
            guess = f" Did you mean {used[near[0]]}?" if near else ""
            found[price.model] = f"No request has this model name, so it prices nothing yet.{guess}"
        elif blank := unknown_cache_rates(price):
            found[price.model] = f"No {blank} rate is known, so the input rate is used. Enter one."
    return found


@opened()
def unknown_cache_rates(price: Price) -> str:
    """Names those that are blank, listed nowhere, and needed by the model's requests."""
    if not price.input:
        return ""
    query = """SELECT model, sum(cache_read), sum(cache_write) FROM day_usage
        WHERE lower(model) = ?"""
    model, read, written = db.execute_sql(query, (price.model.strip().lower(),)).fetchone()
    blank = ["cache read"] * bool(read and price.cache_read is None)
    blank += ["cache write"] * bool(written and price.cache_write is None)
    if not blank:
        return ""
    query = "SELECT provider FROM request WHERE model = ? ORDER BY id DESC LIMIT 1"
    (provider,) = db.execute_sql(query, (model,)).fetchone() or ("",)
    return "" if price_list.listing(price_list.stamp(), provider, model) else " or ".join(blank)
