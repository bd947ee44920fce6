"""Starting the agent's own git, in a way that takes no lock, starts no daemon, fetches nothing."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence

HEADS, TAGS, REMOTES, STASH = "refs/heads/", "refs/tags/", "refs/remotes/", "refs/stash"

# These point git at another repository, change what a path means, or make it write a trace.
_HELD_BACK = (
    r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|TRACE|REDIRECT_|GLOB_|NOGLOB_"
    r"|ICASE_|LITERAL_)"
)
_QUIET = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")
_UNHURRIED_SECONDS = 120


class Failed(Exception):
    def __init__(self, complaint: str, is_plain_no: bool = False) -> None:
        super().__init__(complaint)
        self.is_plain_no = is_plain_no  # as from `config --get` for a key that is not set


def outputs(
    folder: str, arguments: Sequence[str], env: Mapping[str, str], seconds: float, feed: bytes = b""
) -> tuple[bytes, bytes]:
    """Git's answer and its warnings. Raises `Failed`, or `TimeoutError` once the time is up."""
    if seconds <= 0:
        raise TimeoutError
    passed = {name: value for name, value in env.items() if not re.match(_HELD_BACK, name)}
    passed |= {"PATH": _search_path(env), "LC_ALL": "C", "GIT_NO_LAZY_FETCH": "1"}
    try:
        result = subprocess.run(
            [_program(passed["PATH"]), *_QUIET, *arguments],
            cwd=folder,
            env=passed,
            input=feed,
            capture_output=True,
            timeout=seconds,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired as error:
        raise TimeoutError from error
    except OSError as error:
        raise Failed(f"{error.filename or 'git'}: {error.strerror}") from error
    except ValueError as error:
        raise Failed(str(error)) from error
    if result.returncode:
        lines = result.stderr.decode(errors="replace").splitlines()
        fatal = [line.removeprefix("fatal: ") for line in lines if line.startswith("fatal: ")]
        complaint = [*fatal, *lines, f"it ended with status {result.returncode}"][0]
        raise Failed(complaint, is_plain_no=result.returncode == 1 and not lines)
    return result.stdout, result.stderr


def run(
    folder: str, arguments: Sequence[str], env: Mapping[str, str], seconds: float, feed: bytes = b""
) -> bytes | None:
    """Git's output, or None if it failed. Raises `TimeoutError` once the time is up."""
    try:
        return outputs(folder, arguments, env, seconds, feed)[0]
    except Failed:
        return None


def run_for_undo(folder: str, arguments: Sequence[str], feed: bytes = b"") -> bytes | None:
    """The user waits for this, not an agent, so it has our own environment and time to spare."""
    return run(folder, arguments, os.environ, _UNHURRIED_SECONDS, feed)


def _search_path(env: Mapping[str, str]) -> str:
    """The agent's folders first. A relative one would let a repository supply its own git."""
    joined = os.pathsep.join((env.get("PATH", ""), os.environ.get("PATH", ""), os.defpath))
    return os.pathsep.join(filter(os.path.isabs, joined.split(os.pathsep)))


def _program(search_path: str) -> str:
    if sys.platform != "win32":
        return "git"
    # Windows would search this process's PATH, not the child's.
    places = (os.path.join(folder, "git.exe") for folder in search_path.split(os.pathsep))
    return next(filter(os.path.isfile, places), "git")
