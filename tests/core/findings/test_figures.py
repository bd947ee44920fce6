from types import SimpleNamespace as Fake

from handrail_core.base.clock import DAY
from handrail_core.findings import figures
from handrail_core.findings.follow_up import FollowUp, Side


def waste(cost, label="measured", is_waste=True):
    return Fake(cost_usd=cost, label=label, is_waste=is_waste, unpriced=cost is None)


def measured(*found, assessed=1):
    board = Fake(open=[Fake(waste=one) for one in found])
    return figures.measured_waste(board, Fake(spend_usd=10, checks=[Fake(assessed=assessed)]))


def test_only_measured_waste_is_added_up():
    others = waste(4, "estimated"), waste(8, is_waste=False), None
    assert measured(waste(1), waste(2), *others) == figures.Measured(True, 3, 0.3, False)


def test_waste_that_is_unpriced_or_not_assessed_is_not_zero():
    assert measured(waste(None)) == figures.Measured(True, None, None, True)
    assert measured(waste(None), waste(2)) == figures.Measured(True, 2, 0.2, True)
    assert measured(assessed=0) == figures.Measured(False, 0, None, False)


def test_a_trial_has_a_rate_only_where_both_sides_have_something_to_count():
    plan = FollowUp("stuck_loop", 1, "tool calls", ["pi"], "", 0)
    assert figures.trial(plan, DAY) == figures.Trial(15 * DAY, None, None)
    plan.before, plan.after = Side(3, 60, prompts=5), Side(1, 50)
    assert figures.trial(plan, DAY) == figures.Trial(15 * DAY, [5, 2], None)
