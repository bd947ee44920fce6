"""One JSON request to a provider, with its failures turned into our categories."""

import re
from collections.abc import Mapping

import httpx

from handrail_core.reflection.providers import CallError

LARGEST_REPLY = 4 << 20

_BY_STATUS = {401: "auth", 402: "quota", 403: "auth", 404: "not_found", 429: "rate_limited"}
_CONTEXT = re.compile(rb"context[ _](?:size|length|window)|too many tokens", re.IGNORECASE)


async def post(
    client: httpx.AsyncClient, url: str, headers: Mapping[str, str], body: object
) -> bytes:
    content = bytearray()
    try:
        async with client.stream("POST", url, headers=headers, json=body) as response:
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > LARGEST_REPLY:
                    raise CallError("unsupported")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise CallError("unreachable") from error
    if response.status_code != 200:
        wait = response.headers.get("retry-after", "")
        seconds = int(wait) if re.fullmatch("[0-9]{1,6}", wait) else None
        raise CallError(_category(response.status_code, bytes(content)), seconds)
    return bytes(content)


def _category(status: int, body: bytes) -> str:
    if b"insufficient_quota" in body:
        return "quota"
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    if _CONTEXT.search(body):
        return "context_too_small"
    return "server" if status >= 500 else "unsupported"
