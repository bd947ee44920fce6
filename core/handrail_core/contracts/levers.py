"""What an agent's own settings can do about a finding."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct


class Setting(Struct, frozen=True):
    """A value to add to a JSON file: to the list at these keys or, given a name, to the object."""

    keys: tuple[str, ...]
    value: str
    name: str | None = None


class Levers(NamedTuple):
    """The defaults are those of an agent whose settings Handrail cannot change."""

    file: str = ""  # in the agent's folder
    allow: Callable[[str, bool], Setting] | None = (
        None  # a command; whether any arguments may follow
    )
    unasking_modes: tuple[str, ...] = ()  # permission modes in which no one is asked
    accept_edits: str = ""  # how a user stops being asked about edits
    accept_edits_mode: str = ""  # the permission mode that results
    hide_skill: Callable[[str], Setting] | None = None
    hide_server: Callable[[str], Setting] | None = None
    own_servers: tuple[str, ...] = ()  # MCP servers that come with it
    commands: str = ""  # a folder beside `skills`, each of whose Markdown files is listed as one
    long_cache: Setting | None = None  # keeps the prompt cache for an hour
    show_context: str = ""  # the command that lists what fills the context
