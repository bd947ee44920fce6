import pytest

from handrail_core.runtime import live
from handrail_core.steering.syntax import worker
from support.steering.advised import Conversation, Judge


@pytest.fixture
def talk(home, monkeypatch):
    monkeypatch.setattr(worker, "IDLE_SECONDS", 2)
    (home / "project" / ".git").mkdir(parents=True)
    return Conversation(home / "project")


@pytest.fixture(autouse=True)
def _resting(home, monkeypatch):
    """Each app that a test makes stops watching its projects, as a real one does when it quits."""
    made, make = [], live.Keeper
    monkeypatch.setattr(live, "Keeper", lambda: made.append(make()) or made[-1])
    yield
    for keeper in made:
        keeper.rest(at_once=True)


@pytest.fixture
def patient(monkeypatch):
    """A busy machine must not make a test miss the deadline, unless that is what it is about."""
    monkeypatch.setattr("handrail_core.steering.context.DEADLINE_SECONDS", 20)
    monkeypatch.setattr("handrail_core.runtime.dispatch._WAIT_SECONDS", 20)


@pytest.fixture
def judge():
    with Judge() as server:
        yield server
