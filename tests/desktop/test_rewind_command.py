"""`handrail rewind`, as a user types it."""

import os
import subprocess

import pytest

from handrail_core.rewind import keeper
from support.rewinding.shop import Shop, lines

pytestmark = pytest.mark.posix


@pytest.fixture
def shop(home, monkeypatch):
    monkeypatch.setattr(keeper, "HOOK_SECONDS", 60)
    shop = Shop(home)
    shop.write("notes.md", "my notes\n")
    shop.prompt("Start")
    shop.agent_writes("first.txt", "first\n")
    shop.prompt("Tidy up")
    shop.agent_runs("rm notes.md; echo more >> src/app.py; echo new > src/new.py")
    monkeypatch.chdir(shop.root)
    return shop


def test_looking_changes_nothing(handrail, shop):
    before = shop.tree()
    latest, earlier = handrail.json("rewind", "--list")
    assert list(latest) == ["id", "agent", "session", "at", "prompt", "files"]
    assert latest["files"] == ["notes.md", "src/app.py", "src/new.py"]
    assert earlier["prompt"] == "Start"
    assert "rm notes.md" in handrail.run("rewind", "--list", latest["id"]).stdout
    assert "remove   src/new.py" in handrail.run("rewind", "--dry-run").stdout
    assert "+my notes" in handrail.run("rewind", "--diff", "--yes").stdout
    refused = handrail.run("rewind", check=False)
    assert (refused.returncode, "Add --yes" in refused.stderr) == (1, True)
    assert shop.tree() == before


@pytest.mark.parametrize("answer", ["y", "n"])
def test_in_a_terminal_it_shows_the_change_and_asks(handrail, shop, answer):
    keyboard, terminal = os.openpty()
    process = handrail.spawn("rewind", stdin=terminal, stderr=subprocess.STDOUT)
    os.write(keyboard, f"{answer}\n".encode())
    shown, _ = process.communicate(timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert shown.index("-more") < shown.index("Rewind these?")
    assert (shop.root / "notes.md").exists() == (answer == "y")


def test_paths_count_from_the_current_folder_and_a_rewind_can_be_rewound(handrail, shop):
    before = shop.tree()
    done = handrail.json("rewind", "app.py", "../notes.md", "--yes", cwd=shop.root / "src")
    assert (shop.read("src/app.py"), shop.read("src/new.py")) == (lines("app"), "new\n")
    assert "Nothing to rewind" in handrail.run("rewind", done["id"], "notes.md").stdout
    handrail.run("rewind", done["reverse"], "--yes")
    assert shop.tree() == before


def test_a_conflict_leaves_that_file_and_fails(handrail, shop):
    shop.write("src/app.py", lines("app") + "more, and mine\n")
    done = handrail.run("rewind", "--yes", check=False)
    assert (done.returncode, "Left src/app.py as it is" in done.stdout) == (1, True)
    assert shop.read("notes.md") == "my notes\n"


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["0123abcd"], "No turn or step has the id"),
        (["0123ab"], "--list"),
        (["src/cart.py"], "No turn has changed"),
        (["--list", "src"], "no path"),
    ],
)
def test_a_mistake_is_named(handrail, shop, words, hint):
    assert hint in handrail.run("rewind", *words, check=False).stderr


def test_it_works_from_the_folder_that_was_deleted(handrail, shop, monkeypatch):
    monkeypatch.chdir(shop.root / "src")
    monkeypatch.setenv("PWD", str(shop.root / "src"))
    shop.prompt("Delete")
    shop.agent_runs("rm -r src")
    handrail.run("rewind", ".", "--yes")
    assert shop.read("src/new.py") == "new\n"


def test_the_shell_completes_ids_and_then_files(handrail, shop):
    def offered(line):
        asked = {"_HANDRAIL_COMPLETE": "bash_complete", "COMP_WORDS": line}
        asked["COMP_CWORD"] = str(line.count(" "))
        return handrail.run(env=os.environ | asked).stdout.split()

    ids = [told.turn.id for told in shop.turns()]
    assert offered("handrail rewind ") == [f"plain,{id}" for id in ids]
    assert offered(f"handrail rewind {ids[0]} sr") == ["file,sr"]


def test_purging_warns_of_the_checkpoints_and_deletes_them(handrail, shop, home):
    said = handrail.run("uninstall", "--purge").stdout
    assert "checkpoints of 2 turns in 1 project" in said
    assert not (home / ".handrail").exists()
