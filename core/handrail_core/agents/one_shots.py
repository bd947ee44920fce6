"""What the agents' `one_shot` modules have in common. Each runs one reflection, with no tools."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from handrail_core.models.providers import Reply, Usage, failed


class Command(NamedTuple):
    arguments: Sequence[str]
    input: str = ""
    variables: Mapping[str, str | None] = {}  # None removes one


class Job(NamedTuple):
    instructions: str
    message: str
    schema: dict[str, Any]
    model: str  # empty for the agent's default
    scratch: Path  # for files; it is not the working folder, which stays empty
    run: Callable[[Command], Awaitable[str]]

    def file(self, name: str, content: str) -> str:
        (self.scratch / name).write_text(content, "utf-8")
        return str(self.scratch / name)

    def model_option(self) -> list[str]:
        return [f"--model={self.model}"] if self.model else []


class OneShot(Protocol):
    ALSO_SENDS: str  # what the agent adds to the payload
    NAMES_PROVIDER: bool  # it takes a model as PROVIDER/MODEL

    async def ask(self, job: Job) -> Reply: ...


def events(printed: str) -> list[Any]:
    """The JSON objects that it printed, one to a line or in one list."""
    found = []
    for line in printed.split("\n"):
        with suppress(ValueError, RecursionError):
            value = json.loads(line)
            found += value if isinstance(value, list) else [value]
    return found


def structured(answer: object, usage: Usage | None, model: str) -> Reply:
    """From an agent that holds its model to the schema, and gives None if that failed."""
    if answer is not None:
        return Reply(json.dumps(answer), usage, model=model)
    if not (usage and usage.output):
        return failed("agent_failed")
    return failed("invalid_shape", usage)._replace(model=model)
