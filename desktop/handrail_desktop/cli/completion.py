"""`completion`, and the values that a shell offers for arguments. Offering one changes nothing."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import click

from handrail_core.base import paths
from handrail_core.base.errors import HandrailError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Completer = Callable[[click.Context, click.Parameter, str], list[str]]


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that lets a shell complete Handrail's commands."""
    from click.shell_completion import get_completion_class

    script = get_completion_class(shell)
    assert script
    if shell == "zsh":  # so that it also works at the end of a .zshrc that has not set that up
        click.echo("(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }")
    click.echo(script(context.find_root().command, {}, "handrail", "_HANDRAIL_COMPLETE").source())


def _offers(values: Callable[[], Iterable[str]]) -> Completer:
    def complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
        try:
            return [value for value in values() if value.startswith(typed)]
        except (HandrailError, OSError):
            return []

    return complete


@_offers
def agent_names() -> Iterable[str]:
    from handrail_core import agents

    return (agent.name for agent in agents.having("connect"))


@_offers
def setting_names() -> Iterable[str]:
    from handrail_core.settings import file

    return file.names()


@_offers
def stop_ids() -> Iterable[str]:
    from handrail_core.guard import record

    return (stop.id for stop in record.recent()[:20] if stop.fingerprint)


@_offers
def snapshot_ids() -> Iterable[str]:
    from handrail_core.snapshots import manifests

    return (snapshot.id for snapshot in manifests.listed())


@_offers
def _turn_ids() -> Iterable[str]:
    from handrail_core.rewind import turns
    from handrail_core.snapshots import checkpoints

    if not checkpoints.file().exists():
        return []
    with turns.opened() as book:
        return [told.turn.id for told in turns.listed(book, turns.root_at(book, os.getcwd()), 20)]


def turn_ids_or_paths(
    context: click.Context, parameter: click.Parameter, typed: str
) -> "list[str] | list[CompletionItem]":
    ids = [] if context.params.get("words") else _turn_ids(context, parameter, typed)
    return ids or click.Path().shell_complete(context, parameter, typed)


@_offers
def project_names() -> Iterable[str]:
    from handrail_core.history.tasks import project_label
    from handrail_core.runtime.data import forget
    from handrail_core.store import forgotten

    known = forget.projects() if paths.database_file().exists() else []
    return sorted({*map(project_label, (*known, *forgotten.folders()))})
