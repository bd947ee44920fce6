"""The settings in force.

Loading pydantic takes longer than a whole hook or report may, so each validated reading of the
file is kept beside it as JSON, and is used for as long as the file and the model are unchanged.
`defaults.json` is the reading of no file at all, and is generated from the model.
"""

import contextlib
import json
import os
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

from handrail_core.base import paths
from handrail_core.base.errors import SettingsError
from handrail_core.base.files import write_atomically

if TYPE_CHECKING:
    from handrail_core.settings.model import Settings

LARGEST_FILE = 1 << 20


def current() -> "Settings":
    """A read-only view of the settings. Raises `SettingsError` if the file has a mistake."""
    return _reading(paths.home(), read_text())


@lru_cache(1)
def _reading(home: Path, text: str) -> "Settings":
    kept = _kept()
    if kept and kept.text == text:
        return cast("Settings", kept.values)
    if not kept and not text:
        return _defaults()
    from handrail_core.settings.file import parse

    settings = parse(text)
    reading = {"model": _model_stamp(), "text": text, "values": settings.model_dump(mode="json")}
    with contextlib.suppress(OSError):  # a full or read-only disk only costs time
        write_atomically(paths.folder("cache") / "settings.json", json.dumps(reading))
    return settings


def last_good() -> "Settings":
    """Like `current`, for work that must go on: a mistake leaves the previous settings in force."""
    try:
        return current()
    except SettingsError:
        kept = _kept()
        return cast("Settings", kept.values) if kept else _defaults()


def get(key: str) -> Any:
    """The value of a dotted key, or a whole section, as plain data; everything for an empty key."""
    value = plain(current())
    for name in filter(None, key.lower().split(".")):
        if not isinstance(value, dict) or name not in value:
            from handrail_core.settings.file import unknown

            raise unknown(key)
        value = value[name]
    return value


def plain(settings: "Settings") -> Any:
    return json.loads(json.dumps(settings, default=vars))


def mistake() -> str:
    """What is wrong with the file; empty if nothing is."""
    try:
        current()
    except SettingsError as error:
        return str(error)
    return ""


def read_text() -> str:
    path = paths.settings_file()
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise SettingsError(f"{path} is over 1 MB. Shorten it, or move it away.")
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}. Check the file.") from error


def _kept() -> SimpleNamespace | None:
    try:
        kept: SimpleNamespace = _loaded(paths.home() / "cache" / "settings.json")
    except (OSError, ValueError):
        return None
    return kept if getattr(kept, "model", None) == _model_stamp() else None


def _defaults() -> "Settings":
    return cast("Settings", _loaded(Path(__file__).with_name("defaults.json")))


def _loaded(path: Path) -> Any:
    return json.loads(path.read_bytes(), object_hook=lambda row: SimpleNamespace(**row))


def _model_stamp() -> int:
    return os.stat(Path(__file__).with_name("model.py")).st_mtime_ns
