"""How the desktop starts this copy of Handrail, from its launcher or at login."""

import os
import subprocess
import sys
import zlib
from importlib.resources import files
from pathlib import Path

from handrail_core.base import own_command, paths

# A Windows entry cannot set a variable, so the command itself does.
_WITH_HOME = (
    "import os,sys;os.environ['HANDRAIL_HOME']=sys.argv.pop(1);import handrail_desktop.__main__"
)
_MAC_PROGRAM_FOLDERS = ("~/.local/bin", "/opt/homebrew/bin", "/usr/local/bin", "~/.bun/bin")


def command(*arguments: str) -> list[str]:
    python = Path(sys.executable)
    if sys.platform == "win32":
        python = python.with_name("pythonw.exe")  # opens no console
    elif sys.prefix != sys.base_prefix:
        python = python.with_name("python")  # the same entry, whichever alias started us
    if _home_is_moved():
        return [str(python), "-P", "-c", _WITH_HOME, str(paths.home()), *arguments]
    return [str(python), "-P", "-m", "handrail_desktop", *arguments]


def entry_name() -> str:
    """Each `HANDRAIL_HOME` has entries of its own."""
    if _home_is_moved():
        return f"handrail-{zlib.crc32(os.fsencode(paths.home())):08x}"
    return "handrail"


def title() -> str:
    if _home_is_moved():
        return f"Handrail ({paths.home().name} {entry_name()[-4:]})"
    return "Handrail"


def icon(extension: str) -> Path:
    return Path(str(files("handrail_assets")), "icons", f"handrail.{extension}")


def detach(*arguments: str) -> None:
    """Start `handrail ARGUMENTS` apart from this process and its terminal.

    On Windows it gets a console with no window, which all that it starts then shares. Under a
    process with no console at all, such as pythonw, each console program would open a window.
    """
    python = sys.executable.replace("pythonw.exe", "python.exe")
    subprocess.Popen(
        [python, "-P", "-m", "handrail_desktop", *arguments],
        cwd=paths.folder(),  # so that it holds no project folder or drive in use
        env=os.environ | {"HANDRAIL_HOME": str(paths.home())},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def widen_path() -> None:
    """macOS gives an app that no shell started a PATH without the places where agents install."""
    if sys.platform == "darwin":
        folders = os.get_exec_path()
        os.environ.setdefault(own_command.USERS_PATH, os.pathsep.join(folders))
        usual = [os.path.expanduser(folder) for folder in _MAC_PROGRAM_FOLDERS]
        os.environ["PATH"] = os.pathsep.join(folders + [x for x in usual if x not in folders])


def _home_is_moved() -> bool:
    return paths.home() != paths.default_home()
