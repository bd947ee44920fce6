"""Stored text is scrubbed again when a secret becomes known, and when the scrubber changes."""

import sqlite3
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any
from zlib import crc32

from handrail_core.base.locks import lock
from handrail_core.privacy import exact
from handrail_core.privacy.scrub import scrub, scrub_folder
from handrail_core.runtime.data import copies, trails
from handrail_core.store import meta
from handrail_core.store.database import db, opened

_SECRETS, _SCRUBBER = "secrets", "scrubber"
_RULES = "codes columns commands labels passwords randomness scrub shapes vocabulary"
# Of a record. Its other fields are ids, digests and folders, which must keep matching.
_FREE_TEXT = {"command", "reason", "detail", "facts", "edits", "text"}
_TEXTS = {
    "excerpt": ("prompt", "answer"),
    "session": ("project",),
    "visit": ("path",),
    "day_usage": ("project",),
    "day_count": ("project", "name"),
    "tool_call": ("name", "subject"),
    "mark": ("name",),
    "log_file": ("problem",),
    "finding": ("observation", "evidence", "suggestion", "expected_impact"),
    "response": ("observation", "suggestion"),
}

_Suspect = Callable[[str], bool]


@opened()
def catch_up(again: bool = False) -> list[str]:
    """Writes nothing unless a secret or the scrubber is new, or secrets are to be sought `again`.

    What was done is noted last, so after a kill the next call does it all again.
    Returns the backups that could not be changed.
    """
    exact.look_in(
        [project for (project,) in db.execute_sql("SELECT DISTINCT project FROM session")]
    )
    secrets = exact.refresh()
    listed = (*secrets.fingerprints, *secrets.values, *(one.pattern for one in secrets.patterns))
    marks = {f"{crc32(ascii(secret).encode()):x}" for secret in listed}
    if not (again or is_outdated() or marks - set(meta.read(_SECRETS).split())):
        return []
    with lock("migrate"):
        left = _scrub_all(lambda text: any(secrets.places(text)), is_outdated())
        meta.write(_SECRETS, " ".join(marks.union(meta.read(_SECRETS).split())))
        meta.write(_SCRUBBER, scrubber_version())
    return list(map(str, left))


@opened()
def is_outdated() -> bool:
    """Whether the stored text has yet to pass through this scrubber."""
    return meta.read(_SCRUBBER) != scrubber_version()


@cache
def scrubber_version() -> str:
    """A checksum of its source, so that no one has to remember to raise a number."""
    here = Path(exact.__file__).parent
    files = [here / f"{name}.py" for name in _RULES.split()]
    return f"{crc32(b''.join(map(Path.read_bytes, files))):x}"


def _scrub_all(holds_secret: _Suspect, is_all_suspect: bool) -> list[Path]:
    suspect = bool if is_all_suspect else holds_secret
    for path in trails.records():
        trails.edit_rows(path, partial(_without, holds_secret, suspect))
    for path in trails.debug_logs():
        trails.edit_rows(path, partial(_without, suspect, suspect))
    for path in trails.logs():
        trails.edit_lines(path, partial(_without, suspect, suspect))
    return copies.erase(partial(_scrub_rows, suspect, lru_cache(16_384)(scrub)))


def _scrub_rows(
    suspect: _Suspect, clean: Callable[[str], str], connection: sqlite3.Connection
) -> int:
    connection.create_function("suspect", 1, suspect)
    connection.create_function("scrub", 1, clean)
    connection.create_function("scrub_folder", 1, scrub_folder)
    tables, changed = copies.columns(connection), 0
    for table, texts in _TEXTS.items():
        for text in set(texts).intersection(tables.get(table, ())):
            scrubbed = f"{'scrub_folder' if text in ('project', 'path') else 'scrub'}({text})"
            # Daily sums that collide are summed again, and visits that collide are the same one.
            merges = table.startswith(("day_", "visit"))
            changed += connection.execute(
                f"""UPDATE {"OR REPLACE" * merges} {table}
                SET {text} = {scrubbed} WHERE suspect({text}) AND {text} != {scrubbed}"""
            ).rowcount
    # Even with no change, free pages may hold old text, if a run was killed after its commit.
    return changed or connection.execute("SELECT EXISTS (SELECT 1 FROM session)").fetchone()[0]


def _without(suspect: _Suspect, in_free_text: _Suspect, value: Any, name: str = "") -> Any:
    if name in _FREE_TEXT:
        suspect = in_free_text
    if isinstance(value, dict):
        return {key: _without(suspect, in_free_text, inner, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without(suspect, in_free_text, inner) for inner in value]
    if not (isinstance(value, str) and suspect(value)):
        return value
    return scrub_folder(value) if name == "cwd" else scrub(value)
