"""Ending slow work that nobody waits for any more, as when a page drops its request."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import ContextVar, copy_context
from typing import TypeVar

from handrail_core.base.errors import Cancelled

T = TypeVar("T")

WATCH_SECONDS = 0.1

abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)
"""Whoever takes a request puts an event here, and sets it when the asker has gone."""


def check() -> None:
    if (event := abandoned.get()) and event.is_set():
        raise Cancelled("It was cancelled. Nothing was saved.")


def result(future: Future[T]) -> T:
    """Waits for it, or raises `Cancelled`."""
    while not wait([future], WATCH_SECONDS).done:
        check()
    return future.result()


def aside(work: Callable[[], T]) -> Future[T]:
    """On a thread that can be left behind, since nothing interrupts a name lookup or a read."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return outcome
