"""The `handrail` command. A command's module loads only when it is used, to start fast."""

import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from handrail_core.base.errors import HandrailError
from handrail_desktop.cli import examples
from handrail_desktop.cli.output import daily_option

# Command name -> "module:function" in this package, in the order that --help lists them.
_COMMANDS = {
    "open": "app:open_command",
    "serve": "app:serve",
    "stop": "app:stop",
    "status": "app:status",
    "demo": "app:demo",
    "sync": "history:sync",
    "activity": "history:activity",
    "search": "search:search",
    "reflect": "reflect:reflect",
    "connect": "agents:connect_command",
    "disconnect": "agents:disconnect_command",
    "agents": "agents:agents_command",
    "slash": "slash:slash_command",
    "check": "guard:check",
    "stops": "guard:stops",
    "allow": "guard:allow",
    "undo": "guard:undo_command",
    "rewind": "rewind:rewind",
    "rules": "rules:rules_command",
    "classifier": "classifier:group",
    "classify": "classifier:classify",
    "secrets": "secrets:secrets",
    "reflexes": "reflexes:reflexes",
    "savings": "savings:savings",
    "config": "config:config",
    "restore": "restore:restore",
    "doctor": "doctor:doctor",
    "export": "data:export_command",
    "forget": "data:forget_command",
    "uninstall": "data:uninstall_command",
    "completion": "completion:completion",
}


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        if sys.platform == "win32":  # its pipes and files get a code page that lacks most letters
            for stream in (sys.stdin, sys.stdout, sys.stderr):
                if isinstance(stream, io.TextIOWrapper):
                    stream.reconfigure(encoding="utf-8", errors=stream.errors)
        # A command mostly loads libraries, and searching those for cycles is a tenth of its time.
        gc.set_threshold(100_000)
        try:
            # On Windows click would expand `*` and `%VAR%`, even in a command to be checked.
            return super().main(*args, windows_expand_args=False, **options)
        finally:
            gc.freeze()  # or they are searched once more at exit

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, function = _COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), function)
        examples.add(command, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HandrailError as error:
            raise _failure(str(error)) from error
        except OSError as error:
            if not error.filename:
                raise
            raise _failure(
                f"{error.filename}: {error.strerror}. Check that path and the disk's free space."
            ) from error


def _failure(message: str) -> click.ClickException:
    from handrail_core.privacy.terminal import printable

    return click.ClickException(printable(message, lines=True))


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.option("--background", is_flag=True, help="Start the tray and open no window.")
@daily_option
@click.version_option(package_name="handrail")
@click.pass_context
def main(context: click.Context, background: bool, reflect_daily: bool) -> None:
    """Guard, steer and reflect on your coding agents.

    With no command, start the tray app, or raise its window if it is running.
    """
    if context.invoked_subcommand is None:
        from handrail_desktop.cli.app import launch

        launch(show_window=not background, daily=reflect_daily)


examples.add(main, "")
