"""A live session's JSON Lines transcript: what was said in it, and what happened last."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from handrail_core.contracts.events import Said

HEAD_BYTES = 512 << 10  # the task and its rules
TAIL_BYTES = 1 << 20  # where things stand
LATEST_BYTES = 64 << 10

T = TypeVar("T")
Reading = Callable[[Any], Said | None]


def read(path: object, reading: Reading) -> Iterator[Said]:
    for line in _lines(path):
        with contextlib.suppress(ValueError, RecursionError):
            if (said := reading(json.loads(line))) and not said.text.lstrip().startswith("<"):
                yield said


def latest(file: str, reading: Callable[[Any], T | None]) -> T | None:
    """What the last row that means something means. One that is half written is a `ValueError`."""
    with open(file, "rb") as log:
        start = log.seek(max(log.seek(0, os.SEEK_END) - LATEST_BYTES, 0))
        lines = log.read().splitlines()[bool(start) :]
    return next(filter(None, (reading(json.loads(one)) for one in reversed(lines) if one)), None)


def _lines(path: object) -> list[bytes]:
    if not isinstance(path, str) or not os.path.isfile(path):
        return []
    try:
        with open(path, "rb") as file:
            head = file.read(HEAD_BYTES)
            skipped = max(0, os.path.getsize(path) - len(head) - TAIL_BYTES)
            file.seek(skipped, os.SEEK_CUR)
            return (head + b"\n" * bool(skipped) + file.read(TAIL_BYTES)).splitlines()
    except OSError:
        return []
