"""Connecting agents: which are here, what would change, and making that change."""

import contextlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from handrail_core import agents
from handrail_core.agents.connect import changes, entries
from handrail_core.agents.connect.changes import Change
from handrail_core.base import paths
from handrail_core.base.errors import ConnectError
from handrail_core.base.files import write_atomically
from handrail_core.contracts.agent import Agent


def is_installed(agent: Agent) -> bool:
    return agent.has_run(folder(agent)) or shutil.which(agent.program) is not None


def has_traces(agent: Agent) -> bool:
    """Whether anything of Handrail's is, or may be, in the agent's files."""
    try:
        return bool(plan_disconnect(agent.name))
    except ConnectError:
        return True


def folder(agent: Agent) -> Path:
    """The tray starts without the shell's variables, so where it was connected is remembered."""
    home = Path.home()
    found = agent.folder(home, os.environ).absolute()
    if found == agent.folder(home, {}) and (noted := changes.read(_note(agent.name))):
        return Path(noted) if os.path.isdir(noted) else found
    return found


def connected_at(name: str) -> int | None:
    """When this Handrail connected the agent."""
    try:
        return _note(name).stat().st_mtime_ns // 1_000_000
    except OSError:
        return None


def plan_connect(name: str) -> list[Change]:
    """What connecting would change; empty when all is in place."""
    agent = agents.get(name)
    if not is_installed(agent):
        raise ConnectError(
            f"{agent.title} was not found in {folder(agent)}, nor as `{agent.program}` "
            "on the PATH. Install it and run it once, then connect again."
        )
    theirs = agents.connector(name).entries(folder(agent))
    ours = _own_files(name)
    if taken := next((change for change in ours if _is_namesake(name, change)), None):
        raise ConnectError(f"{taken.path} is not Handrail's file. Rename it, then connect again.")
    return _pending(ours + [step for entry in theirs for step in entries.add(entry)])


def plan_disconnect(name: str) -> list[Change]:
    return _pending(_removals(name))


def connect(name: str, shown: Sequence[str] | None = None) -> list[Change]:
    """`shown` holds the stamps of the changes that the user agreed to, if they were asked."""
    plan, place = plan_connect(name), str(folder(agents.get(name)))
    _confirm(plan, shown)
    changes.apply(plan)
    if changes.read(_note(name)) != place:
        paths.folder("connect")
        write_atomically(_note(name), place)
    return plan


def disconnect(name: str, shown: Sequence[str] | None = None) -> list[Change]:
    removals, place = _removals(name), folder(agents.get(name))
    _confirm(plan := _pending(removals), shown)
    for leftover in agents.connector(name).leftovers(place):
        shutil.rmtree(leftover, ignore_errors=True)
    changes.apply(plan)
    changes.tidy(change.path for change in removals)
    if changes.read(_note(name)) == str(place):
        with contextlib.suppress(OSError):
            _note(name).unlink()
    return plan


def refresh() -> None:
    """After an upgrade or a move, bring Handrail's own files in agents' folders up to date.

    Users' files are not touched, so no trust is lost. Nor is an agent that was connected under
    another `HANDRAIL_HOME`. What fails here shows in the agent's status.
    """
    for agent in agents.having("connect"):
        if connected_at(agent.name):
            with contextlib.suppress(ConnectError):
                files = _own_files(agent.name)
                if any(change.before is not None for change in files):
                    changes.apply(_pending(files))


def _confirm(plan: list[Change], shown: Sequence[str] | None) -> None:
    if shown is not None and [change.stamp() for change in plan] != list(shown):
        raise ConnectError(
            "A file has been edited since this change was shown, so nothing was changed. "
            "Look at the change again."
        )


def _removals(name: str) -> list[Change]:
    theirs = agents.connector(name).entries(folder(agents.get(name)))
    files = (change for change in reversed(_own_files(name)) if not _is_namesake(name, change))
    ours = [change._replace(after=None) for change in files]
    return [step for entry in theirs for step in entries.remove(entry)] + ours


def _own_files(name: str) -> list[Change]:
    files = agents.connector(name).files(folder(agents.get(name)))
    return [Change(path, changes.read(path, ours=True), text) for path, text in files.items()]


def _is_namesake(name: str, change: Change) -> bool:
    """Once connected, the file is ours, whatever has become of it."""
    return change.lacks_signature() and not connected_at(name)


def _pending(plan: list[Change]) -> list[Change]:
    return [change for change in plan if change.before != change.after]


def _note(name: str) -> Path:
    return paths.home() / "connect" / f"{name}.folder"
