"""When each agent's hook last called."""

import contextlib

from handrail_core.base import clock
from handrail_core.store import spool


def note(agent: str) -> None:
    with contextlib.suppress(OSError):  # a full disk must not silence the guard
        spool.add("call", agent, {"at": clock.now(), "agent": agent})


def read(agent: str) -> int | None:
    from handrail_core.store import journal  # a hook only writes

    calls = journal.at_hand(journal.read("call", lambda agent, at: (agent, at)))
    return next((at for caller, at in calls if caller == agent), None)
