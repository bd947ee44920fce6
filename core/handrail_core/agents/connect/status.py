"""Where each agent stands: found, connected, really calling, and what is in the way."""

import contextlib
import os
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from handrail_core import agents
from handrail_core.agents import connect
from handrail_core.agents.calls import failure, last_call
from handrail_core.agents.connect import silence, worked
from handrail_core.agents.connect.command import hook_command
from handrail_core.base.errors import ConnectError
from handrail_core.contracts.connector import Capabilities

_LOOK_OVER = "Look over what it did then."


class AgentStatus(NamedTuple):
    agent: str
    title: str
    installed: bool
    connected: bool
    last_event_at: int | None
    hook_command: list[str] | None
    capabilities: Capabilities
    outdated: bool  # connected, but connecting again would change something
    problem: str | None  # why the guard may not be working, and what to do
    notices: list[str]

    def as_json(self) -> dict[str, object]:
        can = self.capabilities
        return self._asdict() | {"capabilities": can._asdict(), "support": can.described()}


def statuses() -> list[AgentStatus]:
    return [status(agent.name) for agent in agents.having("connect")]


def cautions(name: str) -> list[str]:
    """Ways in which work has gone, or may go, unguarded although the hook answers."""
    found = agents.connector(name).cautions(connect.folder(agents.get(name)))
    if connect.connected_at(name) and (failed := failure.latest(name)):
        when = f"{datetime.fromtimestamp(failed[0]):%Y-%m-%d at %H:%M}"
        return [f"It ran unguarded on {when}, because {failed[1]}. {_LOOK_OVER}", *found]
    return found


def _obstacle(name: str, folder: Path) -> str | None:
    """A project's own settings can switch Handrail off there."""
    obstacle = agents.connector(name).obstacle
    if everywhere := obstacle(folder, None):
        return everywhere
    for project in worked.recent_projects(name):
        with contextlib.suppress(ConnectError):  # the doctor's look at projects tells of that
            if there := obstacle(folder, project):
                return there
    return None


def status(name: str) -> AgentStatus:
    agent, connector = agents.get(name), agents.connector(name)
    folder, installed = connect.folder(agent), connect.is_installed(agent)
    connected = any(os.path.exists(path) for path in connector.files(folder))
    outdated, problem = False, None
    try:  # planning also finds a config that cannot be parsed
        outdated = installed and bool(connect.plan_connect(name)) and connected
        if outdated:
            problem = f"The hook is out of date or incomplete. Run `handrail connect {name}`."
        elif connected:
            problem = _obstacle(name, folder) or silence.warning(name)
        elif installed and connect.connected_at(name):
            problem = f"It was connected, but its hook has gone. Run `handrail connect {name}`."
    except ConnectError as error:
        connected, problem = connected and connect.has_traces(agent), str(error)
    notices = [*cautions(name), *connector.overlaps(folder)]
    if installed and not connector.capabilities.tested_with:
        notices.append("Support is experimental: it has not been run against the real program.")
    return AgentStatus(
        name,
        agent.title,
        installed,
        connected,
        last_call.read(name),
        None if connector.capabilities.shim else hook_command(name),
        connector.capabilities,
        outdated,
        problem,
        notices,
    )
