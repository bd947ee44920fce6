"""For each session, what was changed in its requests, and the estimated effect at cache prices."""

from itertools import islice

from msgspec import Struct, convert

from handrail_core.contracts import records
from handrail_core.history.prices import PriceTable
from handrail_core.settings import quick
from handrail_core.steering.savings import cache
from handrail_core.steering.savings.state import Change, Effect, State
from handrail_core.store import journal
from handrail_core.store.database import opened


class Saving(Struct):
    """A loss is negative. Output tokens are left out, since their change cannot be known."""

    tokens: int  # as many uncached input tokens cost the same
    usd: float | None  # None if a model has no price


class Account(Struct):
    at: int
    agent: str
    session: str
    cwd: str
    requests: int
    total: Saving
    by_reflex: dict[str, Saving]
    stood_down: list[str]
    changes: list[Change]


class Balance(Struct):
    """Some sessions' savings and losses, added up."""

    usd: float | None  # of the priced sessions; None when there are only unpriced ones
    unpriced: int
    losses: int
    requests: int


@opened()
def accounts(most: int | None = None) -> list[Account]:
    """Newest first."""
    prices = PriceTable(quick.last_good().prices)
    touched = journal.read("savings", lambda **entry: convert(entry, State))
    return [_account(one, prices) for one in islice(touched, most)]


def balance(accounts: list[Account]) -> Balance:
    changed = [one.total for one in accounts if one.total.tokens]
    priced = [total.usd for total in changed if total.usd is not None]
    return Balance(
        usd=None if changed and not priced else sum(priced),
        unpriced=len(changed) - len(priced),
        losses=sum(total.tokens < 0 for total in changed),
        requests=sum(one.requests for one in accounts),
    )


def _account(one: State, prices: PriceTable) -> Account:
    at = max([one.sent.at, *(change.at for change in one.changes)])
    savings = [(effect.reflex, _priced(effect, at, prices)) for effect in one.effects]
    by_reflex = {
        reflex: _sum([saving for name, saving in savings if name == reflex])
        for reflex, _ in savings
    }
    total = _sum(list(by_reflex.values()))
    return Account(
        at,
        one.agent,
        one.session,
        one.cwd,
        one.requests,
        total,
        by_reflex,
        one.stood_down,
        one.changes,
    )


def _priced(effect: Effect, at: int, prices: PriceTable) -> Saving:
    rates = prices.rates(records.Request("", "", at, effect.model, 0, 0, provider=effect.provider))
    if not (rates and rates.input):
        write = cache.LONG_WRITE if effect.long_lived else cache.WRITE
        return Saving(round(effect.reads * cache.READ + effect.writes * write), None)
    write = rates.cache_write_1h if effect.long_lived else rates.cache_write
    usd = effect.reads * rates.cache_read + effect.writes * write
    return Saving(round(usd / rates.input), usd)


def _sum(savings: list[Saving]) -> Saving:
    costs = [saving.usd for saving in savings if saving.usd is not None]
    is_priced = bool(costs) and len(costs) == len(savings)
    return Saving(sum(saving.tokens for saving in savings), sum(costs) if is_priced else None)
