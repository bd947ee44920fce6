from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price
from hypothesis import given
from hypothesis import strategies as st

from handrail_core.contracts.records import Request
from handrail_core.history import own_prices, price_list
from handrail_core.history.prices import PriceTable
from handrail_core.settings import file
from handrail_core.settings.quick import Price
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
    if tier == "fast" and model not in ("claude-opus-5-6", "gpt-5.4", "gpt-5.3-codex"):
        assert TABLE.cost(request) is None
    elif tier != "fast" or TABLE.cost(request) is not None:  # its price may begin later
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


@pytest.mark.parametrize(
    "model",
    [
        "deepseek-r1:8b",
        "deepseek-r1:latest",
        "deepseek-r1-distill-qwen-7b",
        "claude-opus-4-10",
        "claude-opus-4-10-20270101",
        "claude-opus-4.12",
        "claude-sonnet-4-50",
        "claude-haiku-4-5-mini",
        "us.anthropic.claude-opus-4-60-v1:0",
        "gemini-3.8-flash-ultra",
        "gemini-2.5-professor",
        "kimi-k2.55",
        "gpt-oss:20b",
    ],
)
@pytest.mark.parametrize("provider", ["", "anthropic", "google-vertex"])
def test_a_name_that_only_begins_like_a_listed_one_has_no_price(model, provider):
    assert cost(model, provider) is None


@pytest.mark.parametrize(
    ("model", "plain"),
    [
        ("claude-opus-4-1-20250805", "claude-opus-4-1"),
        ("claude-sonnet-4-20250514", "claude-sonnet-4-0"),
        ("claude-sonnet-4-5@20250929", "claude-sonnet-4-5"),
        ("Claude-Opus-4-6[1m]", "claude-opus-4-6"),
        ("claude-opus-4-5-thinking", "claude-opus-4-5"),
        ("claude-3-5-haiku-latest", "claude-3-5-haiku"),
        ("global.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5"),
        ("gpt-5.2-20251211", "gpt-5.2"),
        ("gemini-2.5-pro-preview-05-06", "gemini-2.5-pro"),
        ("gemini-2.0-flash-001", "gemini-2.0-flash"),
        ("gemini-3.1-pro", "gemini-3.1-pro-preview"),
        ("deepseek-r1-0528", "deepseek-r1"),
    ],
)
def test_a_date_or_a_setting_after_the_name_keeps_its_price(model, plain):
    assert cost(model) == cost(plain) > 0


def test_every_listed_model_is_found_by_its_own_id():
    for seller in price_list.tables(price_list.stamp())[0].providers:
        for model in seller.models:
            assert not model.is_match(model.id) or price_list.listing("", seller.id, model.id)
    assert cost("us.anthropic.claude-opus-5-v1:0", "anthropic") > cost("claude-opus-5")


def test_a_faster_tier_has_its_own_price_or_none():
    def at_speed(model, tier):
        return TABLE.cost(Request("", "", 1_798_000_000_000, model, 1000, 0, tier=tier))

    assert at_speed("gpt-6.2-sol", "ultrafast") > at_speed("gpt-6.2-sol", "priority")
    assert at_speed("gpt-5.5", "ultrafast") is None
    assert at_speed("gpt-5.5", "default") == at_speed("gpt-5.5", "")


@pytest.mark.parametrize(("geo", "factor"), [("us", 1.1), ("global", 1), ("not_available", 1)])
def test_inference_in_the_us_costs_a_tenth_more(home, geo, factor):
    Transcript(home).task(usage={"inference_geo": geo, "cache_read_input_tokens": 10_000})
    assert imported().cost_usd == pytest.approx(0.0075 * factor)


@given(
    st.sampled_from(
        [
            Price("claude-sonnet-4-5", 3, 15, None, None),
            Price("Claude-Sonnet-4-5 ", 3, 15, 0.3, None),
            Price("claude-sonnet-4-5", 3, 15, 0.3, 3.75),
        ]
    ),
    st.sampled_from(["", "batch"]),
    st.tuples(TOKENS, TOKENS, TOKENS, TOKENS, TOKENS),
)
def test_entering_the_list_prices_changes_no_cost(price, tier, tokens):
    request = Request("", "", START, "claude-sonnet-4-5", *tokens, tier=tier)
    assert PriceTable([price]).cost(request) == pytest.approx(TABLE.cost(request))


@pytest.mark.parametrize(("rate", "dollars"), [(1, 0.001 + 0.003), (0, 0)])
def test_a_blank_cache_rate_is_the_listed_one_unless_input_is_free(rate, dollars):
    table = PriceTable([Price("claude-sonnet-4-6", rate, 0, None, None)])
    request = Request("", "", START, "claude-sonnet-4-6", 1000, 0, 10_000)
    assert table.cost(request) == pytest.approx(dollars)


def test_a_price_that_matches_no_model_or_lacks_a_cache_rate_says_so(home):
    cached = {"cache_read_input_tokens": 5}
    Transcript(home).task(usage=cached).task(usage=cached, message={"model": "house-model"})
    imported()
    names = ("Claude-Sonnet-4-6", "sonnet", "house-model")
    assert own_prices.warnings(Price(name, 1, 1, None, None) for name in names) == {
        "sonnet": "No request has this model name, so it prices nothing yet. "
        "Did you mean claude-sonnet-4-6?",
        "house-model": "No cache read rate is known, so the input rate is used. Enter one.",
    }
