"""Where each entry of the journal is written first. It needs no database, app or lock.

An entry is a file, which appears whole or not at all, so any number of writers and drains can meet.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from handrail_core.base import paths, series
from handrail_core.base.files import write_atomically

Entry = dict[str, Any]


class Bounds(NamedTuple):
    most: int
    at_hand: int = 0  # the latest stay in the spool too, for when the database cannot be used


# A kind may be divided, as in `firing.loops`. Each part then has these bounds to itself.
KINDS = {
    "stop": Bounds(1000, 50),
    "pass": Bounds(1000, 50),
    "firing": Bounds(2500),
    "savings": Bounds(500),
    "call": Bounds(100, 100),
}
# Of a session's state, the fields that make a `savings` entry.
ACCOUNT = ("agent", "session", "cwd", "sent", "requests", "stood_down", "changes", "effects")


def bounds(kind: str) -> Bounds:
    return KINDS[kind.partition(".")[0]]


def folder(kind: str = "") -> Path:
    return paths.home() / "spool" / kind


def kinds() -> list[str]:
    return [path.name for path in folder().glob("*") if path.name.partition(".")[0] in KINDS]


def add(kind: str, key: str, entry: Entry) -> None:
    """It takes the place of any entry with that key. Raises `OSError`."""
    earlier = series.names(paths.folder("spool", kind))
    write_atomically(folder(kind) / series.next_name(earlier, key), json.dumps(entry), synced=False)
    replaced = (name for name in earlier if series.id_of(name) == key)
    remove(kind, [*replaced, *earlier[bounds(kind).most - 1 :]])


def remove(kind: str, names: list[str]) -> None:
    """Oldest first, and no further than one that is in use: it must not outlast a newer one."""
    with suppress(OSError):
        for name in sorted(names):
            (folder(kind) / name).unlink(missing_ok=True)


def files(kind: str) -> dict[str, bytes]:
    """Newest first. If one goes while they are read, another may have taken its place."""
    while True:
        names, found = series.names(folder(kind)), {}
        for name in names:
            with suppress(OSError):
                found[name] = (folder(kind) / name).read_bytes()
        if len(found) == len(names) or names == series.names(folder(kind)):
            return found


def entries(found: dict[str, bytes]) -> dict[str, Entry]:
    """By key, newest first. A file that `legacy` moved here may hold many, one to a line."""
    keyed: dict[str, Entry] = {}
    for name, content in found.items():
        for number, line in reversed(list(enumerate(content.splitlines()))):
            if entry := parse(line):
                keyed.setdefault(f"{series.id_of(name)}{number or ''}", entry)
    return keyed


def parse(line: str | bytes) -> Entry | None:
    with suppress(ValueError):
        entry = json.loads(line)
        return entry if isinstance(entry, dict) else None
    return None
