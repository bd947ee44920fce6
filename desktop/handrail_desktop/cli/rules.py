"""`rules`: the user's own allow and stop rules."""

import os

import click

from handrail_core.base import paths
from handrail_core.guard import rules
from handrail_desktop.cli.output import json_option, print_json, print_table, say

_project_option = click.option("--project", metavar="DIR", help="Only in this folder.")


@click.group("rules", invoke_without_command=True)
@json_option
@click.pass_context
def rules_command(context: click.Context, as_json: bool) -> None:
    """List and change your own rules for the guard."""
    if context.invoked_subcommand:
        return
    found = rules.listed()
    if as_json:
        print_json(found)
    elif found:
        rows = [
            (str(number), rule["action"], rule["command"], _place(rule["project"]))
            for number, rule in enumerate(found, 1)
        ]
        print_table(("Number", "Action", "Command", "Where"), rows)
    else:
        say("You have no rules. Add one with `handrail rules allow` or `stop`.")


@rules_command.command()
@click.argument("command")
@_project_option
def allow(command: str, project: str | None) -> None:
    """Never ask about this command. `*` stands for any text."""
    rules.add("allow", command, os.path.abspath(project) if project else "")


@rules_command.command()
@click.argument("command")
@_project_option
def stop(command: str, project: str | None) -> None:
    """Always ask about commands that start like this. `*` stands for any text."""
    rules.add("stop", command, os.path.abspath(project) if project else "")


@rules_command.command()
@click.argument("number", type=int)
def remove(number: int) -> None:
    """Remove the rule that `handrail rules` lists under this number."""
    found = rules.listed()
    if not 1 <= number <= len(found):
        raise click.ClickException(f"There is no rule {number}. `handrail rules` lists them.")
    rules.remove(**found[number - 1])


def _place(project: str) -> str:
    return paths.shorten(project) if project else "everywhere"
