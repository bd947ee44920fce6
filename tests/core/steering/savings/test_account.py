import pytest

from handrail_core.base import paths
from handrail_core.runtime.data import forget, purge
from handrail_core.settings import file
from handrail_core.steering.savings import report, state
from handrail_core.store import spool
from support.agents import billing
from support.agents.saving import EASY, HARD
from support.steering.outlined import Outlined
from support.systems import is_private


def billed_saving(agent):
    return billing.costs(agent.plain)[-1] - billing.costs(agent.sent)[-1]


def account(agent):
    agent.send(type="agent_end")
    [one] = report.accounts()
    return one


@pytest.mark.parametrize("calls", [5, 35, 100])
def test_the_estimate_follows_the_bill(agent, judge, folding, calls):
    agent.prompt(EASY)
    agent.steps(calls)
    total = account(agent).total
    assert total.tokens == pytest.approx(billed_saving(agent), rel=0.15)
    assert total.usd == pytest.approx(total.tokens * 3e-6, rel=0.01)


def test_losses_are_shown(agent, judge, handrail):
    agent.prompt(EASY)
    agent.steps(10)
    agent.prompt(HARD)
    agent.steps(2)
    agent.step(tool="webfetch")
    found = account(agent)
    assert found.by_reflex["effort"].tokens < 0 > found.by_reflex["tool_exposure"].tokens
    assert found.total.tokens == pytest.approx(billed_saving(agent), rel=0.15)
    printed = handrail.run("savings").stdout
    assert "effort: lost about $0.0" in printed
    assert "Raised effort to high." in printed


def test_an_unpriced_model_gets_no_dollars(home, patient, judge):
    agent = Outlined(home, model="house-model")
    agent.prompt(EASY)
    total = account(agent).total
    assert total.usd is None
    assert total.tokens > 0


def test_a_reflex_stands_down_when_the_cache_stays_broken(agent, folding):
    agent.prompt(EASY)
    while not agent.step().get("edits"):
        pass
    agent.cache = lambda request: (0, 30_000)
    agent.steps(4)
    assert "edits" not in agent.plan
    agent.restart()
    agent.steps(40)
    assert "edits" not in agent.plan
    found = account(agent)
    assert found.stood_down == ["fold_history"]
    assert "breaking the cache" in found.changes[-1].detail


def test_misses_that_are_not_its_doing_are_not_held_against_it(agent, judge, home):
    agent.prompt(EASY)
    agent.steps(3)
    agent.cache = lambda request: (0, 30_000)
    agent.steps(6)
    assert account(agent).stood_down == []

    silent = Outlined(home, "two")
    silent.cache = lambda request: (0, 0)  # this provider reports no cache at all
    silent.prompt(EASY)
    silent.steps(6)
    assert silent.plan["effort"] == "low"


def test_switching_off_restores_the_request(agent, judge, folding):
    agent.prompt(EASY)
    agent.steps(40)
    file.update({f"reflexes.{name}": False for name in ("effort", "fold_history", "tool_exposure")})
    assert agent.step() == {}


def test_a_damaged_file_costs_only_the_plan(agent, judge):
    agent.prompt(EASY)
    [path] = (paths.home() / "savings").iterdir()
    assert is_private(path)
    path.write_text('{"agent": 1')
    agent.restart()
    assert "effort" not in agent.step()


def test_the_files_are_bounded_and_can_be_forgotten(home, patient, judge, monkeypatch):
    monkeypatch.setattr(state, "MOST_FILES", 3)
    monkeypatch.setitem(spool.KINDS, "savings", spool.Bounds(3))
    for number in range(5):
        (home / f"project{number}").mkdir()
        Outlined(home / f"project{number}", str(number)).prompt(EASY)
    assert len(report.accounts()) == 3
    forget.forget(str(home / "project4"))
    assert [one.session for one in report.accounts()].count("4") == 0
    assert len(report.accounts()) == 2
    purge.purge()
    assert not paths.home().exists()
