"""Ollama's own API. Its /v1 cannot raise the context, and cuts a long prompt without a word."""

from contextlib import suppress
from typing import Any

import httpx

from handrail_core.findings.payload import Payload
from handrail_core.models.providers import (
    ANSWER_TOKENS,
    THINKING_TOKENS,
    CallError,
    Endpoint,
    Reply,
    compatible,
    failed,
    fields,
    http,
)

CONTEXT_TOKENS = 16_384


async def check(client: httpx.AsyncClient, endpoint: Endpoint) -> None:
    listed = await http.look_up(client, f"{endpoint.root}/api/tags", http.bearer(endpoint))
    if isinstance(models := listed.get("models"), list):
        names = {fields.text(model, "name").lower().removesuffix(":latest") for model in models}
        if endpoint.model.lower().removesuffix(":latest") not in names:
            raise CallError("not_found")


async def context_tokens(client: httpx.AsyncClient, endpoint: Endpoint) -> int | None:
    about = (await _show(client, endpoint)).get("model_info")
    names = (
        [name for name in about if name.endswith(".context_length")]
        if isinstance(about, dict)
        else []
    )
    return min(fields.count(about, *names[:1]) or CONTEXT_TOKENS, CONTEXT_TOKENS)


async def ask(client: httpx.AsyncClient, endpoint: Endpoint, payload: Payload) -> Reply:
    thinks = "thinking" in str((await _show(client, endpoint)).get("capabilities"))
    body = {
        "model": endpoint.model,
        "messages": compatible.messages(payload),
        "stream": False,
        "format": payload.schema,
        "options": {
            "num_ctx": CONTEXT_TOKENS,
            "num_predict": THINKING_TOKENS if thinks else ANSWER_TOKENS,  # some cannot stop
        },
        **({"think": False} if thinks and endpoint.takes_effort else {}),
    }
    reply = await http.post(
        client, f"{endpoint.root}/api/chat", http.bearer(endpoint), body, "think" in body
    )
    usage = fields.usage_apart(reply, "prompt_eval_count", "eval_count")
    if reply.get("error"):
        return failed("server", usage)
    if (stop := reply.get("done_reason")) != "stop":
        return failed("truncated" if stop == "length" else "invalid_shape", usage)
    return Reply(fields.text(reply, "message", "content"), usage)


async def _show(client: httpx.AsyncClient, endpoint: Endpoint) -> dict[str, Any]:
    with suppress(CallError):  # the call itself will say what is wrong
        url = f"{endpoint.root}/api/show"
        return await http.post(client, url, http.bearer(endpoint), {"model": endpoint.model})
    return {}
