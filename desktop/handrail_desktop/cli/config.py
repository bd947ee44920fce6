"""`config get` and `config set`."""

import json

import click

from handrail_core import settings
from handrail_core.base import paths
from handrail_core.base.errors import StoreError
from handrail_core.base.wording import few
from handrail_core.contracts import reflexes
from handrail_core.settings import file, keys
from handrail_desktop.cli.completion import setting_names
from handrail_desktop.cli.output import json_option, print_json, read_stdin, say

_EXCLUDED = "privacy.excluded_projects"


@click.group()
def config() -> None:
    """Read and change settings."""


@config.command("get")
@click.argument("key", default="", shell_complete=setting_names)
@json_option
def get_command(key: str, as_json: bool) -> None:
    """Print one setting, such as reflexes.guard, or all of them."""
    value = settings.get(key)
    if not as_json:
        value = _with_needs(key.lower(), value)
    if isinstance(value, str) and not as_json:
        click.echo(value)
    else:
        print_json(value)
    if key.lower() == _EXCLUDED and not as_json:
        _show_matches()


@config.command("set", context_settings={"ignore_unknown_options": True})  # for a value like -1
@click.argument("key", shell_complete=setting_names)
@click.argument("value")
def set_command(key: str, value: str) -> None:
    """Change one setting. Give a list as JSON. A VALUE of - is read from stdin, as suits a key."""
    if value == "-":
        value = read_stdin().strip()
    file.update({key: _list(value) if isinstance(settings.get(key), list) else value})
    if key.lower() == _EXCLUDED:
        _show_matches()
    elif key.lower() == "history.prices":
        _check_prices()
    elif key.lower().endswith(".api_key") and (note := keys.copy_note(key.lower(), value)):
        say(note, err=True)


@config.command("path")
def path_command() -> None:
    """Print where the settings file is."""
    click.echo(paths.settings_file())


def _with_needs(key: str, value: object) -> object:
    """A switch that is on, and yet can do nothing, reads as what it needs."""
    if isinstance(value, dict):
        return {name: _with_needs(f"{key}.{name}".lstrip("."), one) for name, one in value.items()}
    section, _, name = key.partition(".")
    if section == "reflexes" and name in reflexes.BY_NAME:
        from handrail_core.runtime import switches

        if switches.is_idle(reflex := reflexes.BY_NAME[name]):
            return switches.state(reflex)
    return value


def _show_matches() -> None:
    from handrail_core.privacy.terminal import printable
    from handrail_core.runtime.data import exclusions, forget

    try:
        found = exclusions.matches()
    except StoreError as error:
        say(f"The entries are saved, but could not be checked. {error}", err=True)
        return
    for match in found:
        lead = "" if match.is_found else "Warning: "
        click.echo(printable(f'{lead}"{match.entry}": {match.text}'), err=True)
    if not all(match.is_found for match in found) and paths.database_file().exists():
        known = [paths.shorten(project) for project in forget.projects()]
        click.echo(printable(f"Known projects: {few(known, 30) or 'none'}"), err=True)


def _check_prices() -> None:
    from handrail_desktop.cli import prices, progress

    try:
        progress.sync_with_bar()
        prices.warn_of_own_prices()
    except StoreError as error:
        say(f"The prices are saved, but could not be checked. {error}", err=True)


def _list(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError as error:
        raise click.BadParameter('write a list as JSON, such as \'["one", "two"]\'') from error
