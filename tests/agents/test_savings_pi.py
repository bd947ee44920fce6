"""What is particular to the levers of Pi and oh-my-pi."""

import json

import pytest

from support.agents import billing
from support.agents.saving import EASY, printing

PI = pytest.mark.parametrize("agent", ["pi"], indirect=True)
BOTH = pytest.mark.parametrize("agent", ["pi", "oh-my-pi"], indirect=True)


def first_effort(agent, **options):
    agent.run((call for call in ()), prompt=EASY, **options)
    return billing.effort(agent.model.requests[0])


def saved_level(agent):
    [log] = agent.home.glob(".*/agent/sessions/*/*.jsonl")
    entries = map(json.loads, log.read_text().splitlines())
    return [one for one in entries if one["type"] == "thinking_level_change"][-1]["thinkingLevel"]


def long_task(agent):
    for number in range(15):
        call = printing(agent, f"log{number}", 28_000 if number < 7 else 100)
        words = f"The cause is bug {number}. " + "I looked further. " * 30
        yield call._replace(words=words, thought=f"Thought {number}. " * 30)


@BOTH
@pytest.mark.usually("pi")
def test_the_level_is_given_back_and_the_users_own_wins(saving):
    own = {"pi": "medium", "oh-my-pi": "high"}[saving.name]
    assert first_effort(saving) == "low"
    assert saved_level(saving) == own
    assert first_effort(saving, options=["--thinking", own]) == own


@PI
def test_the_level_is_given_back_after_a_kill(saving):
    def killed():
        yield saving.shell("echo first")
        yield saving.shell("kill -KILL $PPID")

    with pytest.raises(AssertionError, match="the agent stopped"):
        saving.run(killed(), prompt=EASY)
    assert saved_level(saving) == "low"
    saving.app.kill()
    saving.app.wait()
    assert first_effort(saving, options=saving.resume) == saved_level(saving) == "medium"


@PI
def test_the_cap_lifts_after_a_cut_reply(saving):
    calls = (saving.shell("true")._replace(is_cut=is_cut) for is_cut in (False, True))
    saving.run(calls, prompt=EASY)
    assert list(map(billing.output_cap, saving.model.requests)) == [8192, 8192, 16_000]


@PI
def test_a_rejected_level_is_not_sent_again(saving):
    refusal = "Unsupported value for reasoning_effort"
    saving.model.refusal = lambda request: billing.effort(request) == "low" and refusal
    assert refusal in saving.execute(*saving.headless(EASY, False))
    assert first_effort(saving) == "medium"


@PI
def test_signed_thinking_is_dropped_only_where_it_is_not_bound(saving):
    saving.use_reasoning_model(api="anthropic-messages", id="claude-opus-5-5")
    saving.run(long_task(saving), prompt=EASY)
    assert billing.breaks(saving.model.requests) == []
    assert "tracker" in billing.tool_names(saving.model.requests[-1])

    saving.use_reasoning_model(api="anthropic-messages", id="claude-sonnet-4-6")
    saving.run(long_task(saving), prompt=EASY)
    assert len(billing.breaks(saving.model.requests)) == 1
    assert "Thought 0." in json.dumps(saving.model.requests[-1]), "a turn keeps its own thinking"
    saving.run(long_task(saving), prompt=EASY, options=saving.resume)
    request = saving.model.requests[-1]
    blocks = [block for one in request["messages"][1:] for block in one["content"]]
    calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
    assert calls == [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
    assert [block["type"] for block in blocks].count("thinking") == len(calls) / 2
    assert "tracker" not in billing.tool_names(request)
    assert request["max_tokens"] == 8192
