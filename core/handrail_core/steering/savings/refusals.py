"""Models that have rejected the effort that they were sent."""

import contextlib
import hashlib
import re
from pathlib import Path

from handrail_core.base import paths

_ABOUT_HISTORY = re.compile(r"(?i)bound to|binding|signature|prefix|reasoning_content")
_ABOUT_EFFORT = re.compile(r"(?i)effort|thinking|reasoning|output_config|temperature|top_p")


def is_about_history(error: str) -> bool:
    return bool(_ABOUT_HISTORY.search(error))


def is_about_effort(error: str) -> bool:
    return bool(_ABOUT_EFFORT.search(error)) and not is_about_history(error)


def add(provider: str, model: str) -> None:
    with contextlib.suppress(OSError):  # the session itself still remembers
        paths.folder("savings", "refused")
        _file(provider, model).touch(0o600)


def has(provider: str, model: str) -> bool:
    return _file(provider, model).exists()


def _file(provider: str, model: str) -> Path:
    name = hashlib.sha256(f"{provider}\n{model}".encode(errors="replace")).hexdigest()[:32]
    return paths.home() / "savings" / "refused" / name
