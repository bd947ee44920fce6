"""The sums and rates that are shown beside the findings."""

from msgspec import Struct

from handrail_core.base.clock import DAY
from handrail_core.findings import follow_up
from handrail_core.findings.board import Board
from handrail_core.findings.patterns.report import Report


class Measured(Struct):
    is_assessed: bool
    cost_usd: float | None  # None when all of it is unpriced
    share: float | None  # of spend
    is_partly_unpriced: bool


class Trial(Struct):
    """Rates are per 100, before and since. There are none while a side has nothing to count."""

    ends_at: int
    rates: list[float] | None
    interruptions: list[float] | None
    baseline_days: int = follow_up.BASELINE // DAY
    fewest_sessions: int = follow_up.FEWEST_SESSIONS
    fewest_opportunities: int = follow_up.FEWEST_OPPORTUNITIES
    confidence: float = follow_up.CONFIDENCE


def measured_waste(board: Board, report: Report) -> Measured:
    """Of the open findings. Estimates are left out, and so is what is only spend."""
    found = [one.waste for one in board.open if one.waste]
    measured = [waste for waste in found if waste.is_waste and waste.label == "measured"]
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
    sides = [side or follow_up.Side() for side in (plan.before, plan.after)]
    return Trial(
        tried_at + follow_up.TRIAL,
        _per_100([(side.cases, side.opportunities) for side in sides]),
        _per_100([(side.interruptions, side.prompts) for side in sides]),
    )


def _per_100(pairs: list[tuple[int, int]]) -> list[float] | None:
    return [100 * count / of for count, of in pairs] if all(of for _, of in pairs) else None
