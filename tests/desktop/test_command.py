"""A user with no `handrail` on the PATH: what messages name, and `handrail link`."""

import ast
import re
import subprocess

import pytest

from handrail_core.base import own_command
from handrail_core.base.errors import HandrailError
from handrail_desktop import path_entry
from support.app.program import ROOT

pytestmark = pytest.mark.posix


@pytest.fixture(autouse=True)
def bare_path(home, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setenv("SHELL", "/bin/sh")


def shell(line):
    return subprocess.run(["sh", "-c", line], capture_output=True, text=True, check=True).stdout


def test_the_command_that_a_message_names_runs(handrail, home):
    (home / "shop").mkdir()
    (home / "shop" / "notes.txt").write_text("A day of work")
    call = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(home / "shop")}
    call |= {"tool_name": "Bash", "tool_input": {"command": "rm notes.txt"}}
    said = [
        handrail.run("status").stdout,
        handrail.run("doctor").stdout,
        handrail.run("config", "get", "nothing", check=False).stderr,
        handrail.run("forget", check=False).stderr,
        handrail.hook("claude-code", call),
    ]
    named = [set(re.findall(r"`(\S*handrail)[ `]", text)) for text in said]
    assert named == [{own_command.spelling()}] * len(said)
    assert shell(f"{own_command.spelling()} --version").startswith("handrail, version")
    assert (
        handrail.run("check", f"{own_command.spelling()} uninstall", check=False).stdout[:3]
        == "ask"
    )


def test_no_command_prints_such_a_message_as_it_is_written():
    for path in (ROOT / "desktop" / "handrail_desktop" / "cli").glob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        calls = [ast.unparse(node) for node in nodes if isinstance(node, ast.Call)]
        raw = [one for one in calls if one.startswith("click.echo(") and "`handrail" in one]
        assert not raw, f"{path.name}: use output.say"


def test_a_new_shell_finds_it_and_uninstalling_leaves_the_same_bytes(handrail, home):
    (profile := home / ".profile").write_bytes(before := b"# mine\r\numask 022\n")
    assert "Add a line to ~/.profile" in handrail.run("link", "--dry-run").stdout
    assert (profile.read_bytes(), own_command.link().exists()) == (before, False)
    handrail.run("link")
    path_entry.add()
    assert profile.read_text().count("export PATH") == 1
    assert shell(". ~/.profile; handrail status").endswith("Start it with `handrail`.\n")
    assert own_command.spelling() == "~/.local/bin/handrail"
    handrail.run("uninstall")
    assert (profile.read_bytes(), own_command.link().is_symlink()) == (before, False)


def test_a_folder_that_is_on_the_path_needs_no_line(home, monkeypatch):
    monkeypatch.setenv("PATH", str(own_command.link().parent), prepend=":")
    path_entry.add()
    assert own_command.spelling() == "handrail"
    assert not (home / ".profile").exists()


def test_what_someone_else_put_there_stays():
    (link := own_command.link()).parent.mkdir(parents=True)
    link.write_text("Another program")
    with pytest.raises(HandrailError, match="another program"):
        path_entry.add()
    assert link.read_text() == "Another program"

    link.unlink()
    link.symlink_to(own_command.program())  # as uv does
    path_entry.add()
    path_entry.remove()
    assert link.exists()


def test_a_bundle_names_its_own_command_even_in_a_folder_with_a_space(home, monkeypatch):
    (program := home / "my apps" / "bin" / "handrail").parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\necho started")
    program.chmod(0o700)
    monkeypatch.setattr("sys.executable", str(home / "my apps" / "python" / "bin" / "python"))
    assert shell(own_command.spelling()) == "started\n"
