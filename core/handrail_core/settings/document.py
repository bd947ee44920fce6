"""The settings as TOML text: parsed, edited in place, and searched for the line of a mistake."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Comment, Table, Whitespace

from handrail_core.base import paths
from handrail_core.base.errors import SettingsError
from handrail_core.settings import slips

_MARK = "handrail-line-mark"


def values(text: str) -> dict[str, Any]:
    return _document(text).unwrap()


def has(text: str, key: str) -> bool:
    document, (section, name) = _document(text), key.split(".")
    table = document.get(_spelling(document, section))
    return isinstance(table, Mapping) and _spelling(table, name) in table


def edited(text: str, changes: Mapping[str, Any]) -> str:
    """With these dotted keys set. Comments, the case of keys and line ends stay as they are."""
    document = _document(text)
    try:
        for key, value in changes.items():
            _set(document, key, value)
        tomllib.loads(written := tomlkit.dumps(document))
    except (TOMLKitError, tomllib.TOMLDecodeError) as error:
        raise SettingsError(
            f"{paths.settings_file()} has a section that is spread over the file, so nothing was "
            "changed. Move its parts together, and try again."
        ) from error
    return written.replace("\r\n", "\n").replace("\n", "\r\n" if "\r\n" in text else "\n")


def _set(document: tomlkit.TOMLDocument, key: str, value: Any) -> None:
    section, name = key.split(".")
    table = document.setdefault(_spelling(document, section), tomlkit.table())
    name = _spelling(table, name)
    if isinstance(table, Table) and isinstance(table.get(name), AoT):
        _replace_rows(table, name, value)
    else:
        table[name] = value


def _replace_rows(table: Any, name: str, values: list[dict[str, Any]]) -> None:
    """Rows that stay keep their comments. Those after the last row are about what follows."""

    def gist(row: Mapping[str, Any]) -> dict[str, Any]:
        return {key.lower(): value for key, value in row.items() if value != ""}

    old, rows = list(table[name]), tomlkit.aot()
    ending = _cut_ending(old[-1], Comment, Whitespace)
    for value in values:
        same = next((row for row in old if gist(row) == gist(value)), None)
        old = [row for row in old if row is not same]
        rows.append(value if same is None else same)
    table[name] = rows or []
    last = rows[-1] if rows else table
    if rows:
        _cut_ending(last, Whitespace)
    for item in ending:
        last.add(item)


def _cut_ending(row: Table, *kinds: type) -> list[Any]:
    body, ending = row.value.body, list[Any]()
    while body and isinstance(body[-1][1], kinds):
        ending.insert(0, body.pop()[1])
    return ending


def line_of(text: str, location: Sequence[str | int]) -> int:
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


def _spelling(table: Mapping[str, Any], name: str) -> str:
    return next((key for key in table if key.lower() == name), name)


def _has_header(item: Any) -> bool:
    return isinstance(item, Table) and not item.is_super_table()
