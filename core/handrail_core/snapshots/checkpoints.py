"""Rewind's book: each project's unsaved files as they are now, and every change to them.

It is a database of its own, so that a hook can write to it while an import holds the archive.
"""

import contextlib
import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from handrail_core.base import paths

STAGED = "\0"  # ends the path of a file's version in git's index
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS project (root BLOB PRIMARY KEY, at INTEGER, facts TEXT);
CREATE TABLE IF NOT EXISTS file (
    root BLOB, path BLOB, version TEXT, stamp TEXT, is_settled INTEGER, author TEXT,
    is_pinned INTEGER, PRIMARY KEY (root, path)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS pinned ON file (root) WHERE is_pinned;
CREATE TABLE IF NOT EXISTS turn (
    id TEXT PRIMARY KEY, root BLOB, agent TEXT, session TEXT, at INTEGER, prompt TEXT, rewinds TEXT
);
CREATE INDEX IF NOT EXISTS turn_of_session ON turn (agent, session, at);
CREATE TABLE IF NOT EXISTS step (
    id TEXT PRIMARY KEY, turn TEXT, root BLOB, author TEXT, call TEXT, at INTEGER, tool TEXT,
    summary TEXT, names TEXT, is_open INTEGER
);
CREATE INDEX IF NOT EXISTS step_of_turn ON step (turn);
CREATE INDEX IF NOT EXISTS open_step ON step (root) WHERE is_open;
CREATE TABLE IF NOT EXISTS change (
    root BLOB, path BLOB, before TEXT, after TEXT, at INTEGER, step TEXT, doubt TEXT,
    is_foreign INTEGER
);
CREATE INDEX IF NOT EXISTS change_of_step ON change (step);
CREATE INDEX IF NOT EXISTS change_of_path ON change (path);
CREATE TABLE IF NOT EXISTS listener (
    author TEXT, root BLOB, at INTEGER, note TEXT, notice TEXT, PRIMARY KEY (author, root)
);
PRAGMA user_version = 1;
"""


class Version(NamedTuple):
    """A file's content and mode. With no blob, only git has the content, if anything has."""

    mode: int
    id: str  # as git would name the content. For a file that was not read, its stamp
    blob: str = ""


class File(NamedTuple):
    version: Version | None  # None for a committed file that has been deleted
    stamp: str = ""
    is_settled: bool = True  # False if it may have changed again with no new stamp
    author: str = ""  # the session that alone made its unsaved content
    is_pinned: bool = False  # kept only because an editing tool named it


class Turn(NamedTuple):
    id: str
    root: str
    agent: str
    session: str
    at: int
    prompt: str = ""
    rewinds: str = ""  # for a rewind, the turn or step that it took back


class Step(NamedTuple):
    id: str
    turn: str
    root: str
    author: str  # the agent and its session
    call: str
    at: int
    tool: str
    summary: str
    names: list[str] | None  # the only files that it writes; None if it may write any
    is_open: bool = True


class Change(NamedTuple):
    root: str
    path: str
    before: Version | None
    after: Version | None
    at: int = 0
    step: str = ""  # empty for one made outside any tool call, as by the user
    doubt: str = ""  # why it may not be this step's
    is_foreign: bool = False  # what it replaced was unsaved, and not this session's own


def file() -> Path:
    return paths.home() / "rewind.sqlite"


@contextlib.contextmanager
def opened(seconds: float = 5) -> Iterator["Book"]:
    """`seconds` is how long a write waits for another's."""
    with contextlib.closing(Book(seconds)) as book:
        yield book


class Shelf:
    """Books that stay open between uses, since opening one takes longer than most checkpoints."""

    def __init__(self) -> None:
        self._idle: list[Book] = []

    @contextlib.contextmanager
    def opened(self, seconds: float = 5) -> Iterator["Book"]:
        book = self._take() or Book(seconds)
        with contextlib.ExitStack() as on_error:
            on_error.callback(book.close)
            book.db.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
            yield book
            on_error.pop_all()
        self._idle.append(book)

    def clear(self) -> None:
        while book := self._take():
            book.close()

    def _take(self) -> "Book | None":
        with contextlib.suppress(IndexError):
            while (book := self._idle.pop()).is_gone():
                book.close()
            return book
        return None


def blobs() -> set[str]:
    """All the contents that it needs. Raises `sqlite3.Error` if it cannot tell."""
    if not file().exists():
        return set()
    with opened(0.1) as book:  # the guard may be waiting
        return book.blobs()


class Book:
    def __init__(self, seconds: float) -> None:
        if not file().exists():
            (paths.folder() / file().name).touch(mode=0o600)
        self._file, self._status = file(), file().stat()
        self.db = sqlite3.connect(file(), seconds, isolation_level=None, check_same_thread=False)
        try:
            self.db.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
                "PRAGMA wal_autocheckpoint = 100; PRAGMA journal_size_limit = 500000;"
            )
            if not self.db.execute("PRAGMA user_version").fetchone()[0]:
                self.db.executescript(_SCHEMA)
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self.db.close()

    def is_gone(self) -> bool:
        """Whether its file has been deleted or replaced."""
        try:
            return not os.path.samestat(self._status, self._file.stat())
        except OSError:
            return True

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    def facts(self, root: str) -> Any:
        """What the latest checkpoint noted about the project. None before the first."""
        row = self.db.execute("SELECT facts FROM project WHERE root = ?", [_raw(root)]).fetchone()
        return json.loads(row[0]) if row else None

    def set_facts(self, root: str, at: int, facts: object) -> None:
        self.db.execute(
            "REPLACE INTO project VALUES (?, ?, ?)", [_raw(root), at, json.dumps(facts)]
        )

    def roots(self) -> list[str]:
        """The latest used first."""
        rows = self.db.execute("SELECT root FROM project ORDER BY at DESC")
        return [os.fsdecode(root) for (root,) in rows]

    def files(self, root: str, among: Collection[str] | None = None) -> dict[str, File]:
        if among is None:
            return self._files("root = ?", [[_raw(root)]])
        return self._files("root = ? AND path = ?", [[_raw(root), _raw(path)] for path in among])

    def pinned(self, root: str) -> dict[str, File]:
        return self._files("root = ? AND is_pinned", [[_raw(root)]])

    def _files(self, where: str, searches: list[list[bytes]]) -> dict[str, File]:
        query = f"SELECT * FROM file WHERE {where}"
        rows = (row for values in searches for row in self.db.execute(query, values))
        return {os.fsdecode(row[1]): File(_version(row[2]), *row[3:]) for row in rows}

    def put_files(self, root: str, files: Mapping[str, File | None]) -> None:
        for path, one in files.items():
            key = [_raw(root), _raw(path)]
            if one:
                row = [*key, json.dumps(one.version), *one[1:]]
                self.db.execute("REPLACE INTO file VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            else:
                self.db.execute("DELETE FROM file WHERE root = ? AND path = ?", key)

    def put_turn(self, turn: Turn) -> None:
        row = [turn.id, _raw(turn.root), *turn[2:]]
        self.db.execute("REPLACE INTO turn VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def turns(self, where: str, *values: object) -> list[Turn]:
        """Newest first."""
        return [
            Turn(id, os.fsdecode(root), *rest)
            for id, root, *rest in self._select(
                "turn", f"{where} ORDER BY at DESC, rowid DESC", values
            )
        ]

    def put_step(self, step: Step) -> None:
        row = [*step[:2], _raw(step.root), *step[3:8], json.dumps(step.names), step.is_open]
        self.db.execute("REPLACE INTO step VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def steps(self, where: str, *values: object) -> list[Step]:
        """Oldest first."""
        return [
            Step._make([*row[:2], os.fsdecode(row[2]), *row[3:8], json.loads(row[8]), row[9]])
            for row in self._select("step", f"{where} ORDER BY at, rowid", values)
        ]

    def open_steps(self, root: str) -> list[Step]:
        return self.steps("root = ? AND is_open", _raw(root))

    def close_step(self, id: str) -> None:
        """One that changed nothing is not kept."""
        self.db.execute("UPDATE step SET is_open = 0 WHERE id = ?", [id])
        unused = "NOT EXISTS (SELECT 1 FROM change WHERE change.step = step.id)"
        self.db.execute(f"DELETE FROM step WHERE id = ? AND {unused}", [id])

    def add_changes(self, changes: Iterable[Change]) -> None:
        rows = (
            [
                _raw(one.root),
                _raw(one.path),
                json.dumps(one.before),
                json.dumps(one.after),
                *one[4:],
            ]
            for one in changes
        )
        self.db.executemany("INSERT INTO change VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def changes(self, where: str, *values: object) -> list[Change]:
        """Oldest first."""
        return [
            Change(os.fsdecode(root), os.fsdecode(path), _version(before), _version(after), *rest)
            for root, path, before, after, *rest in self._select(
                "change", f"{where} ORDER BY rowid", values
            )
        ]

    def blobs(self) -> set[str]:
        versions = """SELECT version FROM file
            UNION SELECT before FROM change UNION SELECT after FROM change"""
        found = (_version(text) for (text,) in self.db.execute(versions))
        return {version.blob for version in found if version and version.blob}

    def _select(self, table: str, clauses: str, values: tuple[object, ...]) -> list[Any]:
        return self.db.execute(f"SELECT * FROM {table} WHERE {clauses}", values).fetchall()


_raw = os.fsencode  # a name need not be UTF-8


def _version(text: str) -> Version | None:
    return Version(*fields) if (fields := json.loads(text)) else None
