"""Claude Code's mod, in the real program."""

import json
import os
import re
import signal

import pytest

from handrail_core.agents import connect
from handrail_core.base import paths
from handrail_core.settings import file
from handrail_core.steering.savings import reach
from handrail_core.steering.savings.folding import CALL_MASK
from support.agents import billing
from support.agents.real_agents import save
from support.agents.saving import EASY, printing
from support.agents.scripted_model import Call

pytestmark = pytest.mark.parametrize("agent", ["claude-code"], indirect=True)
UNBOUND = {"prefix_mismatch_behavior": "drop_block"}
# As against Anthropic's own API, where it leaves the history with the provider.
FIRST_PARTY = {"_CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL": "1", "CLAUDE_CODE_TETHER_LIVE": "1"}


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
    draft = {"file_path": str(agent.project / "draft.txt"), "content": "A long draft. " * 200}
    yield Call("Write", draft, thought="Hmm.")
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

    agent.run(long_task(agent), prompt=EASY, **FIRST_PARTY)
    assert not billing.breaks(agent.model.requests), "bound thinking waits for the turn's end"
    assert not any("thread" in request for request in agent.model.requests)

    def script():
        folded = json.dumps(agent.model.requests[-1])
        assert ["begin first." in folded, "A long draft" in folded, "signature" in folded] == [
            False
        ] * 3
        assert CALL_MASK in folded
        path = agent.project / "logs" / "first"
        assert "begin first." in (yield Call("Read", {"file_path": str(path)}))

    agent.run(script(), prompt=EASY, options=agent.resume, **FIRST_PARTY)
    requests = agent.model.requests
    assert not billing.breaks(requests)
    assert [request["thinking"]["block_binding"] for request in requests] == [UNBOUND] * 2

    summaries = []
    agent.model.refusal = lambda request: summaries.append(request) or "Not now"
    agent.execute(["-p", "/compact", "-c"], **FIRST_PARTY)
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


def short_task(agent):
    return (printing(agent, str(number), 200) for number in range(4))


def lifetimes(request):
    """Of its cache marks, in order."""
    text = json.dumps([request[part] for part in ("tools", "system", "messages")])
    return ["1h" if "1h" in mark else "5m" for mark in re.findall(r'"cache_control": {.*?}', text)]


def test_the_start_is_cached_for_an_hour_and_the_rest_for_five_minutes(saving, patient):
    agent = saving
    file.update({"reflexes.fold_history": False, "reflexes.cache_lifetimes": True})
    agent.run(short_task(agent), prompt=EASY, ENABLE_PROMPT_CACHING_1H="1", **FIRST_PARTY)
    first, *later = agent.model.requests
    assert lifetimes(first) == ["1h"] * 3
    assert [lifetimes(request) for request in later] == [["1h", "1h", "1h", "5m"]] * 4
    assert "cache_control" in later[-1]["messages"][len(first["messages"]) - 1]["content"][-1]
    assert not billing.breaks(agent.model.requests)
    assert patient.json("savings")[0]["by_reflex"]["cache_lifetimes"]["tokens"] > 0


def test_in_a_thread_requests_are_counted_and_cache_misses_are_noticed(saving, patient):
    agent = saving
    file.update({"reflexes.fold_history": False})
    agent.model.cached = lambda request: (0, 9000)
    agent.run(short_task(agent), prompt=EASY, **FIRST_PARTY)
    assert "previous_message_id" in agent.model.requests[1]["thread"]
    [session] = patient.json("savings")
    assert (session["requests"], session["stood_down"]) == (5, ["tool_exposure"])
    assert session["changes"][-1]["detail"].endswith("stay behind the agent's tool search.")
    assert reach.sees_requests(agent.name)


def test_under_an_organisations_policy_the_record_claims_only_what_was_sent(saving, patient):
    agent, policy = saving, {"permissions": {"deny": ["WebFetch"]}}
    agent.run(short_task(agent), prompt=EASY, options=["--managed-settings", json.dumps(policy)])
    last = agent.model.requests[-1]
    assert (billing.effort(last), "Workflow" in billing.tool_names(last)) == ("low", False)
    assert billing.output_cap(last) > 8192
    [session] = patient.json("savings")
    assert [change["detail"].split()[0] for change in session["changes"]] == ["Set", "Hid"]
    assert session["requests"] == 5
    assert not reach.sees_requests(agent.name)
