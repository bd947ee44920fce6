"""Where Handrail keeps its own files."""

import os
import re
from pathlib import Path

_HOME = r"(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%|\$env:USERPROFILE)(?=[/\\]|$)"


def home() -> Path:
    """The one folder that holds all of them. `HANDRAIL_HOME` moves it."""
    if chosen := os.environ.get("HANDRAIL_HOME"):
        return Path(chosen).expanduser().absolute()
    return default_home()


def default_home() -> Path:
    from platformdirs import user_data_path  # a hook is always told the folder, and skips this

    return user_data_path("handrail", appauthor=False)


def folder(*parts: str) -> Path:
    """A folder inside the home, made owner-only on first use."""
    path = home()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    for part in parts:
        path /= part
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def settings_file() -> Path:
    return home() / "settings.toml"


def database_file() -> Path:
    return home() / "handrail.sqlite"


def forgotten_file() -> Path:
    return home() / "forgotten.json"


def expand_home(path: str) -> str:
    home = re.match(_HOME, path)
    return os.path.expanduser("~") + path[home.end() :] if home else path


def shorten(path: str | Path) -> str:
    """Spell a path for people, with the user's home folder as `~`."""
    try:
        return str("~" / Path(path).relative_to(Path.home()))
    except ValueError:
        return str(path)
