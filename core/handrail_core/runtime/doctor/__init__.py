"""Checks each link between an agent and the user, and gives the fix for each that is broken.

A check loads its heavy libraries itself, so that one which is missing fails only that check.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from handrail_core import agents
from handrail_core.base.errors import HandrailError, StoreError
from handrail_core.privacy.scrub import scrub
from handrail_core.runtime.doctor import hooks, models, projects, reflexes, rewind, storage
from handrail_core.runtime.doctor.check import Check, Link

__all__ = ["Check", "Link", "Step", "examine"]

Step = tuple[Link, Callable[[Link], Check | None]]
"""None leaves the link out, as for an agent that is not on this machine."""

_AT_ONCE = 4
_AGAIN = "Correct that, and run `handrail doctor` again."


def examine(
    app_running: bool, before: Sequence[Step] = (), after: Sequence[Step] = ()
) -> list[Check]:
    """It sends none of the user's text, and changes no setting. The desktop adds its own steps."""
    hook = partial(hooks.check, app_running=app_running)
    steps: list[Step] = [
        *before,
        (Link("folder", "Folder"), storage.check_folder),
        (Link("settings", "Settings"), storage.check_settings),
        (Link("database", "Database"), storage.check_database),
        (Link("logs", "Agents' logs"), storage.check_logs),
        (Link("exclusions", "Excluded projects"), storage.check_exclusions),
        (Link("guard", "Guard"), hooks.check_guard),
        (Link("projects", "Projects"), projects.check),
        (Link("rewind", "Rewind"), partial(rewind.check, app_running=app_running)),
        (Link("agents", "Agents"), hooks.check_any_agent),
        *((Link(agent.name, agent.title), hook) for agent in agents.having("connect")),
        (Link("reflexes", "Reflexes"), reflexes.check),
        (Link("classifier", "Classifier"), models.check_classifier),
        (Link("reflection", "Reflection model"), models.check_reflection),
        (Link("chat_checks", "Chat checks"), models.check_chat_checks),
        *after,
    ]
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return [check for check in pool.map(_take, steps) if check]


def _take(step: Step) -> Check | None:
    link, check = step
    try:
        return check(link)
    except HandrailError as error:
        if isinstance(error, StoreError) and link.name != "database":
            return None  # the database's own check says so
        return link.failed(error, _AGAIN)
    except OSError as error:
        return link.fault(f"{error.filename or 'It failed'}: {error.strerror or error}.", _AGAIN)
    except Exception as error:  # a broken installation is what this is for; the rest goes on
        cause = scrub(f"{type(error).__name__}: {error}")
        return link.fault(f"The check itself failed, with {cause}.", "Install Handrail again.")
