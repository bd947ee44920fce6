"""How deep each session is, and when its prompt cache goes cold.

The import works this out, since only it loads the prices.
"""

import re
from typing import NamedTuple

from msgspec import Struct

from handrail_core.base.clock import HOUR, MINUTE
from handrail_core.history.prices import PriceTable
from handrail_core.store.database import db, opened, writing
from handrail_core.store.tables import identity

_MAIN = "FROM request WHERE session = ? AND kind = 'main' AND share_of = 0"
_LAST = f"""SELECT at, provider, model, tier, region, input, output, cache_read, cache_write,
    cache_write_1h {_MAIN} ORDER BY at DESC LIMIT 1"""
_LAST_WRITE = f"SELECT cache_write_1h {_MAIN} AND cache_write > 0 ORDER BY at DESC LIMIT 1"
_COMPACTED = """SELECT 1 FROM mark
    WHERE session = ? AND kind = 'compaction' AND thread = '' AND at >= ?"""
_HALF_HOUR = re.compile(r"gpt-(5\.[6-9]|[6-9])")  # earlier ones keep it for minutes, or for a day


class Context(NamedTuple):
    tokens: int
    at: int  # of its last request
    cold_at: int | None  # None where the cache's lifetime is not known
    cold_usd: float | None  # to send it all again, at API prices
    warm_usd: float | None


class _Request(Struct):
    at: int
    provider: str
    model: str
    tier: str
    region: str
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int


@opened()
def of(agent: str, session: str) -> Context | None:
    """None before its first request, and from a compaction to the next."""
    query = "SELECT tokens, at, cold_at, cold_usd, warm_usd FROM context WHERE session = ?"
    found = db.execute_sql(query, (identity(agent, session),)).fetchone()
    return Context(*found) if found else None


def renew(prices: PriceTable, session: int) -> None:
    if context := _measure(prices, session):
        db.execute_sql("REPLACE INTO context VALUES (?, ?, ?, ?, ?, ?)", (session, *context))
    else:
        db.execute_sql("DELETE FROM context WHERE session = ?", (session,))


def price_again(prices: PriceTable) -> None:
    with writing():
        for (session,) in db.execute_sql("SELECT session FROM context").fetchall():
            renew(prices, session)


def _measure(prices: PriceTable, session: int) -> Context | None:
    found = db.execute_sql(_LAST, (session,)).fetchone()
    if not found or db.execute_sql(_COMPACTED, (session, found[0])).fetchone():
        return None
    last = _Request(*found)
    tokens = last.input + last.cache_read + last.cache_write + last.output
    lifetime = _lifetime(last, session)
    cold_at = last.at + lifetime if lifetime else None
    if not (rates := prices.rates(last)):
        return Context(tokens, last.at, cold_at, None, None)
    written = rates.cache_write_1h if lifetime == HOUR else rates.cache_write
    cold = max(written, rates.input)
    return Context(tokens, last.at, cold_at, tokens * cold, tokens * rates.cache_read)


def _lifetime(last: _Request, session: int) -> int | None:
    if not (last.cache_read or last.cache_write):  # nothing shows that there is a cache
        return None
    if "claude" in last.model.lower():
        written = db.execute_sql(_LAST_WRITE, (session,)).fetchone()
        return (HOUR if written[0] else 5 * MINUTE) if written else None
    return 30 * MINUTE if _HALF_HOUR.search(last.model.lower()) else None
