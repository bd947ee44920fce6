"""Slow work that must know whether the page is still waiting for it."""

import asyncio
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from litestar import Request
from litestar.concurrency import sync_to_thread

Result = TypeVar("Result")
Caller = Request[Any, Any, Any]


async def watched(request: Caller, work: Callable[[threading.Event], Result]) -> Result:
    """Runs `work` in a thread. Its event is set when the page drops the request, or is closed."""
    abandoned = threading.Event()

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        abandoned.set()

    watcher = asyncio.create_task(watch())
    try:
        return await sync_to_thread(work, abandoned)
    finally:
        abandoned.set()  # the app may be quitting
        watcher.cancel()
