"""Models that have rejected the effort that they were sent."""

import contextlib
import hashlib
from pathlib import Path

from handrail_core.base import paths


def add(provider: str, model: str) -> None:
    with contextlib.suppress(OSError):  # the session itself still remembers
        paths.folder("savings", "refused")
        _file(provider, model).touch(0o600)


def has(provider: str, model: str) -> bool:
    return _file(provider, model).exists()


def _file(provider: str, model: str) -> Path:
    name = hashlib.sha256(f"{provider}\n{model}".encode(errors="replace")).hexdigest()[:32]
    return paths.home() / "savings" / "refused" / name
