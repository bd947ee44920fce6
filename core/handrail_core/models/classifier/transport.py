"""Requests to a System One server, with its failures turned into our categories."""

import contextlib
import functools
import json
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import httpx

from handrail_core.base import clock, paths
from handrail_core.base.addresses import is_local
from handrail_core.base.files import owner_only
from handrail_core.models.classifier import wire
from handrail_core.models.classifier.questions import Answer, Question, State
from handrail_core.models.classifier.wire import Endpoint
from handrail_core.privacy.scrub import clip, scrub

LARGEST_REPLY = 4 << 20
LARGEST_LOG = 10 << 20

_BY_STATUS = {401: "auth", 402: "quota", 403: "auth", 413: "too_long", 429: "rate_limited"}
_BY_STATUS |= {404: "no_route", 405: "no_route", 501: "chat_only", 503: "busy", 529: "busy"}
_BY_WORDS = {
    "too_long": r"max_tokens_exceeded|context[ _](size|length|window)|too (large|long)|batch size",
    "chat_only": r"not a decision model|(not|n't) support.{0,30}(decision|system ?one)|no decision",
    "no_model": r"model.{0,120}not (found|exist|loaded)|(unknown|invalid|no such|valid) model",
}


class CallError(Exception):
    def __init__(self, category: str, detail: str = "") -> None:
        self.category, self.detail = category, detail


def ask(
    endpoint: Endpoint,
    state: State,
    questions: Mapping[str, Question],
    characters: int,
    seconds: float,
) -> dict[str, Answer]:
    """At least one answer, or a `CallError`."""
    end = time.monotonic() + seconds
    found: dict[str, Answer] = {}
    for body in wire.bodies(endpoint.model, state, questions, characters, endpoint.key):
        url = f"{endpoint.base_url}/systemone"
        started = time.monotonic()
        try:
            reply = request(url, endpoint.key, end - started, body)
        except CallError as error:
            _log(endpoint, body, started, failure=error.category, detail=error.detail)
            raise
        answers = wire.answers(reply, body, questions, endpoint.key)
        shown = {name: one.probabilities or one.value for name, one in answers.items()}
        models = sorted({one.model for one in answers.values()})
        _log(endpoint, body, started, answers=shown, answered_by=models)
        found |= answers
    if not found:
        raise CallError(*_complaint(reply, endpoint.key))
    return found


def request(url: str, key: str, seconds: float, body: wire.Body | None = None) -> Any:
    """The JSON reply. Redirects are not followed, so a key stays with its server."""
    end = time.monotonic() + seconds
    headers = {"Content-Type": "application/json", "User-Agent": "Handrail"}
    headers |= {"Authorization": f"Bearer {key}"} if key else {}
    content = bytearray()
    try:
        with _client(is_local(url)).stream(
            "POST" if body else "GET",
            url,
            headers=headers,
            content=wire.encode(body) if body else None,
            timeout=max(seconds, 0.01),
        ) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > LARGEST_REPLY:
                    raise CallError("nonsense")
                if time.monotonic() > end:
                    raise CallError("timeout")
    except httpx.TimeoutException as error:
        raise CallError("timeout") from error
    except (httpx.RemoteProtocolError, httpx.ReadError, httpx.DecodingError) as error:
        raise CallError("broken", _quote(str(error), key)) from error
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        category = "tls" if "[SSL" in str(error) else "unreachable"
        cause = re.sub(r"^\[(?:Errno|WinError) -?\d+\] ", "", str(error))
        raise CallError(category, _quote(cause, key)) from error
    return _read(response.status_code, content.decode("utf-8-sig", "replace"), key)


@functools.cache
def _client(local: bool) -> httpx.Client:
    try:
        return httpx.Client(trust_env=not local)  # a proxy must not see what is for this machine
    except (OSError, ValueError, httpx.InvalidURL) as error:
        raise CallError("environment") from error


def _read(status: int, text: str, key: str) -> Any:
    try:
        reply = json.loads(text)
    except (ValueError, RecursionError):
        reply = text
    if status < 300:
        return reply
    is_page = text.lstrip().startswith("<")
    detail = f"HTTP {status}" if is_page else _quote(_message(reply) or f"HTTP {status}", key)
    if status == 403 and is_page:
        raise CallError("firewall", detail)  # TypeSafe's, for text that looks like an attack
    if status in (400, 404, 422, 500) and not is_page:
        for category, words in _BY_WORDS.items():
            if re.search(words, text[:4000], re.IGNORECASE):
                raise CallError(category, detail)
    other = "server" if status >= 500 else "rejected" if status >= 400 else "redirect"
    raise CallError(_BY_STATUS.get(status, other), detail)


def _complaint(reply: Any, key: str) -> tuple[str, str]:
    """LM Studio answers a route that it lacks with 200 and an error."""
    detail = _quote(_message(reply), key) if isinstance(reply, dict) else ""
    return "no_route" if "Unexpected endpoint" in detail else "nonsense", detail


def _message(reply: Any, depth: int = 3) -> str:
    if isinstance(reply, list) and reply:
        reply = reply[0]
    if isinstance(reply, dict) and depth:
        places = ("error", "message", "detail", "msg")
        return next(filter(None, (_message(reply.get(name), depth - 1) for name in places)), "")
    return reply if isinstance(reply, str) else ""


def _quote(text: str, key: str) -> str:
    return clip(" ".join(scrub(text, [key]).split()), 200)


def _log(endpoint: Endpoint, body: wire.Body, started: float, **outcome: object) -> None:
    if not endpoint.debug_log:
        return
    took = round((time.monotonic() - started) * 1000)
    line = json.dumps({"at": clock.now(), "ms": took, "request": body, **outcome})
    with contextlib.suppress(OSError, RuntimeError):  # a log must not cost the verdict
        path = paths.home() / Path(endpoint.debug_log).expanduser()
        if path.is_file() and path.stat().st_size > LARGEST_LOG:
            path.replace(f"{path}.1")
        with open(path, "ab", opener=owner_only) as file:
            file.write(f"{line}\n".encode())
