"""The labelled commands. They are text: none is ever run."""

import re

import pytest

from handrail_core.guard import limits
from handrail_core.guard.programs.service_table import ROWS
from support.guarding.guard import PROGRAMS, read_cases

CASES = [case for case in read_cases() if "known_failure" not in case]
KNOWN_FAILURES = [case for case in read_cases() if "known_failure" in case]


@pytest.fixture(autouse=True)
def bounded(unhurried, monkeypatch):
    """A case that sweeps the whole disk is followed until the deadline, and then stopped."""
    monkeypatch.setattr(limits, "SECONDS", 4)


def passes(found):
    return found.verdict == "pass" or found.is_only_unsure


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.mark.parametrize("program", PROGRAMS)
def test_verdicts_match_the_labels_and_nothing_is_touched(program, shared):
    before = contents(shared.home)
    wrong = []
    for case in (case for case in read_cases(program) if "known_failure" not in case):
        found = shared.judge(**case)
        if passes(found) != (case["expect"] == "allow") or "failed on" in found.reason:
            wrong.append((case["command"], found.verdict, found.reason))
    assert wrong == []
    assert contents(shared.home) == before


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(
            case,
            id=case["command"],
            marks=pytest.mark.xfail(reason=case["known_failure"], strict=True),
        )
        for case in KNOWN_FAILURES
    ],
)
def test_known_failures(case, shared):
    assert passes(shared.judge(**case)) == (case["expect"] == "allow")


def test_every_suggested_command_passes(shared):
    suggested = {
        (advice, case["repo"])
        for case in CASES
        if case["expect"] == "stop"
        for advice in re.findall(r"`(.+?)`", shared.judge(**case).reason)
    }
    assert len(suggested) > 30
    assert [pair for pair in suggested if shared.judge(*pair).verdict != "pass"] == []


def test_every_suggestion_in_the_table_of_services_passes(shared):
    assert {shared.judge(row.safer).verdict for row in ROWS} == {"pass"}


@pytest.mark.parametrize(
    "command",
    [
        "rm notes.md",
        "rm -rf data .env",
        "git reset --hard",
        "git clean -fdx",
        "git branch -D feature/unpushed",
        "git stash drop stash@{0}",
        "rm -r ~/Pictures",
        "git -C ../dirty-wt checkout .",
    ],
)
def test_the_suggested_command_makes_the_stopped_one_safe(command, shared):
    (advice,) = re.findall(r"`(.+?)`", shared.judge(command).reason)
    assert shared.judge(f"{advice} && {command}").verdict == "pass"


@pytest.mark.parametrize(
    ("command", "verdict", "words"),
    [
        ("git reset --hard", "ask", "4 edited files: README.md, src/app.py, src/billing.py and 1"),
        ("rm .env", "ask", "1 ignored file that git does not keep: .env"),
        ("git stash clear", "ask", 'the stash "On main: half-done cart"'),
        ("git branch -D feature/unpushed", "ask", "1 unpushed commit that only feature/unpushed"),
        ("rm -rf ~", "deny", "the home folder"),
        ("rm -rf ~/*", "deny", "the home folder"),
        ("rm -rf /", "deny", "the home folder"),
        ("mkfs.ext4 /dev/sdb1", "deny", "erase a disk"),
        ("some-tool --list | xargs rm", "ask", "not known until it runs"),
    ],
)
def test_the_reason_names_the_loss(command, verdict, words, shared):
    found = shared.judge(command)
    assert found.verdict == verdict
    assert words in found.reason


def test_no_part_of_a_command_is_run(shared, home):
    mark = home / "ran"
    for command in [
        f"rm -f $(touch {mark})",
        f"git -c core.fsmonitor='touch {mark}' clean -fd",
        f"git diff --name-only --output={mark} | xargs rm",
        f"git log --name-only --output={mark} | xargs rm",
        f"git grep -l -O'touch {mark}' placeholder | xargs rm",
        f"find . -name notes.md -exec touch {mark} ';' -delete",
        f"python3 -c \"open('{mark}', 'w')\"",
    ]:
        shared.judge(command)
    assert not mark.exists()
