"""`savings`."""

import click

from handrail_core import agents, settings
from handrail_core.base import paths
from handrail_core.base.wording import counted, dollars
from handrail_core.steering.savings import report
from handrail_core.steering.savings.replay import kept, summary
from handrail_desktop.cli.output import json_option, local, plain, print_json, print_table, say
from handrail_desktop.cli.progress import sync_with_bar

_SHOWN = 10


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def savings(context: click.Context, as_json: bool) -> None:
    """Show what was changed in each session's requests, and what that saved or lost."""
    if context.invoked_subcommand:
        return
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


@savings.command()
@click.option(
    "--all", "everything", is_flag=True, help=f"Not only the latest {summary.LATEST} sessions."
)
@json_option
def replay(everything: bool, as_json: bool) -> None:
    """Show what the savers would have done to your own history. It sends nothing."""
    sync_with_bar()
    made = kept.renew(agents.connector, everything)
    if as_json:
        print_json(plain(made))
    elif made.input_cost_ratio is None:
        say("There is no request with a price to replay. See `handrail activity`.")
    else:
        _print_replay(made)


def _print_replay(made: summary.Replay) -> None:
    scope = f"{counted(made.sessions, 'session')}, {counted(made.requests, 'request')}"
    click.secho(f"{scope}: {dollars(made.input_cost_usd)} of input at API prices\n", bold=True)
    shares = [(summary.PARTS[part], f"{share:.1%}") for part, share in made.parts.items()]
    print_table(("Paid for", "Share"), shares, figures=True)
    click.echo()
    replayed = [one for one in made.by_reflex.values() if one.net_usd is not None]
    rows = [*(_row(one.title, one) for one in replayed), _row("Together", made)]
    head = ("Saver", "Saved", "Cache writes", "Re-reads", "Net", "Input cost")
    print_table(head, rows, figures=True)
    losses = counted(made.sessions_at_a_loss, "session")
    click.echo(f"\nTogether they force {counted(made.rereads, 're-read')}, and lose in {losses}.")
    if made.left_out:
        left_out = counted(made.left_out, "request")
        click.echo(f"Left out: {left_out} with no price, no counts, or outside a conversation.")
    on = {reflex.name for reflex in settings.last_good().reflexes.switched_on()}
    for name, one in made.by_reflex.items():
        if one.note:
            click.echo(f"{one.title}: {one.note}")
        elif one.gains_in and name not in on:
            say(f"{one.title}: to switch it on, run `handrail config set reflexes.{name} true`.")
    click.echo("These are estimates. The effect on answers is not measured.")


def _row(title: str, effect: summary.Effect) -> tuple[str, ...]:
    sums = effect.saved_usd, -effect.cache_writes_usd, -effect.rereads_usd, effect.net_usd or 0
    signed = ["-" * (usd < 0) + dollars(abs(usd)) for usd in sums]
    return title, *signed, f"{effect.input_cost_ratio:.1%}"


def _effect(saving: report.Saving) -> str:
    word = "lost" if saving.tokens < 0 else "saved"
    if not saving.tokens:
        return "no effect on input cost"
    if saving.usd is None:
        return f"{word} the price of about {abs(saving.tokens):,} input tokens"
    return f"{word} about {dollars(abs(saving.usd))}"
