"""`chat-checks`."""

import click
import msgspec

from handrail_core.runtime.chat_checks import choice
from handrail_desktop.cli.output import json_option, print_json, print_table, say


@click.group("chat-checks", invoke_without_command=True)
@json_option
@click.pass_context
def group(context: click.Context, as_json: bool) -> None:
    """Let your reflection model check edits, plans and loops."""
    if as_json and not context.invoked_subcommand:
        print_json(msgspec.to_builtins(choice.standing()))
    elif not context.invoked_subcommand:
        _show()


@group.command()
def on() -> None:
    """Test the reflection model on each check, and use it for those that it passes."""
    click.echo("Testing the model with up to 40 short, fixed questions...", err=True)
    choice.switch_on()
    _show()
    click.echo(choice.SENDS)


@group.command()
def off() -> None:
    """Stop asking the reflection model."""
    choice.switch_off()
    click.echo("Chat checks are off.")


def _show() -> None:
    standing = choice.standing()
    if standing.is_on:
        print_table(("Check", standing.model), [(one.title, one.result) for one in standing.checks])
        say(standing.summary)
    else:
        say(f"{standing.summary} `handrail chat-checks on` tests the model and starts them.")
