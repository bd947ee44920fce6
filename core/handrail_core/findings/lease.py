"""The right to reflect, held by one process at a time and lost if it is not renewed."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from handrail_core.base.clock import SECOND, Clock
from handrail_core.store import tables
from handrail_core.store.database import opened, writing

LIFETIME = 120 * SECOND
HEARTBEAT = 30 * SECOND

_NAME = "reflection"


class Lease:
    def __init__(self, now: Clock) -> None:
        self._now = now
        self._owner = str(uuid.uuid4())

    def claim(self) -> bool:
        with writing():
            if holder(self._now()):
                return False
            row = {"name": _NAME, "owner": self._owner, "pid": os.getpid()}
            tables.Lease.insert(**row, until=self._now() + LIFETIME).on_conflict_replace().execute()
            return True

    def renew(self) -> bool:
        """False once a rival has taken it; sleep or a jump of the clock alone loses nothing.

        Inside a transaction, True holds until the commit.
        """
        with writing():
            update = tables.Lease.update(until=self._now() + LIFETIME)
            return bool(update.where(tables.Lease.owner == self._owner).execute())

    @opened()
    def release(self) -> None:
        tables.Lease.delete().where(tables.Lease.owner == self._owner).execute()


@contextmanager
def held(now: Clock) -> Iterator[Lease | None]:
    """Gives None while another process holds it."""
    lease = Lease(now)
    try:
        yield lease if lease.claim() else None
    finally:
        lease.release()


@opened()
def holder(now: int) -> int | None:
    """The id of the process that is reflecting."""
    # One that ends far ahead was taken before the clock was set back, and must not block for days.
    is_live = tables.Lease.until.between(now + 1, now + 2 * LIFETIME)
    row = tables.Lease.get_or_none(tables.Lease.name == _NAME, is_live)
    return row.pid if row else None
