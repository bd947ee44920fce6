"""Reading a growing file of JSON lines from a bookmark. Readers supply the meaning of a line."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import IO, Generic, TypeVar

import msgspec

from handrail_core.contracts.records import TIMES, Record, fingerprint
from handrail_core.history.found import Found
from handrail_core.history.reader import Bookmark

LONGEST_LINE = 64 << 20
_PIECE = 1 << 19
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
    one import to the next. `interpret` adds to what is found, or raises `ValueError` to reject
    a line. `restart` gives the state in which a rewritten file is read again, from the one that it
    was left in.
    """

    def __init__(
        self,
        line: type[Line],
        state: type[State],
        interpret: Callable[[Line, State, Path, Found], None],
        restart: Callable[[State], State] | None = None,
    ) -> None:
        self._decoder = msgspec.json.Decoder(line, strict=False)
        self._decode_state = msgspec.msgpack.Decoder(state).decode
        self._interpret, self._restart = interpret, restart

    def read(self, path: Path, bookmark: Bookmark) -> Iterator[Found]:
        with open(path, "rb", buffering=0) as file:
            inode = str(os.fstat(file.fileno()).st_ino)
            if (inode, _tail(file, bookmark.offset)) != (bookmark.inode, bookmark.tail):
                bookmark.offset, bookmark.inode = 0, inode
            file.seek(bookmark.offset)
            for stretch in self.read_stream(file, path, bookmark):
                bookmark.tail = _tail(file, bookmark.offset)
                yield stretch

    def read_stream(self, file: IO[bytes], path: Path, bookmark: Bookmark) -> Iterator[Found]:
        """Read on from the stream's position, which is the bookmark's offset."""
        interpret, offset = self._interpret, bookmark.offset
        state = self._decode_state(bookmark.state or b"\x80")
        if not offset:
            state, bookmark.rejected = self._restart(state) if self._restart else type(state)(), 0
        found = Found()
        for run in _runs(file):
            lines, size = self._lines(run, found)
            for line in lines:
                try:
                    interpret(line, state, path, found)
                except _FAULTS as error:
                    found.reject(error)
            offset += size
            if offset - bookmark.offset > _BETWEEN_BOOKMARKS:
                bookmark.offset, bookmark.state = offset, msgspec.msgpack.encode(state)
                yield found
                found = Found()
        bookmark.offset, bookmark.state = offset, msgspec.msgpack.encode(state)
        yield found

    def _lines(self, run: bytes | memoryview | int, found: Found) -> tuple[list[Line], int]:
        """Those that can be decoded, and the bytes done: a last line may still be being written."""
        if isinstance(run, int):
            found.reject(f"a line is over {LONGEST_LINE >> 20} MB")
            return [], run
        try:
            return self._decoder.decode_lines(run), len(run)
        except _FAULTS:
            return self._one_by_one(bytes(run), found)

    def _one_by_one(self, text: bytes, found: Found) -> tuple[list[Line], int]:
        lines = []
        for part in BytesIO(text):
            try:
                lines.append(parse(self._decoder.decode, part))
            except _FAULTS as error:
                if not part.endswith(b"\n"):
                    return lines, len(text) - len(part)
                if part.removeprefix(_BOM).strip():
                    is_garbled = isinstance(error, json.JSONDecodeError)
                    found.reject("a line is torn, or not UTF-8 JSON" if is_garbled else error)
                for piece in _cut_at_tear(part):
                    with suppress(*_FAULTS):
                        lines.append(parse(self._decoder.decode, piece))
        return lines, len(text)


def yielding(
    interpret: Callable[[Line, State, Path], Iterable[Record]],
) -> Callable[[Line, State, Path, Found], None]:
    """For a reader that returns its records."""
    return lambda line, state, path, found: found.extend(interpret(line, state, path))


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


def _runs(file: IO[bytes]) -> Iterator[bytes | memoryview | int]:
    """Only the last may end mid-line. Of a line over the limit, only the size is given."""
    begun = b""
    while text := file.read(_PIECE):
        if last := text.rfind(b"\n") + 1:
            first = text.find(b"\n") + 1 if begun else 0
            if begun:
                yield begun + text[:first]
            yield memoryview(text)[first:last]
            begun = text[last:]
        elif len(begun) < _HELD_UNMEASURED:
            begun += text
        else:  # measured first, so that one over the limit is never held
            start, begun = file.tell() - len(text) - len(begun), b""
            size, is_whole = _measure_line(file, start)
            if size <= LONGEST_LINE:
                file.seek(start)
                yield file.read(size)
            elif is_whole:
                file.seek(start + size)
                yield size
            if not is_whole:
                return  # whatever has been appended since belongs to that line
    if begun:
        yield begun


def _measure_line(file: IO[bytes], start: int) -> tuple[int, bool]:
    while text := file.read(_PIECE):
        if end := text.find(b"\n") + 1:
            return file.tell() - len(text) + end - start, True
    return file.tell() - start, False


def _tail(file: IO[bytes], offset: int) -> int:
    if not offset:
        return 0
    position = file.tell()
    file.seek(max(0, offset - _TAIL))
    tail = fingerprint(file.read(min(offset, _TAIL)))
    file.seek(position)
    return tail
