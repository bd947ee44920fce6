"""Which snapshot `handrail undo` takes when it is given no id."""

import pytest

from handrail_core.base import clock
from handrail_core.guard import rules
from handrail_core.snapshots import manifests
from handrail_core.snapshots.undo import NothingHere, undo
from support.guarding.undoing import run, state

pytestmark = pytest.mark.usefixtures("in_project")


def test_another_place_is_left_alone_unless_the_id_is_given(space):
    run(space, "echo newer > notes.md")
    for elsewhere in (space.clean, space.home, space.home / "Documents", space.home / "dirty-wt"):
        with pytest.raises(NothingHere, match="nothing was changed"):
            undo(cwd=elsewhere)
    assert (space.dirty / "notes.md").read_text() == "newer\n"
    assert undo(manifests.listed()[0].id, cwd=space.clean).restored


def test_a_snapshot_belongs_where_the_command_ran_and_where_its_files_lie(space):
    outside = space.home / "thesis/chapter.md"
    run(space, "mkdir ../thesis; echo work > ../thesis/chapter.md", guarded=False)
    run(space, "rm notes.md ../thesis/chapter.md")
    assert undo(cwd=outside.parent).restored == [outside.as_posix()]
    assert not (space.dirty / "notes.md").exists()
    assert len(undo(cwd=space.dirty / "src").restored) == 1
    run(space, "rm -r ../thesis")
    undo()
    assert outside.read_text() == "work\n"


def test_a_real_loss_is_found_under_routine_snapshots_and_idle_stops(space):
    work = (space.dirty / "src/app.py").read_text()
    run(space, "git checkout -q -- src/app.py")
    space.before("rm results.csv")
    space.agent_writes("scratch.py", "print(1)")
    assert run(space, "rm scratch.py").verdict == "pass"
    assert run(space, "sed -i.tmp 1s/^/x/ notes.md; rm notes.md.tmp").verdict == "pass"
    assert len(manifests.listed()) == 4
    after = state(space.dirty)
    done = undo()
    assert done.restored == [(space.dirty / "src/app.py").as_posix()]
    assert done.other == manifests.listed()[1].id
    assert (space.dirty / "src/app.py").read_text() == work
    assert undo().restored == []
    assert state(space.dirty) | {"src/app.py": 0} == after | {"src/app.py": 0}


@pytest.mark.parametrize(
    "command", ["rm -r logs", "grep nothing notes.md > t || true; mv t notes.md", "rm results.csv"]
)
def test_a_pass_that_destroyed_something_comes_before_an_earlier_loss(space, command):
    rules.add("allow", "rm results.csv")
    setup = "mkdir logs; echo logs >> .git/info/exclude; echo work > logs/notebook.md"
    run(space, setup, guarded=False)
    first = state(space.dirty)
    run(space, "git checkout -q -- src/app.py")
    before = state(space.dirty)
    run(space, command)
    done = undo()
    assert state(space.dirty) == before
    assert done.other == undo().id
    assert state(space.dirty) == first


def test_output_that_is_cleared_again_and_again_buries_no_loss(space):
    run(space, "rm notes.md")
    for number in range(2):
        run(space, f"mkdir -p dist; echo {number} > dist/robots.txt", guarded=False)
        assert run(space, "rm -r dist").verdict == "pass"
    assert undo().restored == [(space.dirty / "notes.md").as_posix()]


@pytest.mark.parametrize("earlier", ["refused", "last week"])
def test_a_rewrite_comes_before_a_mere_refusal_or_an_old_loss(space, monkeypatch, earlier):
    if earlier == "refused":
        space.before("rm results.csv", can_ask=False)
        (space.dirty / "results.csv").write_text("newer results of the same length or more")
    else:
        run(space, "rm results.csv")
        later = clock.now() + 7 * clock.DAY
        monkeypatch.setattr(clock, "now", lambda: later)
    run(space, "sed -i.tmp 1s/^/x/ notes.md; rm notes.md.tmp")
    assert undo().restored == [(space.dirty / "notes.md").as_posix()]


def test_with_no_real_loss_the_latest_routine_snapshot_comes_back(space):
    before = state(space.dirty)
    run(space, "sed -i.tmp 1s/^/x/ notes.md; rm notes.md.tmp")
    undo()
    assert state(space.dirty) == before


@pytest.mark.parametrize("can_ask", [True, False])
def test_an_old_stop_does_not_revert_the_work_that_followed_it(space, can_ask):
    for text in ("first", "second"):
        (space.dirty / "README.md").write_text(text)
        space.before("git checkout -- README.md", can_ask=can_ask)
    assert undo().restored == []
    space.git("commit", "-qm", "newer", "README.md")
    space.before("rm notes.md")
    assert undo().restored == []


def test_a_second_undo_neither_flips_back_nor_goes_to_an_older_version(space):
    notes = space.dirty / "notes.md"
    run(space, "echo second > notes.md")
    run(space, "echo third > notes.md")
    for _ in range(2):
        undo()
        assert notes.read_text() == "second\n"
    notes.write_text("edited since")
    assert undo().restored == []
