"""Claude Code's mod, in the real program."""

import json
import os
import signal

import pytest

from handrail_core.agents import connect
from handrail_core.base import paths
from handrail_core.settings import file
from support.agents import billing
from support.agents.real_agents import save
from support.agents.saving import EASY, printing
from support.agents.scripted_model import Call

pytestmark = pytest.mark.parametrize("agent", ["claude-code"], indirect=True)
UNBOUND = {"prefix_mismatch_behavior": "drop_block"}


@pytest.fixture(autouse=True)
def without_mcp(verified):
    """The server takes longer to start than all the rest."""
    file.update({"reflexes.confidence": False})


def first(agent, *options, **variables):
    agent.run((step for step in ()), prompt=EASY, options=options, **variables)
    return agent.model.requests[-1]


def long_task(agent):
    printing(agent, "first", 20_000)
    yield Call("Read", {"file_path": str(agent.project / "logs" / "first")}, thought="Hmm.")
    for number in range(15):
        step = printing(agent, str(number), 28_000 if number < 6 else 100)
        yield step._replace(thought="Hmm.")


def test_the_mod_touches_requests_only_for_a_switch_and_is_valid(agent):
    plugin = agent.home / ".claude" / "skills" / "handrail"
    file.update({"reflexes.effort": False, "reflexes.tool_exposure": False})
    connect.connect(agent.name)
    said = agent.execute(["plugin", "validate", str(plugin)])
    assert "./mod.js hooks: session.measure\n" in said
    file.update({"reflexes.effort": True})
    connect.refresh()
    said = agent.execute(["plugin", "validate", str(plugin)])
    assert "./mod.js hooks:" in said
    assert "Validation passed" in said


@pytest.mark.posix
def test_effort_is_left_to_the_user_even_at_the_default_level_and_while_the_app_is_frozen(saving):
    agent = saving
    assert billing.effort(first(agent, "--effort", "medium")) == "medium"
    assert billing.effort(first(agent, CLAUDE_CODE_EFFORT_LEVEL="medium")) == "medium"
    assert billing.effort(first(agent, "--settings", '{"effortLevel": "medium"}')) == "medium"
    without = first(agent, "--model", "claude-haiku-4-5", ENABLE_TOOL_SEARCH="false")
    assert (billing.effort(without), billing.output_cap(without)) == (None, 32_000)
    assert "Workflow" in billing.tool_names(without)
    older = first(agent, "--model", "claude-sonnet-4-6[1m]")
    assert (billing.effort(older), billing.output_cap(older)) == ("low", 8192)

    save(paths.home() / "run" / "stalled", "")  # as the first hook to miss its deadline leaves it
    os.kill(agent.app.pid, signal.SIGSTOP)
    try:
        assert billing.effort(first(agent)) == "medium"
    finally:
        os.kill(agent.app.pid, signal.SIGCONT)


def test_a_fold_unbinds_thinking_allows_rereading_and_ends_when_it_is_refused(saving):
    agent = saving

    def script():
        yield from long_task(agent)
        assert "begin first." not in json.dumps(agent.model.requests[-1])
        path = agent.project / "logs" / "first"
        assert "begin first." in (yield Call("Read", {"file_path": str(path)}))

    agent.run(script(), prompt=EASY)
    requests = agent.model.requests
    [fold] = billing.breaks(requests)
    bindings = [request["thinking"].get("block_binding") for request in requests]
    assert bindings == [None] * fold + [UNBOUND] * (len(requests) - fold)

    summaries = []
    agent.model.refusal = lambda request: summaries.append(request) or "Not now"
    agent.execute(["-p", "/compact", "-c"])
    assert billing.pieces(summaries[0])[3:20] == billing.pieces(requests[-1])[3:20]

    def refusal(request):
        if "block_binding" not in request["thinking"]:
            return None
        refused.append(request)
        return "Extra inputs are not permitted"

    refused, agent.model.refusal = [], refusal
    agent.run((step for step in [agent.shell("true")]), prompt=EASY, options=agent.resume)
    assert len(refused) == 1
    assert all("begin 0." in json.dumps(request) for request in agent.model.requests)
