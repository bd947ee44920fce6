"""Writes what docs/ takes from the settings, commands, agents and reflexes."""

import json
import re
from functools import partial
from pathlib import Path
from typing import get_args

import click
from pydantic import BaseModel

from handrail_core import agents
from handrail_core.contracts import reflexes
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

AGENTS = """# What differs by agent

Look up your agent here. The guard, Rewind, open sessions, edit checks, skill suggestions and
history work in all of them. Tests drive the listed versions on Linux. A variable in brackets moves
that agent's logs; set it where Handrail starts.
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


def agents_page():
    listed = {
        agent: agents.connector(agent.name).capabilities for agent in agents.having("connect")
    }
    tables = {
        "[Connecting](agents.md)": lambda agent, can: {"Name": f"`{agent.name}`"} | can.described(),
        "[Reflexes](reflexes.md)": lambda agent, can: can.reflexes(),
        "[Savers](savings.md)": lambda agent, can: can.rewrites(),
    }
    parts = [NOTICE, AGENTS]
    for title, columns in tables.items():
        lines = [{"Agent": agent.title} | columns(agent, can) for agent, can in listed.items()]
        parts += [f"{title}:\n", as_table(lines)]
    for agent in listed:
        notes = Path(agents.__file__).parent / agent.name.replace("-", "_") / "reference.md"
        parts += [f"## {agent.title}\n", notes.read_text("utf-8")]
    return "\n".join(parts)


def with_reflex_table(name, rewrites):
    """A page that is written by hand, but for the table between two comments."""
    page = (DOCS / name).read_text("utf-8")
    before, after = re.split(r"(?s)(?<=write_reference.py -->\n).*?(?=<!-- end of)", page)
    lines = [reflex_row(reflex) for reflex in reflexes.ALL if reflex.rewrites == rewrites]
    return f"{before}{as_table(lines)}{after}"


def reflex_row(reflex):
    default = "On" if reflex.default else "Off"
    return {
        "Reflex": f"[{reflex.title}](#{reflex.title.lower().replace(' ', '-')})",
        "Switch": f"`{reflex.name}`",
        "Default": "Offered with a classifier server" if reflex.follows_classifier else default,
        "Needs": reflex.needs,
    }


def as_table(lines):
    head, body = f"| {' | '.join(lines[0])} |\n", (" | ".join(line.values()) for line in lines)
    return head + "|---" * len(lines[0]) + "|\n" + "".join(f"| {cells} |\n" for cells in body)


PAGES = {
    "settings.md": settings_page,
    "commands.md": commands_page,
    "agent-reference.md": agents_page,
    "reflexes.md": partial(with_reflex_table, "reflexes.md", rewrites=False),
    "savings.md": partial(with_reflex_table, "savings.md", rewrites=True),
}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / name).write_text(page(), "utf-8")
