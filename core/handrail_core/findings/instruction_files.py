"""The user's instruction files. They are read to tell which advice they already give."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from handrail_core.contracts.agent import Agent
from handrail_core.findings import sayings
from handrail_core.findings.adapters import Adapters

LARGEST_FILE = 256_000
MOST_PROJECTS = 12

_PASSAGE_BREAK = re.compile(r"\n\s*\n|\n(?=\s*(?:[-*+#]|\d+\.) )")
_IMPORT = re.compile(r"(?m)(?:^| )@([\w./~-]+\.md)\b")


class InstructionFiles:
    """Looks for each agent's and project's files once."""

    def __init__(self, agents: Adapters) -> None:
        self._agents = agents
        self._passages: dict[tuple[str, str], list[sayings.Saying]] = {}

    def already_say(self, advice: str, agent_names: Iterable[str], projects: list[str]) -> bool:
        """Whether a file that one of these agents reads, in one of these projects, says it."""
        wanted = sayings.read(advice)
        return any(
            sayings.is_said_in(wanted, passage)
            for agent in agent_names
            for project in ("", *projects[:MOST_PROJECTS])
            for passage in self._of(agent, project)
        )

    def _of(self, agent: str, project: str) -> list[sayings.Saying]:
        if (agent, project) not in self._passages:
            found = self._passages[agent, project] = []
            with suppress(OSError, ValueError):  # a project may be gone, or on another machine
                for path in _files(self._agents.get(agent), project):
                    found += _read(path, path.stat().st_mtime_ns)
        return self._passages[agent, project]


def sizes(agent: Agent, project: str) -> dict[Path, int]:
    """The characters of each file that the agent reads in this project."""
    with suppress(OSError, ValueError):
        return {path: len(_text(path)) for place in {"", project} for path in _files(agent, place)}
    return {}


def _files(agent: Agent, project: str) -> Iterator[Path]:
    folders = [Path(project), *Path(project).parents] if os.path.isabs(project) else []
    for folder in folders if project else [agent.folder(Path.home(), os.environ)]:
        for name in agent.instruction_files:
            for path in filter(os.path.isfile, folder.glob(name)):
                yield path
                imports = (folder / os.path.expanduser(one) for one in _IMPORT.findall(_text(path)))
                yield from filter(os.path.isfile, imports)


def _text(path: Path) -> str:
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(LARGEST_FILE)
    return ""


@lru_cache(64)
def _read(path: Path, changed_at: int) -> list[sayings.Saying]:
    text = _text(path)
    pieces = {*_PASSAGE_BREAK.split(text), *text.splitlines(), *text.split(". ")}
    return [sayings.read(piece) for piece in pieces]
