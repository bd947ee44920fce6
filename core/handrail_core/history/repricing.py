"""Stored costs follow the price table: tokens are the record, and cost is derived from them."""

from handrail_core.history import contexts, days
from handrail_core.history.prices import PriceTable
from handrail_core.store import meta
from handrail_core.store.database import db, writing
from handrail_core.store.tables import Request

_ROWS_AT_ONCE = 20_000


def is_due(prices: PriceTable) -> bool:
    return meta.read("prices") != prices.version()


def price_all_again(prices: PriceTable) -> None:
    """In short transactions, so that other writers get their turn."""
    last = Request.select(Request.id).order_by(Request.id.desc()).scalar() or 0
    for first in range(0, last + 1, _ROWS_AT_ONCE):
        with writing():
            _price(prices, Request.id.between(first, first + _ROWS_AT_ONCE - 1))
            days.refresh()
    contexts.price_again(prices)
    meta.write("prices", prices.version())


def price_again(prices: PriceTable, session: int) -> None:
    _price(prices, (Request.session == session) & Request.cost.is_null())


def _price(prices: PriceTable, which: object) -> None:
    costs = ((prices.cost(row), row) for row in Request.select().where(which).namedtuples())
    changed = [(cost, row.id) for cost, row in costs if cost != row.cost]
    db.cursor().executemany("UPDATE request SET cost = ? WHERE id = ?", changed)
