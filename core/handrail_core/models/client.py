"""The one way to a model server: bounded in time and size, with failures in our categories."""

import functools
import json
import re
from collections.abc import Callable, Mapping
from concurrent.futures import wait
from typing import TYPE_CHECKING, Any, NamedTuple

from handrail_core.base import cancelling
from handrail_core.base.addresses import is_local
from handrail_core.base.clock import Deadline
from handrail_core.base.errors import SettingsError
from handrail_core.privacy.scrub import clip, scrub

if TYPE_CHECKING:
    import httpx  # slow to load, so it waits for the first client

LARGEST_REPLY = 8 << 20

_BY_STATUS = {401: "auth", 402: "quota", 403: "auth", 413: "too_long", 429: "rate_limited"}
_BY_STATUS |= {404: "no_route", 405: "no_route", 501: "chat_only", 503: "busy", 529: "busy"}
_ANY, _VAGUE = range(1000), (400, 404, 422)
# A category, the statuses under which a reply's words are believed, and those words.
_BY_WORDS = (
    ("quota", _ANY, r"insufficient_quota|billing_error|credit[ _]balance"),
    # A cap on spending comes as a 429, 400 or 403, and waiting a little does not lift it.
    ("quota", _ANY, r"spend(ing)?[ _](limit|cap)|API usage (limit|threshold)|key limit exceeded"),
    ("quota", _ANY, r"usage_limit_exceeded|billing_hard_limit|budget[ _](has been )?exceeded"),
    ("auth", _ANY, r"API_KEY_INVALID|API key not valid"),
    ("refused", _ANY, r"flagged_input|requires moderation"),
    ("too_long", (*_VAGUE, 500), r"context[ _](size|length|window)|batch size"),
    ("too_long", (*_VAGUE, 500), r"max_tokens_exceeded|too many tokens|prompt is too long"),
    ("too_long", _VAGUE, r"too (large|long)"),
    ("chat_only", (*_VAGUE, 500), r"not a decision model|no decision"),
    ("chat_only", (*_VAGUE, 500), r"(not|n't) support.{0,30}(decision|system ?one)"),
    ("no_model", _VAGUE, r"model.{0,120}not (found|exist|loaded)"),
    ("no_model", _VAGUE, r"(unknown|invalid|no such|valid) model"),
)


class CallError(Exception):
    def __init__(
        self, category: str, detail: str = "", retry_after_seconds: int | None = None
    ) -> None:
        self.category, self.detail = category, detail
        self.retry_after_seconds = retry_after_seconds


class Response(NamedTuple):
    status: int
    text: str
    retry_after: str = ""

    @property
    def is_page(self) -> bool:
        return self.text.lstrip().startswith("<")

    def value(self) -> Any:
        """Its JSON, or else its text."""
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            return self.text

    def category(self) -> str:
        """Of a failure."""
        if self.is_page and self.status == 403:
            return "firewall"  # TypeSafe's, for text that looks like an attack
        said = "" if self.is_page else self.text[:4000]
        for category, statuses, words in _BY_WORDS:
            if self.status in statuses and re.search(words, said, re.IGNORECASE):
                return category
        if self.status in _BY_STATUS:
            return _BY_STATUS[self.status]
        if self.status >= 500 or self.status == 408:
            return "server"
        return "rejected" if self.status >= 400 else "redirect"


class Client:
    """All its requests share `seconds`. `watch` cancels them by raising `CallError`.

    Redirects are not followed, so a key stays with its server. No proxy sees what is for this
    machine, or what is `direct`.
    """

    def __init__(
        self,
        base_url: str,
        key: str,
        seconds: float,
        watch: Callable[[], None] = lambda: None,
        direct: bool = False,
    ) -> None:
        self._pool = _pool(direct or is_local(base_url))
        self._key, self._watch, self._left = key, watch, Deadline(seconds).left

    def check(self) -> None:
        """Raises once it is cancelled or out of time."""
        cancelling.check()
        self._watch()
        if self._left() <= 0:
            raise CallError("timeout")

    def send(
        self, url: str, body: object = None, headers: Mapping[str, str] | None = None
    ) -> Response:
        """A POST if it has a body. The key is a bearer token, unless `headers` carry it."""
        if headers is None:
            headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self.check()
        outcome = cancelling.aside(functools.partial(self._exchange, url, body, headers))
        while not wait([outcome], min(cancelling.WATCH_SECONDS, self._left())).done:
            self.check()
        return outcome.result()

    def fetch(self, url: str, body: object = None) -> Any:
        """The value of a successful reply. A failure's detail quotes the server."""
        response = self.send(url, body)
        if response.status < 300:
            return response.value()
        said = "" if response.is_page else self.complaint(response.value())
        raise CallError(response.category(), said or f"HTTP {response.status}")

    def complaint(self, reply: Any) -> str:
        """The error message in a reply, scrubbed and short."""
        return clip(" ".join(scrub(_message(reply), [self._key]).split()), 200)

    def _exchange(self, url: str, body: object, headers: Mapping[str, str]) -> Response:
        import httpx

        method, content = "GET" if body is None else "POST", bytearray()
        seconds = max(0, self._left()) + 1  # it only ends this thread, after the caller has left
        try:
            with self._pool.stream(method, url, headers=headers, json=body, timeout=seconds) as got:
                for chunk in got.iter_bytes():
                    content += chunk
                    if len(content) > LARGEST_REPLY:
                        raise CallError("nonsense")
                    if self._left() <= 0:
                        raise CallError("timeout")
        except (httpx.RemoteProtocolError, httpx.ReadError, httpx.DecodingError) as error:
            raise CallError("broken", self.complaint(str(error))) from error
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            category = "tls" if "[SSL" in str(error) else "unreachable"
            cause = re.sub(r"^\[(?:Errno|WinError) -?\d+\] ", "", str(error))
            raise CallError(category, self.complaint(cause)) from error
        text = content.decode("utf-8-sig", "replace")
        return Response(got.status_code, text, got.headers.get("retry-after", ""))


@functools.cache
def _pool(direct: bool) -> "httpx.Client":
    import httpx

    try:
        return httpx.Client(trust_env=not direct, headers={"User-Agent": "Handrail"})
    except (OSError, ValueError, httpx.InvalidURL) as error:
        raise SettingsError(
            "No request can be made. Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
        ) from error


def _message(reply: Any, depth: int = 3) -> str:
    if isinstance(reply, list) and reply:
        reply = reply[0]
    if isinstance(reply, dict) and depth:
        places = ("error", "message", "detail", "msg")
        return next(filter(None, (_message(reply.get(name), depth - 1) for name in places)), "")
    return reply if isinstance(reply, str) else ""
