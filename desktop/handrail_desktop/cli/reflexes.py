"""`reflexes`."""

import click

from handrail_core.base import paths
from handrail_core.contracts.reflexes import BY_NAME
from handrail_core.runtime import switches
from handrail_core.store import journal
from handrail_desktop.cli.output import iso, json_option, local, print_json, print_table

_SHOWN = 30


@click.command()
@click.argument("name", required=False, type=click.Choice(list(BY_NAME)), metavar="[NAME]")
@json_option
def reflexes(name: str | None, as_json: bool) -> None:
    """Show each reflex's switch, and when they fired."""
    found = [row for one in ([name] if name else BY_NAME) for row in journal.firings(one)]
    found.sort(key=lambda row: -row.at)
    if as_json:
        print_json([row._asdict() | {"at": iso(row.at)} for row in found])
        return
    shown = [BY_NAME[name]] if name else BY_NAME.values()
    print_table(("Reflex", "State"), [(one.name, switches.state(one)) for one in shown])
    click.echo()
    if found:
        rows = [(local(r.at), r.reflex, r.agent, paths.shorten(r.cwd), r.detail) for r in found]
        print_table(("When", "Reflex", "Agent", "Folder", "What"), rows[:_SHOWN])
    else:
        click.echo("Nothing has fired yet. Reflexes work in connected agents while the app runs.")
