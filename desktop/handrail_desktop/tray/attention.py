"""What turns the tray icon amber."""

from functools import lru_cache

from handrail_core import agents, settings
from handrail_core.agents import connect
from handrail_core.agents.connect.status import status
from handrail_core.base import clock


def attention(has_database: bool, import_failed: bool) -> str:
    """The gravest thing, in a few words. Empty if all is well."""
    if title := _unguarded(clock.now() // clock.MINUTE):
        return f"{title} may not be guarded"
    if settings.mistake():
        return "The settings have a mistake"
    if not has_database:
        return "The database needs repair"
    return "The last import failed" if import_failed else ""


@lru_cache(1)
def _unguarded(minute: int) -> str:
    """Once a minute at most: it reads the agents' files, and the tray redraws after each import."""
    found = (status(one.name) for one in agents.having("connect") if connect.connected_at(one.name))
    return next((agent.title for agent in found if agent.connected and agent.problem), "")
