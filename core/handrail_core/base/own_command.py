"""What this user types to run Handrail. A checkout or a bundle puts no `handrail` on the PATH.

Messages are written, and stored, with `handrail …` in backticks. Whatever shows one respells it.
"""

import os
import re
import sys
from pathlib import Path

USERS_PATH = "HANDRAIL_USERS_PATH"
"""The variable that keeps the PATH as the user had it, once the app has added to its own."""

_NAMED = r"(?<=`)handrail(?=[ `])"


def respelled(message: str) -> str:
    return re.sub(_NAMED, lambda _: spelling(), message) if "`handrail" in message else message


def spelling() -> str:
    if is_on_path():
        return "handrail"
    if (own := program()) is None:
        return f"{_quoted(Path(sys.executable))} -m handrail_desktop"
    return _quoted(link() if is_ours(link()) else own)


def program() -> Path | None:
    """This copy's own command: in its environment, in its bundle, or from `pip install --user`."""
    import sysconfig

    python = Path(sys.executable)  # a hook starts without `site`, so sys.prefix would mislead
    folders = (
        python.parent,
        python.parent / "Scripts",
        *(up.with_name("bin") for up in list(python.parents)[:2] if up.name == "python"),
        Path(sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))),
    )
    name = "handrail.exe" if os.name == "nt" else "handrail"
    return next((folder / name for folder in folders if (folder / name).is_file()), None)


def link() -> Path:
    """Where `handrail link` puts the command. Windows has that folder on each user's PATH."""
    if os.name == "nt":
        return Path(os.environ["LOCALAPPDATA"], "Microsoft", "WindowsApps", "handrail.cmd")
    return Path.home() / ".local" / "bin" / "handrail"


def users_path() -> str:
    return os.environ.get(USERS_PATH) or os.environ.get("PATH", "")


def found() -> Path | None:
    """What the word `handrail` runs, which may be another copy."""
    from shutil import which  # a hook that has nothing to say never gets here

    return Path(path) if (path := which("handrail", path=users_path())) else None


def is_on_path() -> bool:
    return (first := found()) is not None and is_ours(first)


def is_ours(command: Path) -> bool:
    if not (os.path.exists(command) and (own := program())):
        return False
    return os.name == "nt" or command.samefile(own)  # installers copy it there, and link elsewhere


def _quoted(path: Path) -> str:
    import shlex

    if os.name == "nt":  # as Git Bash, cmd and PowerShell all read it
        return f'"{path.as_posix()}"' if " " in str(path) else path.as_posix()
    if path.is_relative_to(Path.home()):
        return f"~/{shlex.quote(str(path.relative_to(Path.home())))}"
    return shlex.quote(str(path))
