"""Slow work that must know whether the page is still waiting for it."""

import asyncio
import threading
from collections.abc import AsyncIterator
from typing import Any

from litestar import Request
from litestar.di import NamedDependency

Abandoned = NamedDependency[threading.Event]
"""For a route's parameter `abandoned`, which is set when the page drops the request."""


async def watch(request: Request[Any, Any, Any]) -> AsyncIterator[threading.Event]:
    """Litestar has read the route's `data` by now, so this takes none of the body."""
    abandoned = threading.Event()

    async def listen() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        abandoned.set()

    listener = asyncio.create_task(listen())
    try:
        yield abandoned
    finally:
        abandoned.set()  # the app may be quitting
        listener.cancel()
