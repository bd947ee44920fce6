"""Following the rows of an OpenCode or MiMo Code database, which change while they stream."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from handrail_core.agents.opencode import messages
from handrail_core.agents.opencode.messages import Message, Part, Place
from handrail_core.base import clock
from handrail_core.contracts.records import Record, Rejected, SessionHeader
from handrail_core.history import jsonl, sqlite_log
from handrail_core.history.fields import Milliseconds
from handrail_core.history.found import Found
from handrail_core.history.reader import Bookmark
from handrail_core.history.sqlite_log import Database

_ROWS_AT_ONCE = 200
_OVERLAP = clock.MINUTE  # a message's parts are written after it, and do not always touch it
_REMEMBERED_SESSIONS = 200
_REMEMBERED_PROMPTS = 4
_MOVES = """SELECT CAST(time_created AS INTEGER),
    json_extract(data, '$.previous.location.directory') FROM session_message
    WHERE session_id = ? AND type = 'location-switched' AND json_valid(data) ORDER BY 1"""

_message = msgspec.json.Decoder(Message, strict=False).decode
_part = msgspec.json.Decoder(Part, strict=False).decode

Foreign = Callable[[Database], set[int]]
"""The creation times of messages that were imported from another agent."""


class _Cursor(Struct):
    first: str = ""  # the first row's id, which tells this database from one put in its place
    row: int = 0
    updated: int = 0


class _Reading(Struct):
    cursors: dict[str, _Cursor] = {}
    prompts: dict[str, list[tuple[int, str]]] = {}  # time and key, by session, the latest last


class _Row(NamedTuple):
    number: int
    id: str
    session: str
    created: int
    updated: int
    agent: str | None
    type: str | None
    data: bytes


class _Session(NamedTuple):
    parent: str | None
    directory: str | None
    created: int
    permission: str | None

    @property
    def headless(self) -> bool:
        return '"question"' in str(self.permission)  # `run` forbids asking the user


def databases(folder: Path, name: str, override: str | None) -> list[Path]:
    """Single files, since the folder also holds snapshots. Channels and backups have their own."""
    chosen = [folder / override] if override and override != ":memory:" else []
    return [folder / f"{name}.db", *chosen, *folder.glob(f"{name}?*.db")]


def read(
    path: Path, bookmark: Bookmark, foreign: Foreign = lambda database: set()
) -> Iterator[Found]:
    inode = str(path.stat().st_ino)
    if inode != bookmark.inode:
        bookmark.inode, bookmark.state, bookmark.rejected = inode, b"", 0
    reading = msgspec.msgpack.decode(bookmark.state or b"\x80", type=_Reading)
    with sqlite_log.opened(path) as database:
        for found in _Scan(database, reading, foreign(database)).stretches():
            database.confirm()
            bookmark.state = msgspec.msgpack.encode(_trimmed(reading))
            yield found


def _trimmed(reading: _Reading) -> _Reading:
    latest = list(reading.prompts.items())[-_REMEMBERED_SESSIONS:]
    prompts = {session: found[-_REMEMBERED_PROMPTS:] for session, found in latest}
    return _Reading(reading.cursors, prompts)


class _Scan:
    def __init__(self, database: Database, reading: _Reading, foreign: set[int]) -> None:
        self._database, self._reading, self._foreign = database, reading, foreign
        self._sessions: dict[str, _Session] = {}
        self._described: set[str] = set()
        self._moved: dict[str, list[tuple[int, str | None]]] = {}
        for table in ("session", "session_v2"):
            if table in database.tables:
                columns = database.columns(table, "id parent_id directory time_created permission")
                for key, *values in database.rows(f"SELECT {columns} FROM {table}"):
                    self._sessions.setdefault(key, _Session(*values))

    def stretches(self) -> Iterator[Found]:
        tables = self._database.tables
        if "message" in tables:
            yield from self._table("message", "1")
        if {"session_v2", "session_message"} <= tables:
            # An upgrade leaves the old rows, and only they hold what compactions used.
            fresh = "id NOT IN (SELECT id FROM message)" if "message" in tables else "1"
            yield from self._table("session_message", fresh)

    def _table(self, table: str, condition: str) -> Iterator[Found]:
        database, cursors = self._database, self._reading.cursors
        first = f"SELECT id FROM {table} ORDER BY rowid LIMIT 1"
        summary = f"SELECT ({first}), (SELECT max(rowid) FROM {table})"
        first, last = next(database.rows(summary))
        old = cursors.get(table, _Cursor())
        old = old if old.first == str(first) else _Cursor()
        names = "id session_id time_created time_updated agent_id type"
        rows = database.rows(
            f"""SELECT rowid, {database.columns(table, names)}, CAST(data AS BLOB) FROM {table}
            WHERE (rowid > ? OR time_updated > ?) AND {condition} ORDER BY rowid""",
            old.row,
            old.updated - _OVERLAP,
        )
        updated, now = old.updated, clock.now()
        while batch := [_Row(*row) for row in islice(rows, _ROWS_AT_ONCE)]:
            times = [row.updated for row in batch if isinstance(row.updated, int)]
            updated = min(now, max([updated, *times]))
            if batch[-1].number > old.row:
                cursors[table] = _Cursor(str(first), batch[-1].number, updated)
            yield Found(self._batch(batch, table, old))
        cursors[table] = _Cursor(str(first), last or 0, updated)
        yield Found()

    def _batch(self, batch: list[_Row], table: str, old: _Cursor) -> Iterator[Record]:
        parts = self._parts(batch) if table == "message" else {}
        for row in batch:
            if row.created in self._foreign:
                continue
            problems: list[Exception] = []
            try:
                message = jsonl.parse(_message, row.data)
                message.role = row.type or message.role
                for text in parts.get(row.id, ()):
                    try:
                        message.content.append(jsonl.parse(_part, text or b""))
                    except (ValueError, RecursionError) as error:
                        problems.append(error)
                yield from self._interpret(row, message)
            except (ValueError, TypeError, RecursionError) as error:
                problems.append(error)
            if row.number > old.row:  # else it was counted before
                yield from (Rejected(f"{table} {row.id}: {problem}") for problem in problems)

    def _parts(self, batch: list[_Row]) -> dict[str, list[bytes]]:
        found = defaultdict(list)
        if "part" in self._database.tables:
            marks = ", ".join("?" * len(batch))
            query = f"""SELECT message_id, CAST(data AS BLOB) FROM part
                WHERE message_id IN ({marks}) ORDER BY message_id, id"""
            for message, text in self._database.rows(query, *(row.id for row in batch)):
                found[message].append(text)
        return found

    def _interpret(self, row: _Row, message: Message) -> Iterator[Record]:
        place = self._place(row)
        session = self._sessions.get(place.session)
        if session and place.session not in self._described:
            self._described.add(place.session)
            yield SessionHeader(
                place.session, str(session.directory or ""), int(session.created), session.headless
            )
        if prompt := messages.prompt(message, place):
            task = prompt[0]
            task.source = "program" if session and session.headless else "typed"
            known = self._reading.prompts.pop(place.session, [])
            self._reading.prompts[place.session] = sorted({*known, (task.at, task.key)})
            yield from prompt
        yield from messages.activity(message, place)

    def _moves(self, session: str) -> list[tuple[int, str | None]]:
        """When the session left each folder. Its own row has only the latest."""
        if session not in self._moved and "session_message" in self._database.tables:
            self._moved[session] = list(self._database.rows(_MOVES, session))
        return self._moved.get(session, [])

    def _place(self, row: _Row) -> Place:
        at: int = msgspec.convert(row.created, Milliseconds, strict=False)
        own = self._sessions.get(row.session)
        copied = bool(own and at < own.created)
        top, visited = str(row.session), set()
        while (session := self._sessions.get(top)) and session.parent and top not in visited:
            visited.add(top)
            top = str(session.parent)
        actor = "" if row.agent in (None, "main") else str(row.agent)
        thread = actor or ("" if top == row.session else str(row.session))
        prompts = reversed(self._reading.prompts.get(top, ()))
        task = next((key for asked, key in prompts if asked <= at), None)
        earlier = (folder for moved, folder in self._moves(row.session) if at < moved)
        cwd = str(next(earlier, own and own.directory) or "")
        return Place(top, at, cwd, thread, task, copied, stem=f"{at}:{actor if copied else thread}")
