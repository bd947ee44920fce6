"""Ollama's own API. Its /v1 cannot raise the context, and cuts a long prompt without a word."""

from contextlib import suppress
from typing import Any

from handrail_core.models.chat import Endpoint, Prompt, Reply, calls, compatible, failed, fields
from handrail_core.models.client import CallError, Client

CONTEXT_TOKENS = 16_384


def check(client: Client, endpoint: Endpoint) -> bool:
    listed = calls.look_up(client, f"{endpoint.root}/api/tags")
    if isinstance(models := listed.get("models"), list):
        names = {fields.text(model, "name").lower().removesuffix(":latest") for model in models}
        if endpoint.model.lower().removesuffix(":latest") not in names:
            raise calls.not_among(endpoint.model, names)
    return isinstance(models, list)


def context_tokens(client: Client, endpoint: Endpoint) -> int | None:
    about = _show(client, endpoint).get("model_info")
    names = about if isinstance(about, dict) else ()
    name = next((name for name in names if name.endswith(".context_length")), "")
    return min(fields.count(about, name) or CONTEXT_TOKENS, CONTEXT_TOKENS)


def ask(client: Client, endpoint: Endpoint, prompt: Prompt) -> Reply:
    thinks = "thinking" in str(_show(client, endpoint).get("capabilities"))
    most = prompt.thinking_tokens if thinks else prompt.answer_tokens  # some cannot stop thinking
    body = {
        "model": endpoint.model,
        "messages": compatible.messages(prompt),
        "stream": False,
        "format": prompt.schema,
        "options": {"num_ctx": CONTEXT_TOKENS, "num_predict": most},
        **({"think": False} if thinks and endpoint.takes_effort else {}),
    }
    reply = calls.post(client, f"{endpoint.root}/api/chat", body, "think" in body)
    usage = fields.usage_apart(reply, "prompt_eval_count", "eval_count")
    if reply.get("error"):
        return failed("server", usage)
    if (stop := reply.get("done_reason")) != "stop":
        return failed("truncated" if stop == "length" else "invalid_shape", usage)
    return Reply(fields.text(reply, "message", "content"), usage)


def _show(client: Client, endpoint: Endpoint) -> dict[str, Any]:
    with suppress(CallError):  # the call itself will say what is wrong
        url = f"{endpoint.root}/api/show"
        return calls.post(client, url, {"model": endpoint.model})
    return {}
