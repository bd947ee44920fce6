"""Servers that speak OpenAI's chat completions: llama.cpp, LM Studio, vLLM and most gateways."""

from typing import Annotated, Any
from urllib.parse import urlsplit

import httpx
from pydantic import BaseModel, Field, ValidationError

from handrail_core.reflection.findings import with_limits
from handrail_core.reflection.payload import Payload
from handrail_core.reflection.providers import CallError, Endpoint, Reply, Usage
from handrail_core.reflection.providers.http import post

OUTPUT_TOKENS = 6000  # 1,600 for the answer; the cap also counts any thinking

_STOPS = {"length": "truncated", "content_filter": "refused", "error": "server"}
_Tokens = Annotated[int, Field(ge=0, lt=1 << 32)] | None


class _Details(BaseModel):
    cached_tokens: _Tokens = None


class _Usage(BaseModel):
    prompt_tokens: _Tokens = None
    completion_tokens: _Tokens = None
    prompt_tokens_details: _Details | None = None


class _Message(BaseModel):
    content: str | None = None
    reasoning_content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = []
    usage: _Usage | None = None


async def ask(client: httpx.AsyncClient, endpoint: Endpoint, payload: Payload) -> Reply:
    headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    url = f"{endpoint.base_url}/chat/completions"
    if endpoint.is_local and await _is_llama_cpp(client, endpoint, headers):
        payload = payload._replace(schema=with_limits(payload.schema))
    try:
        completion = _Completion.model_validate_json(
            await post(client, url, headers, _body(endpoint, payload))
        )
    except ValidationError as error:
        raise CallError("unsupported") from error
    usage = _usage(completion.usage)
    if not completion.choices:  # some gateways report an error with status 200
        return Reply(usage=usage, failure=CallError("server"))
    choice = completion.choices[0]
    if choice.message.refusal:
        return Reply(usage=usage, failure=CallError("refused"))
    if choice.finish_reason != "stop":
        category = _STOPS.get(choice.finish_reason or "", "invalid_shape")
        return Reply(usage=usage, failure=CallError(category))
    # LM Studio can leave a thinking model's JSON in its reasoning: lmstudio-bug-tracker issue 1773.
    return Reply(choice.message.content or choice.message.reasoning_content or "", usage)


async def _is_llama_cpp(
    client: httpx.AsyncClient, endpoint: Endpoint, headers: dict[str, str]
) -> bool:
    try:
        answer = await client.get(f"{endpoint.base_url.removesuffix('/v1')}/props", headers=headers)
    except httpx.HTTPError:
        return False
    return b'"default_generation_settings"' in answer.content


def _body(endpoint: Endpoint, payload: Payload) -> dict[str, Any]:
    is_openai = urlsplit(endpoint.base_url).hostname == "api.openai.com"
    return {
        "model": endpoint.model,
        "messages": [
            {"role": "system", "content": payload.instructions},
            {"role": "user", "content": payload.message},
        ],
        "max_completion_tokens" if is_openai else "max_tokens": OUTPUT_TOKENS,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reflection", "strict": True, "schema": payload.schema},
        },
    }


def _usage(usage: _Usage | None) -> Usage | None:
    if usage is None or usage.prompt_tokens is None or usage.completion_tokens is None:
        return None
    details = usage.prompt_tokens_details
    cached = min(details.cached_tokens or 0, usage.prompt_tokens) if details else 0
    return Usage(usage.prompt_tokens - cached, usage.completion_tokens, cached)
