"""What the guard stopped, as the journal keeps it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from handrail_core.base import clock
from handrail_core.contracts.events import Origin, Verdict
from handrail_core.store import journal, spool

MOST_KEPT = spool.bounds("stop").most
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


def add(
    id: str,
    origin: Origin,
    command: str,
    verdict: Verdict,
    reason: str,
    fingerprint: str = "",
    routine: bool = False,
) -> None:
    """A routine pass is a kind of its own, so that it pushes out no stop."""
    from handrail_core.privacy.scrub import clip, scrub

    shown = clip(scrub(command[:_SCRUBBED_LENGTH]), LONGEST_COMMAND)
    stop = Stop(
        id, clock.now(), origin.agent, origin.cwd, shown, verdict, scrub(reason), fingerprint
    )
    spool.add("pass" if routine else "stop", id, stop._asdict())
    for listener in () if routine else listeners:
        listener()


def recent(since_ms: int = 0, passes: bool = False) -> list[Stop]:
    """Newest first. `passes` adds the commands that were noted and let through."""
    return [stop for stop in newest_first(since_ms) if passes or stop.verdict != "pass"]


def commands() -> dict[str, str]:
    """By id, routine passes too."""
    return {stop.id: stop.command for routine in (True, False) for stop in newest_first(0, routine)}


def newest_first(since_ms: int = 0, routine: bool = False) -> Iterator[Stop]:
    """While the database cannot be used, only the latest."""
    found = journal.at_hand(journal.read("pass" if routine else "stop", Stop))
    return (stop for stop in found if stop.at >= since_ms)
