"""A reflex that fails costs only its own effect, and leaves a trace for the doctor.

The trace, `failures/AGENT.reflex-PART`, has only the kind of error, whose text may be private.
"""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from handrail_core.base import clock, paths
from handrail_core.base.files import write_atomically

log = logging.getLogger(__name__)

SHOWN_FOR = 3 * clock.DAY


class Fault(NamedTuple):
    at: int
    agent: str
    part: str
    error: str


@contextmanager
def contained(agent: str, part: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.exception("%s failed in %s", part, agent)
        _note(agent, part, type(error).__name__)


def reported(agent: str, part: str, error: str) -> None:
    """By a shim, whose `error` begins with the name of its kind."""
    log.error("%s failed in %s: %s", part[:60], agent, error[:2000])
    kind = re.match(r"\w{1,60}(?=:)", error)
    _note(agent, part[:60], kind[0] if kind else "an error")


def recent() -> list[Fault]:
    """The newest first."""
    found = []
    for trace in (paths.home() / "failures").glob("*.reflex-*"):
        with suppress(OSError):
            part, _, error = trace.read_text("utf-8", "replace").rpartition(": ")
            found.append(Fault(trace.stat().st_mtime_ns // 1_000_000, trace.stem, part, error))
    return sorted((one for one in found if clock.now() - one.at < SHOWN_FOR), reverse=True)


def _note(agent: str, part: str, error: str) -> None:
    name = re.sub(r"\W+", "-", part.lower(), flags=re.ASCII)
    with suppress(OSError):
        write_atomically(paths.folder("failures") / f"{agent}.reflex-{name}", f"{part}: {error}")
