"""`prices`: which models lack a price, and downloading newer ones."""

import click

from handrail_core.base.wording import counted
from handrail_core.history import own_prices, price_updates
from handrail_core.privacy.terminal import printable
from handrail_core.settings import quick
from handrail_desktop.cli.output import iso, json_option, local, print_json
from handrail_desktop.cli.progress import sync_with_bar


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def prices(context: click.Context, as_json: bool) -> None:
    """Show which models have no price."""
    if context.invoked_subcommand is None:
        _show(as_json)


@prices.command()
@json_option
def refresh(as_json: bool) -> None:
    """Download the newest price table, and price all history again."""
    models = price_updates.refresh().models
    if not as_json:
        click.echo(f"Downloaded the prices of {counted(models, 'model')}.")
    _show(as_json)


def warn_of_own_prices() -> None:
    for model, warning in own_prices.warnings(quick.current().prices).items():
        click.echo(printable(f'Warning: your price for "{model}": {warning}'), err=True)


def _show(as_json: bool) -> None:
    sync_with_bar()
    status, unpriced = price_updates.status(), own_prices.unpriced()
    if as_json:
        found = {"unpriced": unpriced, "warnings": own_prices.warnings(quick.current().prices)}
        print_json({"refreshed_at": iso(status.refreshed_at), "problem": status.problem} | found)
        return
    click.echo(f"Last refreshed: {local(status.refreshed_at)}. {status.problem}".strip())
    click.echo(printable(f"Unpriced models: {', '.join(unpriced) or 'none'}."))
    warn_of_own_prices()
