"""Handrail reports a fault exactly when a setting keeps the real agent from calling it."""

import pytest

from handrail_core.agents import connect
from handrail_core.agents.connect import status
from handrail_core.contracts import events
from support.agents.listener import Listener
from support.agents.switches import SWITCHES


def case(switch):
    """Only the first of each quick agent is tried in every run."""
    first = next(one for one in SWITCHES if one.pin == switch.pin)
    is_quick = switch is first and switch.pin in ("claude-code", "pi", "codex")
    return pytest.param(switch.pin, switch, marks=() if is_quick else pytest.mark.thorough)


@pytest.mark.parametrize(("agent", "switch"), list(map(case, SWITCHES)), indirect=["agent"])
def test_a_switch_does_what_handrail_says(agent, switch, monkeypatch):
    monkeypatch.chdir(agent.project)
    agent.interactive()  # which marks the project as trusted
    connect.connect(agent.name)
    agent.trust()
    switch.set(agent.home)
    problem = status.status(agent.name).problem

    def script():
        yield agent.shell("true")

    with Listener() as listener:
        agent.run(script())

    assert (not listener.of(events.BeforeTool), bool(problem)) == (switch.is_off, switch.is_off)
