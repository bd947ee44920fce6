"""What the agents' `one_shot` modules have in common. Each runs one reflection, with no tools."""

import json
from contextlib import suppress
from typing import Any

from handrail_core.models.chat import Reply, Tokens, failed


def events(printed: str) -> list[Any]:
    """The JSON objects that it printed, one to a line or in one list."""
    found = []
    for line in printed.split("\n"):
        with suppress(ValueError, RecursionError):
            value = json.loads(line)
            found += value if isinstance(value, list) else [value]
    return found


def structured(answer: object, usage: Tokens | None, model: str) -> Reply:
    """From an agent that holds its model to the schema, and gives None if that failed."""
    if answer is not None:
        return Reply(json.dumps(answer), usage, model=model)
    if not (usage and usage.output):
        return failed("agent_failed")
    return failed("invalid_shape", usage)._replace(model=model)
