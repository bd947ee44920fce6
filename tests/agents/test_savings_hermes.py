"""Hermes's levers: in the real program, and its plugin in this process for each format."""

import copy
import json
import re
import threading
from types import SimpleNamespace

import pytest

from handrail_core.agents.connect import installed
from handrail_core.agents.hermes import plans, steering
from handrail_core.contracts.events import REVEAL_TOOL
from handrail_core.runtime import dispatch
from handrail_core.runtime.live import Live
from handrail_core.settings import file
from handrail_core.steering.savings.folding import FAILURE_MASK, MASK
from support.agents import billing
from support.agents.saving import EASY, printing
from support.agents.scripted_model import ANSWER, Call
from support.agents.terminal import Terminal

real = pytest.mark.parametrize("agent", ["hermes"], indirect=True)
MARK = {"cache_control": {"type": "ephemeral"}}
TYPED = "\n\n[OUT-OF-BAND USER MESSAGE]\nUse tabs."


@real
def test_effort_follows_the_model_until_it_is_refused_or_chosen(saving):
    agent, refused = saving, []

    def refusal(request):
        if request.get("reasoning_effort") == "low":
            refused.append(request)
            return "Unknown parameter: reasoning_effort"
        return None

    def enter(typed, shown):
        """While Hermes is busy, another sign stands before its prompt."""
        screen.output = b""
        screen.type(f"{typed}\r")
        screen.until(lambda: re.search(rf"(?s){shown}.*[\r\n]❯", screen.text()))

    def ask(*steps):
        agent.model.play(step for step in steps)
        enter(EASY, ANSWER)
        return agent.model.requests

    with Terminal(agent, "--cli", "--yolo") as screen:
        screen.until(lambda: screen.shows("❯"))
        agent.model.refusal = refusal
        assert [billing.effort(request) for request in ask(agent.shell("true"))] == [None, None]
        assert len(refused) == 1

        enter("/new --yes", "New session")
        enter("/model glm-5.2", "Model switched")
        [request] = ask()
        assert (request["thinking"], billing.effort(request)) == ({"type": "disabled"}, None)
        assert billing.output_cap(request) == 8192

        enter("/reasoning medium", "Reasoning effort set")
        [request] = ask()
        assert (request.get("thinking"), billing.effort(request)) == (None, "medium")
        assert billing.output_cap(request) > 8192


@real
@pytest.mark.thorough
def test_a_file_can_be_read_again_after_a_fold_in_the_responses_format(saving):
    agent = saving
    agent.use_reasoning_model("codex_responses")

    def script():
        read = Call("read_file", {"path": "logs/first"})
        printing(agent, "first", 28_000)
        assert "begin first." in (yield read)
        for number in range(15):
            printing(agent, str(number), 28_000 if number < 6 else 100)
            yield Call("read_file", {"path": f"logs/{number}"})
        assert "begin first." not in json.dumps(agent.model.requests[-1])
        assert "begin first." in (yield read)

    agent.run(script(), prompt=EASY)
    assert {request["reasoning"]["effort"] for request in agent.model.requests} == {"low"}
    assert len(billing.breaks(agent.model.requests)) == 1


NEXT_TURN = [{"role": "assistant", "content": "Done."}, {"role": "user", "content": EASY}]


class Plugin:
    """Hermes's part in a conversation, which is to keep the history and to call the middleware."""

    def __init__(self, project, mode, model):
        self.live, self.sent = Live(), []
        self.place = {"session": "one", "subagent": None, "cwd": str(project)}
        self.call = {"api_mode": mode, "model": model, "base_url": "https://openrouter.ai/api/v1"}
        self.agent, self.response = SimpleNamespace(reasoning_config=None), SimpleNamespace()
        tools = [{"name": "web_search", "description": "Searches. " * 99}, {"name": REVEAL_TOOL}]
        history = [{"role": "user", "content": EASY}]
        self.request = {"messages": history, "tools": tools, "max_tokens": 64_000}
        self.restart()
        self.ask({"hook_event_name": "pre_llm_call", "session_id": "one", "user_message": EASY})

    def restart(self):
        self.book = plans.Plans(installed.shim_config("hermes"), self.ask)

    def ask(self, payload):
        reply = dispatch.answer("hermes", json.dumps(payload).encode(), {}, self.live)
        return json.loads(reply or "{}")

    def send(self, *messages):
        agent = self.agent  # noqa: F841 - the plugin finds it among its caller's variables
        self.request["messages"] += messages
        before = copy.deepcopy(self.request)
        attempt = steering.Attempt(self.book, self.place, self.request, self.call)
        attempt.run(lambda request: self.sent.append(request) or self.response)
        assert self.request == before, "Hermes's own messages must stay as they are"
        return self.sent[-1]

    def work(self, step, **options):
        """Every call has the same id, as with some local servers."""
        self.send()
        for number in range(18):
            text = f"output {number}".ljust(28_000 if number < 7 else 600, ".")
            tail = {1: TYPED, 2: '", "exit_code": 1}'}.get(number, "")
            self.send(*step(text + tail, **options), *NEXT_TURN * (number == 3))
        return self.sent[-1]["messages"]


def anthropic_step(text, signed=False):
    thinking = [{"type": "thinking", "thinking": "Hmm.", "signature": "s"}] * signed
    call = {"type": "tool_use", "id": "call", "name": "terminal", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "call", "content": text} | MARK
    return {"role": "assistant", "content": [*thinking, call]}, {
        "role": "user",
        "content": [result],
    }


def chat_step(text, signed=False):
    call = {"id": "call", "function": {"name": "terminal", "arguments": "{}"}}
    details = [{"type": "reasoning.text", "text": "Hmm.", "signature": "s"}] * signed
    result = {"tool_call_id": "call", "content": [{"type": "text", "text": text} | MARK]}
    reply = {"content": None, "tool_calls": [call], "reasoning_details": details}
    return {"role": "assistant"} | reply, {"role": "tool"} | result


each_format = pytest.mark.parametrize(
    ("mode", "step"), [("anthropic_messages", anthropic_step), ("chat_completions", chat_step)]
)


@pytest.fixture
def folding(verified):
    file.update({"reflexes.fold_history": True})


@each_format
def test_a_fold_keeps_marks_and_the_users_words_and_outlives_both_programs(
    home, folding, mode, step
):
    plugin = Plugin(home, mode, "claude-sonnet-4-6")
    folded = plugin.work(step, signed=True)
    assert folded[2::2][:3] == [step(text)[1] for text in (MASK, MASK + TYPED, FAILURE_MASK)]
    assert ["signature" in json.dumps(folded[at]) for at in (1, -2)] == [False, True]
    assert len(billing.breaks(plugin.sent)) == 1

    plugin.live = None
    plugin.restart()
    assert plugin.send()["messages"] == folded
    assert billing.tool_names(plugin.sent[-1]) == [REVEAL_TOOL]


@each_format
def test_nothing_is_changed_ahead_of_bound_thinking(home, folding, mode, step):
    plugin = Plugin(home, mode, "anthropic/claude-opus-5.5")
    assert plugin.work(step, signed=True) == plugin.request["messages"]
    assert billing.tool_names(plugin.sent[-1]) == ["web_search"]


@pytest.mark.parametrize("app_stops", [False, True])
def test_our_level_replaces_hermess_default_and_the_cap_lifts_after_a_cut_reply(
    home, verified, app_stops
):
    file.update({"reflexes.output_cap": True})
    plugin = Plugin(home, "chat_completions", "openai/gpt-5.2")
    plugin.request["extra_body"] = {"reasoning": {"enabled": True, "effort": "medium"}, "user": "x"}
    plugin.response.choices = [SimpleNamespace(finish_reason="length")]
    first = plugin.send()
    if app_stops:
        plugin.live = None
    second = plugin.send()
    assert first["extra_body"] == second["extra_body"] == {"user": "x", "reasoning_effort": "low"}
    assert (first["max_tokens"], second["max_tokens"]) == (8192, 64_000)


def test_effort_among_the_users_own_fields_wins(home, verified):
    plugin = Plugin(home, "chat_completions", "glm-5.2")
    plugin.agent.request_overrides = {"extra_body": {"thinking": {"type": "enabled"}}}
    assert "extra_body" not in plugin.send()


def test_a_background_review_shares_the_prefix_and_asks_nothing(home, folding, monkeypatch):
    plugin = Plugin(home, "chat_completions", "gpt-5.2")
    plugin.work(chat_step)
    monkeypatch.setattr(threading.current_thread(), "name", "bg-review")
    plugin.book.ask = pytest.fail
    assert plugin.send() == plugin.sent[-2]
