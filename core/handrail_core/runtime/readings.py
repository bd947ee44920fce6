"""Takes the plan limits that an agent reports as it runs. It loads no database."""

from contextlib import suppress
from functools import cache
from typing import Any

from handrail_core import agents
from handrail_core.base import clock
from handrail_core.contracts.agent import Agent
from handrail_core.limits import inbox


def note(agent: str, payload: Any, may_be_old: bool = False) -> bool:
    """A report that cannot be understood or kept is dropped: another follows."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError):
        return inbox.add(agent, agents.limits(agent)(payload, clock.now()), may_be_old)
    return False


def note_status_line(payload: Any) -> bool:
    """`payload` is what an agent gives the command that draws its status line. True for news."""
    return any(note(agent.name, payload, may_be_old=True) for agent in _reporting())


@cache
def _reporting() -> list[Agent]:
    return agents.having("limits")
