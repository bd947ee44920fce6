"""What all commands read and print alike."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import click

from handrail_core.base import own_command, paths
from handrail_core.base.wording import few

_TIMES = (
    "at",
    "newest_at",
    "last_at",
    "last_success_at",
    "not_before",
    "since",
    "until",
    "baseline_ends",
    "resets_at",
    "seen_at",
    "runs_out_at",
    "cold_at",
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
daily_option = click.option(
    "--reflect-daily", is_flag=True, help="Reflect daily while this process runs."
)


def current_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:  # it is what was deleted
        return os.environ.get("PWD", os.sep)


def read_stdin(errors: str = "strict") -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        raise click.ClickException("The input is not UTF-8 text. Save it as UTF-8.") from error


def say(message: str, err: bool = False) -> None:
    """For Handrail's own sentences, which may name a command. Never for the user's text."""
    click.echo(own_command.respelled(message), err=err)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def iso(at: int | None) -> str | None:
    """A stored time, for JSON."""
    return None if at is None else datetime.fromtimestamp(at / 1000, UTC).isoformat("T", "seconds")


def plain(value: Any) -> Any:
    """For JSON, with stored times spelled out."""
    import msgspec  # the quickest commands have no need of it

    value = msgspec.to_builtins(value)
    if isinstance(value, dict):
        return {key: iso(item) if key in _TIMES else plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


def local(at: int | None) -> str:
    """A stored time, for people."""
    return "never" if at is None else f"{datetime.fromtimestamp(at / 1000):%Y-%m-%d %H:%M}"


def few_paths(names: list[str]) -> str:
    return few([*map(paths.shorten, names[:3]), *names[3:]], 3)


def print_table(head: Sequence[str], rows: Iterable[Sequence[str]], figures: bool = False) -> None:
    """With `figures`, every column after the first is set flush right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from handrail_core.privacy.terminal import printable

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0))
    for index, title in enumerate(head):
        right = figures and index > 0
        table.add_column(title, justify="right" if right else "left", overflow="fold")
    for row in rows:
        # As Text, brackets in a name are not read as markup.
        table.add_row(*(Text(printable(cell, lines=True)) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 200
    console.print(table)
