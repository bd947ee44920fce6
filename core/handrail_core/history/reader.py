"""What an agent's `logs` module provides."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from handrail_core.history.found import Found


class Bookmark(Struct):
    """How far a file has been read. It is stored in the same transaction as the records."""

    offset: int = 0
    inode: str = ""
    tail: int = 0  # fingerprint of the bytes just before the offset
    state: bytes = b""  # the reader's own; of the user's text, it holds only a folder's name
    rejected: int = 0  # counted by the importer; a reader that starts over sets it back to 0


class Reader(Protocol):
    SUFFIXES: tuple[str, ...]
    """How the names of its log files end."""

    def roots(self, home: Path, env: Mapping[str, str]) -> list[Path]:
        """Folders to search and watch, or single files. They need not exist."""

    def read(self, path: Path, bookmark: Bookmark) -> Iterator[Found]:
        """What lies past the bookmark, a few megabytes at a time.

        The bookmark covers each stretch by the time it is given: the importer may commit there.
        """


Readers = Mapping[str, Reader]  # by agent

OnProgress = Callable[[int, int], None]
"""Called with the bytes done and the bytes in all."""
