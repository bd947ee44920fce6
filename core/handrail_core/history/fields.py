"""Pieces that the logs of several agents have in common: counts, text blocks and tool arguments."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct
from msgspec.structs import astuple

from handrail_core.contracts.records import Action

# Bounded, so that a damaged number rejects its line and never reaches a sum.
Count = Annotated[int, Meta(ge=0, le=10**12)] | None
Milliseconds = Annotated[int, Meta(ge=0, le=10**14)]

Tools = Mapping[str, tuple[Action, str]]
"""For each tool, what it does and the arguments that may hold its subject, space-separated."""

NULL = Raw(b"null")
UNKNOWN_MODEL = "unknown"

_SKILL_FILE = re.compile(r"""([^/\\\s"']++)[/\\]+SKILL\.md""")


class _Block(Struct, gc=False):
    text: str | None = None


_content = msgspec.json.Decoder(str | list[_Block] | None).decode


def text_of(content: Raw | bytes | str) -> str:
    """The text of a message, which is a string or a list of blocks."""
    value = _content(content)
    if isinstance(value, list):
        return "\n".join([block.text for block in value if block.text])
    return value or ""


def argument(arguments: Raw | str, names: str) -> str:
    """The first of the named arguments that is given. Models do send malformed ones."""
    try:
        for value in astuple(_decoder_of(names)(arguments)):
            if type(value) is str:
                return value
            if type(value) is list:
                return " ".join(value)
    except (ValueError, TypeError):
        pass
    return ""


@cache
def _decoder_of(names: str) -> Callable[[Raw | str], Struct]:
    members = [(name, Any, None) for name in names.split()]
    return msgspec.json.Decoder(msgspec.defstruct("Arguments", members, gc=False)).decode


def describe(tools: Tools, name: str, arguments: Raw | str) -> tuple[Action, str]:
    """A `ToolCall`'s action and subject."""
    action, names = tools.get(name, ("other", ""))
    return action, argument(arguments, names) if names else ""


def skill_in(subject: str) -> str:
    """The skill whose SKILL.md a path or a command names."""
    if "SKILL.md" not in subject:
        return ""
    end = subject.find("SKILL.md")
    found = _SKILL_FILE.search(subject, max(0, end - 200), end + 8)
    return found[1] if found else ""
