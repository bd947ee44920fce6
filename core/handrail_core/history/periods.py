"""A period beside the one before it."""

from datetime import date, timedelta

from msgspec import Struct

from handrail_core.base import clock
from handrail_core.base.errors import HandrailError
from handrail_core.history import days, totals
from handrail_core.history.totals import Scope, Summary, Totals

MOST_DAYS = 36_600


class Before(Struct):
    scope: Scope
    summary: Summary
    history_starts: date | None  # if that is after this period did, so a change would mean little

    def change(self, now: Totals, then: Totals, figure: str = "cost_usd") -> float | None:
        """As a share of the earlier figure. None where the two cannot be compared."""
        is_unsure = figure == "cost_usd" and (now.unpriced_requests or then.unpriced_requests)
        old, new = getattr(then, figure), getattr(now, figure)
        return None if is_unsure or self.history_starts or not old else new / old - 1


def today() -> date:
    return days.day_of(clock.now())


def last(count: int, until: date | None = None) -> tuple[date, date]:
    until = until or today()
    return until - timedelta(count - 1), until


def so_far(scope: Scope) -> Scope:
    """Days that are yet to come would make a period look cheap beside a whole one."""
    return scope._replace(until=min(scope.until or date.max, today()))


def before(scope: Scope) -> Before:
    """As many days again, ending on the day before."""
    length = (scope.until - scope.since).days + 1 if scope.since and scope.until else 0
    if not scope.since or not 0 < length < scope.since.toordinal():
        raise HandrailError("That period has none before it. Choose a first day, up to today.")
    since, until = last(length, scope.since - timedelta(1))
    earlier, first = scope._replace(since=since, until=until), totals.first_day() or today()
    return Before(earlier, totals.summarize(earlier), first if first > since else None)
