"""One JSON request to a provider, with its failures turned into our categories."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx

from handrail_core.base.errors import SettingsError
from handrail_core.models.providers import CallError, EffortRefused, Endpoint

LARGEST_REPLY = 8 << 20

_LONGEST_WAIT = 7 * 86_400
_BY_STATUS = {401: "auth", 402: "quota", 403: "auth", 404: "not_found", 429: "rate_limited"}
_BY_WORDS = {
    "quota": re.compile(rb"insufficient_quota|billing_error|credit balance"),
    "auth": re.compile(rb"API_KEY_INVALID|API key not valid"),
    "refused": re.compile(rb"flagged_input|requires moderation"),
}
_CONTEXT = re.compile(rb"(?i)context[ _](?:size|length|window)|too many tokens|prompt is too long")
_EFFORT = re.compile(rb"(?i)effort|reasoning|thinking")
_NO_MODEL = re.compile(rb"(?i)not_found|model.{0,200}(?:not found|not exist)")


def client_for(endpoint: Endpoint) -> httpx.AsyncClient:
    """httpx times each read apart, so deadlines are the caller's. No proxy sees a local call."""
    try:
        return httpx.AsyncClient(timeout=None, trust_env=not endpoint.is_local)
    except (OSError, ValueError, httpx.InvalidURL) as error:
        raise SettingsError(
            "No request can be made. Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
        ) from error


def bearer(endpoint: Endpoint) -> dict[str, str]:
    return {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}


async def post(
    client: httpx.AsyncClient,
    url: str,
    headers: Mapping[str, str],
    body: object,
    effort: bool = False,
) -> dict[str, Any]:
    """`effort` says that the body sets one, which a model may refuse."""
    response, content = await _send(client, "POST", url, headers, body)
    if effort and response.status_code == 400 and _EFFORT.search(content):
        raise EffortRefused("unsupported")
    if response.status_code != 200:
        raise CallError(category(response.status_code, content), _wait(response))
    if (reply := _parsed(content)) is None:
        raise CallError("unsupported")
    return reply


async def look_up(
    client: httpx.AsyncClient, url: str, headers: Mapping[str, str], names_model: bool = False
) -> dict[str, Any]:
    """Empty if the server has no such route. Only a clear "no" to the key or the model raises."""
    response, content = await _send(client, "GET", url, headers, None)
    status = response.status_code
    if status in (400, 401) and category(status, content) == "auth":  # a 403 may be a key's scope
        raise CallError("auth")
    if status == 404 and names_model and _NO_MODEL.search(content):
        raise CallError("not_found")
    return (_parsed(content) or {}) if status == 200 else {}


def category(status: int, body: bytes) -> str:
    if said := next((name for name, words in _BY_WORDS.items() if words.search(body)), None):
        return said
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    if _CONTEXT.search(body):
        return "context_too_small"
    return "server" if status >= 500 or status == 408 else "unsupported"


async def _send(
    client: httpx.AsyncClient, method: str, url: str, headers: Mapping[str, str], body: object
) -> tuple[httpx.Response, bytes]:
    content = bytearray()
    try:
        async with client.stream(method, url, headers=headers, json=body) as response:
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > LARGEST_REPLY:
                    raise CallError("unsupported")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise CallError("unreachable") from error
    return response, bytes(content)


def _parsed(content: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _wait(response: httpx.Response) -> int | None:
    given = response.headers.get("retry-after", "")
    if re.fullmatch("[0-9]{1,9}", given):
        return min(int(given), _LONGEST_WAIT)
    date = parsedate_tz(given)
    if date is None or not 2000 < date[0] < 2200:
        return None
    return min(max(0, int(mktime_tz(date) - time.time())), _LONGEST_WAIT)
