"""Which paths the entries of `privacy.excluded_projects` stand for."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable
from fnmatch import translate
from functools import lru_cache

from handrail_core.base.paths import expand_home
from handrail_core.privacy import repositories
from handrail_core.privacy.scrub import PLACEHOLDER, scrub_folder


class Excluded:
    """An entry is a folder, or a folder's name wherever it is. Either may hold `*`.

    A repository's worktrees go with it. It remembers where links lead, so make a new one for
    each job.
    """

    def __init__(self, entries: Iterable[str]) -> None:
        self._real = lru_cache(None)(_real)
        self._repositories = repositories.Map()
        meant = [meaning(entry) for entry in entries]
        self._has_star = any("*" in entry for entry in meant)
        wanted = {one for entry in meant for one in _spellings(entry)}
        patterns = (translate(f"{one.replace('[', '[[]')}*") for one in wanted)
        self._match = re.compile("|".join(patterns) or "(?!)").match

    def covers(self, path: str) -> bool:
        """`path` may be as the archive has it, with a name scrubbed. `*` could stand for that."""
        if self._match(_plain(path)) or (self._has_star and PLACEHOLDER in path):
            return True
        folder, name = os.path.split(path)
        is_link = _is_here(path) and os.path.islink(path)
        real = _real(path) if is_link else os.path.join(self._real(folder), name)
        spellings = {path, real}
        others = {one for spelling in spellings for one in self._repositories.ever_in(spelling)}
        return any(self._match(_plain(one)) for one in (others | spellings) - {path})


def meaning(entry: str) -> str:
    """Without the spaces and quotes of a paste, and with the home folder spelled out."""
    return os.path.expanduser(expand_home(entry.strip().strip("\"'"))) or entry


def _spellings(entry: str) -> set[str]:
    is_whole = os.path.isabs(entry) or entry[1:2] == ":"
    forms = (entry, _real(entry)) if is_whole else (entry, f"*/{_plain(entry)}")
    return {_plain(one) for form in forms for one in (form, scrub_folder(form))}


def _real(path: str) -> str:
    return os.path.realpath(path) if _is_here(path) else path


def _is_here(path: str) -> bool:
    """A word that begins with two slashes would have Windows look for a server."""
    return os.path.isabs(path) and "\0" not in path and not path.startswith("//")


def _plain(folder: str) -> str:
    folder = unicodedata.normalize("NFC", folder)  # macOS may store an accent apart from its letter
    return posixpath.normpath(folder.replace("\\", "/")).rstrip("/").casefold() + "/"
