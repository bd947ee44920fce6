"""The fixtures that tests of the guard and of snapshots share."""

import pytest

from handrail_core.guard import limits, reflex
from support.guarding.guard import Workspace


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """A busy machine must not turn a verdict into a missed deadline."""
    monkeypatch.setattr(limits, "SECONDS", 60)
    monkeypatch.setattr(reflex, "REPLY_SECONDS", 60)


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """For tests that only judge."""
    return Workspace(tmp_path_factory.mktemp("workspace"))


@pytest.fixture
def space(home):
    """For tests that change files."""
    return Workspace(home / "workspace")


@pytest.fixture
def in_project(space, monkeypatch):
    """Where the user types `handrail undo`."""
    monkeypatch.chdir(space.dirty)
