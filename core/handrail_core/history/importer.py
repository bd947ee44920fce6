"""Imports what is new in the logs: first the archive's rows, then the passages for search."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from peewee import fn

from handrail_core.base import clock
from handrail_core.base.errors import HandrailError
from handrail_core.base.locks import lock
from handrail_core.base.wording import counted
from handrail_core.history import repositories, repricing
from handrail_core.history.prices import PriceTable
from handrail_core.history.reader import OnProgress, Readers
from handrail_core.history.search import index
from handrail_core.history.sources import Log, Root, each_log, find_logs, homes_without_logs, roots
from handrail_core.privacy import exact
from handrail_core.settings import quick
from handrail_core.store import meta, rescrub
from handrail_core.store.database import db, opened
from handrail_core.store.tables import LogFile, Request, Task

if TYPE_CHECKING:
    from handrail_core.history.reading import Rows

_VISITS_DUE = "visits_due"  # from an upgrade, until every log has been read again
_LAST = "last_import"
_ARCHIVED, _SEARCHED = "log_file", "searched_log"  # the bookmarks of the two passes


class Report(NamedTuple):
    files: int
    files_read: int
    new_requests: int
    new_tasks: int
    rejected_lines: int  # in all logs, not only those just read
    unreadable_files: int

    def summary(self) -> str:
        new = f"{counted(self.new_requests, 'request')}, {counted(self.new_tasks, 'task')}"
        return f"Read {self.files_read:,} of {counted(self.files, 'log')}. New: {new}."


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
    for_search: bool = False,
) -> Report:
    """Waits for an import that is under way. `only` names the places known to have changed.

    Search is brought up to date if that is quick, or `for_search`: a report need not wait for it.
    """
    history = quick.last_good()
    is_due = meta.read(_VISITS_DUE) or (for_search and index.is_behind())
    places = roots(readers, history.extra_homes) if only is None or is_due else only
    logs = find_logs(readers, places)
    rescrub.catch_up()
    is_due = is_due or (for_search and index.has_waiting())  # scrubbing again empties the index
    if not (is_due or _any_changed(logs) or repricing.is_due(_prices()) or repositories.is_due()):
        return Report(len(logs), 0, 0, 0, *_problem_counts(readers))
    with lock("import"):
        changed = list(_changed(logs))  # a rival may have read them meanwhile
        requests, tasks = _row_counts()
        _import(readers, changed, on_progress, for_search)
        now_requests, now_tasks = _row_counts()
    new = (now_requests - requests, now_tasks - tasks)
    report = Report(len(logs), len(changed), *new, *_problem_counts(readers))
    if changed:
        meta.write(_LAST, json.dumps([clock.now(), report]))
    return report


@opened()
def last_import() -> tuple[int, Report] | None:
    """The time and counts of the latest that had a log to read."""
    if not (kept := meta.read(_LAST)):
        return None
    at, counts = json.loads(kept)
    return at, Report(*counts)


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
    """Whether a log or a price has changed, or search lags. It reads no log and writes nothing."""
    logs = each_log(readers, roots(readers, quick.last_good().extra_homes))
    return _any_changed(logs, retry=False) or repricing.is_due(_prices()) or index.is_behind()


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


def _import(readers: Readers, logs: list[Log], on_progress: OnProgress, for_search: bool) -> None:
    # Most reports find nothing new, and have no need of these.
    from handrail_core.history import forgetting, reading, visits
    from handrail_core.history.search import passages
    from handrail_core.store import journal

    journal.drain()
    if repricing.is_due(prices := _prices()):
        repricing.price_all_again(prices)
    secrets, is_upgrade = exact.current(), bool(meta.read(_VISITS_DUE))
    archiving = reading.Pass(_ARCHIVED, _batch)
    searching = reading.Pass(_SEARCHED, passages.Passages)
    has_gaps = bool(meta.read(index.DUE))
    is_searched = for_search or not (has_gaps or reading.is_long(searching, logs))
    unsearched = _unsearched(readers) if is_searched and has_gaps else logs * is_searched
    first, second = (sum(log.size for log in some) for some in (logs, unsearched))
    tasks = Task.select().count()
    meta.write(index.DUE, "yes")
    reading.read(archiving, readers, logs, lambda done, _: on_progress(done, first + second))
    if is_upgrade:
        visits.add_from_stored_text()
    if is_upgrade or repositories.is_due() or Task.select().count() != tasks:
        repositories.settle()
    progress = partial(_further, on_progress, first)
    reading.read(searching, readers, unsearched, progress)
    if is_searched and has_gaps:
        passages.add_from_archive()
    forgetting.sweep(marked_only=not is_upgrade)
    if is_upgrade:
        meta.write(_VISITS_DUE, "")
    if exact.refresh() != secrets:  # text from before they were known may hold them
        rescrub.catch_up(again=True)
    if is_searched:
        index.catch_up()
        meta.write(index.DUE, "")


def _further(on_progress: OnProgress, before: int, done: int, total: int) -> None:
    on_progress(before + done, before + total)


def _prices() -> PriceTable:
    return PriceTable(quick.last_good().prices)


def _batch() -> "Rows":
    from handrail_core.history.archive import Batch

    return Batch(_prices())


def _unsearched(readers: Readers) -> list[Log]:
    logs = find_logs(readers, roots(readers, quick.last_good().extra_homes))
    return list(_changed(logs, table=_SEARCHED))


def _any_changed(logs: Iterable[Log], retry: bool = True) -> bool:
    with db.atomic():  # one read lock for all the lookups halves their time
        return any(_changed(logs, retry))


def _changed(logs: Iterable[Log], retry: bool = True, table: str = _ARCHIVED) -> Iterator[Log]:
    """Looked up one by one: the table also lists every log that an agent has since deleted."""
    query = f"SELECT stamp FROM {table} WHERE agent = ? AND path = ? AND NOT (unreadable AND ?)"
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
