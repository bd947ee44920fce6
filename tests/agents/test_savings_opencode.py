"""What is particular to the levers of OpenCode v1, OpenCode v2 and MiMo Code."""

import json

import pytest

from handrail_core.contracts.events import DISPATCH_TOOL, REVEAL_TOOL
from handrail_core.steering.savings import refusals
from support.agents import billing
from support.agents.saving import EASY, RULE, printing
from support.agents.scripted_model import Call
from support.app.program import wait_for

BOUND = "claude-opus-5-5"
REFUSAL = "This model does not support the effort parameter."


def only(*pins):
    return pytest.mark.parametrize("agent", pins, indirect=True)


def last(agent):
    return agent.model.requests[-1]


def use_claude(agent, **permission):
    agent.use_reasoning_model(BOUND, "@ai-sdk/anthropic", variants={})
    with agent.settings() as config:
        config["permission"] |= permission


def long_task(agent):
    for number in range(14):
        call = printing(agent, f"log{number}", 28_000 if number < 7 else 100)
        yield call._replace(words=f"Step {number}.", thought=f"Thought {number}. " * 30)


def run_long_task(agent):
    agent.run(long_task(agent), prompt=EASY)
    assert not billing.breaks(agent.model.requests), "bound thinking waits for the turn's end"


def assert_folded_with_leave_to_drop_thinking(agent):
    request = last(agent)
    assert ["begin log0." in json.dumps(request), "begin log13." in json.dumps(request)] == [
        False,
        True,
    ]
    assert request["thinking"]["block_binding"] == {"prefix_mismatch_behavior": "drop_block"}
    assert (billing.effort(request), request["max_tokens"]) == ("low", 8192)
    blocks = [block for one in request["messages"][1:] for block in one["content"]]
    calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
    assert calls == [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
    assert "thinking" not in [block["type"] for block in blocks]


def refuse_effort(agent):
    agent.model.refusal = lambda request: billing.effort(request) and REFUSAL


@only("opencode-v1")
@pytest.mark.thorough
def test_v1_folds_signed_thinking_and_remembers_a_refusal(saving):
    use_claude(saving, todowrite="deny")
    run_long_task(saving)

    def script():
        assert_folded_with_leave_to_drop_thinking(saving)
        assert "webfetch" not in billing.tool_names(last(saving))
        yield Call("webfetch", {"url": saving.model.url})
        assert "webfetch" in billing.tool_names(last(saving))
        assert "todowrite" not in billing.tool_names(last(saving))
        assert "- todowrite" not in (yield Call(REVEAL_TOOL, {}))
        refuse_effort(saving)
        yield saving.shell("echo refused")

    with pytest.raises(AssertionError, match="the agent stopped"):
        saving.run(script(), prompt=EASY, options=saving.resume)
    wait_for(lambda: refusals.has("mock", BOUND))


@only("opencode-v2")
def test_v2_folds_signed_thinking_and_resends_a_refused_request_untouched(saving, verified):
    use_claude(saving, glob="deny")
    run_long_task(saving)

    def script():
        assert_folded_with_leave_to_drop_thinking(saving)
        yield Call(DISPATCH_TOOL, {"task": "Glob for files by pattern", "target": "*.md"})
        asked = [
            body["questions"]["tool"] for body in verified.bodies if "tool" in body["questions"]
        ]
        assert '"grep"' in json.dumps(asked)
        assert '"glob"' not in json.dumps(asked)
        refuse_effort(saving)
        yield saving.shell("echo refused")
        assert "begin log0." in json.dumps(last(saving))
        yield saving.shell("echo next")
        assert "begin log0." not in json.dumps(last(saving))

    saving.run(script(), prompt=EASY, options=saving.resume)
    assert refusals.has("mock", BOUND)


@only("mimo-code")
@pytest.mark.thorough
def test_mimo_code_keeps_bound_thinking_and_its_subagent_apart(saving):
    use_claude(saving)
    task = {"action": "run", "subagent_type": "general", "description": "Look", "prompt": "Look."}

    def script():
        yield from long_task(saving)
        assert billing.breaks(saving.model.requests) == []
        assert billing.effort(last(saving)) == "low"
        refuse_effort(saving)
        yield Call("actor", {"operation": task})  # the subagent goes on with this script
        assert RULE not in json.dumps(last(saving)["messages"])
        assert billing.output_cap(last(saving)) > 8192

    saving.run(script(), prompt=EASY)
    wait_for(lambda: refusals.has("mock", BOUND))
