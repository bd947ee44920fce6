"""A hook that fails is seen on each agent's own screen. Every command here really runs."""

import sys

import pytest

from handrail_core.agents import connect
from handrail_core.agents.calls import failure
from support.agents.broken import FAULTS, Breakable
from support.agents.terminal import Terminal


@pytest.mark.usually("claude-code", "codex", "pi")
def test_the_user_is_told_and_the_agent_works_on(agent, home, monkeypatch):
    watch(agent, home, monkeypatch, "python")


def watch(agent, home, monkeypatch, fault):
    python = Breakable(home)
    monkeypatch.setattr(sys, "executable", str(python.program))
    connect.connect(agent.name)
    agent.trust()
    python.suffer(fault)

    def script():
        yield agent.shell("touch one")
        yield agent.shell("touch two")

    agent.model.play(script())
    with Terminal(agent, *agent.interactive()) as screen:
        agent.submit(screen)
        screen.until(lambda: agent.model.finished)
        screen.until(lambda: screen.shows("handrail doctor"), seconds=30)

    assert (agent.project / "two").exists()
    assert FAULTS[fault] in failure.latest(agent.name)[1]


@pytest.mark.parametrize("agent", ["pi", "hermes"], indirect=True)
@pytest.mark.parametrize("fault", ["killed", "library", "disconnected"])
@pytest.mark.usually("pi")
def test_a_shim_warns_once_unless_it_was_disconnected(agent, fault, home, monkeypatch):
    python = Breakable(home)
    monkeypatch.setattr(sys, "executable", str(python.program))
    connect.connect(agent.name)

    def script():
        if fault == "disconnected":
            connect.disconnect(agent.name)
        python.suffer(fault if fault in FAULTS else "python")
        yield agent.shell("touch one")
        yield agent.shell("touch two")

    output = agent.run(script())

    assert (agent.project / "two").exists()
    assert output.count(failure.OPENING) == (fault in FAULTS), output
    assert FAULTS.get(fault, "") in output


@pytest.mark.parametrize("agent", ["claude-code", "codex", "qwen-code", "pi"], indirect=True)
@pytest.mark.usually("claude-code", "codex", "pi")
def test_so_too_when_the_client_starts_and_lacks_a_library(agent, home, monkeypatch):
    watch(agent, home, monkeypatch, "library")
