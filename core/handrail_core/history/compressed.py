"""Reading a log that its agent has packed away."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, cast

from handrail_core.contracts.records import Rejected
from handrail_core.history.found import Found
from handrail_core.history.jsonl import LineFormat
from handrail_core.history.reader import Bookmark


def read(lines: LineFormat[Any, Any], path: Path, bookmark: Bookmark) -> Iterator[Found]:
    """Read a plain, `.gz` or `.zst` file. A packed file never grows, so it is read whole."""
    if path.suffix not in (".gz", ".zst"):
        yield from lines.read(path, bookmark)
        return
    bookmark.offset = 0
    packed, damage = _open(path)
    try:
        with packed as file:
            yield from lines.read_stream(file, path, bookmark)
    except damage as error:
        yield Found([Rejected(f"the compressed data is damaged: {error}")])


def _open(path: Path) -> tuple[IO[bytes], tuple[type[Exception], ...]]:
    if path.suffix == ".gz":
        return cast(IO[bytes], gzip.GzipFile(path)), (EOFError, gzip.BadGzipFile, zlib.error)
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return cast(IO[bytes], zstd.ZstdFile(path)), (EOFError, zstd.ZstdError)
