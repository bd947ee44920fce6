"""What happened: stops, reflex firings, savings and each agent's last call.

Entries go to the spool, and a drain moves them into the database. Readers look in both, so none
takes the write lock. The database is loaded late, since the spool often has the answer.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypeVar

from handrail_core.base import paths
from handrail_core.base.errors import StoreError
from handrail_core.store import legacy, spool
from handrail_core.store.spool import Entry

T = TypeVar("T")

_CUT_BACK = """DELETE FROM journal WHERE id IN
    (SELECT id FROM journal WHERE kind = ? ORDER BY id DESC LIMIT -1 OFFSET ?)"""


class Firing(NamedTuple):
    at: int
    reflex: str
    agent: str
    cwd: str
    detail: str


def firings(reflex: str) -> list[Firing]:
    """Newest first."""
    return list(read(f"firing.{reflex}", Firing))


def read(kind: str, make: Callable[..., T]) -> Iterator[T]:
    """Newest first. After those in the spool, it may raise `StoreError`."""
    for entry in islice(_entries(kind), spool.bounds(kind).most):
        try:
            made = make(**entry)
        except (TypeError, ValueError):  # damaged, or from a newer Handrail
            continue
        yield made


def at_hand(found: Iterator[T]) -> Iterator[T]:
    """For what must work on while the database cannot be used: as many as can be read."""
    with suppress(StoreError, OSError):
        yield from found


def drain() -> None:
    """Entries have keys, so after a kill the next drain repeats it and none counts twice."""
    legacy.move_to_spool()
    for kind in spool.kinds():
        found = spool.files(kind)
        if _unstored(kind, found):
            found = _store(kind)
        spool.remove(kind, [*found][spool.bounds(kind).at_hand :])


def drained() -> list[tuple[str, Entry]]:
    """All that is in the database, oldest first, each with its kind."""
    from handrail_core.store.tables import Journal

    return [(row.kind, json.loads(row.entry)) for row in Journal.select().order_by(Journal.id)]


def _entries(kind: str) -> Iterator[Entry]:
    legacy.move_to_spool()
    waiting = spool.entries(spool.files(kind))  # first, or a drain could take one past both looks
    yield from waiting.values()
    yield from (json.loads(text) for key, text in _stored(kind).items() if key not in waiting)


def _stored(kind: str) -> dict[str, str]:
    if not paths.database_file().exists():
        return {}
    from handrail_core.store.database import db, opened

    with opened():
        query = "SELECT key, entry FROM journal WHERE kind = ? ORDER BY id DESC"
        return dict(db.execute_sql(query, (kind,)))


def _unstored(kind: str, found: dict[str, bytes]) -> list[tuple[str, str, str]]:
    """Oldest first."""
    stored = _stored(kind) if found else {}
    latest = [*spool.entries(found).items()][: spool.bounds(kind).most]
    texts = ((key, json.dumps(entry)) for key, entry in reversed(latest))
    return [(kind, key, text) for key, text in texts if stored.get(key) != text]


def _store(kind: str) -> dict[str, bytes]:
    """The files are read under the write lock, or this could put back what has been forgotten."""
    from handrail_core.store.database import db, opened, writing

    with opened():
        usual, db.synchronous = db.synchronous, "full"  # the files are about to go
        with writing():
            found = spool.files(kind)
            statement = "REPLACE INTO journal (kind, key, entry) VALUES (?, ?, ?)"
            db.cursor().executemany(statement, _unstored(kind, found))
            db.execute_sql(_CUT_BACK, (kind, spool.bounds(kind).most))
        db.synchronous = usual
    return found
