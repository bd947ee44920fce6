"""What is known of an agent, and what the parts of its adapter provide."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from handrail_core.contracts.events import Decision, Event
from handrail_core.contracts.tools import Tools


class Agent(NamedTuple):
    name: str
    title: str
    program: str
    folder: Callable[[Path, Mapping[str, str]], Path]  # its own, given a home and an environment
    tools: Tools = Tools()
    has_run: Callable[[Path], bool] = Path.is_dir  # given its folder
    verified: bool = True  # False if its formats are known from reports only, never from a run
    # Where it finds skills, besides `skills` in its own folder.
    project_skills: tuple[str, ...] = ()
    home_skills: tuple[str, ...] = ()
    # Given its own folder and the project's: more folders of skills, by their names' prefix.
    plugin_skills: Callable[[Path, list[Path]], Mapping[str, list[Path]]] | None = None
    own_instructions: str | None = None  # a file that it reads in place of AGENTS.md
    tool_prefix: str = ""  # what it puts before the name of a tool of Handrail's
    instruction_files: tuple[str, ...] = ("AGENTS.md",)  # in a project or its folder; may hold `*`
    effort_setting: str = ""  # what a user copies to make medium effort the default
    resume: str = ""  # the word between its program and a session's id that opens that session


class Foreign(Exception):
    """A payload from another program that has loaded this agent's hooks. It is only answered."""

    def __init__(self, reply: str = "") -> None:
        self.reply = reply


class Wire(Protocol):
    def parse(self, payload: Any, env: Mapping[str, str]) -> list[Event]:
        """Empty for a payload that Handrail has no use for. May raise `Foreign`."""

    def reply(self, event: Event, decision: Decision) -> str:
        """A decision other than "no opinion", in the agent's words. Empty if it cannot take it."""
