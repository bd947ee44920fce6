"""Starting Handrail at login. Each `HANDRAIL_HOME` has an entry of its own."""

import os
import plistlib
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from handrail_core.base.errors import HandrailError
from handrail_core.base.files import write_atomically
from handrail_desktop import entry_formats, starting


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
    return starting.command("--background")


class _Entry(Protocol):
    @property
    def place(self) -> Path | str: ...

    def starts(self, command: list[str]) -> bool: ...

    def write(self, command: list[str]) -> None: ...

    def remove(self) -> None: ...


def _entry() -> _Entry:
    name = starting.entry_name()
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
        return entry_formats.exec_line(command) in lines and not switched_off

    def write(self, command: list[str]) -> None:
        self._save(entry_formats.desktop_entry(command))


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
        # Windows' own "Startup apps" switch. An odd first byte means off.
        _SWITCHES = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"
        _LONGEST = 260

        def __init__(self, name: str) -> None:
            self._name = name
            self.place = rf"HKEY_CURRENT_USER\{self._KEY}"

        def starts(self, command: list[str]) -> bool:
            with suppress(FileNotFoundError):
                if int.from_bytes(self._read(self._SWITCHES)[:1]) % 2:
                    return False
            return bool(self._read(self._KEY) == subprocess.list2cmdline(command))

        def write(self, command: list[str]) -> None:
            line = subprocess.list2cmdline(command)
            if len(line) > self._LONGEST:
                raise HandrailError(
                    f"Windows starts no command longer than {self._LONGEST} characters at login."
                    " Move Handrail or HANDRAIL_HOME to a shorter path."
                )
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, self._KEY) as key:
                winreg.SetValueEx(key, self._name, 0, winreg.REG_SZ, line)
            self._delete(self._SWITCHES)

        def remove(self) -> None:
            self._delete(self._KEY)
            self._delete(self._SWITCHES)

        def _read(self, path: str) -> Any:
            with winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
                return winreg.QueryValueEx(key, self._name)[0]

        def _delete(self, path: str) -> None:
            with (
                suppress(FileNotFoundError),
                winreg.OpenKey(winreg.HKEY_CURRENT_USER, path, 0, winreg.KEY_SET_VALUE) as key,
            ):
                winreg.DeleteValue(key, self._name)
