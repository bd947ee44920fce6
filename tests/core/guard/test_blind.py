"""When the guard cannot find out what a command would discard, it asks and names the cause."""

import os
import shutil

import pytest

from handrail_core.base import git
from handrail_core.base.errors import CannotSee
from handrail_core.contracts.events import BeforeTool
from handrail_core.guard import limits, reflex
from handrail_core.guard.bash.shell import Shell as Bash
from handrail_core.runtime.doctor import Link, projects
from support.app.faults import permissions_apply

DISCARDS = [
    "git reset --hard",
    "git checkout README.md",
    "git checkout -- src",
    "git restore .",
    "git switch -f feature/pushed",
    "git clean -fd",
    "git stash drop",
    "git branch -D feature/unpushed",
    "git push -f",
    "git worktree remove -f ../dirty-wt",
    "git rm -f src/app.py",
    "echo > notes.md",
    "mv LICENSE notes.md",
    "cp /dev/null src/app.py",
    "rm -r drafts",
    "rm -rf ../dirty-wt",
]
EVERYDAY = [
    "git status && git diff",
    "git add -A && git commit -m done && git push",
    "git switch feature/pushed",
    "git checkout -b new",
    "git stash && git pull --rebase && git stash pop",
    "git add -A && rm -rf node_modules dist",
    "echo new > new.md",
    "sed -i s/a/b/ notes.md",
]


def give_git(space, script):
    program = space.home / "bin" / "git"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    space.env["PATH"] = f"{program.parent}{os.pathsep}{space.env['PATH']}"


def break_git(space, monkeypatch):
    give_git(space, "echo 'fatal: detected dubious ownership' >&2; exit 128")
    return "git failed there (detected dubious ownership)"


def remove_developer_tools(space, monkeypatch):
    give_git(space, "echo 'xcrun: error: invalid active developer path' >&2; exit 1")
    return "invalid active developer path"


def slow_git_down(space, monkeypatch):
    def too_slow(*arguments):
        raise TimeoutError

    monkeypatch.setattr(git, "outputs", too_slow)
    return "git took too long"


@pytest.mark.posix
@pytest.mark.parametrize("blind", [break_git, remove_developer_tools, slow_git_down])
def test_with_no_word_from_git_discards_ask_and_the_rest_passes(blind, space, monkeypatch):
    cause = blind(space, monkeypatch)
    judged = {command: space.judge(command) for command in DISCARDS + EVERYDAY}
    assert [command for command, found in judged.items() if found.verdict == "ask"] == DISCARDS
    assert [c for c in DISCARDS if cause not in judged[c].reason] == []
    assert str(space.dirty / "README.md") in [file.path for file in judged[DISCARDS[0]].files]


@pytest.mark.posix
def test_git_that_hangs_is_given_up_on(space, monkeypatch):
    give_git(space, "exec sleep 60")
    monkeypatch.setattr(limits, "SECONDS", 1)
    found = space.judge("git checkout README.md")
    assert (found.verdict, "took too long" in found.reason) == ("ask", True)


@pytest.mark.posix
def test_the_agents_git_is_asked_and_not_the_apps(space, monkeypatch):
    agents_path = os.path.dirname(shutil.which("git"))
    break_git(space, monkeypatch)
    monkeypatch.setenv("PATH", space.env["PATH"])
    space.env["PATH"] = agents_path
    assert space.judge("git reset --hard", "clean")[:2] == ("pass", "")
    assert "4 edited files" in space.judge("git reset --hard").reason


@pytest.mark.posix
def test_a_repository_cannot_supply_its_own_git(space):
    (space.clean / "git").write_text(f"#!/bin/sh\ntouch {space.home}/ran\n")
    (space.clean / "git").chmod(0o755)
    space.env["PATH"] = f".{os.pathsep}{os.pathsep}{space.env['PATH']}"
    assert space.judge("git reset --hard", "clean").verdict == "pass"
    assert not (space.home / "ran").exists()


def test_what_was_found_before_the_reading_broke_off_counts(shared, monkeypatch):
    run = Bash.run

    def run_out(self, argv):
        if argv[0] == "long":
            raise limits.Unreadable("checking it took too long")
        return run(self, argv)

    monkeypatch.setattr(Bash, "run", run_out)
    assert "notes.md" in shared.judge("mv LICENSE notes.md; long").reason
    assert shared.judge("echo > LICENSE; long").verdict == "pass"


@pytest.mark.linux
@pytest.mark.parametrize(
    ("closed", "mode", "command"),
    [
        ("drafts", 0, "sudo rm -r drafts"),
        ("drafts", 0, "sudo rm drafts/plan.md"),
        ("drafts", 0o300, "rm drafts/*"),
        ("drafts", 0, "cd drafts && echo > plan.md"),
        (".", 0, "git reset --hard"),
        ("../Documents", 0, "mv LICENSE ../Documents/budget.csv"),
    ],
)
def test_what_may_not_be_read_is_not_taken_to_be_empty(closed, mode, command, space):
    with permissions_apply():
        (space.dirty / closed).chmod(mode)
        try:
            found = space.judge(command)
            with pytest.raises(CannotSee):
                reflex.decide(BeforeTool(*space._event(command, "one"), True), in_app=True)
        finally:
            (space.dirty / closed).chmod(0o700)
    assert found.verdict == "ask"
    assert "denied" in found.reason


@pytest.mark.linux
@pytest.mark.parametrize(
    ("closed", "command"), [("notes.md", "rm notes.md"), ("Makefile", "make clean")]
)
def test_the_app_leaves_a_file_that_it_may_not_open_to_the_hook(closed, command, space):
    event = BeforeTool(*space._event(command, "one"), True)
    reflex.decide(event, in_app=True)
    (space.dirty / closed).chmod(0)
    with permissions_apply(), pytest.raises(CannotSee):
        reflex.decide(event, in_app=True)


def test_the_doctor_names_a_project_that_the_guard_cannot_read(space):
    link = Link("projects", "Projects")
    space.before("rm notes.md")
    assert projects.check(link).state == "ok"
    (space.dirty / ".git" / "index").write_text("junk")
    found = projects.check(link)
    assert found.state == "warning"
    assert "dirty, because git failed there" in found.detail
