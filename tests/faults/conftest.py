import pytest

from handrail_core.guard import limits, reflex
from support.agents.real_agents import make_project
from support.guarding.guard import Workspace


@pytest.fixture
def project(home):
    return make_project(home)


@pytest.fixture
def shared(tmp_path_factory, monkeypatch):
    """The guard's workspace, for tests that change none of its files."""
    monkeypatch.setattr(limits, "SECONDS", 60)
    monkeypatch.setattr(reflex, "REPLY_SECONDS", 60)
    return Workspace(tmp_path_factory.getbasetemp() / "faults")
