"""For agents that hand a hook to a shell: a script in the agent's folder that starts the client.

The agent's config names only the script. So it stays the same when Handrail moves, and the call
is silent and succeeds once Handrail is gone.
"""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from handrail_core.connect.changes import SIGNATURE


def path(folder: Path, name: str = "hook") -> Path:
    return folder / f"{name}.{'cmd' if sys.platform == 'win32' else 'sh'}"


def script(command: Sequence[str]) -> str:
    """Its own first argument, if it has one, reaches Handrail as `HANDRAIL_EVENT`."""
    if sys.platform == "win32":
        line = " ".join(f'"{word.replace("%", "%%")}"' for word in command)
        lines = ["@echo off", "chcp 65001 >nul", 'set "HANDRAIL_EVENT=%~1"', f"{line} 2>nul"]
        return "\r\n".join([*lines, "exit /b 0", ""])
    return (
        f"# {SIGNATURE}\n"
        'export HANDRAIL_EVENT="$1"\n'
        f"[ -x {shlex.quote(command[0])} ] || exec cat >/dev/null\n"
        f"exec {shlex.join(command)} 2>/dev/null\n"
    )


def call(script: Path, *arguments: str) -> str:
    """A line for the agent's shell. On Windows that shell must be PowerShell."""
    if sys.platform == "win32":
        quoted = str(script).replace("'", "''")
        return " ".join((f"& '{quoted}'", *arguments))
    return f"{shlex.join(['/bin/sh', str(script), *arguments])} || true"
