import os

import pytest

from handrail_core.settings import file
from handrail_core.store import journal

pytestmark = pytest.mark.usefixtures("patient")

GOOD, BAD = "def add(a, b):\n    return a + b\n", "def add(a, b)\n    return a + b\n"


def test_a_broken_edit_gets_its_line_then_the_user_and_a_fix_resets(talk):
    assert talk.write("calc.py", GOOD) == ""
    assert talk.write("calc.py", BAD) == (
        "Handrail: calc.py has a syntax error on line 1: expected ':'. Fix it before you go on."
    )
    assert "ask the user" in talk.write("calc.py", BAD + "x = 1\n")
    assert talk.write("calc.py", GOOD + "x = 2\n") == ""
    assert "ask the user" not in talk.write("calc.py", BAD + "x = 3\n")
    assert [row.detail[:7] for row in journal.firings("edit_check")] == ["calc.py"] * 3


def test_an_error_from_before_the_edit_is_not_reported(talk):
    (talk.project / "calc.py").write_text(BAD)
    assert talk.write("calc.py", BAD + "x = 1\n") == ""


@pytest.mark.parametrize("gives_original", [True, False])
@pytest.mark.parametrize(
    ("before", "old", "new", "warns"), [(GOOD, "b):", "b)", True), (BAD, "a + b", "b + a", False)]
)
def test_the_event_after_an_edit_is_enough(talk, before, old, new, warns, gives_original):
    (talk.project / "calc.py").write_text(before.replace(old, new))
    call = talk.call("Edit", file_path="calc.py", old_string=old, new_string=new)
    response = {"originalFile": before} if gives_original else {}
    assert bool(talk.note("PostToolUse", **call, tool_response=response)) == warns


def test_each_file_of_a_patch_is_checked(talk):
    for name in ("a.py", "b.json"):
        (talk.project / name).write_text("{,")
    patch = "*** Add File: a.py\n*** Update File: b.json\n*** Delete File: c.py\n"
    note = talk.note("PostToolUse", "codex", **talk.call("apply_patch", command=patch))
    assert [line.split()[1] for line in note.splitlines()] == ["a.py", "b.json"]


@pytest.mark.posix
def test_a_pipe_or_a_huge_file_is_passed_over(talk):
    os.mkfifo(talk.project / "pipe.py")
    (talk.project / "huge.py").write_text("(" + " " * (1 << 20))
    for name in ("pipe.py", "huge.py", "absent.py", "nul\0.py"):
        assert talk.note("PostToolUse", **talk.call("Write", file_path=name)) == ""


def test_the_switch(talk):
    file.update({"reflexes.edit_check": False})
    assert talk.write("calc.py", BAD) == ""


def test_the_bug_check_is_for_harder_tasks_and_sees_the_task_and_the_change(talk, judge):
    judge.says(bug=0.9)
    talk.prompt("Rename the helper")
    assert talk.write("calc.py", "x = 1\n" * 50) == ""
    judge.says(others=0.9)
    talk.prompt("Design a lock-free queue")
    assert "from line 51" in talk.write("calc.py", "x = 1\n" * 50 + GOOD)
    [state] = judge.states("bug")
    assert (state["task"], state["code"].count("x = 1")) == ("Design a lock-free queue", 8)
    talk.prompt("continue")
    judge.says(bug=0.6)
    assert talk.write("calc.py", GOOD) == ""
    assert len(judge.states("bug")) == 2
