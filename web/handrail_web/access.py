"""Who may call what. Hooks and the window have separate credentials, both new at each start."""

import hmac
import secrets
import time
from collections.abc import Mapping
from typing import Any

from litestar.connection import ASGIConnection
from litestar.exceptions import NotAuthorizedException, PermissionDeniedException
from litestar.handlers import BaseRouteHandler
from litestar.types import Message, Scope

TICKET_SECONDS = 120

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]

Connection = ASGIConnection[Any, Any, Any, Any]


class Credentials:
    def __init__(self) -> None:
        self.window_key = secrets.token_urlsafe(24)
        self.hook_key = secrets.token_hex(24).encode()
        self.window_proof = secrets.token_hex(16).encode()
        self._tickets: dict[str, float] = {}

    def new_ticket(self) -> str:
        """Stands in for the window's key in a browser's command line, which others can read."""
        ticket = secrets.token_urlsafe(24)
        self._tickets[ticket] = time.monotonic() + TICKET_SECONDS
        return ticket

    def redeem(self, ticket: str) -> bool:
        return time.monotonic() < self._tickets.pop(ticket, 0)


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


async def from_this_machine(connection: Connection, _: BaseRouteHandler) -> None:
    check_site(connection.headers)


def check_site(headers: Mapping[str, str]) -> None:
    """A foreign name pointed at 127.0.0.1 gives itself away in Host, another site in Origin."""
    host = headers.get("host", "")
    origin = headers.get("origin", f"http://{host}")
    if host.partition(":")[0] not in ("127.0.0.1", "localhost") or origin != f"http://{host}":
        raise PermissionDeniedException("Handrail answers only its own pages, on this machine.")


async def from_the_window(connection: Connection, _: BaseRouteHandler) -> None:
    if not _has_window_key(connection):
        raise NotAuthorizedException("This link is no longer valid. Run `handrail open`.")


async def add_headers(message: Message, scope: Scope) -> None:
    """As a `before_send` hook, because Litestar's `response_headers` miss static files."""
    if message["type"] == "http.response.start":
        headers = [*message.get("headers", ()), *_HEADERS]
        if _has_window_key(connection := Connection(scope)):
            # By this a page that was left open tells us from whoever has the port after us.
            headers.append((b"handrail-proof", connection.app.state.credentials.window_proof))
        message["headers"] = headers


def _has_window_key(connection: Connection) -> bool:
    key = connection.app.state.credentials.window_key
    return same(connection.headers.get("authorization", ""), f"Bearer {key}")
