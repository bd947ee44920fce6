"""Handrail's entry among the user's applications: a desktop file, a `.app` or a Start menu link."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from handrail_desktop import entry_formats, starting


def place() -> Path:
    if sys.platform == "win32":
        menu = Path(os.environ["APPDATA"], "Microsoft", "Windows", "Start Menu", "Programs")
        return menu / f"{starting.title()}.lnk"
    if sys.platform == "darwin":
        return Path.home() / "Applications" / f"{starting.title()}.app"
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    return Path(data, "applications", f"{starting.entry_name()}.desktop")


def install() -> None:
    """Make the entry start this copy of Handrail. One that already does is left as it is."""
    entry = place()
    with entry_formats.changing(entry):
        if sys.platform == "win32":
            _install_shortcut(entry)
        elif sys.platform == "darwin":
            _install_application(entry)
        else:
            _install_desktop_entry(entry)


def remove() -> bool:
    """False if there was no entry."""
    entry = place()
    with entry_formats.changing(entry):
        if entry.is_file():
            entry.unlink()
        elif entry.is_dir() and not _is_bundle(entry):
            shutil.rmtree(entry)
        else:
            return False
    return True


def _install_desktop_entry(entry: Path) -> None:
    command = starting.command()
    # A menu editor may have changed the other lines.
    if not entry.exists() or entry_formats.exec_line(command).encode() not in entry.read_bytes():
        entry_formats.save(entry, entry_formats.desktop_entry(command))


def _install_application(entry: Path) -> None:
    if _is_bundle(entry) or any(map(_is_bundle, Path(sys.executable).parents)):
        return
    # `open` ends at once. Were this the app itself, macOS would ignore a second click on it.
    line = f"exec {shlex.join(starting.command('open'))}"
    identifier = f"app.{starting.entry_name()}.launcher"
    for name, content in entry_formats.application(starting.title(), identifier, line).items():
        if not (entry / name).exists() or (entry / name).read_bytes() != content:
            entry_formats.save(entry / name, content)


def _is_bundle(folder: Path) -> bool:
    """The standalone Handrail.app is its own entry, and may stand where ours would."""
    return (folder / "Contents" / "Resources" / "python").exists()


if sys.platform == "win32":

    def _install_shortcut(entry: Path) -> None:
        import pythoncom
        from win32com.shell import shell

        program, *rest = starting.command()
        arguments = subprocess.list2cmdline(rest)
        entry.parent.mkdir(parents=True, exist_ok=True)
        try:
            pythoncom.CoInitialize()
            link = pythoncom.CoCreateInstance(
                shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
            )
            file = link.QueryInterface(pythoncom.IID_IPersistFile)
            if entry.exists():
                file.Load(str(entry))
                if (link.GetPath(0)[0], link.GetArguments()) == (program, arguments):
                    return
            link.SetPath(program)
            link.SetArguments(arguments)
            link.SetDescription(entry_formats.SUMMARY)
            link.SetIconLocation(str(starting.icon("ico")), 0)
            file.Save(str(entry), True)
        except pythoncom.com_error as error:
            raise OSError(error.hresult, error.strerror) from error
