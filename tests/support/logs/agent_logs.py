"""Putting agents' logs into a home, importing them, and reading back what was stored."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from handrail_core.agents import readers
from handrail_core.base import paths
from handrail_core.history import importer
from handrail_core.history.totals import Scope, summarize

SAMPLES = Path(__file__).parents[2] / "samples"
COUNTS = ("requests", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")


def install(sample, home):
    """Copies a sample home. Each `.sql` dump becomes a database in WAL mode."""
    for file in (SAMPLES / sample).rglob("*"):
        if file.is_file():
            target = home / file.relative_to(SAMPLES / sample)
            target.parent.mkdir(parents=True, exist_ok=True)
            if file.suffix == ".sql":
                script = file.read_text(encoding="utf-8")
                change(target.with_suffix(""), f"PRAGMA journal_mode = wal; {script}")
            else:
                shutil.copyfile(file, target)


def change(database, script):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(f"PRAGMA synchronous = off; {script}")


def insert(database, table, **values):
    row = [json.dumps(v) if isinstance(v, dict | list) else v for v in values.values()]
    marks = ", ".join("?" * len(row))
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("PRAGMA synchronous = off")
        connection.execute(f"REPLACE INTO {table} ({', '.join(values)}) VALUES ({marks})", row)


def write_lines(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    path.write_bytes(text.encode())
    return path


def imported(*, rejected=0):
    """Imports, and returns the totals."""
    report = importer.sync(readers())
    assert (report.rejected_lines, report.unreadable_files) == (rejected, 0), importer.problems(
        readers()
    )
    return summarize(Scope()).totals


def counts(totals):
    return tuple(getattr(totals, name) for name in COUNTS)


def rows(query):
    with closing(sqlite3.connect(paths.database_file())) as connection:
        return connection.execute(query).fetchall()


def column(query):
    return [value for (value,) in rows(query)]


def marks(kind):
    return column(f"SELECT name FROM mark WHERE kind = '{kind}' ORDER BY at, name")


def exchanges():
    """Each task's prompt, answer and whether it has ended."""
    return rows("SELECT prompt, answer, finished FROM task JOIN excerpt ON task = id ORDER BY at")
