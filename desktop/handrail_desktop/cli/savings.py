"""`savings`."""

import click

from handrail_core.base import paths
from handrail_core.base.wording import counted, dollars
from handrail_core.steering.savings import report
from handrail_desktop.cli.output import json_option, local, plain, print_json, say

_SHOWN = 10


@click.command()
@json_option
def savings(as_json: bool) -> None:
    """Show what was changed in each session's requests, and what that saved or lost."""
    if as_json:
        print_json(plain(report.accounts()))
        return
    accounts = report.accounts(_SHOWN)
    for one in accounts:
        place = f"{one.agent} in {paths.shorten(one.cwd)}, {counted(one.requests, 'request')}"
        click.secho(f"{local(one.at)}  {place}: {_effect(one.total)}", bold=True)
        for reflex, saving in one.by_reflex.items():
            click.echo(f"  {reflex}: {_effect(saving)}")
        for change in one.changes:
            click.echo(f"  {local(change.at)}  {change.detail}")
        click.echo()
    say(
        "These are estimates of input cost at cache prices. They leave out output tokens."
        if accounts
        else "No request has been changed yet. See `handrail config get reflexes`."
    )


def _effect(saving: report.Saving) -> str:
    word = "lost" if saving.tokens < 0 else "saved"
    if not saving.tokens:
        return "no effect on input cost"
    if saving.usd is None:
        return f"{word} the price of about {abs(saving.tokens):,} input tokens"
    return f"{word} about {dollars(abs(saving.usd))}"
