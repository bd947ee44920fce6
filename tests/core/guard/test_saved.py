"""Is it saved? States that the labelled workspace does not have."""

import subprocess

import pytest

from handrail_core.contracts.events import Shell
from handrail_core.guard.judge import judge


def verdicts(space, *commands, repo="clean"):
    return [space.judge(command, repo).verdict for command in commands]


@pytest.mark.parametrize("mark", ["--skip-worktree", "--assume-unchanged"])
def test_an_edit_that_git_is_told_to_overlook(mark, space):
    space.git("update-index", mark, "src/app.py", repo="clean")
    assert verdicts(space, "rm src/app.py") == ["pass"]
    (space.clean / "src/app.py").write_text("local settings")
    assert verdicts(space, "rm src/app.py", "rm -r src") == ["ask", "ask"]


def test_resolving_a_conflict_is_ordinary_work(space):
    for branch in ("feature/pushed", "main"):
        space.git("switch", "-q", branch, repo="clean")
        (space.clean / "README.md").write_text(branch)
        space.git("commit", "-qam", branch, repo="clean")
    with pytest.raises(subprocess.CalledProcessError):
        space.git("merge", "feature/pushed", repo="clean")
    steps = ["git checkout --theirs README.md", "git checkout --ours .", "git merge --abort"]
    assert set(verdicts(space, *steps, "git reset --hard", "echo both > README.md")) == {"pass"}
    (space.clean / "LICENSE").write_text("an edit that is no part of the merge")
    assert verdicts(space, "git checkout --ours .") == ["ask"]


def test_a_repository_under_a_temp_folder_is_still_a_repository(space, home):
    temp = home / "temp"
    space.git("clone", "-q", space.clean, temp / "deep" / "clone")
    (temp / "scratch.txt").write_text("scratch")
    env = space.env | {"TMPDIR": str(temp)}
    command = Shell('rm -rf "$TMPDIR"/*')
    assert judge(command, str(space.clean), env).verdict == "pass"
    (temp / "deep/clone/README.md").write_text("edited")
    assert "clone/README.md" in judge(command, str(space.clean), env).reason


@pytest.mark.posix
def test_the_temp_folder_is_the_agents_own(space):
    command, folder = Shell("rm -r ~/sketches"), str(space.clean)
    assert judge(command, folder, space.env).verdict == "ask"
    env = space.env | {"TMPDIR": str(space.home / "sketches")}
    assert judge(command, folder, env).verdict == "pass"


@pytest.mark.posix
def test_a_link_is_not_what_it_points_at(space):
    (space.clean / "link").symlink_to(space.home / "Documents")
    commands = ["rm -rf link", "rm -rf link/", "rm link/budget.csv", "echo > link/budget.csv"]
    assert verdicts(space, *commands) == ["pass", "ask", "ask", "ask"]


def test_edits_inside_a_submodule(space):
    add = ("-c", "protocol.file.allow=always", "submodule", "-q", "add")
    space.git(*add, space.home.parent / "remotes/dirty.git", "lib/shop", repo="clean")
    space.git("commit", "-qm", "add", repo="clean")
    commands = ["rm -rf lib", "git submodule deinit -f lib/shop", "git submodule update --force"]
    assert set(verdicts(space, *commands)) == {"pass"}
    (space.clean / "lib/shop/README.md").write_text("edited")
    assert set(verdicts(space, *commands)) == {"ask"}


def test_a_squashed_branch_may_go(space):
    space.git("stash", "-qu")
    space.git("merge", "-q", "--squash", "feature/unpushed")
    space.git("commit", "-qm", "search")
    assert verdicts(space, "git branch -D feature/unpushed", repo="dirty") == ["pass"]


def test_a_stash_that_has_been_applied_may_go(space):
    space.git("stash", "apply", "-q")
    commands = ["git stash drop", "git stash drop; git checkout web"]
    assert verdicts(space, *commands, repo="dirty") == ["pass", "ask"]


def test_a_force_push_may_replace_ones_own_commits_only(space):
    space.git("switch", "-q", "feature/pushed", repo="clean")
    space.git("commit", "-q", "--amend", "-m", "reworded", repo="clean")
    assert verdicts(space, "git push -f") == ["pass"]
    space.git("config", "user.email", "other@example.com", repo="clean")
    space.git("reset", "-q", "--hard", "main", repo="clean")
    assert verdicts(space, "git push -f") == ["ask"]


def test_a_git_alias_is_followed(space):
    space.git("config", "alias.nuke", "!git reset --hard")
    space.git("config", "alias.co", "checkout")
    assert verdicts(space, "git nuke", "git co .", "git co docs", repo="dirty") == [
        "ask",
        "ask",
        "pass",
    ]


def test_a_repositorys_own_settings_cannot_hide_its_files(space):
    space.git("config", "status.showUntrackedFiles", "no")
    (space.dirty / ".git/info/exclude").write_text("notes.md\n")
    assert verdicts(space, "rm notes.md", "rm results.csv", repo="dirty") == ["ask", "ask"]


def test_odd_file_names(space):
    for name in ("[x].md", "naïve résumé.md", 'say "hi"', "-rf"):
        (space.clean / name).write_text("unsaved")
        assert verdicts(space, f"rm -- '{name}'", "git clean -f") == ["ask", "ask"]
        (space.clean / name).unlink()


def test_a_projects_script_may_clear_and_rewrite_its_own_output(space):
    (space.clean / ".git/info/exclude").write_text("rendered/\n")
    (space.clean / "rendered").mkdir()
    (space.clean / "rendered/index.html").write_text("page")
    (space.clean / "report.txt").write_text("last run")
    (space.clean / "build.sh").write_text("rm -rf rendered\ndate > report.txt\n")
    assert verdicts(space, "sh build.sh", "rm -rf rendered") == ["pass", "ask"]


def test_a_name_means_output_only_at_the_top_of_a_package(space):
    (space.clean / ".git/info/exclude").write_text("/public/\nstorage/\n")
    for folder in ("public", "storage/public"):
        (space.clean / folder).mkdir(parents=True)
        (space.clean / folder / "photo.jpg").write_text("content")
    assert verdicts(space, "rm -r public", "rm -r storage") == ["pass", "ask"]


def test_a_home_folder_kept_in_git_still_has_caches(space):
    space.git("init", "-q", repo=".")
    assert verdicts(space, "rm -r ~/.npm", "rm -r ~/Pictures") == ["pass", "ask"]
