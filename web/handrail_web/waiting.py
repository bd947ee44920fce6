"""Tells a route's slow work when the page has dropped its request, or the app is quitting."""

import asyncio
import threading
from typing import Any

from litestar.types import ASGIApp, Receive, Scope, Send

from handrail_core.base import cancelling

_under_way: set[threading.Event] = set()


def watched(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        abandoned, messages = threading.Event(), asyncio.Queue[Any](1)

        async def listen() -> None:
            while not abandoned.is_set():
                if (message := await receive())["type"] == "http.disconnect":
                    abandoned.set()
                await messages.put(message)

        listener, token = asyncio.create_task(listen()), cancelling.abandoned.set(abandoned)
        _under_way.add(abandoned)
        try:
            await app(scope, messages.get, send)
        except asyncio.CancelledError:
            abandoned.set()
            raise
        finally:
            _under_way.remove(abandoned)
            cancelling.abandoned.reset(token)
            listener.cancel()

    return serve


def abandon_all() -> None:
    for abandoned in _under_way.copy():
        abandoned.set()
