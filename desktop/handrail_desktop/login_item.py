"""Starting Handrail at login. Each `HANDRAIL_HOME` has an entry of its own."""

import os
import plistlib
import re
import subprocess
import sys
import zlib
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Protocol

from handrail_core import paths
from handrail_core.errors import HandrailError
from handrail_core.files import write_atomically

# A Windows entry cannot set a variable, so the command itself does.
_WITH_HOME = (
    "import os,sys;os.environ['HANDRAIL_HOME']=sys.argv.pop(1);import handrail_desktop.__main__"
)


def enabled() -> bool:
    """Whether the next login starts this copy of Handrail."""
    try:
        return _entry().starts(_command())
    except (OSError, ValueError):
        return False


def set_enabled(wanted: bool) -> None:
    entry = _entry()
    try:
        if wanted:
            entry.write(_command())
        else:
            with suppress(FileNotFoundError):
                entry.remove()
    except OSError as error:
        raise HandrailError(
            f"Cannot change {entry.place}: {error.strerror}. Check that you may write there."
        ) from error


def _command() -> list[str]:
    python = Path(sys.executable)
    if sys.platform == "win32":
        python = python.with_name("pythonw.exe")  # opens no console
    elif sys.prefix != sys.base_prefix:
        python = python.with_name("python")  # the same entry, whichever alias started us
    if os.environ.get("HANDRAIL_HOME"):
        return [str(python), "-P", "-c", _WITH_HOME, str(paths.home()), "--background"]
    return [str(python), "-P", "-m", "handrail_desktop", "--background"]


class _Entry(Protocol):
    @property
    def place(self) -> Path | str: ...

    def starts(self, command: list[str]) -> bool: ...

    def write(self, command: list[str]) -> None: ...

    def remove(self) -> None: ...


def _entry() -> _Entry:
    name = "handrail"
    if os.environ.get("HANDRAIL_HOME"):
        name += f"-{zlib.crc32(os.fsencode(paths.home())):08x}"
    if sys.platform == "win32":
        return _RunValue(name)
    return _LaunchAgent(name) if sys.platform == "darwin" else _Autostart(name)


class _File:
    place: Path

    def remove(self) -> None:
        self.place.unlink()

    def _save(self, content: bytes) -> None:
        self.place.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.place, content)


class _Autostart(_File):
    """Linux: a desktop entry."""

    def __init__(self, name: str) -> None:
        config = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
        self.place = Path(config, "autostart", f"{name}.desktop")

    def starts(self, command: list[str]) -> bool:
        lines = set(self.place.read_text("utf-8").splitlines())
        switched_off = lines & {"Hidden=true", "X-GNOME-Autostart-enabled=false"}
        return self._exec(command) in lines and not switched_off

    def write(self, command: list[str]) -> None:
        lines = [
            "[Desktop Entry]",
            "Type=Application",
            "Name=Handrail",
            "Comment=Guards, steers and reflects on your coding agents",
            f"Icon={self._escape(str(files('handrail_assets') / 'icons' / 'handrail.png'))}",
            self._exec(command),
            "Terminal=false",
        ]
        self._save("".join(f"{line}\n" for line in lines).encode())

    def _exec(self, command: list[str]) -> str:
        # The format unescapes three times: the whole value, each quoted word, then field codes.
        words = (re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%") for word in command)
        return "Exec=" + self._escape(" ".join(f'"{word}"' for word in words))

    @staticmethod
    def _escape(value: str) -> str:
        return value.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")


class _LaunchAgent(_File):
    """macOS: a launchd job."""

    def __init__(self, name: str) -> None:
        self._label = f"app.{name}"
        self.place = Path.home() / "Library" / "LaunchAgents" / f"{self._label}.plist"

    def starts(self, command: list[str]) -> bool:
        return self.place.read_bytes() == self._job(command)

    def write(self, command: list[str]) -> None:
        self._save(self._job(command))

    def _job(self, command: list[str]) -> bytes:
        job = {
            "Label": self._label,
            "ProgramArguments": command,
            "RunAtLoad": True,
            "LimitLoadToSessionType": "Aqua",
            "ProcessType": "Interactive",  # or launchd throttles the process that answers hooks
        }
        return plistlib.dumps(job)


if sys.platform == "win32":
    import winreg

    class _RunValue:
        """Windows: a value under the user's Run key."""

        _KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
        _LONGEST = 260

        def __init__(self, name: str) -> None:
            self._name = name
            self.place = rf"HKEY_CURRENT_USER\{self._KEY}"

        def starts(self, command: list[str]) -> bool:
            with winreg.OpenKey(winreg.HKEY_CURRENT_USER, self._KEY) as key:
                line: str = winreg.QueryValueEx(key, self._name)[0]
            return line == subprocess.list2cmdline(command)

        def write(self, command: list[str]) -> None:
            line = subprocess.list2cmdline(command)
            if len(line) > self._LONGEST:
                raise HandrailError(
                    f"Windows starts no command longer than {self._LONGEST} characters at login."
                    " Move Handrail or HANDRAIL_HOME to a shorter path."
                )
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, self._KEY) as key:
                winreg.SetValueEx(key, self._name, 0, winreg.REG_SZ, line)

        def remove(self) -> None:
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, self._KEY) as key:
                winreg.DeleteValue(key, self._name)
