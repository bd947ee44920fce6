"""OpenAI's Responses API."""

from handrail_core.models.chat import Endpoint, Prompt, Reply, calls, failed, fields
from handrail_core.models.client import Client

_CUTS = {"max_output_tokens": "truncated", "content_filter": "refused"}
_COUNTS = (
    "input_tokens",
    "output_tokens",
    "input_tokens_details.cached_tokens",
    "input_tokens_details.cache_write_tokens",
)


def check(client: Client, endpoint: Endpoint) -> bool:
    return bool(calls.look_up(client, f"{endpoint.root}/v1/models/", endpoint.model))


def ask(client: Client, endpoint: Endpoint, prompt: Prompt) -> Reply:
    form = {"type": "json_schema", "name": prompt.name, "strict": True, "schema": prompt.schema}
    body = {
        "model": endpoint.model,
        "instructions": prompt.instructions,
        "input": prompt.message,
        "max_output_tokens": prompt.thinking_tokens,
        "service_tier": "default",
        "store": False,  # or it is kept for 30 days
        "text": {"format": form},
        **({"reasoning": {"effort": "low"}} if endpoint.takes_effort else {}),
    }
    reply = calls.post(client, f"{endpoint.root}/v1/responses", body, "reasoning" in body)
    usage = fields.usage_within(reply.get("usage"), *_COUNTS)
    if reply.get("error") or reply.get("status") == "failed":
        return failed("server", usage)
    if reply.get("status") != "completed":
        cause = fields.text(reply, "incomplete_details", "reason")
        return failed(_CUTS.get(cause, "invalid_shape"), usage)
    parts = fields.pick(fields.of_type(reply.get("output"), "message"), -1, "content")
    if fields.of_type(parts, "refusal"):
        return failed("refused", usage)
    return Reply(fields.joined(parts, "output_text"), usage)
