"""`doctor`."""

import shutil
import sys
import textwrap

import click

from handrail_core.base.own_command import respelled
from handrail_core.base.wording import counted
from handrail_core.runtime.doctor import Check
from handrail_desktop.cli.output import json_option, print_json
from handrail_desktop.doctor import examine

_COLOURS = {"ok": "green", "off": None, "warning": "yellow", "fault": "red"}


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check that everything works, and give the fix for each fault. Exits with 1 on a fault."""
    checks = [
        check._replace(detail=respelled(check.detail), fix=respelled(check.fix))
        for check in examine()
    ]
    faults = sum(check.state == "fault" for check in checks)
    if as_json:
        print_json({"ok": not faults, "checks": [check._asdict() for check in checks]})
    else:
        for check in checks:
            _print(check, max(len(one.title) for one in checks))
        click.echo(f"\n{counted(faults, 'fault')}." if faults else "\nNothing is broken.")
    if faults:
        raise SystemExit(1)


def _print(check: Check, widest: int) -> None:
    margin = " " * (widest + 11)
    is_terminal = sys.stdout.isatty()
    width = max(shutil.get_terminal_size().columns - len(margin), 40) if is_terminal else 10_000
    fix = f"Fix: {check.fix}" if check.state in ("fault", "warning") else check.fix
    lines = [
        line
        for text in (check.detail, fix)
        for line in textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    ]
    state = click.style(f"{check.state:7}", fg=_COLOURS[check.state])
    click.echo(f"{state}  {check.title:{widest}}  " + f"\n{margin}".join(lines))
