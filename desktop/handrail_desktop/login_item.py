"""Starting Handrail at login. Each `HANDRAIL_HOME` has an entry of its own."""

import os
import plistlib
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from handrail_core.base.errors import HandrailError
from handrail_desktop import entry_formats, starting

_RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
# Windows' own "Startup apps" switch. An odd first byte means off.
_SWITCHES = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"
_LONGEST_RUN_VALUE = 260


def enabled() -> bool:
    """Whether the next login starts this copy of Handrail."""
    try:
        if sys.platform == "win32":
            return _has_run_value()
        if sys.platform == "darwin":
            return _file().read_bytes() == _launchd_job()
        lines = set(_file().read_text("utf-8").splitlines())
    except (OSError, ValueError):
        return False
    switched_off = lines & {"Hidden=true", "X-GNOME-Autostart-enabled=false"}
    return entry_formats.exec_line(_command()) in lines and not switched_off


def set_enabled(wanted: bool) -> None:
    place = rf"HKEY_CURRENT_USER\{_RUN}" if sys.platform == "win32" else _file()
    with entry_formats.changing(place):
        if sys.platform == "win32":
            _set_run_value(wanted)
        elif not wanted:
            _file().unlink(missing_ok=True)
        elif sys.platform == "darwin":
            entry_formats.save(_file(), _launchd_job())
        else:
            entry_formats.save(_file(), entry_formats.desktop_entry(_command()))


def _command() -> list[str]:
    return starting.command("--background")


def _file() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "LaunchAgents" / f"app.{starting.entry_name()}.plist"
    config = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return Path(config, "autostart", f"{starting.entry_name()}.desktop")


def _launchd_job() -> bytes:
    job = {
        "Label": _file().stem,
        "ProgramArguments": _command(),
        "RunAtLoad": True,
        "LimitLoadToSessionType": "Aqua",
        "ProcessType": "Interactive",  # or launchd throttles the process that answers hooks
    }
    return plistlib.dumps(job)


if sys.platform == "win32":
    import winreg

    def _has_run_value() -> bool:
        with suppress(FileNotFoundError):
            if int.from_bytes(_read(_SWITCHES)[:1]) % 2:
                return False
        return bool(_read(_RUN) == subprocess.list2cmdline(_command()))

    def _set_run_value(wanted: bool) -> None:
        line = subprocess.list2cmdline(_command())
        if not wanted:
            _delete(_RUN)
        elif len(line) > _LONGEST_RUN_VALUE:
            raise HandrailError(
                f"Windows starts no command longer than {_LONGEST_RUN_VALUE} characters at login."
                " Move Handrail or HANDRAIL_HOME to a shorter path."
            )
        else:
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN) as key:
                winreg.SetValueEx(key, starting.entry_name(), 0, winreg.REG_SZ, line)
        _delete(_SWITCHES)

    def _read(path: str) -> Any:
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
            return winreg.QueryValueEx(key, starting.entry_name())[0]

    def _delete(path: str) -> None:
        with (
            suppress(FileNotFoundError),
            winreg.OpenKey(winreg.HKEY_CURRENT_USER, path, 0, winreg.KEY_SET_VALUE) as key,
        ):
            winreg.DeleteValue(key, starting.entry_name())
