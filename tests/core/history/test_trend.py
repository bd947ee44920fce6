from datetime import date, timedelta

import pytest

from handrail_core.history import totals, trend
from handrail_core.history.daily import Day
from handrail_core.history.totals import Scope, Totals

TODAY = date(2026, 3, 4)  # a Wednesday


@pytest.fixture
def used(monkeypatch):
    """Each agent's cost, by how many days ago. None is unpriced."""
    costs = {}

    def by_day(scope):
        days = {}
        for agent in [scope.agent] if scope.agent else costs:
            for back, cost in costs[agent].items():
                day = days.setdefault(TODAY - timedelta(back), Totals())
                day.requests, day.input_tokens = day.requests + 1, day.input_tokens + 10
                day.unpriced_requests += cost is None
                day.cost_usd = cost and day.cost_usd + cost
        return days

    monkeypatch.setattr(totals, "by_day", by_day)
    monkeypatch.setattr(totals, "agents_and_projects", lambda: [(name, "") for name in costs])
    return costs


def chart(view=None):
    return trend.trend(Scope(), TODAY, view, None, by_agent=True)


def test_weeks_begin_on_sunday_keep_to_the_period_and_an_unpriced_one_is_not_free(used):
    used["pi"] = {0: 1.0, 3: 2.0, 4: None}
    assert [(one.day, one.last, one.cost_usd) for one in chart("weekly").points] == [
        (date(2026, 2, 19), date(2026, 2, 21), 0),
        (date(2026, 2, 22), date(2026, 2, 28), None),
        (date(2026, 3, 1), date(2026, 3, 4), 3),
    ]
    assert [one.cost_usd for one in chart("cumulative").points[-6:]] == [0, None, 2, 2, 2, 3]


def test_a_long_unpriced_history_opens_as_weekly_tokens(used):
    used["pi"] = {0: None}
    assert (chart().view, len(chart().points)) == ("daily", 14)
    used["pi"][200] = None
    assert (chart().view, chart().measure, chart().points[0].value) == ("weekly", "tokens", 10)


def test_a_few_agents_keep_their_colours_and_the_smallest_of_many_are_one(used):
    used |= {"a": {0: 1.0}, "b": {}, "c": {0: 5.0}}
    assert [(one.agent, one.colour) for one in chart().layers] == [("a", 0), ("c", 2)]
    used |= {"d": {0: 2.0}, "e": {0: 4.0}, "f": {0: 8.0}}
    stacked = [(one.agent, one.colour, one.values[-1]) for one in chart().layers]
    assert stacked == [("f", 0, 8), ("c", 1, 5), ("e", 2, 4), (None, 3, 3)]


def test_one_huge_day_does_not_wash_out_the_calendar():
    days = [Day(TODAY, Totals(bool(cost), cost_usd=cost)) for cost in (0, 1, 2, 3, 1000)]
    assert [cell.shade for cell in trend.shaded(days, "cost")] == [0, 1, 2, 3, 4]
