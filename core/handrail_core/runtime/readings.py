"""Takes the plan limits that an agent reports as it runs. It loads no database."""

from contextlib import suppress
from typing import Any

from handrail_core import agents
from handrail_core.base import clock
from handrail_core.limits import inbox


def note(agent: str, payload: Any, may_be_old: bool = False) -> None:
    """A report that cannot be understood or kept is dropped: another follows."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError):
        inbox.add(agent, agents.limits(agent)(payload, clock.now()), may_be_old)


def note_status_line(payload: Any) -> None:
    """`payload` is what an agent gives the command that draws its status line."""
    for agent in agents.having("limits"):
        note(agent.name, payload, may_be_old=True)
