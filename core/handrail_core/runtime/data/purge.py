"""Deleting all of Handrail's own files and keys. Its folder may hold other things, which stay."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_core.base.wording import few
from handrail_core.settings import file, keys, known_secrets
from handrail_core.store import files, legacy


def purge() -> list[str]:
    """Call it with the app stopped. Returns a sentence about each thing that stays."""
    home = paths.home()
    legacy.move_to_spool()
    notes = [f"The classifier's debug log {path} stays." for path in files.debug_logs()]
    for one in (home / "demo", home):
        notes += _forget_keys(one)
        _empty(one)
    if home.is_dir() and (others := sorted(path.name for path in home.iterdir())):
        notes.append(f"{home} stays, since it holds what is not Handrail's: {few(others, 5)}.")
    return list(dict.fromkeys(notes))


def _forget_keys(home: Path) -> Iterator[str]:
    for setting in file.names() if home.is_dir() else ():
        if setting.endswith(".api_key") and not keys.forget(setting, home):
            yield "The keyring is locked. Unlock it, and delete any entry named Handrail."


def own_files(home: Path) -> list[Path]:
    names = "|".join(one.name for one in agents.having("connect"))
    settings = "|".join(map(re.escape, file.names()))
    found = (path for kept in files.KEPT for path in files.matching(home, kept, names, settings))
    return [path for path in found if not _is_namesake(path)]


def _empty(home: Path) -> None:
    for path in own_files(home):
        path.unlink(missing_ok=True)
    folders = {folder for kept in files.KEPT for folder in files.folders(home, kept)}
    for folder in sorted(folders - {Path.home()}, reverse=True):  # the innermost first
        with suppress(OSError):  # it holds something else
            folder.rmdir()


def _is_namesake(path: Path) -> bool:
    """Another program's file, under one of the common names that Handrail also uses."""
    if path.name == "secrets.json":
        try:
            known_secrets.stored(path)
        except HandrailError:
            return True
    if path.name == "settings.toml":
        with suppress(OSError, ValueError):
            sections = {name.lower() for name in tomllib.loads(path.read_text("utf-8-sig"))}
            return bool(sections) and sections.isdisjoint(n.split(".")[0] for n in file.names())
    return False
