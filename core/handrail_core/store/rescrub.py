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
from handrail_core.store import copies, fields, files, meta
from handrail_core.store.database import db, opened

_SECRETS, _SCRUBBER = "secrets", "scrubber"
_RULES = "codes columns commands labels passwords randomness scrub shapes vocabulary"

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

    def without(text: str) -> str:
        return scrub(text) if suspect(text) else text

    def folder_without(path: str) -> str:
        """It must keep matching, so it changes only for a secret that is known."""
        return scrub_folder(path) if holds_secret(path) else path

    def edit(declared: fields.Fields, row: Any) -> Any:
        row = fields.changed(row, declared.text, without)
        return fields.changed(row, declared.project, folder_without)

    left = files.rewrite(edit, without)
    return left + copies.erase(partial(_scrub_rows, suspect, lru_cache(16_384)(scrub), edit))


def _scrub_rows(
    suspect: _Suspect, clean: Callable[[str], str], edit: fields.Edit, copy: sqlite3.Connection
) -> int:
    copy.create_function("suspect", 1, suspect)
    changed = copies.rewrite_json(copy, edit)
    scrubbers = ((fields.Words, "words", clean), (fields.Place, "place", scrub_folder))
    for kind, name, function in scrubbers:
        copy.create_function(name, 1, function)
        for table, text, _ in copies.declared_as(kind, copy):
            # Daily sums that collide are summed again, and visits that collide are the same one.
            merges = table.startswith(("day_", "visit"))
            changed += copy.execute(
                f"""UPDATE {"OR REPLACE" * merges} {table}
                SET {text} = {name}({text}) WHERE suspect({text}) AND {text} != {name}({text})"""
            ).rowcount
    # Even with no change, free pages may hold old text, if a run was killed after its commit.
    query = "SELECT EXISTS (SELECT 1 FROM session)"
    return changed or copy.execute(query).fetchone()[0]
