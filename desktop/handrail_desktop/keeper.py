"""Holds one connection open, or SQLite would write and delete its WAL files all day."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from handrail_core.base import clock
from handrail_core.base.errors import StoreError
from handrail_core.findings import record
from handrail_core.store.database import opened

RETRY_SECONDS = 60


@contextmanager
def keeping_open(say: Callable[[str], None]) -> Iterator[None]:
    """In a thread, since the guard needs no database and must not wait for a lock or an upgrade."""
    done = threading.Event()

    def keep() -> None:
        said = ""
        while True:
            try:
                with opened():
                    record.close_orphans(clock.now())
                    done.wait()
            except StoreError as error:
                if said != (said := str(error)):
                    say(said)
            if done.wait(RETRY_SECONDS):
                return

    thread = threading.Thread(target=keep, name="database", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(timeout=2)
