"""Which version of an agent is installed."""

import contextlib
import os
import re
import shutil
import subprocess

from handrail_core import agents
from handrail_core.agents import connect
from handrail_core.base import clock, paths
from handrail_core.base.files import write_atomically

_VERSION = r"\d+\.\d+\.\d+"
_SECONDS = 10


def installed(name: str) -> str:
    """Empty if it cannot be told."""
    own_way = agents.connector(name).version
    found = re.search(
        _VERSION, own_way(connect.folder(agents.get(name))) if own_way else on_path(name)
    )
    return found[0] if found else ""


def untested(name: str) -> str:
    """A sentence, if it is newer than those tested. Each major version has its own."""
    tested = re.findall(_VERSION, agents.connector(name).capabilities.tested_with or "")
    if not (tested and (found := installed(name))):
        return ""
    nearest = next((one for one in tested if parts(one)[0] >= parts(found)[0]), tested[-1])
    is_newer = parts(found) > parts(nearest)
    return f"Version {found} is newer than {nearest}, which Handrail was tested with." * is_newer


def parts(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def on_path(name: str) -> str:
    """Some take seconds to say, so the answer is kept for the day, or until the file changes."""
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        if program := shutil.which(agents.get(name).program):
            stamp = f"{os.stat(program).st_ctime_ns} {clock.now() // clock.DAY} "
            kept = paths.folder("cache") / f"{name}.version"
            if not (kept.exists() and kept.read_text("ascii", "replace").startswith(stamp)):
                write_atomically(kept, stamp + _ask(program))
            return kept.read_text("ascii", "replace").removeprefix(stamp)
    return ""


def _ask(program: str) -> str:
    said = subprocess.run(
        [program, "--version"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=_SECONDS,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ).stdout
    found = re.search(_VERSION, said.decode("ascii", "replace"))
    return found[0] if found else ""
