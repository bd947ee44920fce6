"""Readings that an agent reports as it runs. They wait as files, so a hook needs no database."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from handrail_core.base import paths, series
from handrail_core.base.files import write_atomically
from handrail_core.base.recent import Recent
from handrail_core.contracts.records import PlanLimit, fingerprint

MOST_WAITING = 2000

listeners: list[Callable[[], None]] = []  # called after each report that this process takes
_taken: Recent[Path, None] = Recent(100)


class Report(msgspec.Struct):
    agent: str
    limits: list[PlanLimit]
    may_be_old: bool  # a status line repeats its session's last figures for as long as it is open


def add(agent: str, limits: Iterable[PlanLimit], may_be_old: bool = False) -> bool:
    """False for a report that is known to hold no news. Raises `OSError`."""
    report = Report(
        agent, [one for one in limits if 0 <= (one.used_percent or 0) <= 1e6], may_be_old
    )
    figures = [(one.window_minutes, one.used_percent, one.resets_at) for one in report.limits]
    key = f"{fingerprint(json.dumps([agent, figures]).encode()):x}"
    if not figures or (may_be_old and folder() / key in _taken):
        return False
    earlier = series.names(folder())
    if may_be_old and key in map(series.id_of, earlier):
        return False
    path = paths.folder("spool", "limits") / series.next_name(earlier, key)
    write_atomically(path, msgspec.json.encode(report), synced=False)
    _remove(earlier[MOST_WAITING:])
    _taken[folder() / key] = None
    for listener in listeners:
        listener()
    return True


def drain() -> None:
    """Into the series. Doing so twice, or in two processes at once, changes nothing."""
    if not (names := series.names(folder())):
        return
    from handrail_core.history import plan_limits, upserts
    from handrail_core.store.database import db, opened

    with opened():  # a status line mostly has no news, and then waits for no writer
        for report in filter(None, map(_read, reversed(names))):
            for limit in report.limits:
                if not report.may_be_old or plan_limits.is_news(report.agent, limit):
                    db.execute_sql(upserts.PLAN_LIMIT, plan_limits.row(report.agent, limit))
    _remove(names)


def folder() -> Path:
    return paths.home() / "spool" / "limits"


def _read(name: str) -> Report | None:
    try:
        return msgspec.json.decode((folder() / name).read_bytes(), type=Report)
    except (OSError, msgspec.DecodeError):
        return None


def _remove(names: list[str]) -> None:
    for name in names:
        with suppress(OSError):
            (folder() / name).unlink()
