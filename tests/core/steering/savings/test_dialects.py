import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_core.steering.savings import dialects, upstreams

LEVELS = ("low", "medium", "high")
ROUTES = ("chat", "responses", "messages", "gemini")
VENDOR = "https://api.example.com/v1"
OPENROUTER, GO = "https://openrouter.ai/api/v1", "https://opencode.ai/inference/go/v1"
ALIBABA = "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"
CHAT, NESTED, OUTPUT = "reasoning_effort", "reasoning.effort", "output_config.effort"
GEMINI = "generationConfig.thinkingConfig.thinkingLevel"

KNOWN = [
    ("claude-opus-4-5-20251101", "messages", VENDOR, OUTPUT, "low medium high"),
    ("us.anthropic.claude-sonnet-4-6-v1:0", "messages", VENDOR, OUTPUT, "low medium high"),
    ("claude-fable-5-1[1m]", "messages", VENDOR, OUTPUT, "low medium high"),
    ("claude-haiku-5-5", "messages", VENDOR, OUTPUT, "low medium high"),
    ("gpt-5.2-codex", "responses", VENDOR, NESTED, "low medium high"),
    ("gpt-5-2025-08-07", "chat", VENDOR, CHAT, "low medium high"),
    ("o4-mini", "chat", VENDOR, CHAT, "low medium high"),
    ("glm-5.2", "chat", VENDOR, "thinking.type", "disabled enabled enabled"),
    ("glm-5p2", "chat", VENDOR, CHAT, "None high max"),
    ("glm-5.3", "chat", VENDOR, CHAT, "low high max"),
    ("glm-5.2", "chat", GO, CHAT, "minimal high max"),
    ("glm-5.3", "chat", GO, "thinking", "None None None"),
    ("mimo-v2.5-pro", "messages", VENDOR, "thinking.type", "disabled enabled enabled"),
    ("mimo-v2.5", "chat", OPENROUTER, NESTED, "none medium high"),
    ("mimo-v2.5", "chat", GO, CHAT, "none medium high"),
    ("mimo-v2.5", "chat", ALIBABA, "enable_thinking", "False True True"),
    ("gemini-3-pro-preview", "gemini", VENDOR, GEMINI, "low high high"),
    ("gemini-3.1-pro-preview", "chat", VENDOR, CHAT, "low medium high"),
    ("qwen3.5-397b-a17b", "chat", VENDOR, "enable_thinking", "False True True"),
    ("qwen-plus", "chat", VENDOR, "enable_thinking", "False True True"),
    ("qwen3.8-max", "chat", VENDOR, CHAT, "None medium xhigh"),
    ("qwen3.8-max", "responses", VENDOR, NESTED, "none medium xhigh"),
    ("qwen3.8-2.4t", "chat", VENDOR, CHAT, "low medium xhigh"),
    ("kimi-k3", "messages", VENDOR, OUTPUT, "low high max"),
    ("kimi-k2.6", "chat", VENDOR, "thinking.type", "disabled enabled enabled"),
    ("grok-4.3", "chat", VENDOR, CHAT, "none medium high"),
    ("grok-4.5", "chat", OPENROUTER, NESTED, "low medium high"),
    ("grok-4.6", "responses", VENDOR, NESTED, "low medium xhigh"),
    ("minimax-m3", "chat", VENDOR, "thinking.type", "adaptive adaptive adaptive"),
    ("minimax-m3", "chat", OPENROUTER, NESTED, "low medium max"),
    ("minimax-m3.1", "messages", VENDOR, OUTPUT, "low medium max"),
]
UNTOUCHED = """
    qwen3-32b qwen3-235b-a22b qwen3-8b qwen3-1.7b qwen-7b grok-4-0709 grok-4.20-non-reasoning
    grok-4.20 grok-4-1-fast gpt-5-chat-latest gpt-5-pro o1-mini o1-preview gpt-4o gpt-35-turbo
    gpt-oss-120b marco-o1 claude-haiku-4-5 claude-sonnet-4-5-20250929 claude-opus-4-20250514
    claude-opus-4-1 claude-3-7-sonnet glm-4-9b glm-5-8bit glm-5.1 mimo-7b-rl mimo-v2-flash
    gemini-2.5-pro gemini-3-pro-image qwen3-coder-plus qwen3-vl-plus qwen3.5-omni-plus
    qwen3.7-max-2026-05-17 qwen3.6-max-preview kimi-k2-0905 kimi-k2.7 minimax-m2.5 mock-model
    qwen3-8b-claude-4.6-opus-distill gpt-5/llama-3
"""


@pytest.mark.parametrize(("model", "route", "url", "path", "expected"), KNOWN)
def test_a_known_model_takes_its_own_dialect(model, route, url, path, expected):
    values = [dialects.fields(model, route, url, level)[path] for level in LEVELS]
    assert " ".join(map(str, values)) == expected


@pytest.mark.parametrize("model", UNTOUCHED.split())
def test_a_size_or_a_date_is_no_version_and_an_unsupporting_model_is_left_alone(model):
    assert not any(dialects.fields(model, route, VENDOR, "low") for route in ROUTES)


def test_qwen_gets_no_level_before_3_8():
    assert dialects.fields("qwen3.6-plus", "chat", VENDOR, "high") == {"enable_thinking": True}


def test_gemini_may_be_named_in_the_url_alone():
    url = f"{VENDOR}/models/gemini-3-flash:streamGenerateContent?alt=sse"
    assert dialects.fields("", "gemini", url, "low")[GEMINI] == "low"


@given(
    st.sampled_from(KNOWN),
    st.sampled_from(["", "vendor/", "gateway/Qwen/", "accounts/gpt-5/models/"]),
    st.sampled_from([str.lower, str.upper]),
    st.sampled_from(["", ":free", "-20260301", "-0709", "-32b", "-8b"]),
    st.sampled_from(LEVELS),
)
def test_a_gateways_name_for_a_model_keeps_its_dialect(known, prefix, case, suffix, level):
    model, route, url, *_ = known
    fields = dialects.fields(case(prefix + model + suffix), route, url, level)
    assert fields == dialects.fields(model, route, url, level)
    body = {}
    for path, value in fields.items():
        *outer, last = path.split(".")
        holder = body
        for name in outer:
            holder = holder.setdefault(name, {})
        holder[last] = value
    assert dialects.is_chosen(body)


@given(st.text(), st.text())
def test_any_text_is_taken_as_a_model_or_a_path(model, path):
    assert dialects.fields(model, "unknown", f"{VENDOR}/{path}", "low") == {}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"extra_body": {"chat_template_kwargs": {"enable_thinking": False}}}, True),
        ({"generationConfig": {"thinkingConfig": {"thinkingBudget": 0}}}, True),
        ({"options": [{"reasoningEffort": "high"}]}, True),
        ({"thinking": {"budget_tokens": 4000}}, True),
        ({"reasoning": {"enabled": False}}, True),
        ({"think": False}, True),
        ({"reasoning": {"effort": "auto", "summary": "concise"}, "reasoning_effort": ""}, False),
        ({"include": ["reasoning.encrypted_content"], "max_tokens": 9, "thinking": None}, False),
        ({"format": {"properties": {"effort": {"type": "string"}}}}, False),
        ({"thinkingConfig": {"includeThoughts": True}}, False),
    ],
)
def test_a_choice_is_seen_at_any_depth(body, expected):
    assert dialects.is_chosen(body) is expected


class _Listing(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers["Authorization"]))
        self.server.may_answer.wait()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.listing).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def local(monkeypatch):
    monkeypatch.setattr(upstreams, "PATIENCE", 30)
    upstreams._server.cache_clear()
    with ThreadingHTTPServer(("127.0.0.1", 0), _Listing) as server:
        server.asked, server.may_answer, server.listing = [], threading.Event(), {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.may_answer.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.may_answer.set()
        server.shutdown()


@pytest.mark.parametrize(
    ("owners", "model", "expected"),
    [
        ({"a.gguf": "llamacpp"}, "glm-5.2", [CHAT, "chat_template_kwargs.enable_thinking"]),
        ({"qwen3.5:latest": "library", "mine:1b": "me"}, "qwen3.5", [CHAT]),
        ({"llama3:8b": "library"}, "llama3:8b", []),
        ({"qwen3.5-9b": "organization_owner"}, "qwen3.5-9b", []),
        ({"glm-5.2": "vllm"}, "glm-5.2", []),
        ({"kimi-k2.6": "openai", "qwen3:8b": "ollama"}, "kimi-k2.6", ["thinking.type"]),
        ({}, "qwen3.5-plus", ["enable_thinking"]),
    ],
)
def test_a_local_server_is_a_gateway_unless_it_says_otherwise(local, owners, model, expected):
    local.listing = {"data": [{"id": name, "owned_by": one} for name, one in owners.items()]}
    assert list(dialects.fields(model, "chat", f"{local.url}/v1", "low")) == expected


@pytest.mark.parametrize("listing", [[], {"data": None}, {"data": ["a"]}, "Unauthorized"])
def test_a_local_server_is_asked_once_with_no_key_and_no_proxy(local, monkeypatch, listing):
    local.listing = listing
    monkeypatch.setenv("HTTP_PROXY", local.url)  # a proxy would be sent the whole URL
    keyed = local.url.replace("//", "//user:secret@")
    for url in (f"{keyed}/v1/chat/completions?key=secret", f"{local.url}/v1/", local.url):
        assert dialects.fields("gpt-5", "chat", url, "low")[CHAT] == "low"
    assert local.asked == [("/v1/models", None)]


def test_a_server_that_was_still_starting_is_asked_again(local, time):
    assert list(dialects.fields("qwen3.5", "chat", local.url, "low")) == ["enable_thinking"]
    local.listing = {"data": [{"id": "qwen3.5", "owned_by": "library"}]}
    for _ in range(2):
        time.advance(2 * upstreams.ASK_AGAIN)
        assert list(dialects.fields("qwen3.5", "chat", local.url, "low")) == [CHAT]
    assert len(local.asked) == 2


def test_a_silent_server_is_not_waited_for(local, monkeypatch):
    monkeypatch.setattr(upstreams, "PATIENCE", 0.05)
    local.may_answer.clear()
    assert dialects.fields("gpt-5", "chat", local.url, "low")[CHAT] == "low"
