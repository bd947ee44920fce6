"""What an agent's `logs` module provides."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from handrail_core.history.records import Record


class Bookmark(Struct):
    """How far a file has been read. It is stored in the same transaction as the records."""

    offset: int = 0
    inode: str = ""
    tail: int = 0  # fingerprint of the bytes just before the offset
    state: bytes = b""  # the reader's own; it holds no text of the user's
    rejected: int = 0  # counted by the importer; a reader that starts over sets it back to 0


class Reader(Protocol):
    SUFFIXES: tuple[str, ...]
    """How the names of its log files end."""

    def roots(self, home: Path, env: Mapping[str, str]) -> list[Path]:
        """Folders to search and watch, or single files. They need not exist."""

    def read(self, path: Path, bookmark: Bookmark) -> Iterator[Record | None]:
        """Records past the bookmark.

        `None` says that the bookmark has been moved to cover every record so far. The importer
        may commit there. One comes last, and one after every few megabytes of a large file.
        """
