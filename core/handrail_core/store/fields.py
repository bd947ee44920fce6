"""How a table or a file declares what it holds. Forgetting and scrubbing again go by this."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from peewee import TextField


class Fields(NamedTuple):
    """Of a JSON value. Each is a pattern for dotted paths, such as `changes.0.detail`."""

    text: str
    project: str = "cwd"


Edit = Callable[[Fields, Any], Any]
"""Gives a JSON value's new form, or None to delete it."""

ENTRY = Fields(r"command|reason|(changes\.\d+\.)?detail")


class Code(TextField):
    """An id, a date or a name from a fixed set, which holds nothing of the user's."""


class Words(TextField):
    """Text from the user, an agent or a model."""


class Place(TextField):
    """A path."""


class Project(Place):
    """The folder that the row belongs to, and is forgotten with."""


class Json(TextField):
    def __init__(self, fields: Fields, null: bool = False) -> None:
        super().__init__(null=null)
        self.fields = fields


def changed(value: Any, pattern: str, change: Callable[[str], Any], path: str = "") -> Any:
    """A copy, with `change` applied to the strings that the pattern names."""
    if isinstance(value, dict):
        return {key: changed(one, pattern, change, f"{path}.{key}") for key, one in value.items()}
    if isinstance(value, list):
        return [changed(one, pattern, change, f"{path}.{at}") for at, one in enumerate(value)]
    return change(value) if isinstance(value, str) and re.fullmatch(pattern, path[1:]) else value


def strings(value: Any, pattern: str) -> list[str]:
    found: list[str] = []
    changed(value, pattern, found.append)
    return found
