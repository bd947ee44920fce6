import pytest

from handrail_core.base import clock
from handrail_core.settings import file
from support.agents.saving import VerifiedJudge
from support.app.fake_clock import FakeClock
from support.steering.outlined import Outlined


@pytest.fixture
def agent(home, patient):
    return Outlined(home)


@pytest.fixture
def judge():
    with VerifiedJudge() as server:
        yield server


@pytest.fixture
def folding(home):
    file.update({"reflexes.fold_history": True})


@pytest.fixture
def time(monkeypatch):
    monkeypatch.setattr(clock, "now", fake := FakeClock())
    return fake
