"""The syntax check on what a command turns out to have written."""

import json
import subprocess

import pytest

from support.rewinding.shop import Shop
from support.steering.advised import Conversation

pytestmark = [pytest.mark.usefixtures("patient", "talk"), pytest.mark.posix]

BREAK = "printf 'def add(:\\n' >>"


@pytest.fixture
def shop(home):
    return Shop(home)


@pytest.fixture
def run(shop):
    """Gives the lines of the note that are about syntax."""
    talk = Conversation(shop.root)

    def run(script, shown=None):
        call = talk.call("Bash", command=shown or script)
        talk.hook("PreToolUse", **call)
        try:
            shop.run(script)
            reply = talk.hook("PostToolUse", **call, tool_response="")
        except subprocess.CalledProcessError:
            reply = talk.hook("PostToolUseFailure", **call, error="")
        note = json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""
        return [line for line in note.splitlines() if "syntax" in line]

    return run


@pytest.mark.parametrize(
    ("script", "place"),
    [
        (f"{BREAK} src/app.py", "src/app.py has a syntax error on line 21"),
        (f"{BREAK} src/app.py; false", "src/app.py has a syntax error on line 21"),
        (f"{BREAK} new.py", "new.py has a syntax error on line 1"),
        ("sed '2s/=/= =/' src/app.py > t; mv t src/app.py", "app.py has a syntax error on line 2"),
    ],
)
def test_a_file_that_a_command_breaks_is_reported_once(run, script, place):
    [line] = run(script)
    assert place in line
    assert run("true") == []


def test_a_mended_file_starts_afresh(run):
    assert "Fix it" in run(f"{BREAK} new.py")[0]
    assert "ask the user" in run("echo 'x = 1' >> new.py")[0]
    assert run("echo 'x = 1' > new.py") == []
    assert "Fix it" in run(f"{BREAK} new.py")[0]


@pytest.mark.parametrize("saved", ["true", "git commit -qam broken"])
@pytest.mark.parametrize(
    "script", ["echo 'x = 1' >> src/app.py", "mv src/app.py moved.py", "cp src/app.py copy.py"]
)
def test_a_file_that_was_broken_already_passes(run, shop, saved, script):
    shop.run(f"{BREAK} src/app.py; {saved}")
    assert run(script) == []


def test_what_git_writes_passes(run, shop):
    shop.run(f"git switch -qc other; {BREAK} src/app.py; echo 'a = 1' > src/cart.py")
    shop.run("git commit -qam other; git switch -q main")
    assert run("git switch -q other", shown="./go") == run("git switch -q main") == []
    assert run("git checkout other -- src/app.py") == run("git stash -q") == []
    assert run("git stash pop") == []
    shop.run("echo 'a = 2' > src/cart.py; git commit -qam main")
    assert run("git merge other", shown="./update") == []
    assert "<<<<<<<" in shop.read("src/cart.py")


@pytest.mark.parametrize(("files", "lines"), [(30, 5), (60, 0)])
def test_it_is_bounded(run, files, lines):
    assert len(run(f"for n in $(seq {files}); do {BREAK} made$n.py; done")) == lines
