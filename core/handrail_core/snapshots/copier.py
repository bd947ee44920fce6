"""Copying files into the store of contents, within a size and a time."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from itertools import chain

from handrail_core.base import paths
from handrail_core.base.clock import Deadline
from handrail_core.snapshots import contents, manifests
from handrail_core.snapshots.manifests import SavedFile

TOO_LARGE, TOO_SLOW, NO_ROOM = "too large", "no time was left", "the disk is nearly full"
_PIECE = 1 << 20
# Making a file costs ten times as much as reading one, so past the first few, small ones share.
_MOST_ALONE = 50
_LARGEST_SHARED = 64 << 10


class Copier:
    """What cannot be copied raises `OSError`, or is in `failed` after `finish`."""

    def __init__(self, synced: bool = False) -> None:
        self.files: list[SavedFile] = []
        self.failed: dict[str, str] = {}  # each path with the cause
        self.size = 0
        self._synced, self._sharing, self._shared = synced, list[SavedFile](), bytearray()
        self._room = shutil.disk_usage(paths.folder("guard")).free // 2

    def check_room(self, size: int) -> None:
        if self.size + size > manifests.LARGEST_SNAPSHOT:
            raise OSError(0, TOO_LARGE)
        if self.size + size > self._room:
            raise OSError(0, NO_ROOM)

    def add_file(self, path: str, deadline: Deadline, routine: bool = False) -> None:
        _check_time(deadline)
        with open(path, "rb", buffering=0) as file:
            status = os.fstat(file.fileno())
            self.check_room(status.st_size)
            saved = SavedFile(path, "", stat.S_IMODE(status.st_mode), routine=routine)
            if status.st_size <= _LARGEST_SHARED and len(self.files) >= _MOST_ALONE:
                self._share(saved, file.readall())
                return
            before, pieces = self.size, iter(lambda: file.read(_PIECE), b"")
            blob = self.add(chain([file.read(_PIECE)], _in_time(pieces, deadline)))
            self.files.append(saved._replace(blob=blob, end=self.size - before))

    def add(self, pieces: Iterable[bytes]) -> str:
        before = self.size
        try:
            return contents.add(map(self._counted, pieces), self._synced)
        except OSError:
            self.size = before
            raise

    def finish(self) -> None:
        try:
            blob = contents.add([bytes(self._shared)], self._synced) if self._sharing else ""
            self.files += [SavedFile(file.path, blob, *file[2:]) for file in self._sharing]
        except OSError as error:
            self.failed |= {file.path: cause_of(error) for file in self._sharing}
        self._sharing, self._shared = [], bytearray()

    def _share(self, file: SavedFile, content: bytes) -> None:
        start = len(self._shared)
        self._shared += self._counted(content)
        self._sharing.append(file._replace(start=start, end=len(self._shared)))
        if len(self._shared) > _PIECE:
            self.finish()

    def _counted(self, piece: bytes) -> bytes:
        self.check_room(len(piece))
        self.size += len(piece)
        return piece


def cause_of(error: OSError) -> str:
    text = error.strerror or TOO_SLOW  # git's time-out has no words
    return text[0].lower() + text[1:]


def _check_time(deadline: Deadline) -> None:
    if deadline.left() < 0:
        raise TimeoutError


def _in_time(pieces: Iterable[bytes], deadline: Deadline) -> Iterator[bytes]:
    for piece in pieces:
        _check_time(deadline)
        yield piece


def walk(path: str) -> Iterator[tuple[str, os.stat_result]]:
    """The path and all below it, each folder first. No link is followed, and no error hidden."""
    status = os.lstat(path)
    yield path, status
    for name in os.listdir(path) if stat.S_ISDIR(status.st_mode) else ():
        yield from walk(f"{path}/{name}")
