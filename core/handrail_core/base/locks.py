"""Locks between Handrail's processes. The system frees one when its holder dies."""

from pathlib import Path
from typing import TYPE_CHECKING

from handrail_core.base import paths

if TYPE_CHECKING:
    from filelock import BaseFileLock


def lock(name: str, home: Path | None = None) -> "BaseFileLock":
    from filelock import FileLock  # slow to load, and most commands take no lock

    folder = home / "run" if home else paths.folder("run")
    return FileLock(folder / f"{name}.lock", mode=0o600)
