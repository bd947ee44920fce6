import pytest

from handrail_core.base import clock
from handrail_core.settings import file
from handrail_core.steering.savings import report
from support.agents.saving import EASY
from support.steering.outlined import SYSTEM


@pytest.fixture(autouse=True)
def marking(agent):
    file.update({"reflexes.cache_lifetimes": True})
    agent.name = "claude-code"
    agent.known |= {"can_mark": True, "cache_minutes": 5, "tools": {}}


def saved(agent):
    agent.send(hook_event_name="Stop", session_id="one")
    return report.accounts()[0].total.tokens


def test_five_minutes_become_an_hour_only_after_a_pause_that_it_would_bridge(agent, time):
    assert agent.prompt(EASY)["lifetimes"] == [5, 5]
    time.advance(2 * clock.HOUR)
    assert agent.step()["lifetimes"] == [5, 5]
    time.advance(10 * clock.MINUTE)
    assert agent.step()["lifetimes"] == [60, 5]
    start = (SYSTEM + len(EASY)) / 4
    assert saved(agent) == pytest.approx(-0.75 * start, abs=3)
    time.advance(10 * clock.MINUTE)
    assert agent.step()["lifetimes"] == [60, 5]
    assert saved(agent) == pytest.approx((1.15 - 0.75) * start, abs=3)


def test_an_hour_is_kept_for_the_start_alone_and_a_pause_counts_as_a_loss(agent, time):
    agent.known["cache_minutes"] = 60
    assert agent.prompt(EASY)["lifetimes"] == [60, 5]
    agent.steps(4, size=40_000)
    assert saved(agent) == pytest.approx(0.75 * 40_000, rel=0.01)
    time.advance(10 * clock.MINUTE)
    agent.step(size=0)
    assert saved(agent) == pytest.approx((0.75 - 1.15) * 40_000, rel=0.01)


@pytest.mark.parametrize("known", [{"can_mark": False}, {"cache_minutes": 0}, {"sealed": "held"}])
def test_a_request_whose_marks_cannot_be_set_is_left_alone(agent, known):
    agent.known |= known
    assert "lifetimes" not in agent.prompt(EASY)


def test_it_stands_down_if_the_provider_then_misses_its_cache(agent):
    agent.cache = lambda request: (0, 9000)
    agent.prompt(EASY)
    agent.steps(3)
    assert "lifetimes" not in agent.plan
    assert report.accounts()[0].stood_down == ["cache_lifetimes"]
