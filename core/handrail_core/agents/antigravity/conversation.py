"""The databases beside a transcript. Their layout is private, and known only from reports."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from handrail_core.history import sqlite_log

_Fields = dict[int, list[int | bytes]]


class Generation(NamedTuple):
    step: int | None  # the transcript row that it produced, where that is recorded
    model: str  # often an internal id
    shown: str  # as the model picker names it
    at: int | None
    input: int
    output: int
    cache_read: int
    reasoning: int


class Workspace(NamedTuple):
    folder: str = ""
    checkout: str = ""
    branch: str = ""


def database_of(store: Path, conversation: str) -> Path:
    return store / "conversations" / f"{conversation}.db"


def workspace(store: Path, conversation: str) -> Workspace:
    """Either database may be missing or locked. The conversation's own is tried again later."""
    with suppress(OSError, ValueError):
        if (own := _own_workspace(database_of(store, conversation))).folder:
            return own
    query = "SELECT workspace_uris FROM conversation_summaries WHERE conversation_id = ?"
    with (
        suppress(OSError, ValueError, TypeError),
        sqlite_log.opened(store / "conversation_summaries.db") as database,
    ):
        for (uris,) in database.rows(query, conversation):
            match json.loads(uris):
                case [str(uri), *_]:
                    return Workspace(_folder(uri))
    return Workspace()


def _own_workspace(path: Path) -> Workspace:
    with sqlite_log.opened(path) as database:
        for (blob,) in database.rows("SELECT CAST(data AS BLOB) FROM trajectory_metadata_blob"):
            metadata = _fields(blob or b"")
            first = _fields(_bytes(metadata, 1))
            folder, root = _bytes(first, 1) or _bytes(metadata, 7), _bytes(first, 2)
            branch = _bytes(first, 4).decode()
            return Workspace(_folder(folder.decode()), _folder(root.decode()), branch)
    return Workspace()


def _folder(uri: str) -> str:
    path = unquote(urlsplit(uri).path)
    return path[1:] if path[2:3] == ":" else path  # as in /C:/work


def shown_name(path: Path, model: str) -> str:
    """What a model's id last stood for. Empty if the database does not say, or not yet."""
    shown = ""
    with suppress(OSError, ValueError):
        for used in map(generation, blobs(path)):
            if used.model == model and used.shown:
                shown = used.shown
    return shown


def blobs(path: Path) -> Iterator[bytes]:
    with sqlite_log.opened(path) as database:
        if "gen_metadata" in database.tables:
            for (blob,) in database.rows(
                "SELECT CAST(data AS BLOB) FROM gen_metadata ORDER BY idx"
            ):
                yield blob or b""
        database.confirm()


def generation(blob: bytes) -> Generation:
    """Raises `ValueError` for a damaged one."""
    call = _fields(_bytes(_fields(blob), 1))
    usage = _fields(_bytes(call, 4))
    labels = (_fields(label) for label in call.get(20, ()) if isinstance(label, bytes))
    previous = {_bytes(label, 1): _bytes(label, 2) for label in labels}.get(b"last_step_index")
    counts = (_number(usage, field) for field in (2, 3, 5, 9))
    seconds = _number(_fields(_bytes(_fields(_bytes(call, 9)), 4)), 1)
    names = (_bytes(call, 19).decode(), _bytes(call, 21).decode())
    step = int(previous) + 1 if previous else None
    return Generation(step, *names, seconds * 1000 or None, *counts)


def _bytes(fields: _Fields, number: int) -> bytes:
    return next((value for value in fields.get(number, ()) if isinstance(value, bytes)), b"")


def _number(fields: _Fields, number: int) -> int:
    return next((value for value in fields.get(number, ()) if isinstance(value, int)), 0)


def _fields(message: bytes) -> _Fields:
    """One level of a protocol buffer, for which there is no schema to give a library."""
    fields: _Fields = {}
    position = 0
    while position < len(message):
        tag, position = _varint(message, position)
        value: int | bytes
        if tag & 7 == 0:
            value, position = _varint(message, position)
        elif tag & 7 == 2:
            size, position = _varint(message, position)
            value, position = message[position : position + size], position + size
        elif tag & 7 in (1, 5):
            value, position = b"", position + (8 if tag & 7 == 1 else 4)
        else:
            raise ValueError("not a protocol buffer")
        fields.setdefault(tag >> 3, []).append(value)
    if position > len(message):
        raise ValueError("a protocol buffer is cut short")
    return fields


def _varint(message: bytes, start: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(message[start : start + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, start + index + 1
    raise ValueError("a protocol buffer is cut short")
