"""Cost or tokens over time, as the window's chart and calendar show them."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from itertools import accumulate, groupby
from math import ceil
from typing import Literal

from msgspec import Struct, structs

from handrail_core.history import totals
from handrail_core.history.daily import Day, sunday_of
from handrail_core.history.totals import Scope, Totals, added

LONG = 120  # days, past which single days are too thin to read
FEWEST_DAYS, MOST_DAYS = 14, 3660
MOST_LAYERS = 4
SHADES = 4

View = Literal["daily", "weekly", "cumulative"]
Measure = Literal["cost", "tokens"]


class Point(Struct):
    day: date
    last: date  # of as much of its week as the period has, or the same day
    cost_usd: float | None
    tokens: int
    tasks: int
    requests: int
    unpriced_requests: int
    value: float  # by the measure
    shade: int = 0  # in the calendar


class Layer(Struct):
    agent: str | None  # None for the smallest, taken together
    colour: int
    values: list[float]


class Trend(Struct):
    view: View
    measure: Measure
    is_long: bool
    points: list[Point]
    layers: list[Layer]  # from the bottom up


def trend(
    scope: Scope, today: date, view: View | None, measure: Measure | None, *, by_agent: bool
) -> Trend:
    """With no start given, from the first active day: a short history still fills the chart."""
    days, until = totals.by_day(scope), scope.until or today
    since = scope.since or min([*days, until - timedelta(FEWEST_DAYS - 1)])
    length = min((until - since).days + 1, MOST_DAYS)
    span = [until - timedelta(back) for back in reversed(range(length))]
    view = view or ("weekly" if length > LONG else "daily")
    measure = measure or ("tokens" if added(*days.values()).cost_usd is None else "cost")
    layers = _layers(scope, span, view, measure) if by_agent and view != "cumulative" else []
    return Trend(view, measure, length > LONG, _points(days, span, view, measure), layers)


def _layers(scope: Scope, span: list[date], view: View, measure: Measure) -> list[Layer]:
    """A few agents keep their colours from period to period. Of many, the smallest are one."""
    found = []
    for colour, agent in enumerate(agents()):
        own = _points(totals.by_day(scope._replace(agent=agent)), span, view, measure)
        if any(values := [one.value for one in own]):
            found.append(Layer(agent, colour, values))
    if len(found) < 2:
        return []
    if found[-1].colour < MOST_LAYERS:
        return found
    found.sort(key=lambda layer: -sum(layer.values))
    if len(found) > MOST_LAYERS:
        rest = zip(*(layer.values for layer in found[MOST_LAYERS - 1 :]), strict=True)
        found[MOST_LAYERS - 1 :] = [Layer(None, 0, list(map(sum, rest)))]
    return [structs.replace(layer, colour=colour) for colour, layer in enumerate(found)]


def agents() -> list[str]:
    """Always in the same order, which gives each its colour."""
    names = {agent for agent, _ in totals.agents_and_projects()}
    return sorted(names, key=lambda name: (name == "handrail", name))


def shaded(days: Sequence[Day], measure: Measure) -> list[Point]:
    """By quartile of the active days, so that one huge day does not wash out the rest."""
    cells = [point(one.day, one.totals, measure) for one in days]
    active = [cell for cell in cells if cell.requests or cell.tasks]
    sizes = sorted(cell.value for cell in active)
    for cell in active:
        cell.shade = ceil(SHADES * bisect_right(sizes, cell.value) / len(sizes))
    return cells


def point(day: date, sums: Totals, measure: Measure, length: int = 1) -> Point:
    value = sums.tokens if measure == "tokens" else sums.cost_usd or 0
    last = day + timedelta(length - 1)
    counts = (sums.tokens, sums.tasks, sums.requests, sums.unpriced_requests)
    return Point(day, last, sums.cost_usd, *counts, value)


def _points(
    days: Mapping[date, Totals], span: list[date], view: View, measure: Measure
) -> list[Point]:
    filled = {day: days.get(day) or Totals() for day in span}
    if view == "weekly":
        weeks = [list(week) for _, week in groupby(span, sunday_of)]
        return [
            point(week[0], added(*(filled[one] for one in week)), measure, len(week))
            for week in weeks
        ]
    sums = accumulate(filled.values(), added) if view == "cumulative" else filled.values()
    return [point(day, one, measure) for day, one in zip(span, sums, strict=True)]
