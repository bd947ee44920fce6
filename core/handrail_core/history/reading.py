"""One pass over some logs. Rows and bookmarks commit together, so a kill is safe.

A long pass is shared with a second process. Each writes its own rows, which may come in any order.
"""

import gc
import os
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import closing
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, Protocol, cast

import msgspec

from handrail_core.base.errors import HandrailError
from handrail_core.base.worker import Worker, report_progress
from handrail_core.history import forgetting
from handrail_core.history.found import Found
from handrail_core.history.reader import Bookmark, OnProgress, Reader, Readers
from handrail_core.history.sources import Log
from handrail_core.privacy.scrub import clip, scrub
from handrail_core.store import forgotten
from handrail_core.store.database import db, opened, writing

# Small commits put the newest days on screen at once; large ones are cheaper for the rest.
FEWEST_ROWS_PER_COMMIT = 2500
MOST_ROWS_PER_COMMIT = 40_000
CACHE_KILOBYTES = 10_000
LONG_PASS_BYTES = 64 << 20  # below this, a second process takes longer to start than it saves

_decode_bookmark = msgspec.msgpack.Decoder(Bookmark).decode


class Rows(Protocol):
    """Gathers what a pass keeps of the records."""

    def start_source(self, agent: str, claim: int) -> None: ...

    def extend(self, found: Found) -> None: ...

    def __len__(self) -> int: ...

    def write(self) -> None: ...


class Pass(NamedTuple):
    table: str  # of its bookmarks
    rows: Callable[[], Rows]  # it must pickle


def is_long(kind: Pass, logs: list[Log]) -> bool:
    query = f"SELECT bookmark FROM {kind.table} WHERE agent = ? AND path = ?"
    unread = 0
    for log in logs:
        known = db.execute_sql(query, (log.agent, os.fsencode(log.path))).fetchone()
        was_read = known and _decode_bookmark(known[0])
        unread += max(0, log.size - (was_read.offset if was_read and was_read.inode else 0))
        if unread > LONG_PASS_BYTES:
            return True
    return False


def read(kind: Pass, readers: Readers, logs: list[Log], on_progress: OnProgress) -> None:
    if len(logs) > 1 and (os.cpu_count() or 1) > 1 and is_long(kind, logs):
        _read_with_helper(kind, readers, logs, on_progress)
    else:
        _Reading(kind, readers, on_progress).run(logs)


def _read_with_helper(
    kind: Pass, readers: Readers, logs: list[Log], on_progress: OnProgress
) -> None:
    own, others = _halves(logs)
    modules = {agent: cast(ModuleType, reader).__name__ for agent, reader in readers.items()}
    done, total = {"own": 0, "helper": 0}, sum(log.size for log in logs)

    def show(own_bytes: int, _: int = 0) -> None:
        done["own"] = own_bytes
        on_progress(sum(done.values()), total)

    with closing(Worker("import helper", grace_seconds=0)) as helper:
        job = helper.submit(
            partial(_help, kind, modules, others), lambda read: done.update(helper=int(read))
        )
        _Reading(kind, readers, show).run(own)
        while wait([job], timeout=0.1).not_done:
            show(done["own"])
    try:
        job.result()
    except ChildProcessError as error:
        cause = _describe(str(error).strip().rpartition("\n")[2] or "it was ended")
        raise HandrailError(f"A part of the import failed: {cause}. Run it again.") from error
    on_progress(total, total)


@opened()
def _help(kind: Pass, modules: dict[str, str], logs: list[Log]) -> None:
    """Reporting also ends this process, should its parent have been killed."""
    readers = {agent: cast(Reader, import_module(name)) for agent, name in modules.items()}
    _Reading(kind, readers, lambda done, _: report_progress(done)).run(logs)


def _halves(logs: list[Log]) -> tuple[list[Log], list[Log]]:
    """Of about equal size, and each in the order given."""
    own: list[Log] = []
    others: list[Log] = []
    lead = 0
    for log in logs:
        (others if lead > 0 else own).append(log)
        lead += -log.size if lead > 0 else log.size
    return own, others


class _Reading:
    def __init__(self, kind: Pass, readers: Readers, on_progress: OnProgress) -> None:
        self._table, self._batch = kind.table, kind.rows()
        self._on_progress = on_progress
        self._any_forgotten = bool(forgotten.listed())  # forgetting waits for the import's lock
        self._readers = readers
        self._done = self._total = 0
        self._files: dict[Log, tuple[object, ...]] = {}
        self._rows_per_commit = FEWEST_ROWS_PER_COMMIT

    def run(self, logs: list[Log]) -> None:
        self._total, db.cache_size = sum(log.size for log in logs), -CACHE_KILOBYTES
        gc.disable()  # rows hold no cycles, and looking for some takes a tenth of the time
        try:
            for log in logs:
                self._on_progress(self._done, self._total)
                self._read(log)
                self._done += log.size
            self._commit()
        finally:
            gc.enable()
        self._on_progress(self._total, self._total)

    def _read(self, log: Log) -> None:
        name = (log.agent, os.fsencode(log.path))
        query = f"SELECT claim, bookmark, problem FROM {self._table} WHERE agent = ? AND path = ?"
        known = db.execute_sql(query, name).fetchone()
        claim, saved, problem = known or (log.modified, b"\x80", "")
        bookmark = _decode_bookmark(saved)
        self._batch.start_source(log.agent, claim)
        unreadable = False
        for found in _stretches(self._readers[log.agent], log, bookmark):
            if isinstance(found, Exception):
                unreadable, problem = True, _describe(getattr(found, "strerror", None) or found)
                break
            if self._any_forgotten:
                forgetting.leave_out(log.agent, found)
            self._batch.extend(found)
            if reasons := found.reasons:
                bookmark.rejected += len(reasons)
                problem = _describe(reasons[0])
            saved = msgspec.msgpack.encode(bookmark)
            self._files[log] = (*name, "", claim, saved, bookmark.rejected, False, problem)
            if len(self._batch) > self._rows_per_commit:
                self._commit()
            self._on_progress(self._done + min(bookmark.offset, log.size), self._total)
        self._files[log] = (*name, log.stamp, claim, saved, bookmark.rejected, unreadable, problem)

    def _commit(self) -> None:
        with writing():
            self._batch.write()
            statement = f"REPLACE INTO {self._table} VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
            db.cursor().executemany(statement, self._files.values())
        self._files.clear()
        self._rows_per_commit = min(3 * self._rows_per_commit, MOST_ROWS_PER_COMMIT)


def _stretches(reader: Reader, log: Log, bookmark: Bookmark) -> Iterator[Found | Exception]:
    try:
        if log.problem:
            raise OSError(log.problem)
        yield from reader.read(Path(log.path), bookmark)
    except Exception as error:  # whatever is wrong with one log, the others are still read
        yield error


def _describe(cause: object) -> str:
    return clip(scrub(str(cause) or type(cause).__name__), 200)
