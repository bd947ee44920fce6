"""The requests of the chat APIs. A failure keeps only its category, never the server's words."""

import difflib
import re
import time
from collections.abc import Collection, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any
from urllib.parse import quote

from handrail_core.models.chat import EffortRefused
from handrail_core.models.client import CallError, Client, Response
from handrail_core.privacy.scrub import clip, scrub

Headers = Mapping[str, str] | None

_LONGEST_WAIT = 7 * 86_400
_EFFORT = re.compile(r"(?i)effort|reasoning|thinking")
_NO_MODEL = re.compile(r"(?i)not_found|model.{0,200}(?:not found|not exist)")
# The client's categories that a chat call reports under another name.
_REPORTED_AS = {
    "firewall": "auth",
    "too_long": "context_too_small",
    **dict.fromkeys(("no_route", "no_model"), "not_found"),
    **dict.fromkeys(("busy", "chat_only"), "server"),
    **dict.fromkeys(("broken", "tls"), "unreachable"),
    **dict.fromkeys(("rejected", "redirect", "nonsense"), "unsupported"),
}


def post(
    client: Client, url: str, body: object, effort: bool = False, headers: Headers = None
) -> dict[str, Any]:
    """`effort` says that the body sets one, which a model may refuse."""
    response = _send(client, url, body, headers)
    if effort and response.status == 400 and _EFFORT.search(response.text):
        raise EffortRefused("unsupported")
    if response.status != 200:
        raise CallError(category(response), retry_after_seconds=_wait(response.retry_after))
    if not isinstance(reply := response.value(), dict):
        raise CallError("unsupported")
    return reply


def look_up(client: Client, url: str, model: str = "", headers: Headers = None) -> dict[str, Any]:
    """Empty if the server has no such route. Only a clear "no" to the key or the model raises."""
    response = _send(client, url + quote(model, safe=""), None, headers)
    if response.status in (400, 401) and category(response) == "auth":  # a 403 may be a key's scope
        raise CallError("auth")
    if response.status == 404 and model and _NO_MODEL.search(response.text):
        raise CallError("not_found")
    return reply if response.status == 200 and isinstance(reply := response.value(), dict) else {}


def not_among(model: str, names: Collection[str]) -> CallError:
    """Its detail has the closest of the names that the server lists."""
    close = difflib.get_close_matches(model, names, cutoff=0)
    return CallError("not_found", ", ".join(clip(scrub(name), 80) for name in close))


def category(response: Response) -> str:
    found = response.category()
    return _REPORTED_AS.get(found, found)


def _send(client: Client, url: str, body: object, headers: Headers) -> Response:
    try:
        return client.send(url, body, headers)
    except CallError as error:
        raise CallError(_REPORTED_AS.get(error.category, error.category)) from error


def _wait(given: str) -> int | None:
    if re.fullmatch("[0-9]{1,9}", given):
        return min(int(given), _LONGEST_WAIT)
    date = parsedate_tz(given)
    if date is None or not 2000 < date[0] < 2200:
        return None
    return min(max(0, int(mktime_tz(date) - time.time())), _LONGEST_WAIT)
