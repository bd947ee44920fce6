"""What happens when a command cannot be read."""

import gc
import random

import pytest

from handrail_core.guard import limits, record
from handrail_core.guard.bash import parse
from handrail_core.guard.model import losses
from support.guarding.fuzz import damaged_case

NESTED = "echo " + "$(echo " * 101 + "{}" + ")" * 101


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("if then ( {}", "does not parse"),
        ("{}; echo " + "x" * (1 << 20), "longer than 1 MB"),
        (NESTED, "nested"),
        ("( " * 5000 + "{}" + " )" * 5000, "nested"),
        ("{}" + " | cat" * 20_000 + " |", "pipes"),
    ],
    ids=["syntax", "size", "substitutions", "subshells", "pipes"],
)
def test_it_asks_only_with_a_destructive_verb_in_sight(form, cause, shared):
    harmless, harmful = (shared.judge(form.replace("{}", text)) for text in ("ls", "rm -r dist"))
    assert (harmless.verdict, harmful.verdict) == ("pass", "ask")
    assert cause in harmless.reason
    assert cause in harmful.reason


def test_the_deadline_is_recorded_either_way(shared, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", -1)
    assert [shared.before(text).verdict for text in ("ls", "rm -r dist")] == ["pass", "ask"]
    assert ["too long" in stop.reason for stop in record.recent(passes=True)] == [True, True]


def test_a_fault_in_the_guard_does_not_wave_a_deletion_through(shared, monkeypatch):
    monkeypatch.setattr(losses, "lost_files", lambda world: 1 / 0)
    assert shared.judge("rm notes.md").verdict == "ask"


def test_long_flat_commands_are_read_to_the_end(shared):
    chain = " && ".join(["true"] * 3000)
    document = "cat > /tmp/new.txt <<EOF\n" + "rm -rf \"it's $HOME\n" * 3000 + "EOF\n"
    for start in (f"{chain} && ", document):
        assert shared.judge(f"{start}rm LICENSE")[:2] == ("pass", "")
        assert "notes.md" in shared.judge(f"{start}rm notes.md").reason


def test_windows_line_ends_and_a_byte_order_mark_change_nothing(space):
    (space.dirty / "tidy.sh").write_bytes(b"\xef\xbb\xbf#!/bin/sh\r\ncd drafts\r\nrm plan.md\r\n")
    assert "drafts/plan.md" in space.judge("./tidy.sh").reason


def test_damaged_commands_never_break_the_guard(shared):
    dice = random.Random(1)
    for case in (damaged_case(dice) for _ in range(600)):
        assert "failed on" not in shared.judge(**case).reason, case


@pytest.mark.parametrize(
    "start",
    ["awk '" + " " * 500_000 + "'", "echo a" + f" | sed s/a/{'a' * 20}/g" * 12 + " | cat > list"],
    ids=["backtracking", "growth"],
)
def test_a_filter_that_could_run_away_is_got_through(start, shared):
    assert "notes.md" in shared.judge(f"{start}; rm notes.md").reason


def test_judging_leaves_nothing_in_memory(shared):
    shared.judge("git status | head")
    gc.collect()
    assert [item for item in gc.get_objects() if type(item) is parse._Reader] == []
