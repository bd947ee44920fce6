"""Anthropic's Messages API."""

from urllib.parse import quote

import httpx

from handrail_core.findings.payload import Payload
from handrail_core.models.providers import (
    ANSWER_TOKENS,
    THINKING_TOKENS,
    CallError,
    Endpoint,
    Reply,
    failed,
    fields,
    http,
)

_STOPS = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "refusal": "refused",
}
_COUNTS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)


async def check(client: httpx.AsyncClient, endpoint: Endpoint) -> None:
    url = f"{endpoint.root}/v1/models/{quote(endpoint.model, safe='')}"
    model = await http.look_up(client, url, _headers(endpoint), names_model=True)
    if fields.pick(model, "capabilities", "structured_outputs", "supported") is False:
        raise CallError("unsupported")


async def ask(client: httpx.AsyncClient, endpoint: Endpoint, payload: Payload) -> Reply:
    effort = {"effort": "low"} if endpoint.takes_effort else {}
    body = {
        "model": endpoint.model,
        "system": payload.instructions,
        "messages": [{"role": "user", "content": payload.message}],
        "max_tokens": THINKING_TOKENS if effort else ANSWER_TOKENS,
        "service_tier": "standard_only",
        "output_config": {**effort, "format": {"type": "json_schema", "schema": payload.schema}},
    }
    reply = await http.post(
        client, f"{endpoint.root}/v1/messages", _headers(endpoint), body, bool(effort)
    )
    usage = fields.usage_apart(reply.get("usage"), *_COUNTS)
    if reply.get("error"):
        return failed("server", usage)
    if (stop := fields.text(reply, "stop_reason")) != "end_turn":
        return failed(_STOPS.get(stop, "invalid_shape"), usage)
    return Reply(fields.joined(reply.get("content")), usage)


def _headers(endpoint: Endpoint) -> dict[str, str]:
    return {"x-api-key": endpoint.key, "anthropic-version": "2026-10-21"}
