"""What Rewind has to say reaches the model and the user, in each agent's own reply."""

import json
import re

import pytest

from handrail_core import agents
from handrail_core.agents.calls.command_hooks import may_write
from handrail_core.rewind import keeper
from handrail_core.runtime import dispatch
from handrail_core.runtime.live import Live
from support.rewinding.shop import Shop, lines
from support.steering.advised import Conversation


@pytest.fixture
def shop(home):
    shop = Shop(home)
    shop.write("plan.md", lines("plan"))
    return shop


@pytest.fixture(params=["app", "hook"])
def talk(request, shop, monkeypatch):
    monkeypatch.setattr(keeper, "HOOK_SECONDS", 60)
    monkeypatch.setattr(dispatch, "_WAIT_SECONDS", 60)
    talk = Conversation(shop.root, live := Live())
    talk.live = live if request.param == "app" else None
    yield talk
    live.keeper.rest(at_once=True)


def loses(talk, shop, agent="claude-code", **fields):
    call = talk.call("mcp__desk__tidy") | fields
    assert talk.hook("PreToolUse", agent, **call) == ""
    shop.write("plan.md", "")
    return json.loads(talk.hook("PostToolUse", agent, **call, tool_response={}))


def test_only_the_exact_names_of_harmless_tools_skip_the_hook():
    names = ["Read", "Bash", "mcp__files__Read", "Reader", "list_and_purge", "task", "New"]
    matcher = may_write(agents.get("claude-code").tools)
    assert [name for name in names if not re.search(matcher, name)] == ["Read"]


@pytest.mark.parametrize(
    ("agent", "fields"), [("qwen-code", {}), ("claude-code", {"agent_id": "helper"})]
)
def test_a_notice_waits_for_an_event_that_shows_it(talk, shop, agent, fields):
    reply = loses(talk, shop, agent, **fields)
    assert reply.keys() == {"hookSpecificOutput"}
    [(key, notice)] = json.loads(talk.hook("Stop", agent)).items()
    assert (key, "`handrail undo " in notice) == ("systemMessage", True)
    assert notice in reply["hookSpecificOutput"]["additionalContext"]
    assert talk.hook("Stop", agent) == ""


@pytest.mark.parametrize("talk", ["app"], indirect=True)
def test_a_waiting_note_joins_a_verdict(talk, shop):
    loses(talk, shop, "codex")
    shop.rewind()
    reply = json.loads(talk.hook("PreToolUse", "codex", **talk.call("Bash", command="rm plan.md")))
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "has rewound plan.md" in reply["hookSpecificOutput"]["permissionDecisionReason"]


def test_antigravity_is_told_before_its_next_request(talk, shop):
    def send(name, **fields):
        common = {"hookEventName": name, "conversationId": "one", "cwd": str(shop.root)}
        return talk.send(common | fields, "antigravity")

    call = {"toolCall": {"name": "mcp_desk_tidy", "args": {}}, "stepIdx": 3}
    assert send("PreInvocation", invocationNum=0, lastUserInput="Tidy") == ""
    assert send("PreToolUse", **call) == ""
    shop.write("plan.md", "")
    assert send("PostToolUse", **call) == ""
    assert re.search("handrail undo .* Tell the user", send("PreInvocation", invocationNum=1))
    assert [told.turn.prompt for told in shop.turns()] == ["Tidy"]
    shop.rewind()
    assert "has rewound plan.md" in send("PreInvocation", invocationNum=2)


def test_a_late_batch_does_not_end_the_next_run_of_its_command(talk, shop):
    first, second = (talk.call("Bash", command="make") for _ in range(2))
    talk.hook("PreToolUse", **first)
    talk.hook("PostToolUse", **first)
    talk.hook("PreToolUse", **second)
    talk.hook("PostToolBatch", tool_calls=[first])
    shop.write("plan.md", "")
    assert "handrail undo" in talk.hook("PostToolUse", **second)


@pytest.mark.parametrize("talk", ["app"], indirect=True)
def test_a_shim_waits_for_a_read_only_if_a_note_is_due(talk, shop):
    def listens(tool, **given):
        call = {"type": "tool_call", "toolName": tool, "toolCallId": tool, "input": given}
        reply = talk.send(call | {"session": "one", "cwd": str(shop.root)}, "pi")
        return bool(reply) and json.loads(reply)["listen"]

    assert [listens("read"), listens("bash", command="rm plan.md")] == [False, False]
    loses(talk, shop)
    shop.rewind()
    assert [listens("read"), listens("tidy")] == [True, True]


def test_a_fault_in_rewind_costs_no_stop(talk, monkeypatch):
    monkeypatch.setattr(keeper.Recorder, "record", lambda self: 1 / 0)
    assert '"ask"' in talk.hook("PreToolUse", **talk.call("Bash", command="rm plan.md"))


@pytest.mark.posix
@pytest.mark.parametrize("prefix", ["", "@", "file://"])
def test_oh_my_pi_may_spell_a_path_in_several_ways(talk, shop, prefix):
    call = {"toolName": "write", "toolCallId": "1", "session": "one", "cwd": str(shop.root)}
    call["input"] = {"path": f"{prefix}{shop.root}/plan.md"}
    talk.send(call | {"type": "tool_call"}, "oh-my-pi")
    shop.write("plan.md", "")
    assert "handrail undo" in talk.send(call | {"type": "tool_result"}, "oh-my-pi")
