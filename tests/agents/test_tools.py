"""A tool that is new in an agent may run commands, so someone must look at it."""

import pytest

from handrail_core import agents
from support.agents import offered
from support.agents.terminal import Terminal

FROM_THESE_TESTS = {"dispatch"}


@pytest.mark.thorough
def test_its_adapter_classifies_every_tool_that_it_offers(agent):
    """On its screen, where it offers the most."""
    agent.model.play(call for call in ())
    with Terminal(agent, *agent.interactive()) as screen:
        agent.submit(screen)
        screen.until(lambda: agent.model.finished)
        shell = agent.shell("true").name  # a request for a title may come first
        screen.until(lambda: any(shell in str(one) for one in agent.model.requests))

    request = max(agent.model.requests, key=lambda one: len(str(one)))
    names = offered.tools(agent, request)
    known = " ".join(agents.get(agent.name).tools).split()
    assert agent.shell("true").name in names
    unknown = names - {*known, *FROM_THESE_TESTS}
    assert not unknown, f"Add these to the `Tools` in its __init__.py: {unknown}"
