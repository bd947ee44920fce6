"""The settings file's text, and the copy of its last good reading that is kept beside it."""

import contextlib
import json
from typing import Any, NamedTuple

from handrail_core.base import paths
from handrail_core.base.errors import SettingsError
from handrail_core.base.files import write_atomically

LARGEST_FILE = 1 << 20


class Reading(NamedTuple):
    text: str
    values: dict[str, Any]  # every setting, as validated; none where there has been no file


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


def kept() -> Reading:
    try:
        content = json.loads((paths.home() / "cache" / "settings.json").read_bytes())
        return Reading(content["text"], content["values"])
    except (OSError, ValueError, LookupError, TypeError):
        return Reading("", {})


def keep(reading: Reading) -> None:
    before = kept()
    if reading != before and (reading.text or before.text):
        with contextlib.suppress(OSError):  # a full or read-only disk only costs time
            write_atomically(paths.folder("cache") / "settings.json", json.dumps(reading._asdict()))
