"""A home that version 0.1.0 made, opened by today's program with the agents' logs gone."""

import json
import os
import pkgutil
import shutil
import signal
import sqlite3
from importlib import import_module
from itertools import count

import pytest
from click.testing import CliRunner

from handrail_desktop import cli
from support.app.faults import dies, killed_at
from support.app.program import api
from support.installs.released import SECRET, ReleasedHome, findings_board, missing
from support.logs.transcript import Transcript

REPORTS = (
    "activity --no-sync",
    "stops",
    "undo --list",
    "rules",
    "reflexes",
    "savings",
    "agents",
    "reflect show",
    "reflect status",
    "forget --list",
    "secrets list",
    "config get",
)


def test_the_released_versions_home_opens_whole(home, chat, handrail):
    """One test, since the home takes most of the time to make."""
    if reason := missing():
        pytest.skip(reason)
    old = ReleasedHome(home, chat)
    expected = _stored({name: old.program.json(*name.split()) for name in REPORTS})
    assert all(expected.values())
    old.upgrade()
    shutil.copytree(home / ".handrail", home / "as-it-was")

    _the_installed_hook_guards_before_any_refresh(old, handrail, expected["stops"])
    _a_killed_first_open_loses_nothing(home, expected)
    _undo_restores(old, handrail)
    _the_window_has_the_answers(old, handrail)
    _secrets_and_forgetting_still_hold(home, handrail)


def _the_installed_hook_guards_before_any_refresh(old, handrail, earlier):
    draft = old.project / "draft.txt"
    draft.write_text("Written since.\n")
    assert old.hook("ls") == {}
    for command in ("rm draft.txt", "make deploy"):
        assert old.hook(command)["hookSpecificOutput"]["permissionDecision"] == "ask"
    draft.unlink()
    stops = handrail.json("stops")
    assert [stop["command"] for stop in stops[:2]] == ["make deploy", "rm draft.txt"]
    assert _narrowed(stops[2:], earlier) == earlier
    handrail.run("undo", stops[1]["id"])
    assert draft.read_text() == "Written since.\n"


def _a_killed_first_open_loses_nothing(home, expected):
    for module in pkgutil.walk_packages(cli.__path__, f"{cli.__name__}."):
        import_module(module.name)  # or each fork would
    for kill, stride in ((killed_at, 4), (_killed_before_commit, 1)):
        for step in count(0, stride):
            shutil.rmtree(home / ".handrail")
            shutil.copytree(home / "as-it-was", home / ".handrail")
            was_killed = kill(step, lambda: _run("sync"))
            assert _narrowed(_reports(home), expected) == expected, (kill.__name__, step)
            if not was_killed:
                break
        assert step >= 2 * stride


def _undo_restores(old, handrail):
    for snapshot in handrail.json("undo", "--list"):
        handrail.run("undo", snapshot["id"])
    assert (old.project / "notes.txt").read_text() == "A day's work.\n"
    assert (old.project / "README.md").read_text() == "Edited.\n"
    assert old.git("show", "stash:README.md") == "Stashed."
    assert old.git("rev-parse", "idea") == old.idea
    assert old.git("show", ":README.md") == "Staged."


def _the_window_has_the_answers(old, handrail):
    assert all(old.board.values())
    link = handrail.serve().link
    board = findings_board(link)
    trivial = [one["key"] for one in api(link, "findings")["board"]["hidden"]]
    assert board | {"open": trivial + board["open"]} == old.board  # its loop cost a few cents
    handrail.end_all()


def _secrets_and_forgetting_still_hold(home, handrail):
    for name in ("blog", "payroll"):
        Transcript(home, f"new-{name}", cwd=str(home / name)).task(f"Bring the {name} a {SECRET}")
    projects = handrail.json("activity")["by_project"]
    assert projects[str(home / "blog")]["tasks"] == 3
    assert str(home / "payroll") not in projects
    assert "Bring the blog a [redacted" in handrail.run("reflect", "preview").stdout


def _run(command):
    return CliRunner().invoke(cli.main, [*command.split(), "--json"], catch_exceptions=False).stdout


def _reports(home):
    """From a fork, so that this process remembers nothing of one home in the next."""
    file = home / "reports.json"

    def write():
        _run("sync")
        file.write_text(json.dumps({name: _run(name) for name in REPORTS}))

    assert not dies(write)
    return _stored({name: json.loads(text) for name, text in json.loads(file.read_text()).items()})


def _stored(reports):
    """The rest of `agents` describes the program that is running."""
    calls = {row["agent"]: row["last_event_at"] for row in reports["agents"]}
    return reports | {"agents": {agent: at for agent, at in calls.items() if at}}


def _narrowed(found, expected):
    """Without the fields that have been added since."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: _narrowed(found[key], expected[key]) for key in expected if key in found}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(_narrowed, found, expected))
    return found


def _killed_before_commit(step, work):
    """As `killed_at`, which cannot see SQLite's own writes."""
    commits, connect = count(), sqlite3.connect

    def trace(statement):
        if statement.upper().startswith("COMMIT") and next(commits) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(trace)
        return connection

    def run():
        sqlite3.connect = traced  # only in the fork
        work()

    return dies(run)
