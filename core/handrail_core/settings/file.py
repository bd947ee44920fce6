"""Reading and changing the TOML file, keeping whatever people wrote in it."""

import difflib
import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

import tomlkit
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Table

from handrail_core import paths
from handrail_core.classifier.providers import address
from handrail_core.errors import SettingsError
from handrail_core.files import write_atomically
from handrail_core.locks import lock
from handrail_core.reflection.providers import LISTINGS
from handrail_core.settings import keys, read_text, slips
from handrail_core.settings.model import Settings

_MARK = "handrail-line-mark"


def parse(text: str) -> Settings:
    try:
        return Settings.model_validate(_document(text).unwrap())
    except ValidationError as error:
        problem = error.errors()[0]
        place = f"{paths.settings_file()}, line {_line_of(text, problem['loc'])}"
        raise SettingsError(f"{place}: {_explain(problem)}. Correct that line.") from None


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
        text = read_text()
        before = parse(text).model_dump(mode="json")
        changes = _without_stray_keys(before, changes)
        settings = _validated(before, changes)
        document = _document(text)
        written = settings.model_dump(mode="json", exclude_none=True)
        for key in changes:
            _put(document, key, _pick(written, key))
        for key, value in changes.items():
            if key in new_keys:
                keys.store(key, new_keys[key])
            elif _pick(before, key) == keys.STORED != value:
                keys.forget(key)
        edited = tomlkit.dumps(document).replace("\r\n", "\n")
        newline = "\r\n" if "\r\n" in text else "\n"
        write_atomically(paths.settings_file(), edited.replace("\n", newline))
    return settings


def preview(changes: Mapping[str, Any]) -> Settings:
    """The settings that `update` would leave, or its error. It changes nothing."""
    before = parse(read_text()).model_dump(mode="json")
    return _validated(before, _without_stray_keys(before, changes))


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
        raise SettingsError(f"{_explain(error.errors()[0])}. Nothing was changed.") from None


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


def _document(text: str) -> tomlkit.TOMLDocument:
    text = slips.mended(text)
    try:
        return tomlkit.parse(text)
    except (TOMLKitError, RecursionError) as error:
        raise SettingsError(_syntax_mistake(text, error)) from None


def _syntax_mistake(text: str, error: Exception) -> str:
    lines = text.split("\n")
    number, cause = len(lines), str(error)
    try:
        tomllib.loads(text)  # unlike tomlkit, it gives the line of a repeated key
    except (tomllib.TOMLDecodeError, RecursionError) as exact:
        cause, _, place = str(exact).partition(" (at ")
        number = int(found[1]) if (found := re.match(r"line (\d+)", place)) else number
    key = lines[number - 1].partition("=")[0].strip()[:60]  # never the value: it may be a secret
    return f"{paths.settings_file()}, line {number}, at `{key}`: {cause}. Correct that line."


def _pick(values: Mapping[str, Any], key: str) -> Any:
    section, name = key.split(".")
    return values[section][name]


def _put(document: tomlkit.TOMLDocument, key: str, value: Any) -> None:
    section, name = key.split(".")
    table = document.setdefault(_spelling(document, section), tomlkit.table())
    table[_spelling(table, name)] = value


def _spelling(table: Mapping[str, Any], name: str) -> str:
    return next((key for key in table if key.lower() == name), name)


def _line_of(text: str, location: Sequence[str | int]) -> int:
    """tomlkit keeps no positions, so mark the item and see where the mark is printed."""
    document = _document(text)
    parent: Any = None
    item: Any = document
    key: str | int = ""
    for step in location:
        if isinstance(step, str) and isinstance(item, Mapping):
            step = _spelling(item, step)
            if step not in item:
                break
        elif not (isinstance(step, int) and isinstance(item, list)):
            break
        parent, key, item = item, step, item[step]
    item = item[0] if isinstance(item, AoT) else item
    while isinstance(item, Mapping) and item and not _has_header(item):
        key = next(iter(item))
        parent, item = item, item[key]
    if _has_header(item):
        item.comment(_MARK)
    elif parent is not None:
        parent[key] = _MARK
    before, found, _ = tomlkit.dumps(document).partition(_MARK)
    return before.count("\n") + 1 if found else 1


def _has_header(item: Any) -> bool:
    return isinstance(item, Table) and not item.is_super_table()


def _explain(problem: ErrorDetails) -> str:
    key = ".".join(map(str, problem["loc"])) or "the file"
    if problem["type"] == "extra_forbidden":
        return _unknown(key)
    if problem["type"] == "value_error":
        return f"{key} {problem['ctx']['error']}"
    return f"{key}: {problem['msg'][0].lower()}{problem['msg'][1:]}"


def _unknown(key: str) -> str:
    known = [*names(), *Settings.model_fields]
    close = difflib.get_close_matches(key, known, n=1)
    return f"{key} is not a setting" + (f" (did you mean {close[0]}?)" if close else "")
