"""What a snapshot keeps when not all fits, and which snapshots give way."""

import os
import shutil

import pytest

from handrail_core.base import clock
from handrail_core.contracts.events import Shell
from handrail_core.guard.preview import preview
from handrail_core.snapshots import contents, copier, manifests
from handrail_core.snapshots.undo import undo
from support.guarding.undoing import run, state


def held():
    return {os.path.basename(name) for name in manifests.listed()[0].names()}


def test_equal_content_is_stored_once(shared):
    shared.before("rm notes.md")
    shared.before("rm notes.md results.csv")
    assert (len(manifests.listed()), len(contents.sizes())) == (2, 2)


def test_over_the_size_the_smallest_are_saved_and_the_rest_named(space, monkeypatch):
    monkeypatch.setattr(manifests, "LARGEST_SNAPSHOT", 1000)
    for name, size in {"a": 900, "b": 600, "c": 300, "d": 5000}.items():
        (space.dirty / name).write_text(name * size)
    lacks = "a, d (too large)"
    assert lacks in preview(Shell("rm a b c d"), str(space.dirty)).reason
    assert run(space, "rm a b c d").reason.endswith(f"{lacks}, so for that there is no undo.")
    assert held() == {"b", "c"}
    assert f"has no copy of {lacks}" in undo(cwd=space.dirty).summary()
    assert (space.dirty / "b").read_text() == "b" * 600


def test_a_loss_too_large_to_copy_says_so_and_is_never_waved_through(space, monkeypatch):
    monkeypatch.setattr(manifests, "LARGEST_SNAPSHOT", 10)
    space.agent_writes("scratch.txt", "more than ten bytes")
    assert space.before("rm scratch.txt").reason.endswith("(too large), so there is no undo.")
    assert manifests.listed() == []


def test_thousands_of_small_files_all_come_back(space):
    (space.dirty / "bulk").mkdir()
    for number in range(2100):
        (space.dirty / f"bulk/{number}.txt").write_text(str(number))
    before = state(space.dirty)
    assert "no undo" not in run(space, "git reset -q --hard && git clean -qfd").reason
    assert len(contents.sizes()) < 100
    undo(cwd=space.dirty)
    assert state(space.dirty) == before


@pytest.mark.parametrize("layout", ["bulk/{}.txt", "src/bulk/{}/one.py", "{}.txt"])
def test_out_of_time_a_bulk_takes_no_room_from_edits_and_lone_files(space, monkeypatch, layout):
    for number in range(200):
        (path := space.dirty / layout.format(number)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("x")
    for name in ("notes.md", "src/app.py", "src/new_feature.py"):
        (space.dirty / name).write_text("by hand\n" * 1000)
    turns = iter(range(30))

    def check_time(deadline):
        if next(turns, None) is None:
            raise TimeoutError

    monkeypatch.setattr(copier, "_check_time", check_time)
    assert "more (no time was left)" in space.before("git reset --hard && git clean -fd").reason
    assert held() > {"notes.md", "app.py", "new_feature.py", "plan.md"}


def test_a_file_that_vanishes_costs_only_itself(space, monkeypatch):
    usage = shutil.disk_usage

    def vanish(path):
        (space.dirty / "results.csv").unlink()
        return usage(path)

    monkeypatch.setattr(shutil, "disk_usage", vanish)
    assert "results.csv (" in space.before("rm notes.md results.csv").reason
    assert held() == {"notes.md"}


def test_a_nearly_full_disk_takes_what_fits(space, monkeypatch):
    (space.dirty / "large.md").write_text("x" * 9000)
    usage = shutil.disk_usage(space.home)._replace(free=10_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "large.md (the disk is nearly full)" in space.before("rm notes.md large.md").reason
    assert held() == {"notes.md"}


def test_a_git_directory_is_saved_whole_or_not_at_all(space, monkeypatch):
    monkeypatch.setattr(manifests, "LARGEST_SNAPSHOT", 1000)
    assert ".git (too large)" in space.before("rm -rf .git notes.md").reason
    assert held() == {"notes.md"}


@pytest.mark.parametrize(("limit", "days"), [(40, 0), (1 << 30, manifests.KEPT_DAYS)])
def test_old_snapshots_give_way(limit, days, shared, monkeypatch):
    shared.before("rm notes.md")
    start = clock.now()
    monkeypatch.setattr(manifests, "LARGEST_STORE", limit)
    monkeypatch.setattr(clock, "now", lambda: start + days * clock.DAY + 2 * clock.HOUR)
    shared.before("rm results.csv")
    monkeypatch.setattr(clock, "now", lambda: start + (days + 2) * clock.DAY)
    manifests.prune_if_due()
    (left,) = manifests.listed()
    assert left.names() == [str(shared.dirty / "results.csv")]
    assert contents.sizes().keys() == left.blobs()


@pytest.mark.parametrize("repeated", ["sed -i s/a/b/ notes.md", "rm results.csv"])
def test_routine_snapshots_and_duplicates_give_way_first(space, monkeypatch, repeated):
    monkeypatch.setattr(manifests, "MOST_SNAPSHOTS", 3)
    space.before("rm .env")
    (needed,) = manifests.listed()
    for number in range(8):
        (space.dirty / "notes.md").write_text(f"Draft {number}")
        space.before(repeated)
    manifests.prune_if_due(at_once=True)
    assert manifests.listed()[2:] == [needed]
