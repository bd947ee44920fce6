"""Starting git, in a way that takes no lock, starts no daemon and fetches nothing."""

import os
import subprocess
from collections.abc import Mapping, Sequence

_PASSED_ON = ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "SYSTEMROOT")
_QUIET = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")
_UNHURRIED_SECONDS = 120


def run(
    folder: str, arguments: Sequence[str], env: Mapping[str, str], seconds: float, feed: bytes = b""
) -> bytes | None:
    """Git's output, or None if it failed. Raises `TimeoutError` once the time is up."""
    clean = {n: value for n, value in env.items() if n in _PASSED_ON or n.startswith("GIT_CONFIG_")}
    search = filter(None, (os.environ.get("PATH"), env.get("PATH"), os.defpath))
    clean |= {"PATH": os.pathsep.join(search), "LC_ALL": "C", "GIT_NO_LAZY_FETCH": "1"}
    try:
        result = subprocess.run(
            ["git", *_QUIET, *arguments],
            cwd=folder,
            env=clean,
            input=feed,
            capture_output=True,
            timeout=max(seconds, 0),
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired as error:
        raise TimeoutError from error
    except (OSError, ValueError):
        return None
    return None if result.returncode else result.stdout


def run_for_undo(folder: str, arguments: Sequence[str], feed: bytes = b"") -> bytes | None:
    """The user waits for this, not an agent, so it has our own environment and time to spare."""
    return run(folder, arguments, os.environ, _UNHURRIED_SECONDS, feed)
