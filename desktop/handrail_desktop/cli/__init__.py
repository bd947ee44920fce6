"""The `handrail` command. A command's module loads only when it is used, to start fast."""

from importlib import import_module
from typing import Any, cast

import click

from handrail_core.errors import HandrailError

# Command name -> "module:function" in this package, in the order that --help lists them.
_COMMANDS = {
    "connect": "agents:connect_command",
    "disconnect": "agents:disconnect_command",
    "agents": "agents:agents_command",
    "check": "guard:check",
    "config": "config:config",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, function = _COMMANDS[cmd_name].split(":")
        return cast(click.Command, getattr(import_module(f"{__name__}.{module}"), function))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HandrailError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="handrail")
def main() -> None:
    """Guard, steer and reflect on your coding agents."""
