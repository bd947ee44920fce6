"""What must stay on this machine: excluded projects here, and what `scrub` looks for."""

import os
import posixpath
import unicodedata
from fnmatch import fnmatchcase

from handrail_core import settings
from handrail_core.privacy import exact


def is_excluded(folder: str | os.PathLike[str]) -> bool:
    """Whether text from this working folder is kept from every model.

    While the settings or a list of secrets has a mistake, everything is: it may be in a new entry.
    """
    if settings.mistake() or exact.current().problem:
        return True
    entries = settings.current().privacy.excluded_projects
    if not entries or not os.fspath(folder):
        return False
    places = _spellings(os.fspath(folder))
    return any(_covers(entry, place) for entry in entries for place in places)


def _covers(entry: str, place: str) -> bool:
    """An entry is a folder, or a folder's name wherever it is. Either may hold `*`."""
    entry = os.path.expanduser(entry)
    is_whole = os.path.isabs(entry) or entry[1:2] == ":"
    wanted = _spellings(entry) if is_whole else {_plain(entry), f"*/{_plain(entry)}"}
    return any(fnmatchcase(place, one.replace("[", "[[]") + "*") for one in wanted)


def _spellings(folder: str) -> set[str]:
    is_here = os.path.isabs(folder) and "\0" not in folder
    return {_plain(folder), _plain(os.path.realpath(folder) if is_here else folder)}


def _plain(folder: str) -> str:
    folder = unicodedata.normalize("NFC", folder)  # macOS may store an accent apart from its letter
    return posixpath.normpath(folder.replace("\\", "/")).rstrip("/").casefold() + "/"
