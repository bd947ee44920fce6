"""The sums and rates that are shown beside the findings."""

from typing import Literal

from msgspec import Struct

from handrail_core.findings import follow_up
from handrail_core.findings.patterns.report import Report

PeriodName = Literal["before", "during", "after"]


class Measured(Struct):
    is_assessed: bool
    cost_usd: float | None  # None when all of it is unpriced
    share: float | None  # of spend
    is_partly_unpriced: bool


class Period(Struct):
    name: PeriodName
    since: int
    until: int
    counts: follow_up.Side
    rate: float | None  # per 100; None with nothing to count
    interruptions: float | None  # per 100 prompts


class Trial(Struct):
    ends_at: int
    periods: list[Period]  # those that have been counted
    has_baseline: bool  # without one there will be no verdict
    fewest_sessions: int = follow_up.FEWEST_SESSIONS
    fewest_opportunities: int = follow_up.FEWEST_OPPORTUNITIES
    confidence: float = follow_up.CONFIDENCE


def measured_waste(report: Report) -> Measured:
    """Whatever was done about it since. Estimates are left out, and so is what is only spend."""
    measured = [waste for waste in report.findings if waste.is_waste and waste.label == "measured"]
    cost = sum(waste.cost_usd or 0 for waste in measured)
    is_partly_unpriced = any(waste.unpriced for waste in measured)
    is_assessed = bool(cost or report.checks[0].assessed)
    is_priced = bool(cost) or not is_partly_unpriced
    return Measured(
        is_assessed=is_assessed,
        cost_usd=cost if is_priced else None,
        share=cost / report.spend_usd if report.spend_usd and is_assessed and is_priced else None,
        is_partly_unpriced=is_partly_unpriced,
    )


def trial(plan: follow_up.FollowUp, tried_at: int) -> Trial:
    found_from, ends_at = plan.baseline_ends, tried_at + follow_up.TRIAL
    periods = (
        _period("before", found_from - follow_up.BASELINE, found_from, plan.before),
        _period("during", found_from, tried_at, plan.during),
        _period("after", tried_at, ends_at, plan.after),
    )
    has_baseline = all(side and follow_up.is_enough(side) for side in (plan.before, plan.during))
    return Trial(ends_at, [period for period in periods if period], has_baseline)


def _period(name: PeriodName, since: int, until: int, side: follow_up.Side | None) -> Period | None:
    if side is None:
        return None
    rate = _per_100(side.cases, side.opportunities)
    return Period(name, since, until, side, rate, _per_100(side.interruptions, side.prompts))


def _per_100(count: int, of: int) -> float | None:
    return 100 * count / of if of else None
