"""`reflect` and its subcommands."""

import signal
import sys
import threading
from typing import Any

import click
import msgspec

from handrail_core import clock, settings
from handrail_core.errors import SettingsError
from handrail_core.reflection import feed
from handrail_core.wording import dollars
from handrail_desktop.cli.output import iso, json_option, local, print_json
from handrail_desktop.cli.progress import sync_with_bar

_FINDINGS_SHOWN = 20
_TIMES = ("at", "newest_at", "last_success_at", "not_before")


@click.group(invoke_without_command=True)
@click.pass_context
def reflect(context: click.Context) -> None:
    """Have a model review your recent tasks."""
    if context.invoked_subcommand is None:
        context.invoke(show)


@reflect.command()
@json_option
def run(as_json: bool) -> None:
    """Import, then review up to six tasks that no run has covered."""
    from handrail_core.reflection import runner

    try:
        sync_with_bar()
    except SettingsError as error:
        outcome = runner.Outcome("not_configured", str(error))
    else:
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        outcome = runner.reflect(stop)
    if as_json:
        print_json(outcome._asdict())
    if outcome.status not in ("success", "caught_up"):
        raise click.ClickException(outcome.message)
    if not as_json:
        click.echo(outcome.message)
        _print_findings(feed.latest(outcome.findings))


@reflect.command()
@json_option
def show(as_json: bool) -> None:
    """Print the latest findings."""
    cards = feed.latest(_FINDINGS_SHOWN)
    if as_json:
        print_json(_plain(cards))
    elif cards:
        _print_findings(cards)
    else:
        click.echo("No findings yet. Run `handrail reflect run`.")


@reflect.command()
@json_option
def status(as_json: bool) -> None:
    """Show the model, the coverage and the schedule."""
    settings.current()
    state = feed.status(clock.now())
    if as_json:
        print_json(_plain(state))
        return
    seen, last = state.coverage, state.last_attempt
    newest = f", the newest from {local(seen.newest_at)}" if seen.covered else ""
    click.echo(f"Model: {_describe(state.model, state.base_url)}")
    click.echo(f"Daily runs: {'on' if state.auto else 'off'}")
    click.echo(f"Coverage: {seen.covered:,} of {seen.eligible:,} tasks{newest}")
    if last:
        cost = "cost unknown" if last.cost_usd is None else dollars(last.cost_usd)
        click.echo(f"Last attempt: {local(last.at)}, {last.status}, {cost}. {last.message}".strip())
    click.echo(f"Last success: {local(state.last_success_at)}")
    if state.paused:
        click.echo(f"Daily runs are paused until `handrail reflect run` succeeds. {state.paused}")
    elif state.not_before and state.not_before > clock.now():
        click.echo(f"No daily run before {local(state.not_before)}")
    if state.lease_holder:
        click.echo(f"Process {state.lease_holder} is reflecting now")


@reflect.command("preview")
@json_option
def preview_command(as_json: bool) -> None:
    """Print the exact payload of the next run, and send nothing."""
    from handrail_core.reflection.preview import preview

    sync_with_bar()
    planned = preview(clock.now())
    if as_json:
        print_json(_plain(planned))
    elif planned is None:
        click.echo("Nothing new to reflect on, so nothing would be sent.", err=True)
    else:
        click.echo(f"Model: {_describe(planned.model, planned.base_url)}", err=True)
        click.echo(f"\nInstructions:\n{planned.instructions}\nPayload:", err=True)
        click.echo(planned.payload)


@reflect.command()
@click.argument("switch", type=click.Choice(["on", "off"], case_sensitive=False))
def auto(switch: str) -> None:
    """Turn daily runs on or off."""
    from handrail_core.settings import file

    chosen = file.update({"reflection.auto": switch == "on"}).reflection
    click.echo(f"Daily runs are {switch}.")
    if chosen.auto and not chosen.model:
        click.echo("None will run until you choose a model with `handrail reflect model`.")


@reflect.command("model")
@click.argument("name", metavar="[PROVIDER/MODEL | clear]", required=False)
@click.option("--base-url", help="The server, such as http://127.0.0.1:8080/v1.")
@click.option("--api-key", help="{env:NAME}, the key itself, or - to read it from stdin.")
@json_option
def model_command(
    name: str | None, base_url: str | None, api_key: str | None, as_json: bool
) -> None:
    """Show or choose the model, as in openai-compatible/smol."""
    from handrail_core.reflection import model

    if name == "clear":
        model.clear()
    elif name or base_url or api_key is not None:
        key = sys.stdin.read().strip() if api_key == "-" else api_key
        model.pin(name or settings.current().reflection.model, base_url, key)
    chosen = settings.current().reflection
    if as_json:
        print_json({"model": chosen.model or None, "base_url": chosen.base_url or None})
    else:
        click.echo(_describe(chosen.model, chosen.base_url))


def _describe(model: str, base_url: str) -> str:
    return f"{model} at {base_url}" if model else "none chosen; see `handrail reflect model --help`"


def _print_findings(cards: list[feed.Card]) -> None:
    for card in cards:
        click.secho(f"\n{card.observation}", bold=True)
        click.echo(f"  Evidence:   {card.evidence}")
        click.echo(f"  Suggestion: {card.suggestion}")
        click.echo(f"  Impact:     {card.expected_impact}")
        about = (card.category, f"{card.confidence} confidence", card.model, local(card.at))
        click.secho(f"  {' · '.join(about)}", dim=True)


def _plain(value: Any) -> Any:
    """For JSON, with stored times spelled out."""
    value = msgspec.to_builtins(value)
    if isinstance(value, dict):
        return {key: iso(item) if key in _TIMES else _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value
