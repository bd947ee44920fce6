"""Brings a session's terminal forward: its tmux pane, and its window on X11 or its app on macOS."""

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING

from handrail_core.base.worker import Worker
from handrail_core.sessions.standing import Host

if TYPE_CHECKING:
    from psutil import Process

SECONDS = 5
_FROM_A_PAGER = 2  # the user asked for it, so the window manager does not take it for a theft


def bring_forward(host: Host) -> bool:
    """False where the terminal cannot be known. A child does it, and takes its libraries along."""
    if not (host.pid and host.terminal):
        return False
    try:
        return Worker("terminal", stuck_seconds=3 * SECONDS).submit(partial(_show, host)).result()
    except ChildProcessError:
        return False


def _show(host: Host) -> bool:
    import psutil

    from handrail_core.sessions import processes

    process, variables = processes.find(host), host.terminal or {}
    with suppress(psutil.Error, OSError, subprocess.SubprocessError, ValueError):
        if process and (pane := _pane_of(process, variables)):
            client = psutil.Process(_select(*pane))
            with suppress(psutil.Error):
                _raise(client, client.environ())
            return True
    return process is not None and _raise(process, variables)


def _pane_of(process: "Process", variables: Mapping[str, str]) -> tuple[str, str] | None:
    """Its server and id. An editor that was started from a pane hands on the same variables."""
    socket, pane = variables.get("TMUX", "").rsplit(",", 2)[0], variables.get("TMUX_PANE")
    if not (socket and pane):
        return None
    shell = int(_tmux(socket, "display-message", "-p", "-t", pane, "#{pane_pid}"))
    return (socket, pane) if shell in _lineage(process) else None


def _select(socket: str, pane: str) -> int:
    """Gives the process of the client that now shows it. With none attached, `ValueError`."""
    wanted = _tmux(socket, "display-message", "-p", "-t", pane, "#{session_id}")
    shape = "#{session_id} #{client_activity} #{client_pid} #{client_name}"
    clients = [
        line.split(" ", 3) for line in _tmux(socket, "list-clients", "-F", shape).splitlines()
    ]
    *_, pid, name = max(clients, key=lambda one: (one[0] == wanted, int(one[1])))
    _tmux(socket, "switch-client", "-c", name, "-t", pane)
    return int(pid)


def _tmux(socket: str, *arguments: str) -> str:
    command = ["tmux", "-S", socket, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=SECONDS)
    return done.stdout.strip()


def _raise(process: "Process", variables: Mapping[str, str]) -> bool:
    if "TMUX" in variables:  # they tell of the terminal in which its server was started
        variables = {}
    if sys.platform == "darwin" and (app := variables.get("__CFBundleIdentifier")):
        return subprocess.run(["open", "-b", app], timeout=SECONDS).returncode == 0
    if sys.platform == "linux" and os.environ.get("DISPLAY"):
        return _activate(variables.get("WINDOWID", ""), _lineage(process))
    return False


def _activate(named: str, lineage: list[int]) -> bool:
    """Of the nearest program above it that has windows: its only one, or the one that is named."""
    from Xlib import X, display, error, protocol

    with suppress(error.DisplayError, error.XError), closing(display.Display()) as screen:
        root = screen.screen().root

        def numbers(window: int, name: str) -> list[int]:
            holder = screen.create_resource_object("window", window)
            found = holder.get_full_property(screen.intern_atom(name), X.AnyPropertyType)
            return list(found.value) if found else []

        owners = {one: numbers(one, "_NET_WM_PID") for one in numbers(root.id, "_NET_CLIENT_LIST")}
        owned = ([one for one in owners if owners[one] == [pid]] for pid in lineage)
        windows = next(filter(None, owned), [])
        if len(chosen := [one for one in windows if str(one) == named] or windows) != 1:
            return False
        request = protocol.event.ClientMessage(
            window=chosen[0],
            client_type=screen.intern_atom("_NET_ACTIVE_WINDOW"),
            data=(32, [_FROM_A_PAGER, X.CurrentTime, 0, 0, 0]),
        )
        root.send_event(request, X.SubstructureRedirectMask | X.SubstructureNotifyMask)
        screen.sync()
        return True
    return False


def _lineage(process: "Process") -> list[int]:
    return [one.pid for one in (process, *process.parents())]
