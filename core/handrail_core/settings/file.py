"""Validating the settings file, and changing it."""

import difflib
import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from handrail_core.base import paths
from handrail_core.base.errors import SettingsError
from handrail_core.base.files import write_atomically
from handrail_core.base.locks import lock
from handrail_core.settings import disk, document, keys, mistakes
from handrail_core.settings.chat_providers import LISTINGS
from handrail_core.settings.classifiers import address
from handrail_core.settings.model import Settings


@lru_cache(1)
def load(home: Path, text: str) -> Settings:
    """Parse the file of this home, and keep the result there as the last good one."""
    settings = parse(text)
    disk.keep(disk.Reading(text, settings.model_dump(mode="json")))
    return settings


def kept() -> Settings:
    try:
        return Settings.model_validate(disk.kept().values)
    except ValidationError:
        return Settings()


def parse(text: str) -> Settings:
    try:
        return Settings.model_validate(document.values(text))
    except ValidationError as error:
        problem = error.errors()[0]
        place = f"{paths.settings_file()}, line {document.line_of(text, problem['loc'])}"
        raise SettingsError(
            f"{place}: {_explain(problem, mistakes.in_file)}. Correct that line."
        ) from None


def update(changes: Mapping[str, Any]) -> Settings:
    """Set dotted keys, all or none. A key given for an `api_key` is stored and not written."""
    changes = {key.lower(): value for key, value in changes.items()}
    new_keys = {
        key: value.strip()
        for key, value in changes.items()
        if key.endswith(".api_key") and isinstance(value, str) and not keys.is_reference(value)
    }
    changes |= dict.fromkeys(new_keys, keys.STORED)
    with lock("settings"):
        text = disk.read_text()
        if text and not os.access(paths.settings_file(), os.W_OK):
            raise SettingsError(f"{paths.settings_file()} is read-only. Make it writable first.")
        before = parse(text).model_dump(mode="json")
        for key in names():  # a locked keyring holds up no change but the removal of a key
            if key.endswith(".api_key") and changes == {key: ""}:
                keys.require_removable(key, _pick(before, key))
        changes = _without_stray_keys(before, changes)
        settings = _validated(before, changes)
        written = settings.model_dump(mode="json", exclude_none=True)
        text = document.edited(text, {key: _pick(written, key) for key in changes})
        for key, value in changes.items():
            if key in new_keys:
                keys.store(key, new_keys[key])
            elif (old := _pick(before, key)) != value and keys.is_kept(key, old):
                keys.forget(key)
        write_atomically(paths.settings_file(), text)
        load(paths.home(), text)  # or the next hook would load pydantic to read it
    return settings


def preview(changes: Mapping[str, Any]) -> Settings:
    """The settings that `update` would leave, or its error. It changes nothing."""
    before = parse(disk.read_text()).model_dump(mode="json")
    return _validated(before, _without_stray_keys(before, changes))


def is_written(key: str) -> bool:
    """Whether the user has set it, and not left it to its default."""
    try:
        return document.has(disk.read_text(), key)
    except SettingsError:
        return False


def unknown(key: str) -> SettingsError:
    return SettingsError(f"{_unknown(key)}. `handrail config get` lists them all.")


def names(model: type[BaseModel] = Settings) -> list[str]:
    """Every dotted key that holds a value."""
    found = []
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            found += [f"{name}.{inner}" for inner in names(type(field.default))]
        else:
            found.append(name)
    return found


def _validated(values: dict[str, Any], changes: Mapping[str, Any]) -> Settings:
    merged = {section: dict(table) for section, table in values.items()}
    for key, value in changes.items():
        if key not in names():
            raise unknown(key)
        section, name = key.split(".")
        merged[section][name] = value
    try:
        return Settings.model_validate(merged)
    except ValidationError as error:
        mistake = _explain(error.errors()[0], mistakes.in_change)
        raise SettingsError(f"{mistake}. Nothing was changed.") from None


def _without_stray_keys(before: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A saved key never follows to another server."""
    dropped = {}
    for name, after in _validated(before, changes).model_dump(mode="json").items():
        old = _server(before[name]) if after.get("api_key") else ""
        if old and urlsplit(old)[:2] != urlsplit(_server(after))[:2]:
            dropped[f"{name}.api_key"] = ""
    return {**dropped, **changes}


def _server(section: Mapping[str, str]) -> str:
    listing = LISTINGS.get(section.get("model", "").partition("/")[0].lower())
    if listing and "provider" not in section:  # a reflection's is part of its model's name
        return section["base_url"] or listing.address
    return address(section.get("provider", ""), section.get("base_url", ""))


def _pick(values: Mapping[str, Any], key: str) -> Any:
    section, name = key.split(".")
    return values[section][name]


def _explain(problem: ErrorDetails, worded: Callable[[ErrorDetails], str]) -> str:
    if problem["type"] != "extra_forbidden":
        return worded(problem)
    *outer, name = (step for step in problem["loc"] if isinstance(step, str))
    if outer[1:]:
        return f"`{name}` is not part of an entry of {'.'.join(outer)}"
    return _unknown(".".join([*outer, name]))


def _unknown(key: str) -> str:
    if inner := [name for name in names() if name.startswith(f"{key}.")]:
        return f"{key} is a section; name one setting in it, such as {inner[0]}"
    known = [*names(), *Settings.model_fields]
    close = difflib.get_close_matches(key, known, n=1)
    return f"{key} is not a setting" + (f" (did you mean {close[0]}?)" if close else "")
