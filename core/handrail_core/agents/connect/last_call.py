"""When each agent's hook last called: a file's date, so that it works with the app stopped."""

import contextlib
import os

from handrail_core.base import paths


def note(agent: str) -> None:
    with contextlib.suppress(OSError):  # a full disk must not silence the guard
        try:
            os.utime(paths.home() / "last-call" / agent)
        except FileNotFoundError:
            (paths.folder("last-call") / agent).touch(mode=0o600)


def read(agent: str) -> int | None:
    try:
        return (paths.home() / "last-call" / agent).stat().st_mtime_ns // 1_000_000
    except FileNotFoundError:
        return None
