"""Starting, finding and stopping the app."""

import gc
import os
import sys

import click

from handrail_core import settings
from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_desktop import instance
from handrail_desktop.cli.output import daily_option, json_option, print_json, say

_YOUNG_OBJECTS = 700  # between collections; a command allows more, but the app must stay small


def launch(*, show_window: bool, daily: bool, tray: bool = True, demo: bool = False) -> None:
    with instance.only_instance() as first:
        if first:
            _run(show_window=show_window, daily=daily, tray=tray, demo=demo)
            return
    running = instance.wait_until_running()
    if not tray or daily:
        raise HandrailError(
            f"Handrail is already running (process {running.pid}). Run `handrail stop` first."
        )
    if show_window:
        _show(running)


def _run(*, show_window: bool, daily: bool, tray: bool, demo: bool) -> None:
    from handrail_desktop.jobs.imports import Imports
    from handrail_desktop.starting import widen_path

    gc.set_threshold(_YOUNG_OBJECTS)
    widen_path()
    imports = Imports()
    if demo:
        from handrail_desktop.demo import write_sample_history

        write_sample_history()
    else:
        imports.everything()  # on another core, while this process loads the server
    # httpx would load its own command line, and rich and pygments with it: a tenth of our start.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    from handrail_desktop.app import App
    from handrail_desktop.tray import available

    if mistake := settings.mistake():
        say(f"{mistake} Until then, the last good settings apply.", err=True)
    display = tray and available()
    App(say, imports, display=display, daily=daily, demo=demo).run(show_window)


@click.command()
@daily_option
@click.pass_context
def serve(context: click.Context, reflect_daily: bool) -> None:
    """Run in the foreground, with no tray or window."""
    daily = reflect_daily or context.find_root().params["reflect_daily"]
    launch(show_window=False, daily=daily, tray=False)


@click.command("open")
@click.option("--print", "only_print", is_flag=True, help="Print a link for a browser.")
def open_command(only_print: bool) -> None:
    """Open the window, starting Handrail if it is not running."""
    running = instance.find() or instance.start_in_background()
    if only_print:
        click.echo(running.link())
    else:
        _show(running)


@click.command()
def stop() -> None:
    """Quit the app, and the demo if it is running."""
    stopped = [instance.stop(home) for home in (paths.home(), instance.demo_home())]
    click.echo("Handrail has stopped." if any(stopped) else "Handrail is not running.")


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether the app is running."""
    running = instance.find()
    if as_json:
        print_json({"running": running is not None, "pid": running and running.pid})
    elif running:
        click.echo(f"Handrail is running (process {running.pid}).")
    else:
        say("Handrail is not running. Start it with `handrail`.")


@click.command()
def demo() -> None:
    """Open the app on a made-up sample history, apart from your own data."""
    paths.folder()
    os.environ["HANDRAIL_HOME"] = str(instance.demo_home())
    if sys.stderr and sys.stderr.isatty():
        click.echo("Showing sample data. Press Ctrl-C to end the demo.", err=True)
    launch(show_window=True, daily=False, demo=True)


def _show(running: instance.Instance) -> None:
    if running.has_display:
        running.ask("window")
    else:
        click.echo(f"Handrail is running at {running.link()}")
