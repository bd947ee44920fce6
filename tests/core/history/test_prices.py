from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price
from hypothesis import given
from hypothesis import strategies as st

from handrail_core.contracts.records import Request
from handrail_core.history.prices import PriceTable
from handrail_core.settings import file
from support.logs.agent_logs import imported
from support.logs.transcript import START, Transcript

TABLE = PriceTable([])
MODELS = [
    "claude-opus-4-6",
    "claude-opus-5-6",
    "claude-sonnet-4-5",
    "claude-haiku-4-5-20251001",
    "gpt-5.4",
    "gpt-5.3-codex",
    "gemini-2.5-pro",
    "deepseek-chat",
]
TOKENS = st.integers(0, 300_000) | st.sampled_from([0, 200_000, 200_001, 272_000])


def cost(model, provider="", **fields):
    return TABLE.cost(Request("", "", START, model, 1_000, 0, provider=provider, **fields))


@given(
    st.sampled_from(MODELS),
    st.sampled_from(["", "fast", "priority", "flex"]),
    st.integers(1_750_000_000, 1_800_000_000),
    st.tuples(TOKENS, TOKENS, TOKENS, TOKENS, TOKENS),
)
def test_each_request_costs_what_the_library_says(model, tier, second, tokens):
    plain, output, read, short, long = tokens
    usage = Usage(
        input_tokens=plain + read + short + long,
        output_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=short + long,
        cache_write_1h_tokens=long,
    )
    context = {"speed": tier, "service_tier": tier} if tier else None
    at = datetime.fromtimestamp(second, UTC)
    expected = calc_price(usage, model, genai_request_timestamp=at, price_context=context)
    request = Request("", "", second * 1000, model, plain, output, read, short + long, long)
    request.tier = tier
    assert TABLE.cost(request) == pytest.approx(float(expected.total_price))


def test_an_hours_cache_write_costs_twice_the_input(home):
    written = {"ephemeral_1h_input_tokens": 6000}
    usage = {"cache_creation_input_tokens": 10_000, "cache_creation": written}
    Transcript(home).task(usage=usage)
    assert imported().cost_usd == pytest.approx(
        (1000 * 3 + 100 * 15 + 4000 * 3.75 + 6000 * 6) / 1e6
    )


def test_a_gateways_name_for_a_known_model_is_priced():
    assert cost("claude-opus-4-6", "github-copilot") == cost("claude-opus-4-6") == 0.005
    assert cost("anthropic/claude-opus-4.6", "my-proxy") == 0.005
    assert cost("us.anthropic.claude-opus-4-6-v1", "anthropic") > 0
    assert cost("glm-4.6", "anthropic") == cost("glm-4.6", "zai") > 0


def test_an_unknown_or_local_model_has_no_price():
    assert cost("house-model") is cost("") is cost("deepseek-chat", "ollama") is None
    assert cost("deepseek-r1", "Ollama-local") is cost("openai/gpt-oss-20b", "my_vllm") is None


def test_old_rows_follow_the_users_price_and_its_removal(home):
    log = Transcript(home).task(message={"model": "house-model"})
    assert (imported().cost_usd, imported().unpriced_requests) == (None, 1)
    log.path.unlink()
    file.update({"history.prices": [{"model": "House-Model", "input": 2, "output": 10}]})
    assert (imported().cost_usd, imported().unpriced_requests) == (0.003, 0)
    file.update({"history.prices": []})
    assert imported().cost_usd is None
