"""Reading a growing file of JSON lines from a bookmark. Readers supply the meaning of a line."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import IO, Generic, TypeVar

import msgspec

from handrail_core.history.reader import Bookmark
from handrail_core.history.records import TIMES, Record, Rejected, fingerprint

LONGEST_LINE = 64 << 20
_PIECE = 1 << 17
_BETWEEN_BOOKMARKS = 16 << 20
_TAIL = 256
_BOM = b"\xef\xbb\xbf"
_FAULTS = (ValueError, TypeError, OverflowError, RecursionError)
_FIRST, _LAST = TIMES.start, TIMES.stop
_read_time = datetime.fromisoformat

Stretch = list[Record | None]  # the records up to a bookmark, and the None that marks it
Line = TypeVar("Line")
State = TypeVar("State")


class LineFormat(Generic[Line, State]):
    """`line` is a Struct that names only the fields needed, which is what makes decoding fast.

    `state` is a Struct whose fields all have defaults; it carries over from line to line and from
    one import to the next. `interpret` may raise `ValueError` to reject a line.
    """

    def __init__(
        self,
        line: type[Line],
        state: type[State],
        interpret: Callable[[Line, State, Path], Iterable[Record]],
    ) -> None:
        self._decoder = msgspec.json.Decoder(line, strict=False)
        self._state = state
        self._interpret = interpret

    def read(self, path: Path, bookmark: Bookmark) -> Iterator[Record | None]:
        return chain.from_iterable(self._read_file(path, bookmark))

    def _read_file(self, path: Path, bookmark: Bookmark) -> Iterator[Stretch]:
        with open(path, "rb") as file:
            inode = str(os.fstat(file.fileno()).st_ino)
            if (inode, _tail(file, bookmark.offset)) != (bookmark.inode, bookmark.tail):
                bookmark.offset, bookmark.inode = 0, inode
            file.seek(bookmark.offset)
            for stretch in self.read_stream(file, path, bookmark):
                bookmark.tail = _tail(file, bookmark.offset)
                yield stretch

    def read_stream(self, file: IO[bytes], path: Path, bookmark: Bookmark) -> Iterator[Stretch]:
        """Read on from the stream's position, which is the bookmark's offset."""
        if not bookmark.offset:
            bookmark.state, bookmark.rejected = b"", 0
        state = msgspec.msgpack.decode(bookmark.state or b"\x80", type=self._state)
        interpret, offset = self._interpret, bookmark.offset
        found: list[Record] = []
        for text, size in _pieces(file):
            lines, unfinished = self._lines(text, found)
            for line in lines:
                try:
                    found += interpret(line, state, path)
                except _FAULTS as error:
                    found.append(Rejected(str(error)))
            offset += size - unfinished
            if offset - bookmark.offset > _BETWEEN_BOOKMARKS:
                bookmark.offset, bookmark.state = offset, msgspec.msgpack.encode(state)
                yield [*found, None]
                found = []
        bookmark.offset, bookmark.state = offset, msgspec.msgpack.encode(state)
        yield [*found, None]

    def _lines(self, text: bytes | None, found: list[Record]) -> tuple[list[Line], int]:
        """Those that can be decoded, and the size of a last one that is still being written."""
        if text is None:
            found.append(Rejected(f"a line is over {LONGEST_LINE >> 20} MB"))
            return [], 0
        with suppress(*_FAULTS):
            return self._decoder.decode_lines(text), 0
        lines, parts = [], text.split(b"\n")
        for left, part in zip(reversed(range(len(parts))), parts, strict=True):
            try:
                lines.append(parse(self._decoder.decode, part))
            except _FAULTS as error:
                if not left:
                    return lines, len(part)
                if part.removeprefix(_BOM).strip():
                    found.append(Rejected(str(error)))
        return lines, 0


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
    """An ISO 8601 time with its zone, as records hold it."""
    at = int(_read_time(timestamp).timestamp() * 1000 + 0.5)
    if not _FIRST <= at < _LAST:
        raise ValueError("a time before 2000 or after 2199")
    return at


def _pieces(file: IO[bytes]) -> Iterator[tuple[bytes | None, int]]:
    """Runs of whole lines with their sizes; only the last may end mid-line.

    A long line is measured first, so that one over the limit is never held. It is given as None.
    """
    while text := file.read(_PIECE):
        if not text.endswith(b"\n"):
            text += file.readline(_PIECE)
        if text.endswith(b"\n") or len(text) < 2 * _PIECE:
            yield text, len(text)
        else:
            whole = text.rfind(b"\n") + 1
            yield text[:whole], whole
            size = len(text) - whole
            while not text.endswith(b"\n") and (text := file.readline(_PIECE)):
                size += len(text)
            if size <= LONGEST_LINE:
                file.seek(-size, os.SEEK_CUR)
                yield file.read(size), size
            elif text:
                yield None, size
        if not text.endswith(b"\n"):
            return  # whatever has been appended since belongs to that line


def _tail(file: IO[bytes], offset: int) -> int:
    position = file.tell()
    file.seek(max(0, offset - _TAIL))
    tail = fingerprint(file.read(min(offset, _TAIL)))
    file.seek(position)
    return tail
