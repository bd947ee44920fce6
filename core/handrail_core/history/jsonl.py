"""Reading a growing file of JSON lines from a bookmark. Readers supply the meaning of a line."""

import gzip
import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO, Generic, TypeVar, cast

import msgspec

from handrail_core.contracts.records import TIMES, Record, Rejected, fingerprint
from handrail_core.history.found import Found
from handrail_core.history.reader import Bookmark

LONGEST_LINE = 64 << 20
_BUFFER = 1 << 18
_HELD_UNMEASURED = 2 << 20
_BETWEEN_BOOKMARKS = 16 << 20
_TAIL = 256
_BOM = b"\xef\xbb\xbf"
_FAULTS = (ValueError, TypeError, OverflowError, RecursionError)
# A string or a brace in reversed JSON, where an escaped quote comes before its backslash.
_REVERSED_TOKEN = rb'"(?:[^"]++|"\\(?:\\\\)*+(?!\\))*+"?|[{}]'
_MOST_TOKENS = 200_000

Line = TypeVar("Line")
State = TypeVar("State")


class LineFormat(Generic[Line, State]):
    """`line` is a Struct that names only the fields needed, which is what makes decoding fast.

    `state` is a Struct whose fields all have defaults; it carries over from line to line and from
    one import to the next. `interpret` gives a line's records, or raises `ValueError` to reject
    the line. `restart` gives the state in which a rewritten file is read again, from the one that
    it was left in and whether the part that was read is still in its place.
    """

    def __init__(
        self,
        line: type[Line],
        state: type[State],
        interpret: Callable[[Line, State, Path], Iterable[Record]],
        restart: Callable[[State, bool], State] | None = None,
    ) -> None:
        self._decode = msgspec.json.Decoder(line, strict=False).decode_lines  # some hold two
        self._decode_state = msgspec.msgpack.Decoder(state).decode
        self._interpret, self._restart = interpret, restart

    def read(self, path: Path, bookmark: Bookmark) -> Iterator[Found]:
        """Read a plain, `.gz` or `.zst` file."""
        if path.suffix in (".gz", ".zst"):
            yield from self._read_packed(path, bookmark)
            return
        with open(path, "rb", _BUFFER) as file:
            inode = str(os.fstat(file.fileno()).st_ino)
            is_intact = _tail(file, bookmark.offset) == bookmark.tail
            if inode != bookmark.inode or not is_intact:
                bookmark.offset, bookmark.inode = 0, inode
            file.seek(bookmark.offset)
            for stretch in self._read_on(file, path, bookmark, is_intact):
                bookmark.tail = _tail(file, bookmark.offset)
                yield stretch

    def _read_packed(self, path: Path, bookmark: Bookmark) -> Iterator[Found]:
        """A packed file never grows, so it is read whole."""
        bookmark.offset = 0
        packed, damage = _unpacked(path)
        try:
            with packed as file:
                yield from self._read_on(file, path, bookmark, is_intact=False)
        except damage as error:
            yield Found([Rejected(f"the compressed data is damaged: {error}")])

    def _read_on(
        self, file: IO[bytes], path: Path, bookmark: Bookmark, is_intact: bool
    ) -> Iterator[Found]:
        """From the file's position, which is the bookmark's offset."""
        found, offset = Found(), bookmark.offset
        state = self._decode_state(bookmark.state or b"\x80")
        if not offset:
            state = self._restart(state, is_intact) if self._restart else type(state)()
            bookmark.rejected = 0
        for text in _lines(file):
            if (lines := self._decoded(text, found)) is None:
                break
            for line in lines:
                try:
                    found.extend(self._interpret(line, state, path))
                except _FAULTS as error:
                    found.reject(error)
            offset += text if isinstance(text, int) else len(text)
            if offset - bookmark.offset > _BETWEEN_BOOKMARKS:
                bookmark.offset, bookmark.state = offset, msgspec.msgpack.encode(state)
                yield found
                found = Found()
        bookmark.offset, bookmark.state = offset, msgspec.msgpack.encode(state)
        yield found

    def _decoded(self, text: bytes | int, found: Found) -> list[Line] | None:
        """What can be saved of a line. None for a last one that may still be being written."""
        if isinstance(text, int):
            found.reject(f"a line is over {LONGEST_LINE >> 20} MB")
            return []
        try:
            return parse(self._decode, text)
        except _FAULTS as error:
            if not text.endswith(b"\n"):
                return None
            if text.removeprefix(_BOM).strip():
                is_garbled = isinstance(error, json.JSONDecodeError)
                found.reject("a line is torn, or not UTF-8 JSON" if is_garbled else error)
        lines = []
        for piece in _cut_at_tear(text):
            with suppress(*_FAULTS):
                lines += parse(self._decode, piece)
        return lines


def parse(decode: Callable[[bytes], Line], text: bytes) -> Line:
    try:
        return decode(text)
    except msgspec.ValidationError:
        raise
    except ValueError:
        # An emoji cut in half is logged as a lone surrogate, which only `json` accepts.
        mended = json.dumps(json.loads(text.decode("utf-8-sig", "replace")), ensure_ascii=False)
        return decode(mended.encode(errors="replace"))


def milliseconds(timestamp: str) -> int:
    """An ISO 8601 time as records hold it. One with no zone is local."""
    at = round(datetime.fromisoformat(timestamp).timestamp() * 1e6) // 1000
    if at not in TIMES:
        raise ValueError("a time before 2000 or after 2199")
    return at


def _cut_at_tear(line: bytes) -> tuple[bytes, ...]:
    """After a crash mid-line, an agent appends its next record straight to what it had written."""
    depth = 0
    for token in islice(re.finditer(_REVERSED_TOKEN, line[::-1]), _MOST_TOKENS):
        depth += (token[0] == b"}") - (token[0] == b"{")
        if depth <= 0:
            torn, whole = line[: -token.end()], line[-token.end() :]
            # After a colon, it may as well be a part of the torn record.
            return (torn, whole) if torn.rstrip()[-1:] not in (b"", b":") else ()
    return ()


def _lines(file: IO[bytes]) -> Iterator[bytes | int]:
    """Of a line over the limit, only the size is given: it is measured first, and never held."""
    while piece := file.readline(_HELD_UNMEASURED):
        if len(piece) < _HELD_UNMEASURED:
            yield piece
            continue
        start = file.tell() - len(piece)
        while piece and not piece.endswith(b"\n"):
            piece = file.readline(_HELD_UNMEASURED)
        if (size := file.tell() - start) <= LONGEST_LINE:
            file.seek(start)
            yield file.read(size)
        elif piece:
            yield size
        if not piece:
            return  # whatever has been appended since belongs to that line


def _unpacked(path: Path) -> tuple[IO[bytes], tuple[type[Exception], ...]]:
    """The content, and the errors that say it is damaged."""
    if path.suffix == ".gz":
        return cast(IO[bytes], gzip.GzipFile(path)), (EOFError, gzip.BadGzipFile, zlib.error)
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return cast(IO[bytes], zstd.ZstdFile(path)), (EOFError, zstd.ZstdError)


def _tail(file: IO[bytes], offset: int) -> int:
    if not offset:
        return 0
    position = file.tell()
    file.seek(max(0, offset - _TAIL))
    tail = fingerprint(file.read(min(offset, _TAIL)))
    file.seek(position)
    return tail
