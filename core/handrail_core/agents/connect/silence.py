"""Noticing an agent that is at work while its hook never calls."""

import contextlib

from handrail_core import agents
from handrail_core.agents import connect
from handrail_core.agents.calls import last_call
from handrail_core.base import clock, paths
from handrail_core.base.errors import StoreError

SLACK = clock.MINUTE  # between a prompt's hook call and its time in the log


def warning(name: str) -> str | None:
    since = max(last_call.read(name) or 0, connect.connected_at(name) or 0)
    if since and _prompted_after(name, since + SLACK) and _logged_here_after(name, since + SLACK):
        return (
            f"{agents.get(name).title} has been used without calling Handrail, so that work was "
            "not guarded. Restart its open sessions, and start it with hooks and plugins on."
        )
    return None


def _prompted_after(name: str, since: int) -> bool:
    """Every prompt calls the hook, while a log can also grow with nobody at work."""
    if not paths.database_file().exists():
        return False
    from handrail_core.store.database import opened  # peewee is slow to load
    from handrail_core.store.tables import SessionRow, Task

    with contextlib.suppress(StoreError), opened():
        prompts = Task.select().join(SessionRow, on=Task.session == SessionRow.id)
        return bool(prompts.where(SessionRow.agent == name, Task.at > since).exists())
    return False


def _logged_here_after(name: str, since: int) -> bool:
    """History also comes from copies of other machines' homes, whose hooks call elsewhere."""
    from handrail_core.history import sources

    readers = {name: agents.reader(name)}
    roots = sources.roots(readers, extra_homes=())
    return any(log.modified > since for log in sources.each_log(readers, roots))
