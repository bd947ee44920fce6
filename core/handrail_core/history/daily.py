"""Plain calculations over the totals of each day."""

from collections.abc import Collection, Mapping
from datetime import date, timedelta
from itertools import accumulate

from msgspec import Struct

from handrail_core.history.totals import Totals

WEEKS = 52
_ONE_DAY = timedelta(1)


class Day(Struct):
    day: date
    totals: Totals


class Streaks(Struct):
    current: int
    longest: int


def sunday_of(day: date) -> date:
    return day - timedelta(day.isoweekday() % 7)


def last_weeks(days: Mapping[date, Totals], today: date) -> list[Day]:
    """From the Sunday 51 weeks before this week's, to today, with the empty days filled in."""
    first = sunday_of(today) - timedelta(weeks=WEEKS - 1)
    span = (first + timedelta(offset) for offset in range((today - first).days + 1))
    return [Day(day, days.get(day) or Totals()) for day in span]


def peak(days: Mapping[date, Totals]) -> Day | None:
    """The dearest day; by tokens where nothing is priced. The earliest wins a tie."""
    used = (Day(day, totals) for day, totals in sorted(days.items()) if totals.requests)
    return max(used, key=lambda one: (one.totals.cost_usd or 0, one.totals.tokens), default=None)


def streaks(days_with_tasks: Collection[date], today: date) -> Streaks:
    """A streak is still current until a whole day has gone by with no task."""
    ordered = sorted(days_with_tasks)
    continued = (day - _ONE_DAY in days_with_tasks for day in ordered)
    lengths = accumulate(continued, lambda length, goes_on: length * goes_on + 1, initial=0)
    ending = dict(zip(ordered, list(lengths)[1:], strict=True))
    current = ending.get(today) or ending.get(today - _ONE_DAY, 0)
    return Streaks(current, max(ending.values(), default=0))
