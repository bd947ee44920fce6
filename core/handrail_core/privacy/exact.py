"""Every exact secret that is known now: the list, Handrail's keys and agents' secrets files."""

import json
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_core.base.files import write_atomically
from handrail_core.privacy import secrets_files
from handrail_core.settings import disk, known_secrets

_FRESH_SECONDS = 1
# A user's pattern runs on overlapping windows, so that a careless one cannot take quadratic time.
_WINDOW, _STEP = 1500, 1000

_Stamp = tuple[tuple[str, int], ...]  # each file's path and date


class Exact(NamedTuple):
    fingerprints: tuple[known_secrets.Fingerprint, ...] = ()
    values: tuple[str, ...] = ()
    patterns: tuple[re.Pattern[str], ...] = ()
    problem: str = ""  # a list could not be read, so no text may be sent

    def places(self, text: str) -> Iterator[tuple[int, int]]:
        for fingerprint in self.fingerprints:
            yield from ((at, at + fingerprint.length) for at in fingerprint.places(text))
        for value in self.values:
            yield from places_of(value, text)
        for pattern in self.patterns:
            for start in range(0, len(text), _STEP):
                found = pattern.finditer(text, start, start + _WINDOW)
                yield from (match.span() for match in found if match[0])


_kept = (0.0, 0, Exact())


def places_of(value: str, text: str) -> Iterator[tuple[int, int]]:
    at = text.find(value)
    while at >= 0:
        yield at, at + len(value)
        at = text.find(value, at + len(value))


def current() -> Exact:
    until, revision, exact = _kept
    return exact if time.monotonic() < until and revision == known_secrets.revision else refresh()


def refresh() -> Exact:
    global _kept
    revision = known_secrets.revision
    files = {*map(str, secrets_files.files(Path.home(), os.environ)), *_noted()}
    stamp = tuple((path, date) for path in sorted(files) if (date := _date(path)))
    exact = _load(stamp, _date(str(known_secrets.file())), tuple(_keys_in_variables()))
    _kept = (time.monotonic() + _FRESH_SECONDS, revision, exact)
    return exact


def look_in(projects: Iterable[str]) -> None:
    """Note the secrets files of these folders, for this process and every other."""
    files = (Path(project, secrets_files.IN_PROJECT) for project in projects)
    found = {str(path) for path in files if path.is_absolute() and _date(str(path))}
    if found and not found <= (noted := _noted()):
        rows = [(secrets_files.OWNER, path) for path in sorted(found | noted)]
        write_atomically(paths.folder() / _notes().name, json.dumps(rows))
        refresh()


def _notes() -> Path:
    return paths.home() / "secrets-files.json"


def _noted() -> set[str]:
    with suppress(OSError, ValueError, TypeError):  # the next import finds them again
        return {path for _, path in json.loads(_notes().read_bytes())}
    return set()


def _date(path: str) -> int:
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status.st_mtime_ns + status.st_size
    return 0


def _keys_in_variables() -> Iterator[str]:
    with suppress(HandrailError):
        for name in re.findall(r"\{env:(\w+)\}", disk.read_text()):
            if len(key := os.environ.get(name, "").strip()) >= known_secrets.SHORTEST:
                yield key


@lru_cache(1)
def _load(stamp: _Stamp, list_date: int, keys: tuple[str, ...]) -> Exact:
    fingerprints: list[known_secrets.Fingerprint] = []
    listed: list[str | re.Pattern[str]] = list(keys)
    problem = ""
    try:
        if list_date:
            fingerprints = [one for prints in known_secrets.stored().values() for one in prints]
    except HandrailError as error:
        problem = str(error)
    for path, _ in stamp:
        try:
            for secret in secrets_files.read(Path(path)):
                listed.append(secret)  # one by one, so that a mistake loses none before it
        except HandrailError as error:
            problem = str(error)
    values = {
        form for one in listed if isinstance(one, str) for form in known_secrets.spellings(one)
    }
    patterns = tuple(one for one in listed if not isinstance(one, str))
    return Exact(tuple(fingerprints), tuple(sorted(values)), patterns, problem)
