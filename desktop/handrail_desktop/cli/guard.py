"""The guard's commands."""

import os

import click

from handrail_core.guard.judge import judge
from handrail_core.hooks.events import Shell
from handrail_desktop.cli.output import json_option, print_json


@click.command()
@click.argument("command")
@click.option("--cwd", type=click.Path(exists=True, file_okay=False), default=".")
@json_option
def check(command: str, cwd: str, as_json: bool) -> None:
    """Show the guard's verdict on a command, without running it."""
    found = judge(Shell(command), os.path.abspath(cwd), os.environ)
    if as_json:
        print_json({"verdict": found.verdict, "reason": found.reason})
    else:
        click.echo(f"{found.verdict}: {found.reason}" if found.reason else found.verdict)
