"""What was said in a live session's JSON Lines transcript, for compaction guidance."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from typing import Any

from handrail_core.contracts.events import Said

HEAD_BYTES = 512 << 10  # the task and its rules
TAIL_BYTES = 1 << 20  # where things stand

Reading = Callable[[Any], Said | None]


def read(path: object, reading: Reading) -> Iterator[Said]:
    for line in _lines(path):
        with contextlib.suppress(ValueError, RecursionError):
            if (said := reading(json.loads(line))) and not said.text.lstrip().startswith("<"):
                yield said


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
