"""The doctor's checks of the app, the tray and the window, joined to the core's."""

import subprocess
import sys
import webbrowser
from contextlib import suppress

from handrail_core.base import own_command
from handrail_core.base.errors import HandrailError
from handrail_core.runtime import doctor
from handrail_core.runtime.doctor import Check, Link
from handrail_desktop import instance, login_item, path_entry, tray
from handrail_desktop.window import backends

TOOLKIT_SECONDS = 30

_HEADLESS = "There is no display here."
_LINK = "`handrail open --print` gives a link for a browser."


def examine() -> list[Check]:
    app = [(Link("app", "App"), _check_app), (Link("command", "Command"), _check_command)]
    desktop = [(Link("tray", "Tray"), _check_tray), (Link("window", "Window"), _check_window)]
    is_running = False
    with suppress(OSError):  # the app's own check says why
        is_running = instance.find() is not None
    return doctor.examine(is_running, app, desktop)


def _check_app(link: Link) -> Check:
    if (running := instance.find()) is None:
        at_login = "" if login_item.enabled() else " Its tray menu can start it at login."
        return link.off(
            "It is not running, so only the guard and Rewind work.",
            f"Start it with `handrail`.{at_login}",
        )
    try:
        problem = running.status()["work"]["problem"]
    except (HandrailError, ValueError, LookupError):
        return link.fault(
            f"It runs as process {running.pid}, but does not answer.",
            f"End that process and start again. Its log is {instance.log_file()}.",
        )
    if problem:
        return link.warning(f"Its last job failed. {problem}", "Run `handrail sync`.")
    return link.ok(f"It answers, as process {running.pid}.")


def _check_command(link: Link) -> Check:
    try:
        steps = path_entry.plan()
    except HandrailError as error:
        return link.failed(error, "")._replace(state="warning")
    if steps:
        return link.off("The handrail command is not on your PATH.", "Run `handrail link`.")
    where = "your PATH" if own_command.is_on_path() else "the PATH of each new terminal"
    return link.ok(f"The handrail command is on {where}.")


def _check_tray(link: Link) -> Check:
    if not tray.available():
        return link.off(_HEADLESS)
    import handrail_desktop.tray.icon  # noqa: F401  (it loads pystray the way the backend needs)

    if sys.platform in ("darwin", "win32"):
        return link.ok("Its library loads.")
    from handrail_desktop.tray.status_notifier import has_panel

    if not has_panel():
        return link.warning(
            "No panel on this desktop shows tray icons. `handrail open` still works.",
            "On GNOME, turn on the AppIndicator extension. Elsewhere, add a tray to the panel.",
        )
    return link.ok("A panel is there to show the icon.")


def _check_window(link: Link) -> Check:
    if not tray.available():
        return link.off(_HEADLESS, _LINK)
    if any(map(_toolkit_loads, backends.commands())):
        return link.ok("A native window can open.")
    try:
        webbrowser.get()
    except webbrowser.Error:
        return link.fault("Neither a native window nor a browser can open.", backends.remedy())
    return link.off("No native window can open, so your browser stands in.", backends.remedy())


def _toolkit_loads(command: list[str]) -> bool:
    """Given no address, the viewer loads its toolkit and ends."""
    try:
        trial = subprocess.run(command, input=b"", capture_output=True, timeout=TOOLKIT_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return trial.returncode == 0
