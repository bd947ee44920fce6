"""Anthropic's Messages API."""

from handrail_core.models.chat import Endpoint, Prompt, Reply, calls, failed, fields
from handrail_core.models.client import CallError, Client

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


def check(client: Client, endpoint: Endpoint) -> bool:
    model = calls.look_up(client, f"{endpoint.root}/v1/models/", endpoint.model, _headers(endpoint))
    if fields.pick(model, "capabilities", "structured_outputs", "supported") is False:
        raise CallError("unsupported")
    return bool(model)


def ask(client: Client, endpoint: Endpoint, prompt: Prompt) -> Reply:
    effort = {"effort": "low"} if endpoint.takes_effort else {}
    body = {
        "model": endpoint.model,
        "system": prompt.instructions,
        "messages": [{"role": "user", "content": prompt.message}],
        "max_tokens": prompt.thinking_tokens if effort else prompt.answer_tokens,
        "service_tier": "standard_only",
        "output_config": {**effort, "format": {"type": "json_schema", "schema": prompt.schema}},
    }
    reply = calls.post(
        client, f"{endpoint.root}/v1/messages", body, bool(effort), _headers(endpoint)
    )
    usage = fields.usage_apart(reply.get("usage"), *_COUNTS)
    if reply.get("error"):
        return failed("server", usage)
    if (stop := fields.text(reply, "stop_reason")) != "end_turn":
        return failed(_STOPS.get(stop, "invalid_shape"), usage)
    return Reply(fields.joined(reply.get("content")), usage)


def _headers(endpoint: Endpoint) -> dict[str, str]:
    return {"x-api-key": endpoint.key, "anthropic-version": "2026-10-21"}
