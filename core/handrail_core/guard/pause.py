"""Pausing the guard. A pause is a stored time, so it ends by itself, app or no app."""

import contextlib

from handrail_core.base import clock, paths
from handrail_core.base.files import write_atomically

PAUSE_MINUTES = 15


def pause(now: clock.Clock = clock.now) -> None:
    write_atomically(paths.folder("guard") / "paused-at", str(now()))


def resume() -> None:
    (paths.home() / "guard" / "paused-at").unlink(missing_ok=True)


def paused_until(now: clock.Clock = clock.now) -> int | None:
    try:
        start = int((paths.home() / "guard" / "paused-at").read_bytes())
    except (OSError, ValueError):
        return None
    end = start + PAUSE_MINUTES * clock.MINUTE
    if start <= now() < end:  # a clock set back ends it too
        return end
    with contextlib.suppress(OSError):
        resume()  # or the clock could come round to it again
    return None
