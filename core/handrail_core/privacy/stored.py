"""A secret that becomes known later is taken out of the text that is already stored."""

import sqlite3
from functools import partial
from typing import Any
from zlib import crc32

from handrail_core.data import copies, trails
from handrail_core.privacy import exact
from handrail_core.scrub import scrub, scrub_folder
from handrail_core.store import meta
from handrail_core.store.database import db, opened

_NAME = "secrets"
_TEXTS = {
    "excerpt": ("prompt", "answer"),
    "session": ("project",),
    "day_usage": ("project",),
    "day_count": ("project", "name"),
    "tool_call": ("name", "subject"),
    "mark": ("name",),
    "log_file": ("problem",),
    "finding": ("observation", "evidence", "suggestion", "expected_impact"),
    "response": ("observation", "suggestion"),
}


@opened()
def catch_up(again: bool = False) -> list[str]:
    """Writes nothing unless a secret is new, or all are to be sought `again`.

    Returns the backups that could not be changed.
    """
    exact.look_in(
        [project for (project,) in db.execute_sql("SELECT DISTINCT project FROM session")]
    )
    secrets = exact.refresh()
    listed = (*secrets.fingerprints, *secrets.values, *(one.pattern for one in secrets.patterns))
    marks = {f"{crc32(ascii(secret).encode()):x}" for secret in listed}
    done = set(meta.read(_NAME).split())
    if marks <= done and not again:
        return []
    for path in (*trails.records(), *trails.debug_logs()):
        trails.edit_rows(path, partial(_without, secrets))
    for path in trails.logs():
        trails.edit_lines(path, partial(_without, secrets))
    left = copies.erase(partial(_scrub_rows, secrets))
    meta.write(_NAME, " ".join(marks | done))
    return list(map(str, left))


def _scrub_rows(secrets: exact.Exact, connection: sqlite3.Connection) -> int:
    connection.create_function("holds", 1, lambda text: any(secrets.places(text)))
    connection.create_function("scrub", 1, scrub)
    connection.create_function("scrub_folder", 1, scrub_folder)
    tables = copies.columns(connection)
    return sum(
        connection.execute(  # daily sums that collide are summed again, as their rows have changed
            f"""UPDATE {"OR REPLACE" * table.startswith("day_")} {table}
            SET {text} = {"scrub_folder" if text == "project" else "scrub"}({text})
            WHERE holds({text})"""
        ).rowcount
        for table, texts in _TEXTS.items()
        for text in texts
        if text in tables.get(table, ())
    )


def _without(secrets: exact.Exact, value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _without(secrets, inner, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without(secrets, inner) for inner in value]
    if not (isinstance(value, str) and any(secrets.places(value))):
        return value
    return scrub_folder(value) if name == "cwd" else scrub(value)
