import pytest

from handrail_core.settings import file
from handrail_core.steering import loops
from handrail_core.store import journal

pytestmark = pytest.mark.usefixtures("patient")


def nudged(notes):
    return [at for at, note in enumerate(notes, 1) if note]


@pytest.mark.parametrize("failed", [False, True])
def test_one_nudge_at_the_third_repeat_and_another_only_if_it_persists(talk, failed):
    notes = [talk.run("make  all | tail -5", f"no rule in 0.{at}s", failed) for at in range(10)]
    assert nudged(notes) == [3, 9]
    assert "make all" in notes[2]
    assert len(journal.firings("loops")) == 2


def test_alternating_calls_are_one_loop(talk):
    assert nudged(talk.run(command, "same") for command in ["cat a", "cat b"] * 5) == [5]


def test_repeats_far_apart_or_with_new_output_pass(talk):
    assert not nudged(talk.run("ls" if at % 4 == 0 else f"cat {at}") for at in range(20))
    assert not nudged(talk.run("pytest", f"{'.' * 5000} {9 - at} failed", True) for at in range(8))


@pytest.mark.parametrize(
    "calls",
    [
        [("sleep 5 && curl localhost", "refused", True)],
        [("gh run view 7", "build", False)],
        [("./job-status", "status: running", False)],
        [("curl localhost", "refused", True), ("sleep 10", "", False)],
    ],
)
def test_waiting_passes(talk, calls):
    assert not nudged(talk.run(*call) for call in calls * 6)


@pytest.mark.parametrize(("failed", "expected"), [(False, []), (True, [3])])
def test_new_edits_excuse_a_check_that_passes_but_not_the_same_failure(talk, failed, expected):
    rounds = (talk.write("a.md", str(at)) + talk.run("make", "same", failed) for at in range(4))
    assert nudged(rounds) == expected


def test_prompts_sessions_and_subagents_count_apart(talk):
    notes = [talk.run("ls"), talk.run("ls"), talk.run("ls", agent_id="helper")]
    notes += [talk.run("ls", session_id="two"), talk.prompt("again"), talk.run("ls")]
    assert not nudged(notes)


def test_a_call_counts_once_though_its_batch_tells_of_it_again(talk):
    notes = []
    for _ in range(3):
        call = talk.call("Bash", command="ls") | {"tool_response": "a"}
        notes += [talk.note("PostToolUse", **call), talk.note("PostToolBatch", tool_calls=[call])]
    assert nudged(notes) == [5]


def test_reads_are_seen_in_batches(talk):
    reads = ([talk.call("Read", file_path="a") | {"tool_response": "a"}] for _ in range(3))
    assert nudged(talk.note("PostToolBatch", tool_calls=batch) for batch in reads) == [3]


def test_a_patch_that_never_applies_is_a_loop(talk):
    calls = (talk.call("apply_patch", command="*** Update File: a.txt\n") for _ in range(5))
    assert nudged(talk.note("PreToolUse", "codex", **call) for call in calls) == [3]


@pytest.mark.parametrize(("odds", "expected"), [(0.9, [3]), (0.4, [])])
def test_varying_output_goes_to_the_classifier(talk, judge, odds, expected):
    judge.says(stuck=odds)
    assert nudged(talk.run("./deploy", f"error {at}", True) for at in range(5)) == expected
    assert "error 2" in judge.states("stuck")[0]["calls"]


def test_no_part_of_a_secret_at_a_cut_reaches_the_classifier(talk, judge):
    secret = "ghp_" + "a1B2" * 9
    for at in range(3):
        talk.run("./deploy", f"{at} ".ljust(loops.LONGEST_KEPT - 12) + secret + " end" * 200, True)
    assert "ghp_" not in judge.states("stuck")[0]["calls"]


def test_the_switch(talk):
    file.update({"reflexes.loops": False})
    assert not nudged(talk.run("ls") for _ in range(4))
