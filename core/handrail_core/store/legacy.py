"""Moves the record files of a home from before the journal into the spool.

It needs no database. Each file goes in one step, so it can be cut short anywhere.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from handrail_core.base import paths, places, series
from handrail_core.base.files import remove_drafts, write_atomically
from handrail_core.store import spool

_REFLEXES = """edit_check loops skills compaction_guidance complexity confidence second_opinion
    effort fold_history tool_exposure dispatch"""


def move_to_spool() -> None:
    steps = {
        "guard/stops": _move_stops,
        "guard/passes": lambda folder: _move_series(folder, "pass"),
        "reflexes": _move_firings,
        "last-call": _move_calls,
    }
    for name, move in steps.items():
        if (folder := paths.home() / name).is_dir():
            with suppress(OSError):  # another process is at it, or it holds someone else's files
                move(folder)
                folder.rmdir()


def snapshot_places() -> dict[str, dict[str, Any]]:
    """By id, the folder and the occasion that an old manifest leaves to the record of its stop."""
    folder, found = paths.home() / "guard" / "stops", {}
    for name in series.names(folder):
        with suppress(OSError, ValueError, LookupError, TypeError):
            stop = json.loads((folder / name).read_bytes())
            occasion = "pass" if stop["verdict"] == "pass" else "stop"
            found[stop["id"]] = {"cwd": places.real(stop["cwd"]), "occasion": occasion}
    return found


def accounts() -> Iterator[tuple[str, str]]:
    """Those in the files of standing plans, oldest first. The files stay, for the shims."""
    dated = {}
    for path in paths.home().glob(f"savings/{'[0-9a-f]' * 32}.json"):
        with suppress(OSError):
            dated[path.stat().st_mtime_ns, path.stem] = spool.parse(path.read_bytes())
    for (_, key), state in sorted(dated.items()):
        if state and (state.get("changes") or state.get("effects")):
            yield key, json.dumps({name: state[name] for name in spool.ACCOUNT if name in state})


def _move_stops(folder: Path) -> None:
    """First the manifests get what undo needs of them. An old one is a list of seven fields."""
    known = snapshot_places()
    for path in folder.with_name("snapshots").glob("*.json"):
        with suppress(FileNotFoundError, ValueError, KeyError):
            place, fields = known[series.id_of(path.name)], json.loads(path.read_bytes())
            if isinstance(fields, list) and len(fields) == 7:
                remove_drafts(path)
                write_atomically(path, json.dumps([*fields, [], *place.values()]))
    _move_series(folder, "stop")


def _move_series(folder: Path, kind: str) -> None:
    for name in series.names(folder):
        with suppress(FileNotFoundError):
            (folder / name).replace(paths.folder("spool", kind) / name)
    for draft in folder.glob(".*.json.*.tmp"):
        draft.unlink()


def _move_firings(folder: Path) -> None:
    for reflex in _REFLEXES.split():
        for position, name in enumerate((f"{reflex}.old.jsonl", f"{reflex}.jsonl")):
            if (folder / name).exists():
                target = paths.folder("spool", f"firing.{reflex}")
                (folder / name).replace(target / series.name(position, series.new_id()))


def _move_calls(folder: Path) -> None:
    """Each is an empty file, whose date is the time of the call."""
    for path in folder.iterdir():
        if not (status := path.stat()).st_size and path.is_file():
            entry = json.dumps({"at": status.st_mtime_ns // 1_000_000, "agent": path.name})
            write_atomically(paths.folder("spool", "call") / series.name(0, path.name), entry)
            path.unlink()
