"""Another program edits an agent's file while Handrail is changing it."""

import os
from pathlib import Path

import pytest

from handrail_core.agents import connect
from handrail_core.agents.connect import changes
from handrail_core.agents.connect.changes import Change
from handrail_core.base.errors import ConnectError
from support.agents.configs import configure, tree

EDIT = "theme: dark\n"


@pytest.fixture
def config(home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    return configure(home, "hermes", "model: a\n")


def append(path):
    with path.open("a", newline="") as file:
        file.write(EDIT)


def save_anew(path):
    path.with_suffix(".new").write_bytes(path.read_bytes() + EDIT.encode())
    os.rename(path.with_suffix(".new"), path)


def interrupt(monkeypatch, owner, name, config, edit):
    """Edits the config once, just before that step in the writing of it."""
    real, done = getattr(owner, name), []

    def step(*arguments):
        if not done and any(config.parent.glob(f".{config.name}.????????.tmp")):
            done.append(edit(config))
        return real(*arguments)

    monkeypatch.setattr(owner, name, step)


@pytest.mark.parametrize("step", [connect.connect, connect.disconnect])
@pytest.mark.parametrize(
    "moment",
    [
        (os, "fsync", append),
        pytest.param((os, "fsync", save_anew), marks=pytest.mark.posix),
        pytest.param((Path, "replace", append), marks=pytest.mark.posix),
    ],
    ids=["in place", "saved anew", "after the last check"],
)
def test_an_edit_at_the_same_moment_is_kept(config, monkeypatch, step, moment):
    if step is connect.disconnect:
        connect.connect("hermes")
    before, (owner, name, edit) = config.read_text(), moment
    interrupt(monkeypatch, owner, name, config, edit)
    with pytest.raises(ConnectError, match="another program has just changed it"):
        step("hermes")
    assert config.read_text() == before + EDIT
    assert step("hermes")
    assert EDIT in config.read_text()


def test_taking_back_a_failed_change_spares_an_edit(config, home):
    def plan():
        yield Change(config, "model: a\n", "model: b\n", "theirs")
        append(config)
        yield Change(home / "other", "gone", "new", "theirs")

    with pytest.raises(ConnectError):
        changes.apply(plan())
    assert config.read_text().endswith(EDIT)


def test_only_the_change_that_was_shown_is_made(config):
    for plan, step in (
        (connect.plan_connect, connect.connect),
        (connect.plan_disconnect, connect.disconnect),
    ):
        shown = [change.stamp() for change in plan("hermes")]
        config.write_text(f"# {step.__name__}\n{config.read_text()}")
        before = tree(config.parent)
        with pytest.raises(ConnectError, match="since this change was shown"):
            step("hermes", shown)
        assert tree(config.parent) == before
        assert step("hermes", [change.stamp() for change in plan("hermes")])
