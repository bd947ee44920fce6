"""OpenAI's Responses API."""

from urllib.parse import quote

import httpx

from handrail_core.findings.payload import Payload
from handrail_core.models.providers import THINKING_TOKENS, Endpoint, Reply, failed, fields, http

_CUTS = {"max_output_tokens": "truncated", "content_filter": "refused"}
_COUNTS = (
    *("input_tokens", "output_tokens"),
    *("input_tokens_details.cached_tokens", "input_tokens_details.cache_write_tokens"),
)


async def check(client: httpx.AsyncClient, endpoint: Endpoint) -> None:
    url = f"{endpoint.root}/v1/models/{quote(endpoint.model, safe='')}"
    await http.look_up(client, url, http.bearer(endpoint), names_model=True)


async def ask(client: httpx.AsyncClient, endpoint: Endpoint, payload: Payload) -> Reply:
    form = {"type": "json_schema", "name": "reflection", "strict": True, "schema": payload.schema}
    body = {
        "model": endpoint.model,
        "instructions": payload.instructions,
        "input": payload.message,
        "max_output_tokens": THINKING_TOKENS,
        "service_tier": "default",
        "store": False,  # or it is kept for 30 days
        "text": {"format": form},
        **({"reasoning": {"effort": "low"}} if endpoint.takes_effort else {}),
    }
    reply = await http.post(
        client, f"{endpoint.root}/v1/responses", http.bearer(endpoint), body, "reasoning" in body
    )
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
