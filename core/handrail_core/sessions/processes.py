"""The process behind a session: which it is, and whether it still runs."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress

import psutil

from handrail_core.base import places
from handrail_core.contracts.signs import Clues, Signs
from handrail_core.contracts.transport import CALLER
from handrail_core.sessions.standing import Host

_GO_BETWEEN = r"handrail\S*hook\.(sh|cmd)|handrail_core\.hooks\.client"
_TERMINAL = ("TMUX", "TMUX_PANE", "DISPLAY", "WINDOWID", "__CFBundleIdentifier")
_SAME_START = 5  # seconds by which a start time may seem to move when the clock is corrected


def identify(
    clues: Clues, signs: Signs, env: Mapping[str, str], cwd: str, taken: Collection[int]
) -> Host:
    """Call it during the hook, whose shell ends with it. Other sessions have the `taken` ids."""
    caller = env.get(CALLER, "")
    with suppress(psutil.Error, OverflowError, ValueError):
        process = _agent_above(psutil.Process(int(caller)))
        if signs.is_service(process.cmdline()[1:]):  # its environment is its first terminal's
            client = _client_of(process, signs, cwd, taken)
            process, env = (client, client.environ()) if client else (process, {})
        headless = clues.headless or signs.is_headless(process.cmdline()[1:])
        return Host(process.pid, process.create_time(), headless, _terminal(env))
    return Host(headless=clues.headless, terminal=_terminal(env))


def find(host: Host) -> psutil.Process | None:
    with suppress(psutil.Error):
        process = psutil.Process(host.pid)
        if abs(process.create_time() - host.born) < _SAME_START and runs(process):
            return process
    return None


def runs(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


class Newcomers:
    """Tells when a session's command has begun, by looking only at processes that are new."""

    def __init__(self, variable: str, session: str, host: int) -> None:
        self._variable, self._session, self._host = variable, session, host
        self._seen: set[int] | None = None

    def has_begun(self, after: int) -> bool:
        """A child of an earlier command, such as a server's, does not count."""
        earlier, self._seen = self._seen, set(psutil.pids())
        for pid in sorted(self._seen - (earlier or set()), reverse=True):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if self._is_command(process, after):
                    return True
        return False

    def _is_command(self, process: psutil.Process, after: int) -> bool:
        if process.create_time() * 1000 < after - 1000 or not self._is_marked(process):
            return False
        parent = process.parent()
        is_first = parent is not None and parent.pid != 1 and not self._is_marked(parent)
        return is_first and not _is_go_between(process)

    def _is_marked(self, process: psutil.Process) -> bool:
        mark = process.environ().get(self._variable)
        return mark == self._session or (bool(mark) and process.ppid() == self._host)


def _agent_above(process: psutil.Process) -> psutil.Process:
    while _is_go_between(process) and (parent := process.parent()):
        process = parent
    return process


def _is_go_between(process: psutil.Process) -> bool:
    return bool(re.search(_GO_BETWEEN, " ".join(process.cmdline())))


def _client_of(
    service: psutil.Process, signs: Signs, cwd: str, taken: Collection[int]
) -> psutil.Process | None:
    """The same program in that folder. Of several, a free one that was typed into last."""
    name, ranked = service.name(), []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.name() != name or signs.is_service(process.cmdline()[1:]):
                continue
            is_here = places.real(process.cwd()) == places.real(cwd) or cwd in process.cmdline()
            if is_here and runs(process):
                terminal = getattr(process, "terminal", lambda: None)()  # Windows has none
                typed_at = os.stat(terminal).st_atime if terminal else 0
                rank = process.pid not in taken, typed_at, process.create_time(), process.pid
                ranked.append((rank, process))
    return max(ranked)[1] if ranked else None


def _terminal(env: Mapping[str, str]) -> dict[str, str]:
    return {name: env[name] for name in _TERMINAL if env.get(name)}
