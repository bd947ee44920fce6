"""Google's Interactions API."""

from typing import Any

from handrail_core.models.chat import Endpoint, Prompt, Reply, Tokens, calls, failed, fields
from handrail_core.models.client import Client

_ENDS = {"incomplete": "truncated", "budget_exceeded": "truncated", "failed": "server"}
_COUNTS = ("total_input_tokens", "total_output_tokens", "total_cached_tokens")


def check(client: Client, endpoint: Endpoint) -> bool:
    # Previews and aliases are listed only here.
    url = f"{endpoint.root}/v1beta/models/"
    return bool(calls.look_up(client, url, endpoint.model, _headers(endpoint)))


def ask(client: Client, endpoint: Endpoint, prompt: Prompt) -> Reply:
    effort = {"thinking_level": "low"} if endpoint.takes_effort else {}
    body = {
        "model": endpoint.model,
        "system_instruction": prompt.instructions,
        "input": prompt.message,
        "store": False,
        "service_tier": "standard",
        "response_format": {
            "type": "text",
            "mime_type": "application/json",
            "schema": prompt.schema,
        },
        "generation_config": {"max_output_tokens": prompt.thinking_tokens, **effort},
    }
    is_beta = endpoint.model.endswith("-latest") or endpoint.base_url.endswith("/v1beta")
    url = f"{endpoint.root}/{'v1beta' if is_beta else 'v1'}/interactions"
    reply = calls.post(client, url, body, bool(effort), _headers(endpoint))
    usage = _usage(reply.get("usage"))
    if (status := fields.text(reply, "status")) != "completed":
        return failed("server" if reply.get("error") else _ENDS.get(status, "invalid_shape"), usage)
    answer = fields.pick(fields.of_type(reply.get("steps"), "model_output"), -1, "content")
    return Reply(fields.joined(answer), usage) if answer else failed("refused", usage)


def _usage(counts: Any) -> Tokens | None:
    """Thinking is counted apart, and a reply that is all thinking has no count of output."""
    if not isinstance(counts, dict):
        return None
    thought = fields.count(counts, "total_thought_tokens") or 0
    usage = fields.usage_within(({"total_output_tokens": 0} if thought else {}) | counts, *_COUNTS)
    return usage._replace(output=usage.output + thought) if usage else None


def _headers(endpoint: Endpoint) -> dict[str, str]:
    return {"x-goog-api-key": endpoint.key}
