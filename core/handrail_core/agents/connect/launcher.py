"""For agents that hand a hook to a shell: a script in the agent's folder that starts the client.

The agent's config names only the script. So it stays the same when Handrail moves, and the call
is silent and succeeds once the script is removed. Needing no Python, the script is also what tells
the user when the client cannot run.
"""

import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from handrail_core.agents.calls import failure
from handrail_core.agents.connect.changes import SIGNATURE
from handrail_core.agents.connect.command import hook_command

_GUARD = """\
# {signature}
export HANDRAIL_EVENT="$1"
exec 2>/dev/null
reply=$({client})
case $? in
0) printf %s "$reply"; exit 0 ;;
126 | 127) {gone} ;;
129 | 1[3-9]?) {killed} ;;
*) {broken} ;;
esac
payload=$(cat)
case $payload in '{{"handrail"'*) exit 0 ;; esac
trace={trace}
umask 077
mkdir "${{trace%/*}}"
printf %s "$cause" >"$trace"
[ "$1" = {event} ] || exit 0
session=$(printf %s "$payload" | grep -oE '"(session|conversation)(_i|I)d": *"[A-Za-z0-9_-]+')
told=$trace.${{session##*\\"}}
[ -z "$(find "$told" -mmin -{minutes})" ] || exit 0
echo told >"$told"
printf %s "$reply"
exit 0
"""


def path(folder: Path, name: str = "hook") -> Path:
    return folder / f"{name}.{'cmd' if sys.platform == 'win32' else 'sh'}"


def script(command: Sequence[str]) -> str:
    """For a command that guards nothing, and so may fail in silence."""
    if sys.platform == "win32":
        return _batch(command)
    return (
        f"# {SIGNATURE}\n"
        f"[ -x {shlex.quote(command[0])} ] || exec cat >/dev/null\n"
        f"exec {shlex.join(command)} 2>/dev/null\n"
    )


def guard_script(
    agent: str, place: Path, event: str = "", reply: Callable[[str], str] = failure.message
) -> str:
    """Its own first argument, if it has one, reaches Handrail as `HANDRAIL_EVENT`.

    Only when that is `event` does it answer a failure, with the `reply` for the notice.
    """
    notice, trace = failure.notice_from(place), str(failure.folder() / agent)

    def told(cause: str) -> str:
        return reply(notice.replace("{}", cause, 1))

    if sys.platform == "win32":
        cause = failure.CAUSES["gone"]
        return _batch(
            hook_command(agent),
            "if %errorlevel% equ 0 exit /b 0",
            f'mkdir "{_literal(str(failure.folder()))}" 2>nul',
            f'(echo {cause}) 2>nul >"{_literal(trace)}"',
            f'if "%~1"=="{event}" echo {_literal(told(cause))}',
        )
    cases = {
        name: f"cause={shlex.quote(cause)} reply={shlex.quote(told(cause))}"
        for name, cause in failure.CAUSES.items()
    }
    return _GUARD.format(
        signature=SIGNATURE,
        client=shlex.join(hook_command(agent)),
        trace=shlex.quote(trace),
        event=shlex.quote(event),
        minutes=failure.QUIET_MINUTES,
        **cases,
    )


def call(script: Path, *arguments: str) -> str:
    """A line for the agent's shell. On Windows that shell must be PowerShell."""
    if sys.platform == "win32":
        quoted = str(script).replace("'", "''")
        return " ".join((f"& '{quoted}'", *arguments))
    return f"{shlex.join(['/bin/sh', str(script), *arguments])} || true"


def silent_call(script: Path, *arguments: str) -> str:
    """The same, for an agent that acts on the shell's complaint about a script that has gone."""
    if sys.platform == "win32":
        return f"try {{ {call(script, *arguments)} }} catch {{}}; exit 0"
    return f"{shlex.join(['/bin/sh', str(script), *arguments])} 2>/dev/null || true"


def _batch(command: Sequence[str], *afterwards: str) -> str:
    line = " ".join(f'"{_literal(word)}"' for word in command)
    lines = ["@echo off", "chcp 65001 >nul", 'set "HANDRAIL_EVENT=%~1"', f"{line} 2>nul"]
    return "\r\n".join([*lines, *afterwards, "exit /b 0", ""])


def _literal(text: str) -> str:
    return text.replace("%", "%%")
