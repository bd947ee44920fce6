"""What the guard stopped: one small file each, so that it needs no app, database or lock."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from handrail_core.base import clock, paths
from handrail_core.base.files import write_atomically
from handrail_core.contracts.events import Origin, Verdict
from handrail_core.guard import journal

MOST_KEPT = 1000
LONGEST_COMMAND = 4000
_SCRUBBED_LENGTH = 16 * LONGEST_COMMAND

listeners: list[Callable[[], None]] = []  # the running app redraws its tray menu


class Stop(NamedTuple):
    id: str
    at: int
    agent: str
    cwd: str
    command: str
    verdict: Verdict  # "pass" for a command that ran with a snapshot, or could not be read
    reason: str
    fingerprint: str = ""  # of the command before scrubbing, for "allow once"


def new_id() -> str:
    return os.urandom(4).hex()


def add(
    id: str,
    origin: Origin,
    command: str,
    verdict: Verdict,
    reason: str,
    fingerprint: str = "",
    routine: bool = False,
) -> None:
    """A routine pass goes in a folder of its own, where it pushes out no stop."""
    from handrail_core.privacy.scrub import clip, scrub

    shown = clip(scrub(command[:_SCRUBBED_LENGTH]), LONGEST_COMMAND)
    stop = Stop(
        id, clock.now(), origin.agent, origin.cwd, shown, verdict, scrub(reason), fingerprint
    )
    folder = paths.folder("guard", "passes" if routine else "stops")
    earlier = journal.names(folder)
    write_atomically(folder / journal.next_name(earlier, id), json.dumps(stop._asdict()))
    for name in earlier[MOST_KEPT - 1 :]:
        (folder / name).unlink(missing_ok=True)
    for listener in () if routine else listeners:
        listener()


def recent(since_ms: int = 0, passes: bool = False) -> list[Stop]:
    """Newest first. `passes` adds the commands that were noted and let through."""
    return [stop for stop in newest_first(since_ms) if passes or stop.verdict != "pass"]


def commands() -> dict[str, str]:
    """By id, routine passes too."""
    return {stop.id: stop.command for routine in (True, False) for stop in newest_first(0, routine)}


def newest_first(since_ms: int = 0, routine: bool = False) -> Iterator[Stop]:
    """Each is read only when it is asked for."""
    folder = paths.home() / "guard" / ("passes" if routine else "stops")
    first = journal.prefix(since_ms)
    found = filter(None, (_read(folder / name) for name in journal.names(folder) if name >= first))
    return (stop for stop in found if stop.at >= since_ms)


def _read(path: Path) -> Stop | None:
    try:
        return Stop(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
