"""The settings in force. pydantic loads when they are first read; `quick` does without it."""

from typing import TYPE_CHECKING, Any

from handrail_core.base import paths
from handrail_core.base.errors import SettingsError
from handrail_core.settings import disk

if TYPE_CHECKING:
    from handrail_core.settings.model import Settings


def current() -> "Settings":
    """Raises `SettingsError` if the file has a mistake."""
    from handrail_core.settings import file

    return file.load(paths.home(), disk.read_text())


def last_good() -> "Settings":
    """Like `current`, for work that must go on: a mistake leaves the previous settings in force."""
    from handrail_core.settings import file

    try:
        return current()
    except SettingsError:
        return file.kept()


def get(key: str) -> Any:
    """The value of a dotted key, or a whole section, as plain data; everything for an empty key."""
    from handrail_core.settings import file

    value = current().model_dump(mode="json")
    for name in filter(None, key.lower().split(".")):
        if not isinstance(value, dict) or name not in value:
            raise file.unknown(key)
        value = value[name]
    return value


def mistake() -> str:
    """What is wrong with the file; empty if nothing is."""
    try:
        current()
    except SettingsError as error:
        return str(error)
    return ""
