"""Snapshots, and putting them back."""

import json
import os
import shutil
from itertools import count
from random import Random

import pytest

from handrail_core.base import clock, paths
from handrail_core.base.errors import GuardError
from handrail_core.contracts.events import BeforeTool, Origin, Shell, ToolCall
from handrail_core.guard import reflex
from handrail_core.snapshots import contents, manifests
from handrail_core.snapshots.undo import undo
from support.guarding.undoing import forget_unreachable, run, state

pytestmark = pytest.mark.usefixtures("in_project")


def test_files_come_back_with_their_modes(space):
    (space.dirty / "drafts/plan.md").chmod(0o750)
    before = state(space.dirty)
    decision = run(space, "git reset --hard && git clean -fd && rm -r data")
    done = undo()
    assert f"handrail undo {done.id}" in decision.reason
    assert (state(space.dirty), done.kept) == (before, [])
    assert undo().restored == []


@pytest.mark.posix
def test_modes_and_links_come_back_where_the_content_is_in_place(space):
    drafts = space.dirty / "drafts"
    (drafts / "current").symlink_to("plan.md")
    (drafts / "plan.md").chmod(0o600)
    drafts.chmod(0o700)
    before = state(space.dirty)
    space.before("rm -r drafts")
    (drafts / "current").unlink()
    (drafts / "current").symlink_to("../notes.md")
    (drafts / "plan.md").chmod(0o644)
    drafts.chmod(0o755)
    changed = state(space.dirty)
    done = undo()
    assert (len(done.restored), state(space.dirty)) == (3, before)
    undo(done.reverse)
    assert state(space.dirty) == changed


def test_a_reset_link_and_mode_come_back(space):
    commit = "ln -s README.md current; git add current; git commit -qm link current"
    run(space, f"{commit}; ln -sfn notes.md current; chmod +x src/utils.py", guarded=False)
    before = state(space.dirty)
    run(space, "git reset -q --hard")
    undo()
    assert state(space.dirty) == before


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


def test_a_newer_staged_version_goes_into_the_store(space):
    stage_and_edit(space, "README.md")
    space.before("git reset --hard")
    (space.dirty / "README.md").write_text("newer")
    space.git("add", "README.md")
    names = state(space.dirty).keys()
    done = undo()
    assert space.git("cat-file", "-s", ":README.md") == "8"
    assert state(space.dirty).keys() == names
    forget_unreachable(space)
    undo(done.reverse)
    assert space.git("show", ":README.md") == (space.dirty / "README.md").read_text() == "newer"


def test_a_staged_version_that_stays_is_not_copied(space):
    stage_and_edit(space, "README.md")
    space.before("git checkout -- README.md")
    assert manifests.listed()[0].staged == []


def test_newer_content_goes_into_the_store_and_the_undo_can_be_undone(space):
    before, status = state(space.dirty), space.git("status", "--short")
    run(space, "echo SECRET=new > .env; rm -r drafts")
    after = state(space.dirty)
    done = undo()
    assert (state(space.dirty), space.git("status", "--short")) == (before, status)
    assert done.kept == [(space.dirty / ".env").as_posix()]
    assert f"`handrail undo {done.reverse}` takes this undo back" in done.summary()
    assert undo().restored == []
    back = undo(done.reverse)
    assert state(space.dirty) == after
    undo(back.reverse)
    assert state(space.dirty) == before


@pytest.mark.parametrize(
    "swap",
    [
        "rm -r drafts; echo now a file > drafts",
        "rm -r drafts; mkdir other; echo other > other/plan.md; ln -s other drafts",
        "rm notes.md; mkdir -p notes.md/empty; echo now a folder > notes.md/one",
        "rm notes.md; ln -s results.csv notes.md",
        "echo newer > data/app.db; echo log > data/app.db-wal",
    ],
)
@pytest.mark.posix
def test_whatever_is_in_the_way_is_stored(space, swap):
    (space.dirty / "data/app.db").write_text("older")
    before = state(space.dirty)
    space.before("rm -r drafts notes.md data")
    run(space, swap, guarded=False)
    after = state(space.dirty)
    done = undo()
    assert state(space.dirty) == before | {k: v for k, v in after.items() if k.startswith("other")}
    undo(done.reverse)
    assert state(space.dirty) == after


@pytest.mark.posix
@pytest.mark.parametrize("seed", range(30, 40))
def test_any_tree_comes_back_over_any_other_and_that_can_be_taken_back(home, seed):
    random, top = Random(seed), home / "papers"

    def grow(folder, depth):
        folder.mkdir(random.choice([0o700, 0o755]))
        for path in (folder / name for name in random.sample("abcd", 3)):
            kind = random.choice(["file", "file", "link", *["folder"] * depth])
            if kind == "folder":
                grow(path, depth - 1)
            elif kind == "link":
                path.symlink_to(random.choice(["a", "b", "..", "nowhere"]))
            else:
                path.write_text(random.choice(["one", "two"]))
                path.chmod(random.choice([0o600, 0o755]))

    grow(top, 2)
    (top / "plan.md").write_text("work")
    before, call = state(top), ToolCall("call", "tool", {}, (Shell("rm -r papers"),))
    reflex.decide(BeforeTool(Origin("agent", "one", str(home)), dict(os.environ), call, True))
    shutil.rmtree(top)
    grow(top, 2)
    after = state(top)
    done = undo(cwd=top)
    assert state(top).items() >= before.items()
    undo(done.reverse)
    assert state(top) == after


def test_what_cannot_be_stored_is_not_displaced(space, monkeypatch):
    run(space, "rm notes.md results.csv")
    (space.dirty / "results.csv").write_text("newer " * 100)
    monkeypatch.setattr(manifests, "LARGEST_SNAPSHOT", 500)
    assert "results.csv: what is in its place cannot be stored (too large)" in undo().summary()
    assert (space.dirty / "results.csv").read_text() == "newer " * 100
    assert (space.dirty / "notes.md").exists()


def test_with_no_room_for_the_displaced_nothing_changes(space):
    run(space, "echo newer > notes.md")
    (taken,) = manifests.listed()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: os.close(-1))
        with pytest.raises(GuardError, match="Nothing was changed"):
            undo(taken.id)
    assert (space.dirty / "notes.md").read_text() == "newer\n"


@pytest.mark.linux
def test_an_undo_killed_at_any_point_is_finished_by_the_next(space):
    from support.app.faults import killed_at

    run(space, "chmod 750 src; ln -s app.py src/link; touch src/empty.py", guarded=False)
    before = state(space.dirty)
    run(space, "rm -r src; echo newer > .env; git branch -D feature/unpushed")
    after, store = state(space.dirty), paths.home() / "guard"
    shutil.copytree(store, spare := space.home / "store")
    for step in count():
        was_killed = killed_at(step, undo)
        undo()
        assert state(space.dirty) == before, step
        space.git("branch", "-D", "feature/unpushed")
        undo(manifests.listed()[0].id)
        assert (space.dirty / ".env").read_text() == "newer\n", step
        if not was_killed:
            break
        shutil.rmtree(space.dirty / "src", ignore_errors=True)
        shutil.rmtree(store)
        shutil.copytree(spare, store)
    assert (step > 20, state(space.dirty)) == (True, after)


def test_a_stash_and_a_branch_come_back_after_git_has_forgotten_them(space):
    ids = space.git("rev-parse", "stash", "feature/unpushed")
    before, objects = state(space.dirty), space.git("count-objects")
    space.before("git stash drop; git branch -D feature/unpushed")
    assert state(space.dirty) == before
    assert space.git("count-objects") == objects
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
    done = undo()
    assert space.git("for-each-ref") == refs
    space.git("fsck", "--connectivity-only")
    undo(done.reverse)
    assert (space.git("for-each-ref"), space.git("rev-parse", "--git-dir")) == ("", ".git")


def test_a_repository_that_was_never_deleted_keeps_its_newer_commits(space):
    space.before("rm -rf .git", can_ask=False)
    space.git("commit", "-qam", "newer")
    assert undo().restored == []
    assert space.git("log", "-1", "--format=%s") == "newer"


@pytest.mark.parametrize(
    "command", ["rm -rf vendor/lib .git/modules/vendor/lib", "rm -rf ../dirty"]
)
def test_a_deleted_submodule_comes_back_usable(space, command):
    add = "git -c protocol.file.allow=always submodule add -q ../clean vendor/lib"
    work = "git checkout -qb w && echo work > README.md && git commit -qam work && git gc -q"
    run(space, f"{add} && git commit -qm sub && cd vendor/lib && {work}", guarded=False)
    before = state(space.dirty / "vendor")
    run(space, command)
    undo(manifests.listed()[0].id)
    assert state(space.dirty / "vendor") == before
    assert space.git("log", "-1", "--format=%s", repo="dirty/vendor/lib") == "work"
    assert space.git("status", "--short", repo="dirty/vendor/lib") == ""


def test_a_removed_worktree_comes_back_with_its_detached_commit(space):
    work = "echo one > one.md && git add . && git commit -qm work && echo two > one.md"
    run(space, f"git worktree add -q --detach ../w && cd ../w && {work}", guarded=False)
    before = state(space.home / "w")
    space.before("git worktree remove --force ../w", can_ask=False)
    assert undo().restored == []
    run(space, "git worktree remove --force ../w")
    forget_unreachable(space)
    undo()
    assert space.git("log", "-1", "--format=%s", "detached") == "work"
    assert state(space.home / "w") == before
    assert space.git("status", "--short", repo="w") == "M one.md"


def test_commits_come_back_to_a_git_directory_that_lies_elsewhere(space):
    tip = space.git("rev-parse", "feature/unpushed")
    (space.dirty / ".git").rename(space.home / "apart")
    git = "git --git-dir=$HOME/apart --work-tree=."
    run(space, f"{git} branch -D feature/unpushed")
    run(space, f"{git} reflog expire --expire=now --all; {git} gc -q --prune=now", guarded=False)
    undo()
    assert space.git("rev-parse", "feature/unpushed", repo="apart") == tip


def test_a_snapshot_in_the_earlier_format_lists_and_restores(space):
    stage_and_edit(space, "README.md")
    before, refs = state(space.dirty), space.git("for-each-ref")
    kept = [space.dirty / "notes.md", *filter(os.path.isfile, (space.dirty / ".git").rglob("*"))]
    files = [[p.as_posix(), contents.add([p.read_bytes()]), p.stat().st_mode & 0o777] for p in kept]
    staged = [[(space.dirty / "README.md").as_posix(), contents.add([b"older"]), 0o664]]
    manifest = ["0a1b2c3d", clock.now(), files, [], 1, [[files[0][0], "removed", 0, ""]], staged]
    name = f"{clock.now():014}-0a1b2c3d.json"
    (paths.folder("guard", "snapshots") / name).write_text(json.dumps(manifest))
    run(space, "rm -rf notes.md .git", guarded=False)

    assert manifests.listed()[0].names()[:2] == [files[0][0], (space.dirty / ".git").as_posix()]
    undo()
    assert (state(space.dirty), space.git("for-each-ref")) == (before, refs)
    assert space.git("show", ":README.md") == "older"


def test_a_damaged_snapshot_changes_nothing(space):
    space.before("rm notes.md")
    (space.dirty / "notes.md").write_text("newer")
    next(contents.folder().iterdir()).write_text("torn")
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
    before, status = state(source), space.git("status", "--short")
    space.before("rm -r src")
    shutil.rmtree(source)

    undo()

    assert state(source) == before
    assert space.git("status", "--short") == status
    assert (source / "link/unused").is_dir()
    assert (source / "private").stat().st_mode & 0o777 == 0o700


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
    assert "/caf.txt. " in undo().summary()
    assert odd.read_text() == "menu"
