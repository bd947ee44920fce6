"""Plan limits and budgets as finished figures and lines, for whatever shows them."""

from collections.abc import Iterator
from datetime import date, timedelta

import msgspec

from handrail_core.base.clock import HOUR, MINUTE
from handrail_core.base.wording import counted, dollars
from handrail_core.history import days, plan_limits
from handrail_core.limits import words
from handrail_core.store.database import db

LEVELS = (80, 95)  # percent

_FRESH = 10 * MINUTE  # a line gives the age of an older reading


class Limit(plan_limits.Window):
    runs_out_at: int | None
    level: int  # the highest of `LEVELS` that it has passed, or 0
    title: str
    figure: str
    detail: str
    forecast: str
    short: str  # for a status line
    line: str  # for a menu
    text: str  # all of it, as one line


class Budget(msgspec.Struct):
    period: str
    budget_usd: float
    spent_usd: float  # of the priced requests
    unpriced_requests: int
    used_percent: float
    resets_at: int
    level: int
    title: str
    figure: str
    detail: str
    short: str
    line: str
    text: str


def limit(window: plan_limits.Window, agent_title: str, now: int) -> Limit:
    long, short = words.window(window.window_minutes)
    name = window.name or window.limit_id
    title = _joined(" ", agent_title, name, long, "limit")
    used = "reached" if window.reached else words.percent(window.used_percent or 0)
    age = now - window.seen_at
    seen = f"as of {words.span(age)} ago" if age >= MINUTE else "as of now"
    resets = f"resets {words.moment(window.resets_at, now)}" if window.resets_at else ""
    runs_out_at = _rounded(plan_limits.runs_out_at(window, now), now)
    forecast = f"At this pace, runs out {words.moment(runs_out_at, now)}" if runs_out_at else ""
    state = used + " used" * (not window.reached) + f" {seen}" * (age > _FRESH)
    line = _joined(", ", f"{title}: {state}", resets)
    return Limit(
        **msgspec.structs.asdict(window),
        runs_out_at=runs_out_at,
        level=_level(100 if window.reached else window.used_percent or 0),
        title=title,
        figure=used,
        detail=_joined(" · ", resets, seen),
        forecast=forecast,
        short=_joined(" ", name, short, used),
        line=line,
        text=_joined(". ", line, forecast),
    )


def budgets(daily: float, monthly: float, now: int) -> Iterator[Budget]:
    today = days.day_of(now)
    if daily:
        yield _budget("daily", daily, today, today)
    if monthly:
        next_month = (today.replace(day=28) + timedelta(4)).replace(day=1)
        yield _budget("monthly", monthly, today.replace(day=1), next_month - timedelta(1))


def _budget(period: str, budget: float, first: date, last: date) -> Budget:
    query = "SELECT total(cost), ifnull(sum(unpriced), 0) FROM day_usage WHERE day BETWEEN ? AND ?"
    spent, unpriced = db.execute_sql(query, (str(first), str(last))).fetchone()
    used = round(100 * spent / max(budget, 1e-9), 6)
    title, figure = f"{period.capitalize()} budget", words.percent(used) + "+" * bool(unpriced)
    detail = f"{dollars(spent)} of {dollars(budget)}"
    if unpriced:
        detail += f", plus {counted(unpriced, 'unpriced request')}"
    line = f"{title}: {figure} used, {detail}"
    return Budget(
        *(period, budget, spent, unpriced, used, days.bounds(last)[1], _level(used)),
        title=title,
        figure=figure,
        detail=detail,
        short=f"{'day' if first == last else 'month'} {figure}",
        line=line,
        text=line,
    )


def _joined(joint: str, *parts: str) -> str:
    return joint.join(filter(None, parts))


def _level(used: float) -> int:
    return max((level for level in LEVELS if used >= level), default=0)


def _rounded(at: int | None, now: int) -> int | None:
    """A forecast is not good to the minute."""
    if at is None or at - now < 15 * MINUTE:
        return at
    return at - at % (HOUR if at - now > 12 * HOUR else 5 * MINUTE)
