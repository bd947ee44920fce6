"""Each command's examples, and completion in real shells."""

import os
import re
import select
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from handrail_desktop.cli import examples, main
from support.app.program import wait_for

SET_UP = {
    "bash": ("bash --norc -i", 'eval "$(handrail completion bash)"'),
    "zsh": ("zsh -f -i", 'eval "$(handrail completion zsh)"'),
    "fish": ("fish --no-config -i", "handrail completion fish | source"),
}


def commands(command=main, path=()):
    yield path
    context = click.Context(command)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        if not (inner := command.get_command(context, name)).hidden:
            yield from commands(inner, (*path, name))


def test_every_help_page_ends_in_examples_of_its_own_command():
    for path in commands():
        shown = CliRunner().invoke(main, [*path, "--help"]).output.partition("Examples:\n")[2]
        assert shown.strip().startswith(" ".join(["handrail", *path])), f"{path}: see examples.py"


def test_lists_of_commands_are_grouped_and_cut_nothing_short():
    for path in commands():
        shown = CliRunner().invoke(main, [*path, "--help"]).output
        assert not re.search(r"[a-z,]\.\.\.$", shown, re.MULTILINE), path
    top = CliRunner().invoke(main, ["--help"]).output
    assert re.search(r"\nProtect your work:\n  rewind ", top)
    assert all(f"\n  {path[0]} " in top for path in commands() if path)


def test_every_example_parses():
    for line in (line for lines in examples.EXAMPLES.values() for line in lines):
        words = shlex.split(line.partition(" >")[0].partition(" <")[0])
        command = main
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(click.Context(command), words.pop(0))
        command.make_context("handrail", words)


@pytest.mark.linux
@pytest.mark.parametrize(
    "shell", ["bash", *(pytest.param(one, marks=pytest.mark.opt_in) for one in ("zsh", "fish"))]
)
def test_tab_completes_commands_options_and_values(shell, home, monkeypatch):
    assert shutil.which(shell), f"Put {shell} on the PATH."
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("TERM", "dumb")
    (home / ".claude").mkdir()
    start, load = SET_UP[shell]
    terminal, inner = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), inner)
    process = subprocess.Popen(["setsid", "-c", *start.split()], cwd=home, **streams)

    def has_run():
        while select.select([terminal], [], [], 0)[0]:
            os.read(terminal, 1 << 16)
        return (home / "done").exists()

    try:
        os.write(terminal, f"{load}; touch done\r".encode())
        wait_for(has_run)
        (home / "done").unlink()
        os.write(terminal, b"handrail conn\t clau\t --dr\t > said; touch done\r")
        wait_for(has_run)
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(inner)
    assert "Create ~/.claude/skills/handrail" in (home / "said").read_text()
    assert not (home / ".claude" / "skills").exists()


def test_a_value_that_looks_like_an_option_is_judged_as_a_value():
    shown = CliRunner().invoke(main, ["config", "set", "limits.daily_budget", "-1"]).output
    assert "The daily budget must be 0 or more" in shown
