"""Taking Handrail out of the agents and the desktop."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from handrail_core import agents
from handrail_core.agents import connect
from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_core.contracts.agent import Agent
from handrail_desktop import instance, launcher_entry, login_item, path_entry


def uninstall(say: Callable[[str], None]) -> None:
    """One step's failure does not hold up the others. They are raised together at the end."""
    failures = []
    for step in _steps():
        try:
            if done := step():
                say(done)
        except HandrailError as error:
            failures.append(str(error))
    if failures:
        raise HandrailError(
            "\n".join([*failures, "Then run this command again. No data was deleted."])
        )


def _steps() -> Iterator[Callable[[], str]]:
    yield partial(_stop, "the app", paths.home())  # first, as it keeps hooks up to date
    yield partial(_stop, "the demo", instance.demo_home())
    yield from (partial(_disconnect, agent) for agent in agents.having("connect"))
    yield _remove_login_item
    yield lambda: "Took the command off the PATH." if path_entry.remove() else ""
    yield lambda: "Removed the launcher entry." if launcher_entry.remove() else ""


def _stop(what: str, home: Path) -> str:
    return f"Stopped {what}." if instance.stop(home) else ""


def _disconnect(agent: Agent) -> str:
    if not (connect.has_traces(agent) and connect.disconnect(agent.name)):
        return ""
    return f"Disconnected {agent.title}. Restart its open sessions."


def _remove_login_item() -> str:
    was_on = login_item.enabled()
    login_item.set_enabled(False)  # also one that is switched off, or that starts an older copy
    return "Removed the login item." if was_on else ""
