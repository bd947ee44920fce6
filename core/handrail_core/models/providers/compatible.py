"""Servers that speak OpenAI's chat completions: llama.cpp, LM Studio, vLLM and most gateways."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import httpx

from handrail_core.findings.findings import with_limits
from handrail_core.findings.payload import Payload
from handrail_core.models.providers import (
    THINKING_TOKENS,
    CallError,
    Endpoint,
    Reply,
    failed,
    fields,
    http,
)

_STOPS = {"length": "truncated", "content_filter": "refused", "error": "server"}
_COUNTS = (
    *("prompt_tokens", "completion_tokens"),
    *("prompt_tokens_details.cached_tokens", "prompt_tokens_details.cache_write_tokens"),
)


async def check(client: httpx.AsyncClient, endpoint: Endpoint) -> None:
    """A server with one model, as llama.cpp mostly is, answers to any name."""
    names = await model_names(client, endpoint)
    if len(names) > 1 and endpoint.model not in names:
        raise CallError("not_found")


async def context_tokens(client: httpx.AsyncClient, endpoint: Endpoint) -> int | None:
    return fields.count(await _llama_settings(client, endpoint), "n_ctx") or None


async def ask(client: httpx.AsyncClient, endpoint: Endpoint, payload: Payload) -> Reply:
    more: dict[str, Any] = {}
    if await _llama_settings(client, endpoint) is not None:
        payload = payload._replace(schema=with_limits(payload.schema))
        if endpoint.takes_effort:
            more = {"reasoning_effort": "none"}
    return read(await complete(client, endpoint, payload, more))


async def model_names(client: httpx.AsyncClient, endpoint: Endpoint) -> set[str]:
    reply = await http.look_up(client, f"{endpoint.base_url}/models", http.bearer(endpoint))
    models = reply.get("data")
    return {fields.text(model, "id") for model in models} if isinstance(models, list) else set()


def messages(payload: Payload) -> list[dict[str, str]]:
    return [
        {"role": "system", "content": payload.instructions},
        {"role": "user", "content": payload.message},
    ]


async def complete(
    client: httpx.AsyncClient, endpoint: Endpoint, payload: Payload, more: Mapping[str, object]
) -> dict[str, Any]:
    is_openai = urlsplit(endpoint.base_url).hostname == "api.openai.com"
    body = {
        "model": endpoint.model,
        "messages": messages(payload),
        "max_completion_tokens" if is_openai else "max_tokens": THINKING_TOKENS,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reflection", "strict": True, "schema": payload.schema},
        },
        **more,
    }
    url = f"{endpoint.base_url}/chat/completions"
    sets_effort = "reasoning" in more or "reasoning_effort" in more
    return await http.post(client, url, http.bearer(endpoint), body, sets_effort)


def read(reply: dict[str, Any]) -> Reply:
    usage = fields.usage_within(reply.get("usage"), *_COUNTS)
    if not (choice := fields.pick(reply, "choices", 0)):  # a gateway's error, under status 200
        status = fields.count(reply, "error", "code") or 500
        return failed(http.category(status, json.dumps(reply).encode()), usage)
    message = fields.pick(choice, "message")
    if fields.text(message, "refusal"):
        return failed("refused", usage)
    if (stop := fields.text(choice, "finish_reason")) != "stop":
        return failed(_STOPS.get(stop, "invalid_shape"), usage)
    # LM Studio can leave a thinking model's JSON in its reasoning: lmstudio-bug-tracker issue 1773.
    text = fields.text(message, "content") or fields.joined(fields.pick(message, "content"))
    return Reply(text or fields.text(message, "reasoning_content"), usage)


async def _llama_settings(client: httpx.AsyncClient, endpoint: Endpoint) -> Any:
    """None for any other server."""
    if endpoint.is_local or endpoint.provider == "llamacpp":
        with suppress(CallError):
            props = await http.look_up(client, f"{endpoint.root}/props", http.bearer(endpoint))
            return props.get("default_generation_settings")
    return None
