"""One contract for every provider, against replies in each one's documented form."""

import json
import os
import threading
from collections.abc import Callable
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_core import agents, settings
from handrail_core.base import clock, paths
from handrail_core.base.errors import SettingsError
from handrail_core.findings import feed, model, runner
from handrail_core.findings.failures import FAILURES
from handrail_core.findings.runner import preview
from handrail_core.history.totals import Scope, summarize
from handrail_core.models.chat import compatible
from handrail_core.settings import file
from handrail_core.settings.chat_providers import LISTINGS
from support.logs.agent_logs import column, imported
from support.logs.transcript import Transcript
from support.models.chat_server import FINDING

ANSWER = json.dumps({"findings": [FINDING]})
KEY = "dummy-key"

# Each reply used 1,000 prompt tokens, 300 of them cached, and 70 of output, 20 of them thinking.


def messages(text, stop="end_turn"):
    usage = {"input_tokens": 700, "cache_read_input_tokens": 300, "output_tokens": 70}
    content = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
    return {"content": content, "stop_reason": stop, "usage": usage}


def responses(text, status="completed", part="output_text"):
    usage = {"input_tokens": 1000, "input_tokens_details": {"cached_tokens": 300}}
    output = [{"type": "reasoning"}, {"type": "message", "content": [{"type": part, "text": text}]}]
    cut = {"incomplete_details": {"reason": "max_output_tokens"}} if status == "incomplete" else {}
    return {"status": status, "output": output, "usage": usage | {"output_tokens": 70}, **cut}


def interaction(text, status="completed"):
    usage = {"total_input_tokens": 1000, "total_cached_tokens": 300}
    usage |= {"total_output_tokens": 50, "total_thought_tokens": 20}
    answer = [{"type": "model_output", "content": [{"type": "text", "text": text}]}] if text else []
    return {"status": status, "steps": [{"type": "thought"}, *answer], "usage": usage}


def chat_completion(text, stop="stop"):
    usage = {"prompt_tokens": 1000, "prompt_tokens_details": {"cached_tokens": 300}}
    choice = {"message": {"content": text}, "finish_reason": stop}
    return {"choices": [choice], "usage": usage | {"completion_tokens": 70, "cost": 0.25}}


def ollama_chat(text, stop="stop"):
    counts = {"prompt_eval_count": 1000, "eval_count": 70}
    return {"message": {"content": text}, "done_reason": stop, **counts}


class Wire(NamedTuple):
    route: str
    reply: Callable
    cut_off: str
    refusal: dict | None
    key_header: str
    settings: list[str]  # that the request must hold; the first sets the effort
    unknown_model: dict


CHAT = ("/v1/chat/completions", chat_completion, "length", chat_completion("", "content_filter"))
LIST = {"/v1/models": (200, {"data": [{"id": "one"}, {"id": "two"}]})}
NOT_FOUND = (404, {"error": {"type": "not_found_error"}})
WIRES = {
    "anthropic": Wire(
        route="/v1/messages",
        reply=messages,
        cut_off="max_tokens",
        refusal=messages("", "refusal"),
        key_header="x-api-key",
        settings=['"effort":"low"', '"service_tier":"standard_only"', '"type":"json_schema"'],
        unknown_model={"/v1/models/m": NOT_FOUND},
    ),
    "openai": Wire(
        route="/v1/responses",
        reply=responses,
        cut_off="incomplete",
        refusal=responses("", part="refusal"),
        key_header="authorization",
        settings=['"effort":"low"', '"service_tier":"default"', '"store":false', '"strict":true'],
        unknown_model={"/v1/models/m": NOT_FOUND},
    ),
    "gemini": Wire(
        route="/v1/interactions",
        reply=interaction,
        cut_off="incomplete",
        refusal=interaction(""),
        key_header="x-goog-api-key",
        settings=['"thinking_level":"low"', '"service_tier":"standard"', '"store":false'],
        unknown_model={"/v1beta/models/m": NOT_FOUND},
    ),
    "openrouter": Wire(
        *CHAT,
        "authorization",
        ['"effort":"low"', '"require_parameters":true', '"data_collection":"deny"'],
        LIST,
    ),
    "ollama": Wire(
        route="/api/chat",
        reply=ollama_chat,
        cut_off="length",
        refusal=None,
        key_header="authorization",
        settings=['"think":false', '"num_ctx":16384', '"stream":false'],
        unknown_model={"/api/tags": (200, {"models": [{"name": "other:latest"}]})},
    ),
    "llamacpp": Wire(*CHAT, "authorization", ['"reasoning_effort":"none"', '"maxItems":3'], LIST),
    "lmstudio": Wire(*CHAT, "authorization", ["", '"strict":true'], LIST),
    "openai-compatible": Wire(*CHAT, "authorization", ["", '"strict":true'], LIST),
}


def connect(name, chat, model_name="m"):
    chat.route, chat.body = WIRES[name].route, WIRES[name].reply(ANSWER)
    chat.pages["/api/show"] = (200, {"capabilities": ["thinking"]})
    if name == "llamacpp":
        chat.pages["/props"] = (200, {"default_generation_settings": {"n_ctx": 32_768}})
    model.pin(f"{name}/{model_name}", chat.url, KEY)


@pytest.fixture(params=WIRES)
def wire(request, home, chat):
    Transcript(home).task()
    imported()
    connect(request.param, chat)
    return WIRES[request.param]


def reflect():
    return runner.reflect(agents, threading.Event())


def test_every_server_is_under_contract():
    assert {*WIRES, "agent"} == set(LISTINGS)


def test_one_call_with_the_previewed_payload_low_effort_and_the_default_tier(wire, chat):
    planned = preview(agents, clock.now())
    assert reflect().findings == 1
    [body], [headers] = chat.bodies, chat.sent_headers
    for text in (planned.payload, planned.instructions):
        assert json.dumps(text, ensure_ascii=False) in body
    assert all(setting in body for setting in (*wire.settings, '"additionalProperties":false'))
    assert not any(word in body for word in (KEY, "temperature", "tool_choice"))
    assert headers[wire.key_header].endswith(KEY)
    billed = summarize(Scope()).by["kind"]["reflection"]
    cached = 0 if wire.reply is ollama_chat else 300
    assert (billed.input_tokens, billed.cache_read_tokens) == (1000 - cached, cached)
    assert billed.output_tokens == 70


def test_a_reply_that_failed_is_billed_and_covers_nothing(wire, chat):
    replies = [
        (wire.reply(ANSWER, wire.cut_off), "truncated"),
        (wire.reply(ANSWER[:-9]), "invalid_shape"),
        (wire.reply(ANSWER, "something_new"), "invalid_shape"),
        *[(wire.refusal, "refused")] * bool(wire.refusal),
    ]
    for chat.body, category in replies:
        assert reflect().category == category
    assert [run.output_tokens for run in feed.runs(9)] == [70] * len(replies)
    assert (len(chat.bodies), column("SELECT task FROM covered")) == (len(replies), [])


def test_errors_get_their_category_and_no_usage(wire, chat):
    errors = [(401, b"", "auth"), (429, b"", "rate_limited"), (529, b"", "server")]
    errors += [(200, {"error": {"message": "no"}}, "server"), (200, b"[", "unsupported")]
    for chat.status, chat.body, category in errors:
        assert reflect().category == category
    assert len(chat.bodies) == len(errors)
    assert {(run.input_tokens, run.cost_usd) for run in feed.runs(9)} == {(None, None)}


def test_a_refused_effort_is_retried_without_it_once_and_remembered(wire, home, chat):
    def refuse_effort():
        refused = wire.settings[0] in chat.bodies[-1]
        chat.status = 400 if refused else 200
        chat.body = b"reasoning effort is not supported" if refused else wire.reply(ANSWER)

    chat.on_call = refuse_effort
    if not wire.settings[0]:  # it sets none, so there is nothing to retry without
        assert (reflect().category, len(chat.bodies)) == ("unsupported", 1)
        return
    assert (reflect().status, len(chat.bodies)) == ("success", 2)
    Transcript(home, "two").task()
    imported()
    assert (reflect().status, len(chat.bodies)) == ("success", 3)


def test_a_model_that_the_server_does_not_know_is_not_saved(wire, chat):
    name = settings.current().reflection.model
    model.clear()
    chat.pages |= wire.unknown_model
    with pytest.raises(SettingsError, match="no such route or model"):
        model.choose(agents, name, chat.url, KEY)
    chat.pages |= dict.fromkeys(wire.unknown_model, (401, b""))
    with pytest.raises(SettingsError, match="refused the key"):
        model.choose(agents, name, chat.url, KEY)
    assert settings.current().reflection.model == ""
    chat.pages = {"/api/show": (200, {})}
    assert model.choose(agents, name, chat.url, KEY).startswith("Saved unchecked")
    assert (settings.current().reflection.model, chat.bodies) == (name, [])


def test_a_variables_key_is_still_there_at_login_and_goes_with_its_reference(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    model.pin("anthropic/m")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "newer")
    assert model.endpoint(agents).key == "newer"
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    model.pin("anthropic/other")  # as from the app that started at login
    assert model.endpoint(agents).key == KEY
    assert KEY not in paths.settings_file().read_text()
    with pytest.raises(SettingsError, match="OTHER"):
        model.choose(agents, "anthropic/m", api_key="{env:OTHER}")
    model.pin("ollama/m")
    assert list((paths.home() / "keys").iterdir()) == []


def test_only_llama_cpp_answers_to_a_name_that_it_does_not_list(chat):
    chat.pages["/v1/models"] = 200, {"data": [{"id": "qwen3"}]}
    with pytest.raises(SettingsError, match="closest that it has: qwen3"):
        model.choose(agents, "openai-compatible/qwen", chat.url)
    assert model.choose(agents, "openai-compatible/qwen3", chat.url) == ""
    chat.pages["/props"] = 200, {"default_generation_settings": {}}
    assert model.choose(agents, "openai-compatible/any", chat.url) == ""


def test_a_hosted_provider_needs_a_key_and_the_key_stays_with_it(chat, monkeypatch):
    with pytest.raises(SettingsError, match="needs an API key"):
        model.choose(agents, "anthropic/m", chat.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    model.pin("anthropic/m")
    assert settings.current().reflection.api_key == "{env:ANTHROPIC_API_KEY}"
    file.update({"reflection.model": "openai/m"})
    assert settings.current().reflection.api_key == ""
    assert reflect().status == "not_configured"


@pytest.mark.parametrize("name", ["nobody/m", "agent/hermes", "agent/codex", "anthropic/"])
def test_a_pin_that_cannot_work_is_refused(name, home, monkeypatch):
    monkeypatch.setenv("PATH", str(home))
    with pytest.raises(SettingsError):
        model.choose(agents, name)
    assert settings.current().reflection.model == ""


@pytest.mark.parametrize(
    ("name", "model_name", "cost"),
    [
        ("anthropic", "claude-sonnet-4-6", (700 * 3 + 300 * 0.3 + 70 * 15) / 1e6),
        ("openrouter", "any/model", 0.25),
        ("lmstudio", "claude-sonnet-4-6", None),
    ],
)
def test_an_attempts_cost_is_priced_charged_or_unknown(home, chat, name, model_name, cost):
    Transcript(home).task()
    imported()
    connect(name, chat, model_name)
    reflect()
    assert feed.runs(1)[0].cost_usd == pytest.approx(cost)


def test_the_payload_shrinks_to_a_small_context_or_is_not_sent(home, chat):
    log = Transcript(home)
    for _ in range(7):
        log.task("word " * 900, "word " * 900)
    imported()
    connect("llamacpp", chat)
    chat.pages["/props"][1]["default_generation_settings"]["n_ctx"] = 4096
    assert reflect().status == "success"
    assert len(chat.bodies[0]) < (4096 - 1600) * 3
    chat.pages["/props"][1]["default_generation_settings"]["n_ctx"] = 2048
    assert "context is too small" in reflect().message
    assert len(chat.bodies) == 1


@pytest.mark.posix
@pytest.mark.parametrize(
    ("script", "category"),
    [
        ("echo RAW; exit 1", "agent_failed"),
        ("sleep 60", "timeout"),
        ("echo You have hit your weekly limit", "plan_limit"),
    ],
)
def test_an_agent_that_fails_or_hangs_is_ended_and_its_folder_removed(
    home, monkeypatch, script, category
):
    (home / "claude").write_text(f'#!/bin/sh\necho "$$ $PWD $(ls -A)" > {home}/seen\n{script}\n')
    (home / "claude").chmod(0o700)
    monkeypatch.setenv("PATH", f"{home}:/usr/bin:/bin")
    Transcript(home).task()
    imported()
    model.choose(agents, "agent/claude-code")
    file.update({"reflection.timeout_seconds": 2})
    assert reflect().category == category
    process, folder = (home / "seen").read_text().split()  # and nothing was in that folder
    assert not os.path.exists(folder)
    with pytest.raises(ProcessLookupError):
        os.kill(int(process), 0)


NAMES = st.sampled_from(
    ["choices", "message", "content", "usage", "prompt_tokens", "error", "code"]
)


@given(st.dictionaries(NAMES, st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner), max_leaves=6,
)))  # fmt: skip
def test_a_reply_of_any_shape_is_a_failure_with_a_category(reply):
    assert compatible.read(reply).failure.category in FAILURES
