"""Some sessions' savings and losses, added up."""

from collections.abc import Sequence

from msgspec import Struct

from handrail_core.steering.savings.report import Account


class Balance(Struct):
    usd: float | None  # of the priced sessions; None when there are only unpriced ones
    unpriced: int
    losses: int
    requests: int


def of(accounts: Sequence[Account]) -> Balance:
    changed = [one.total for one in accounts if one.total.tokens]
    priced = [total.usd for total in changed if total.usd is not None]
    return Balance(
        usd=None if changed and not priced else sum(priced),
        unpriced=len(changed) - len(priced),
        losses=sum(total.tokens < 0 for total in changed),
        requests=sum(one.requests for one in accounts),
    )
