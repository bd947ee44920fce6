"""The `handrail` command. A command's module loads only when it is used, to start fast."""

import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from handrail_core.base import own_command
from handrail_core.base.errors import HandrailError
from handrail_desktop.cli import examples
from handrail_desktop.cli.output import daily_option

# As --help lists them: heading -> command name -> "module:function" in this package.
_GROUPS = {
    "Start": {
        "open": "app:open_command",
        "connect": "agents:connect_command",
        "disconnect": "agents:disconnect_command",
        "agents": "agents:agents_command",
        "demo": "app:demo",
    },
    "Protect your work": {
        "rewind": "rewind:rewind",
        "undo": "guard:undo_command",
        "check": "guard:check",
        "stops": "guard:stops",
        "allow": "guard:allow",
        "rules": "rules:rules_command",
    },
    "See what happened": {
        "now": "now:now_command",
        "statusline": "now:statusline",
        "activity": "history:activity",
        "search": "search:search",
        "reflect": "reflect:reflect",
        "sync": "history:sync",
        "prices": "prices:prices",
    },
    "Steer your agents": {
        "reflexes": "reflexes:reflexes",
        "savings": "savings:savings",
        "classifier": "classifier:group",
        "classify": "classifier:classify",
        "chat-checks": "chat_checks:group",
    },
    "Settings and data": {
        "config": "config:config",
        "secrets": "secrets:secrets",
        "export": "data:export_command",
        "forget": "data:forget_command",
        "restore": "restore:restore",
    },
    "The app": {
        "status": "app:status",
        "stop": "app:stop",
        "serve": "app:serve",
        "doctor": "doctor:doctor",
        "link": "link:link",
        "completion": "completion:completion",
        "uninstall": "data:uninstall_command",
        "slash": "slash:slash_command",
    },
}
_COMMANDS = {name: place for group in _GROUPS.values() for name, place in group.items()}


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        if sys.platform == "win32":  # its pipes and files get a code page that lacks most letters
            for stream in (sys.stdin, sys.stdout, sys.stderr):
                if isinstance(stream, io.TextIOWrapper):
                    stream.reconfigure(encoding="utf-8", errors=stream.errors)
        # A command mostly loads libraries, and searching those for cycles is a tenth of its time.
        gc.set_threshold(100_000)
        options |= {"prog_name": own_command.spelling(), "complete_var": "_HANDRAIL_COMPLETE"}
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
        _summarize(command)
        examples.add(command, cmd_name, ctx.command_path)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        widest = max(map(len, _COMMANDS))
        for heading, names in _GROUPS.items():
            found = [(name.ljust(widest), self.get_command(ctx, name)) for name in names]
            rows = [(name, one.short_help or "") for name, one in found if one and not one.hidden]
            with formatter.section(heading):
                formatter.write_dl(rows)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        examples.add(self, "", ctx.command_path)
        super().format_epilog(ctx, formatter)
        if not own_command.is_on_path():
            formatter.write(own_command.respelled("\n`handrail link` puts it on your PATH.\n"))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HandrailError as error:
            raise _failure(str(error)) from error
        except click.ClickException as error:
            vars(error)["message"] = own_command.respelled(error.message)
            raise
        except OSError as error:
            if not error.filename:
                raise
            raise _failure(
                f"{error.filename}: {error.strerror}. Check that path and the disk's free space."
            ) from error


def _summarize(command: click.Command) -> None:
    """A list of commands shows each one's first sentence whole, where click would cut it."""
    command.short_help = command.get_short_help_str(limit=sys.maxsize)
    for inner in getattr(command, "commands", {}).values():
        _summarize(inner)


def _failure(message: str) -> click.ClickException:
    from handrail_core.privacy.terminal import printable

    return click.ClickException(printable(own_command.respelled(message), lines=True))


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.option("--background", is_flag=True, help="Start the tray and open no window.")
@daily_option
@click.version_option(package_name="handrail", prog_name="handrail")
@click.pass_context
def main(context: click.Context, background: bool, reflect_daily: bool) -> None:
    """Protect your work from coding agents, and see what they do and cost.

    With no command, start the tray app, or raise its window if it is running.
    """
    if context.invoked_subcommand is None:
        from handrail_desktop.cli.app import launch

        launch(show_window=not background, daily=reflect_daily)
