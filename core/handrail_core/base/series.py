"""A folder of JSON files whose names keep the order of writing, whatever the clock does."""

import os
from pathlib import Path

from handrail_core.base import clock

_DIGITS = 14


def names(folder: Path) -> list[str]:
    """Newest first."""
    try:
        found = os.listdir(folder)
    except OSError:
        return []
    ours = (name for name in found if name.endswith(".json") and name[:_DIGITS].isdecimal())
    return sorted(ours, reverse=True)


def next_name(earlier: list[str], id: str) -> str:
    after = int(earlier[0][:_DIGITS]) + 1 if earlier else 0
    return name(max(clock.now(), after), id)


def name(position: int, id: str) -> str:
    return f"{position:0{_DIGITS}}-{id}.json"


def id_of(name: str) -> str:
    return name.partition("-")[2].removesuffix(".json")


def new_id() -> str:
    return os.urandom(4).hex()
