from types import SimpleNamespace as Fake

from handrail_core.base.clock import DAY
from handrail_core.findings import figures
from handrail_core.findings.follow_up import FollowUp, Side


def waste(cost, label="measured", is_waste=True):
    return Fake(cost_usd=cost, label=label, is_waste=is_waste, unpriced=cost is None)


def measured(*found, assessed=1):
    report = Fake(findings=found, spend_usd=10, checks=[Fake(assessed=assessed)])
    return figures.measured_waste(report)


def test_only_measured_waste_is_added_up():
    others = waste(4, "estimated"), waste(8, is_waste=False)
    assert measured(waste(1), waste(2), *others) == figures.Measured(True, 3, 0.3, False)


def test_waste_that_is_unpriced_or_not_assessed_is_not_zero():
    assert measured(waste(None)) == figures.Measured(True, None, None, True)
    assert measured(waste(None), waste(2)) == figures.Measured(True, 2, 0.2, True)
    assert measured(assessed=0) == figures.Measured(False, 0, None, False)


def test_a_trial_has_three_periods_and_says_early_that_it_lacks_a_baseline():
    plan = FollowUp("stuck_loop", 1, "tool calls", ["pi"], "", 0)
    assert figures.trial(plan, DAY) == figures.Trial(15 * DAY, [], False)
    plan.before, plan.during, plan.after = Side(), Side(9, 60, 5), Side(1, 50)
    trial = figures.trial(plan, DAY)
    assert ([one.rate for one in trial.periods], trial.has_baseline) == ([None, 15, 2], False)
    plan.before = Side(0, 30, 5)
    assert figures.trial(plan, DAY).has_baseline
