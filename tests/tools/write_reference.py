"""Writes docs/settings.md from the model, and docs/commands.md."""

import json
from pathlib import Path
from typing import get_args

import click
from pydantic import BaseModel

from handrail_core.settings.model import Settings
from handrail_desktop.cli import main

DOCS = Path(__file__).resolve().parents[2] / "docs"
NOTICE = "<!-- Written by tests/tools/write_reference.py. Change the source, and run that. -->"

SETTINGS = """# Settings

Change a setting on the Settings page, with `handrail config set KEY VALUE`, or in the TOML file
that `handrail config path` names. The running app follows within a minute, and hooks at once.

Handrail keeps your comments when it changes the file. Keys may be in any case, and the file may be
up to 1 MB of UTF-8. A mistake is reported with its line and key; until it is corrected, the app and
the hooks use the last good settings, even after an upgrade, and the file is left alone. Beyond
strict TOML, `True` may be in any case, and a Windows path such as `"D:\\temp"` may have single
backslashes.

An API key never goes into the file. `handrail config set reflection.api_key -` reads one from stdin
and keeps it in the system's keyring, or in an owner-only file where there is none. `{env:NAME}`
stays a reference, and is read from Handrail's own environment when it is needed. An app that starts
at login lacks your shell's variables. So choosing a model, in the window or with `reflect model` or
`classifier use`, also keeps the value in that same place, for when the variable is not set. Choose
it again after you change the key. `config set` keeps no copy.
"""

COMMANDS = """# Command line

`--json` prints one JSON value on stdout. Progress and errors go to stderr, and a failure exits
with a status other than 0. No command prompts unless stdin is a terminal. `HANDRAIL_HOME` moves all
of Handrail's own files. Each command's `--help` ends in examples, and `handrail completion --help`
shows how to set up Tab completion in bash (4.4 or later), zsh and fish.
"""


def settings_page():
    tables = [table(name, field.annotation) for name, field in Settings.model_fields.items()]
    return "\n".join([NOTICE, SETTINGS, *tables])


def table(path, model, repeated=False):
    lines = [f"## `[[{path}]]`" if repeated else f"## `[{path}]`", ""]
    lines += ["| Key | Default | Meaning |", "|---|---|---|"]
    nested = []
    for name, field in model.model_fields.items():
        default = "required" if field.is_required() else f"`{json.dumps(field.default)}`"
        meaning = " ".join(field.description.split())
        lines.append(f"| `{name}` | {default.replace('`null`', 'none')} | {meaning} |")
        for inner in get_args(field.annotation):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                nested.append(table(f"{path}.{name}", inner, repeated=True))
    return "\n".join([*lines, "", *nested])


def commands_page():
    root = click.Context(main, info_name="handrail", terminal_width=96)
    return "\n".join([NOTICE, COMMANDS, "| Command | Does |", "|---|---|", *rows(root), ""])


def rows(context):
    command = context.command
    is_group = isinstance(command, click.Group)
    if not is_group or context.parent is None:
        usage = " ".join(filter(None, [context.command_path, *map(spelled, command.params)]))
        cells = (f"`{usage}`", " ".join(command.help.split()))
        yield "| {} | {} |".format(*(cell.replace("|", "\\|") for cell in cells))
    for name in command.list_commands(context) if is_group else ():
        inner = command.get_command(context, name)
        if not inner.hidden:
            yield from rows(click.Context(inner, context, name))


def spelled(parameter):
    if isinstance(parameter, click.Argument):
        return parameter.make_metavar(click.Context(main))
    if parameter.hidden:
        return ""
    return f"[{parameter.opts[0]}{'' if parameter.is_flag else ' …'}]"


PAGES = {"settings.md": settings_page, "commands.md": commands_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / name).write_text(page(), "utf-8")
