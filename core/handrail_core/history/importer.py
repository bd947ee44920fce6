"""Imports what is new in the logs. Rows and bookmarks commit together, so a kill is safe."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from peewee import fn

from handrail_core.base.errors import HandrailError
from handrail_core.base.locks import lock
from handrail_core.history import forgetting, repositories, repricing, visits
from handrail_core.history.archive import Batch
from handrail_core.history.found import Found
from handrail_core.history.prices import PriceTable
from handrail_core.history.reader import Bookmark, Reader, Readers
from handrail_core.history.sources import Log, Root, each_log, find_logs, homes_without_logs, roots
from handrail_core.privacy import exact
from handrail_core.privacy.scrub import clip, scrub
from handrail_core.settings import quick
from handrail_core.store import forgotten, journal, meta, rescrub
from handrail_core.store.database import db, opened, writing
from handrail_core.store.tables import LogFile, Request, Task

# Small commits put the newest days on screen at once; large ones are cheaper for the rest.
FEWEST_ROWS_PER_COMMIT = 2500
MOST_ROWS_PER_COMMIT = 60_000
CACHE_KILOBYTES = 24_000
_VISITS_DUE = "visits_due"  # from an upgrade, until every log has been read again

_decode_bookmark = msgspec.msgpack.Decoder(Bookmark).decode

OnProgress = Callable[[int, int], None]
"""Called with the bytes done and the bytes in all."""


class Report(NamedTuple):
    files: int
    files_read: int
    new_requests: int
    new_tasks: int
    rejected_lines: int  # in all logs, not only those just read
    unreadable_files: int


class Problem(NamedTuple):
    agent: str
    path: str
    rejected_lines: int
    unreadable: bool
    reason: str


@opened()
def sync(
    readers: Readers,
    on_progress: OnProgress = lambda done, total: None,
    only: Sequence[Root] | None = None,
) -> Report:
    """Waits for an import that is under way. `only` names the places known to have changed."""
    history = quick.last_good()
    prices = PriceTable(history.prices)
    is_upgrade = bool(meta.read(_VISITS_DUE))
    places = roots(readers, history.extra_homes) if only is None or is_upgrade else only
    logs = find_logs(readers, places)
    rescrub.catch_up()
    if not (is_upgrade or _any_changed(logs) or repricing.is_due(prices) or repositories.is_due()):
        return Report(len(logs), 0, 0, 0, *_problem_counts(readers))
    with lock("import"):
        journal.drain()
        db.cache_size = -CACHE_KILOBYTES
        if repricing.is_due(prices):
            repricing.price_all_again(prices)
        changed = list(_changed(logs))  # a rival may have read them meanwhile
        secrets = exact.current()
        requests, tasks = _row_counts()
        gc.disable()  # rows hold no cycles, and looking for some takes a tenth of the time
        try:
            _Import(readers, prices, on_progress, changed).run()
        finally:
            gc.enable()
        if is_upgrade:
            visits.add_from_stored_text()
        if is_upgrade or repositories.is_due() or _row_counts()[1] != tasks:
            repositories.settle()
        forgetting.sweep(marked_only=not is_upgrade)
        if is_upgrade:
            meta.write(_VISITS_DUE, "")
        if exact.refresh() != secrets:  # text from before they were known may hold them
            rescrub.catch_up(again=True)
        now_requests, now_tasks = _row_counts()
    new = (now_requests - requests, now_tasks - tasks)
    return Report(len(logs), len(changed), *new, *_problem_counts(readers))


@opened()
def finish_upgrade(readers: Readers) -> None:
    """Call it before relying on visits. An archive from before they were kept lacks them."""
    if meta.read(_VISITS_DUE):
        sync(readers)


@opened()
def require_upgrade() -> None:
    """For code that relies on visits and has no readers: its caller must finish the upgrade."""
    if meta.read(_VISITS_DUE):
        raise HandrailError("The logs must be read again after an upgrade. Run `handrail sync`.")


@opened()
def is_behind(readers: Readers) -> bool:
    """Whether a log or a price has changed. It reads no log and writes nothing."""
    history = quick.last_good()
    logs = each_log(readers, roots(readers, history.extra_homes))
    return _any_changed(logs, retry=False) or repricing.is_due(PriceTable(history.prices))


@opened()
def problems(readers: Readers) -> list[Problem]:
    """Logs that could not be read in full. One that has since been deleted is no longer listed."""
    rows = LogFile.select().where((LogFile.rejected > 0) | LogFile.unreadable)
    homes = homes_without_logs(readers, quick.last_good().extra_homes)
    reason = "no agent's logs are in this home folder; correct or remove it in the settings"
    return [Problem("", home, 0, True, reason) for home in homes] + [
        Problem(
            row.agent, str(row.path, "utf-8", "replace"), row.rejected, row.unreadable, row.problem
        )
        for row in rows
        if os.path.lexists(bytes(row.path))
    ]


class _Import:
    def __init__(
        self, readers: Readers, prices: PriceTable, on_progress: OnProgress, logs: list[Log]
    ) -> None:
        self._batch = Batch(prices)
        self._on_progress = on_progress
        self._logs = logs
        self._any_forgotten = bool(forgotten.listed())  # forgetting waits for the import's lock
        self._readers = readers
        self._done, self._total = 0, sum(log.size for log in logs)
        self._files: dict[Log, tuple[object, ...]] = {}
        self._rows_per_commit = FEWEST_ROWS_PER_COMMIT

    def run(self) -> None:
        for log in self._logs:
            self._on_progress(self._done, self._total)
            self._read(log)
            self._done += log.size
        self._commit()
        self._on_progress(self._total, self._total)

    def _read(self, log: Log) -> None:
        name = (log.agent, os.fsencode(log.path))
        query = "SELECT claim, bookmark, problem FROM log_file WHERE agent = ? AND path = ?"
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
            statement = "REPLACE INTO log_file VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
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


def _any_changed(logs: Iterable[Log], retry: bool = True) -> bool:
    with db.atomic():  # one read lock for all the lookups halves their time
        return any(_changed(logs, retry))


def _changed(logs: Iterable[Log], retry: bool = True) -> Iterator[Log]:
    """Looked up one by one: the table also lists every log that an agent has since deleted."""
    query = "SELECT stamp FROM log_file WHERE agent = ? AND path = ? AND NOT (unreadable AND ?)"
    cursor = db.cursor()
    for log in logs:
        stamps = cursor.execute(query, (log.agent, os.fsencode(log.path), retry)).fetchall()
        if (log.stamp,) not in stamps:
            yield log


def _row_counts() -> tuple[int, int]:
    return Request.select(fn.MAX(Request.id)).scalar() or 0, Task.select().count()


def _problem_counts(readers: Readers) -> tuple[int, int]:
    found = problems(readers)
    return sum(row.rejected_lines for row in found), sum(row.unreadable for row in found)


def _describe(cause: object) -> str:
    return clip(scrub(str(cause) or type(cause).__name__), 200)
