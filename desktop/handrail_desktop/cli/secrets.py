"""`secrets`: exact values to scrub, whatever their shape."""

import sys

import click

from handrail_core.settings import known_secrets
from handrail_core.store import rescrub
from handrail_desktop.cli.output import json_option, print_json, read_stdin, say


@click.group()
def secrets() -> None:
    """List values that must never be stored or sent."""


@secrets.command()
@click.argument("name")
def add(name: str) -> None:
    """Read a secret from stdin, and keep only its fingerprint, under NAME."""
    value = click.prompt("Secret", hide_input=True) if sys.stdin.isatty() else read_stdin()
    known_secrets.remember(name, value.strip())
    left = rescrub.catch_up()
    click.echo(f"{name} is scrubbed from now on, and from the archive, records, logs and backups.")
    for path in left:
        click.echo(f"{path} cannot be changed, and may still hold it. Delete it yourself.")


@secrets.command("list")
@json_option
def list_command(as_json: bool) -> None:
    """Print their names."""
    if as_json:
        print_json(list(known_secrets.stored()))
    else:
        say("\n".join(known_secrets.stored()) or "None. Add one with `handrail secrets add NAME`.")


@secrets.command()
@click.argument("name")
def remove(name: str) -> None:
    """Stop scrubbing the secret called NAME."""
    known_secrets.forget(name)
