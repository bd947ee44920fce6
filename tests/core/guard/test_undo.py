"""Snapshots, and putting them back."""

import os
import shutil
from pathlib import Path

import pytest

from handrail_core import clock
from handrail_core.errors import GuardError
from handrail_core.guard import snapshots
from handrail_core.guard.undo import undo


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def forget_unreachable(space):
    space.git("reflog", "expire", "--expire=now", "--all")
    space.git("gc", "-q", "--prune=now")


def test_files_come_back_with_their_modes(space):
    (space.dirty / "drafts/plan.md").chmod(0o750)
    before = contents(space.dirty)
    decision = space.before("git reset --hard && git clean -fd && rm -r data")
    assert contents(space.dirty) == before
    space.git("reset", "--hard")
    space.git("clean", "-fd")
    shutil.rmtree(space.dirty / "data")
    done = undo()
    assert f"handrail undo {done.id}" in decision.reason
    assert done.kept == []
    after = contents(space.dirty)
    assert all(
        after[path] == content for path, content in before.items() if ".git" not in path.parts
    )
    assert os.name == "nt" or (space.dirty / "drafts/plan.md").stat().st_mode & 0o777 == 0o750
    assert undo().restored == []


def stage_and_edit(space, name):
    (space.dirty / name).write_bytes(b"staged\n\xff")
    space.git("add", name)
    (space.dirty / name).write_text("edited again")


@pytest.mark.parametrize("name", ["README.md", "drafts/né [w].md"])
def test_a_staged_version_comes_back_with_the_one_on_disk(space, name):
    stage_and_edit(space, name)
    entry = space.git("ls-files", "--stage", "--", f":(literal){name}")
    space.before("git reset --hard")
    space.git("reset", "--hard")
    forget_unreachable(space)
    undo()
    assert space.git("ls-files", "--stage", "--", f":(literal){name}") == entry != ""
    assert (space.dirty / name).read_text() == "edited again"
    space.git("fsck", "--connectivity-only")
    assert undo().restored == []


def test_work_that_was_only_staged_comes_back(space):
    committed = space.git("show", "HEAD:README.md")
    stage_and_edit(space, "README.md")
    space.git("restore", "--source=HEAD", "README.md")
    space.before("git checkout HEAD -- README.md")
    space.git("checkout", "HEAD", "--", "README.md")
    assert "README.md" in undo().restored[0]
    assert space.git("cat-file", "-s", ":README.md") == "8"
    assert (space.dirty / "README.md").read_text().strip() == committed


def test_a_newer_staged_version_stays_in_the_index(space):
    stage_and_edit(space, "README.md")
    space.before("git reset --hard")
    (space.dirty / "README.md").write_text("newer")
    space.git("add", "README.md")
    assert "README.md.was-staged" in " ".join(undo().restored)
    assert space.git("show", ":README.md") == "newer"
    assert (space.dirty / "README.md.was-staged").read_bytes() == b"staged\n\xff"


def test_a_staged_version_that_stays_is_not_copied(space):
    stage_and_edit(space, "README.md")
    space.before("git checkout -- README.md")
    assert snapshots.listed()[0].staged == []


def test_newer_content_is_kept(space):
    notes = space.dirty / "notes.md"
    old = notes.read_text()
    space.before("echo new > notes.md")
    for text, aside in (("new", "notes.md.before-undo"), ("newer", "notes.md.before-undo-2")):
        notes.write_text(text)
        assert aside in undo().summary()
        assert (notes.read_text(), (space.dirty / aside).read_text()) == (old, text)


def test_a_file_in_the_place_of_a_folder_is_kept(space):
    space.before("rm -r drafts")
    shutil.rmtree(space.dirty / "drafts")
    (space.dirty / "drafts").write_text("now a file")
    undo()
    assert (space.dirty / "drafts/plan.md").exists()
    assert (space.dirty / "drafts.before-undo").read_text() == "now a file"


def test_a_stash_and_a_branch_come_back_after_git_has_forgotten_them(space):
    ids = space.git("rev-parse", "stash", "feature/unpushed")
    before = contents(space.dirty)
    space.before("git stash drop; git branch -D feature/unpushed")
    assert contents(space.dirty) == before
    space.git("stash", "drop")
    space.git("branch", "-D", "feature/unpushed")
    forget_unreachable(space)
    undo()
    assert space.git("rev-parse", "stash", "feature/unpushed") == ids
    assert "half-done cart" in space.git("stash", "list")
    space.git("fsck", "--connectivity-only")
    assert undo().restored == []


def test_a_branch_that_has_moved_on_is_left_alone(space):
    old, main = space.git("rev-parse", "feature/unpushed", "main").split()
    space.before("git branch -f feature/unpushed main")
    space.git("branch", "-f", "feature/unpushed", "main")
    done = undo()
    names = ("feature/unpushed", f"feature/unpushed-restored-{done.id}")
    assert space.git("rev-parse", *names).split() == [main, old]


def test_a_deleted_repository_comes_back(space):
    refs = space.git("for-each-ref")
    space.before("rm -rf .git")
    shutil.rmtree(space.dirty / ".git")
    space.git("init", "-q")
    undo()
    assert space.git("for-each-ref") == refs
    assert (space.dirty / ".git.before-undo/HEAD").exists()


def test_equal_content_is_stored_once(shared):
    shared.before("rm notes.md")
    shared.before("rm notes.md results.csv")
    assert len(snapshots.listed()) == 2
    assert len(list(snapshots.blob_path("").iterdir())) == 2


def test_a_loss_too_large_to_copy_says_so_and_is_never_waved_through(space, monkeypatch):
    monkeypatch.setattr(snapshots, "LARGEST_SNAPSHOT", 10)
    space.agent_writes("scratch.txt", "more than ten bytes")
    assert space.before("rm scratch.txt").reason.endswith("there is no undo.")
    assert snapshots.listed() == []


@pytest.mark.parametrize(("limit", "days"), [(40, 0), (1 << 30, snapshots.KEPT_DAYS)])
def test_old_snapshots_give_way(limit, days, shared, monkeypatch):
    shared.before("rm notes.md")
    start = clock.now()
    monkeypatch.setattr(snapshots, "LARGEST_STORE", limit)
    monkeypatch.setattr(clock, "now", lambda: start + days * clock.DAY + 2 * clock.HOUR)
    shared.before("rm results.csv")
    monkeypatch.setattr(clock, "now", lambda: start + (days + 2) * clock.DAY)
    snapshots.prune_if_due()
    (left,) = snapshots.listed()
    assert left.names() == [str(shared.dirty / "results.csv")]
    assert {path.name for path in snapshots.blob_path("").iterdir()} == left.blobs()


def test_a_damaged_snapshot_changes_nothing(space):
    space.before("rm notes.md")
    (space.dirty / "notes.md").write_text("newer")
    next(snapshots.blob_path("").iterdir()).write_text("torn")
    with pytest.raises(GuardError, match="damaged"):
        undo()
    assert (space.dirty / "notes.md").read_text() == "newer"


@pytest.mark.posix
def test_a_deleted_folder_comes_back_whole(space):
    source = space.dirty / "src"
    (source / "private/unused").mkdir(parents=True)
    (source / "private").chmod(0o700)
    (source / "private/__init__.py").touch()
    (source / "private" / ("文" * 84)).write_text("a name of 252 bytes")
    (source / "link").symlink_to("private")
    shutil.rmtree(source / "__pycache__")
    for deleted_earlier in (space.dirty / "README.md", source / "utils.py"):
        deleted_earlier.unlink()
    before, status = contents(source), space.git("status", "--short")
    space.before("rm -r src")
    shutil.rmtree(source)

    undo()

    assert contents(source) == before
    assert space.git("status", "--short") == status
    assert (source / "link/unused").is_dir()
    assert (source / "private").stat().st_mode & 0o777 == 0o700
    (source / "private" / ("文" * 84)).write_text("newer")
    assert [Path(name).read_text() for name in undo().kept] == ["newer"]


def test_stashes_keep_their_order_and_a_branch_finds_a_free_name(space):
    space.git("stash", "push", "-u", "-m", "newer", "notes.md")
    stashes, tip = space.git("stash", "list"), space.git("rev-parse", "feature/unpushed")
    space.before("git stash clear; git branch -D feature/unpushed")
    space.git("stash", "clear")
    space.git(
        "branch", "-D", *space.git("branch", "--format=%(refname:short)", "-l", "feature/*").split()
    )
    space.git("branch", "feature")

    done = undo()

    assert space.git("stash", "list") == stashes
    assert space.git("rev-parse", f"feature-unpushed-restored-{done.id}") == tip


@pytest.mark.linux
def test_a_name_that_is_not_text_reaches_no_reply_or_terminal(space):
    odd = space.dirty / os.fsdecode(b"caf\xe9\x1b[2J.txt")
    odd.write_text("menu")
    assert b"caf?" in space.before("rm caf*").reason.encode()
    assert "caf.txt, still in place" in undo().summary()
    odd.unlink()
    assert undo().summary().endswith("/caf.txt.")
    assert odd.read_text() == "menu"
