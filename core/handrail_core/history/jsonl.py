"""Reading a growing file of JSON lines from a bookmark. Readers supply the meaning of a line."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import IO, Generic, TypeVar

import msgspec

from handrail_core.history.reader import Bookmark
from handrail_core.history.records import TIMES, Record, Rejected, fingerprint

LONGEST_LINE = 64 << 20
_PIECE = 1 << 20
_BETWEEN_BOOKMARKS = 16 << 20
_TAIL = 256
_BOM = b"\xef\xbb\xbf"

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
        self._decode = msgspec.json.Decoder(line, strict=False).decode
        self._state = state
        self._interpret = interpret

    def read(self, path: Path, bookmark: Bookmark) -> Iterator[Record | None]:
        with open(path, "rb", buffering=1 << 18) as file:
            inode = str(os.fstat(file.fileno()).st_ino)
            if (inode, _tail(file, bookmark.offset)) != (bookmark.inode, bookmark.tail):
                bookmark.offset, bookmark.inode = 0, inode
            file.seek(bookmark.offset)
            for record in self.read_stream(file, path, bookmark):
                if record is None:
                    bookmark.tail = _tail(file, bookmark.offset)
                yield record

    def read_stream(
        self, file: IO[bytes], path: Path, bookmark: Bookmark
    ) -> Iterator[Record | None]:
        """Read on from the stream's position, which is the bookmark's offset."""
        if not bookmark.offset:
            bookmark.state, bookmark.rejected = b"", 0
        state = msgspec.msgpack.decode(bookmark.state or b"\x80", type=self._state)
        decode, interpret, offset = self._decode, self._interpret, bookmark.offset
        found: list[Record] = []
        while text := file.readline(_PIECE):
            size = len(text)
            if size == _PIECE and not text.endswith(b"\n"):
                text, size = _long_line(file, offset)
            try:
                found += interpret(parse(decode, text), state, path)
            except (ValueError, TypeError, OverflowError, RecursionError) as error:
                if not text.endswith(b"\n"):
                    break  # still being written
                if size > LONGEST_LINE:
                    found.append(
                        Rejected(f"a line at byte {offset} is over {LONGEST_LINE >> 20} MB")
                    )
                elif text.removeprefix(_BOM).strip():
                    found.append(Rejected(f"the line at byte {offset}: {error}"))
            offset += size
            if offset - bookmark.offset > _BETWEEN_BOOKMARKS:
                bookmark.offset, bookmark.state = offset, msgspec.msgpack.encode(state)
                yield from (*found, None)
                found = []
        bookmark.offset, bookmark.state = offset, msgspec.msgpack.encode(state)
        yield from (*found, None)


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
    at = round(datetime.fromisoformat(timestamp).timestamp() * 1000)
    if at not in TIMES:
        raise ValueError("a time before 2000 or after 2199")
    return at


def _long_line(file: IO[bytes], start: int) -> tuple[bytes, int]:
    """Measures it first, so that a line over the limit is never held. Only its end comes back."""
    size, piece = _PIECE, b""
    while not piece.endswith(b"\n") and (piece := file.readline(_PIECE)):
        size += len(piece)
    if size > LONGEST_LINE:
        return piece[-1:], size
    file.seek(start)
    return file.read(size), size


def _tail(file: IO[bytes], offset: int) -> int:
    position = file.tell()
    file.seek(max(0, offset - _TAIL))
    tail = fingerprint(file.read(min(offset, _TAIL)))
    file.seek(position)
    return tail
