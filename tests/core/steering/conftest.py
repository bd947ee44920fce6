import pytest

from handrail_core.steering.syntax import worker
from support.steering.advised import Conversation, Judge


@pytest.fixture
def talk(home, monkeypatch):
    monkeypatch.setattr(worker, "IDLE_SECONDS", 2)
    (home / "project" / ".git").mkdir(parents=True)
    return Conversation(home / "project")


@pytest.fixture
def patient(monkeypatch):
    """A busy machine must not make a test miss the deadline, unless that is what it is about."""
    monkeypatch.setattr("handrail_core.steering.context.DEADLINE_SECONDS", 20)


@pytest.fixture
def judge():
    with Judge() as server:
        yield server
