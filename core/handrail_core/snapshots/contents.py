"""Saved contents: one compressed file for each distinct content, named by its hash."""

import contextlib
import os
import sys
from _blake2 import blake2b  # the same as hashlib's, which also loads OpenSSL
from collections.abc import Iterable, Sequence
from pathlib import Path

from handrail_core.base import clock, paths
from handrail_core.base.files import owner_only

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_LEVEL = 2
_DIGEST_BYTES = 20
_GRACE = clock.MINUTE  # content this new may belong to a snapshot that is still being taken


def folder() -> Path:
    return paths.home() / "guard" / "blobs"


def add(source: Iterable[bytes], synced: bool = False) -> str:
    """Returns its name. A hook has no time to wait for the disk, so `read` checks each content."""
    content = b"".join(source)
    path = paths.folder("guard", "blobs") / _name(content)
    if not synced and read(path.name) is not None:  # a power cut leaves a file damaged
        path.touch()
    else:
        write(path, [zstd.compress(content, _LEVEL)], synced)
    return path.name


def renew(names: Iterable[str]) -> bool:
    """For just before they are recorded. False if one has been pruned since it was added."""
    try:
        for name in names:
            os.utime(folder() / name)
    except FileNotFoundError:
        return False
    return True


def read(name: str) -> bytes | None:
    """None if it is missing or damaged."""
    try:
        found = (folder() / name).read_bytes()
        if _name(found) != name:  # the first release did not compress
            found = zstd.decompress(found)
    except (FileNotFoundError, zstd.ZstdError):
        return None
    return found if _name(found) == name else None


def _name(content: bytes) -> str:
    return blake2b(content, digest_size=_DIGEST_BYTES).hexdigest()


def sizes() -> dict[str, int]:
    found = {}
    for entry in os.scandir(folder()) if folder().is_dir() else ():
        with contextlib.suppress(FileNotFoundError):
            found[entry.name] = entry.stat().st_size
    return found


def remove(names: Iterable[str]) -> None:
    for name in names:
        (folder() / name).unlink(missing_ok=True)


def remove_settled(files: Iterable[Path]) -> None:
    for path in files:
        with contextlib.suppress(FileNotFoundError):
            if abs(clock.now() - path.stat().st_mtime * 1000) > _GRACE:
                path.unlink()


def write(path: Path, pieces: Sequence[bytes], synced: bool) -> None:
    """Whole or not at all. A kill leaves a file whose name ends in `.draft`."""
    draft = path.with_name(f"{os.urandom(8).hex()}.draft")
    try:
        with open(draft, "xb", opener=owner_only) as file:
            file.writelines(pieces)
            if synced:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise
