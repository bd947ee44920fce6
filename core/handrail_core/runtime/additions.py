"""Something added to one of the user's files, in a way that can be taken out after later edits."""

from collections.abc import Iterator

from msgspec import Struct

from handrail_core.agents.connect import json_text
from handrail_core.contracts.levers import Setting

_MARK = "\ufeff"


class Addition(Struct):
    text: str = ""  # at the end of the file
    settings: list[Setting] = []
    made: list[tuple[str, ...]] = []  # the JSON objects and lists that were made to hold them
    is_new_file: bool = False


def add_text(before: str | None, text: str) -> tuple[str, Addition]:
    """As a paragraph of its own, with the file's line endings."""
    old = before or ""
    newline = "\r\n" if "\r\n" in old else "\n"
    ending = old[len(old.rstrip("\r\n")) :].count("\n")
    gap = max(0, 2 - ending) if old.strip() else 0
    added = ("\n" * gap + text + "\n").replace("\n", newline)
    return old + added, Addition(added, is_new_file=before is None)


def add_settings(before: str | None, settings: list[Setting]) -> tuple[str, Addition]:
    """A value that the user has set stays as it is."""
    mark, text = _split(before or "")
    added = Addition(is_new_file=before is None)
    for setting in settings:
        is_listed = setting.name is None
        box = json_text.get(text, setting.keys, list if is_listed else dict)
        if (setting.value if is_listed else setting.name) not in box:
            added.made += _missing(text, setting.keys)
            added.settings.append(setting)
            text = json_text.append(text, setting.keys, setting.value, setting.name)
    return mark + text, added


def take_out(before: str, added: Addition) -> str | None:
    """None for no file. What the user has changed since is theirs, and stays."""
    mark, text = _split(before)
    if added.text:
        text = _without_text(text, added.text)
    for setting in reversed(added.settings):
        text = _without_setting(text, setting)
    for keys in reversed(added.made):
        if json_text.get(text, keys[:-1], dict).get(keys[-1]) in ({}, []):
            text = json_text.remove(text, keys)
    if added.is_new_file and "".join(text.split()) in ("", "{}"):
        return None
    return mark + text


def _split(text: str) -> tuple[str, str]:
    return _MARK * text.startswith(_MARK), text.removeprefix(_MARK)


def _missing(text: str, keys: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for depth, key in enumerate(keys):
        if key not in json_text.get(text, keys[:depth], dict):
            yield keys[: depth + 1]


def _without_text(text: str, added: str) -> str:
    """If more was written after it, the lines on either side must not run together."""
    if text.endswith(added):
        return text.removesuffix(added)
    lines, own = text.splitlines(keepends=True), added.strip().splitlines()
    bare = [line.rstrip("\r\n") for line in lines]
    for start in reversed(range(len(lines))):
        if bare[start : start + len(own)] == own:
            end = start + len(own)
            is_gap_doubled = bare[end : end + 1] == [""] and not (start and bare[start - 1])
            return "".join(lines[:start] + lines[end + is_gap_doubled :])
    return text


def _without_setting(text: str, setting: Setting) -> str:
    if setting.name is None:
        values = json_text.get(text, setting.keys, list)
        place = values.index(setting.value) if setting.value in values else None
    else:
        is_as_set = json_text.get(text, setting.keys, dict).get(setting.name) == setting.value
        place = setting.name if is_as_set else None
    return text if place is None else json_text.remove(text, (*setting.keys, place))
