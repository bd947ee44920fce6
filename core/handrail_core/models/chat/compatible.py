"""Servers that speak OpenAI's chat completions: llama.cpp, LM Studio, vLLM and most gateways."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from handrail_core.models.chat import Endpoint, Prompt, Reply, calls, failed, fields
from handrail_core.models.client import CallError, Client, Response

_STOPS = {"length": "truncated", "content_filter": "refused", "error": "server"}
_COUNTS = (
    "prompt_tokens",
    "completion_tokens",
    "prompt_tokens_details.cached_tokens",
    "prompt_tokens_details.cache_write_tokens",
)


def check(client: Client, endpoint: Endpoint) -> bool:
    """llama.cpp with one model answers to any name."""
    names = model_names(client, endpoint)
    if not names or endpoint.model in names:
        return bool(names)
    if len(names) == 1 and _llama_settings(client, endpoint) is not None:
        return True
    raise calls.not_among(endpoint.model, names)


def context_tokens(client: Client, endpoint: Endpoint) -> int | None:
    return fields.count(_llama_settings(client, endpoint), "n_ctx") or None


def ask(client: Client, endpoint: Endpoint, prompt: Prompt) -> Reply:
    if _llama_settings(client, endpoint) is None:
        return read(complete(client, endpoint, prompt, prompt.schema, {}))
    # llama.cpp enforces limits. Without them, a small model can ramble up to the cap.
    effort = {"reasoning_effort": "none"} if endpoint.takes_effort else {}
    return read(complete(client, endpoint, prompt, prompt.schema_with_limits, effort))


def model_names(client: Client, endpoint: Endpoint) -> set[str]:
    reply = calls.look_up(client, f"{endpoint.base_url}/models")
    models = reply.get("data")
    return {fields.text(model, "id") for model in models} if isinstance(models, list) else set()


def messages(prompt: Prompt) -> list[dict[str, str]]:
    return [
        {"role": "system", "content": prompt.instructions},
        {"role": "user", "content": prompt.message},
    ]


def complete(
    client: Client, endpoint: Endpoint, prompt: Prompt, schema: object, more: Mapping[str, object]
) -> dict[str, Any]:
    is_openai = urlsplit(endpoint.base_url).hostname == "api.openai.com"
    body = {
        "model": endpoint.model,
        "messages": messages(prompt),
        "max_completion_tokens" if is_openai else "max_tokens": prompt.thinking_tokens,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": prompt.name, "strict": True, "schema": schema},
        },
        **more,
    }
    url = f"{endpoint.base_url}/chat/completions"
    sets_effort = "reasoning" in more or "reasoning_effort" in more
    return calls.post(client, url, body, sets_effort)


def read(reply: dict[str, Any]) -> Reply:
    usage = fields.usage_within(reply.get("usage"), *_COUNTS)
    if not (choice := fields.pick(reply, "choices", 0)):  # a gateway's error, under status 200
        status = fields.count(reply, "error", "code") or 500
        return failed(calls.category(Response(status, json.dumps(reply))), usage)
    message = fields.pick(choice, "message")
    if fields.text(message, "refusal"):
        return failed("refused", usage)
    if (stop := fields.text(choice, "finish_reason")) != "stop":
        return failed(_STOPS.get(stop, "invalid_shape"), usage)
    # LM Studio can leave a thinking model's JSON in its reasoning: lmstudio-bug-tracker issue 1773.
    text = fields.text(message, "content") or fields.joined(fields.pick(message, "content"))
    return Reply(text or fields.text(message, "reasoning_content"), usage)


def _llama_settings(client: Client, endpoint: Endpoint) -> Any:
    """None for any other server."""
    if endpoint.is_local or endpoint.provider == "llamacpp":
        with suppress(CallError):
            props = calls.look_up(client, f"{endpoint.root}/props")
            return props.get("default_generation_settings")
    return None
