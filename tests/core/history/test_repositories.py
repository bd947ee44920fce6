"""Which folders are one repository: by git, by what was remembered, and by the logs alone."""

import json
import os
import random
import shutil
import subprocess

import pytest

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.findings import backlog
from handrail_core.history import repositories
from handrail_core.history.repositories.grouping import Clues, group
from handrail_core.history.totals import Scope, summarize
from handrail_core.privacy import is_excluded
from handrail_core.runtime import dispatch
from handrail_core.runtime.data import forget
from handrail_core.settings import file
from handrail_core.store import forgotten
from support.logs.agent_logs import column, imported
from support.logs.transcript import Transcript

FILES = {"src/basket.py", "src/orders.py", "tests/test_orders.py"}
SHOP, OTHER = "example.com/acme/shop", "example.com/zenith/shop"


def seen(*branches, remote=None, sessions=1):
    remotes = {remote} if remote else set()
    return Clues(sessions, "", "", bool(branches or remote), set(branches), remotes)


def grouped(folders, files=()):
    found = group(folders, lambda folder: dict(files).get(folder, set()))
    return {folder: found[folder] for folder in folders}


def git(folder, *words):
    identity = ("-c", "user.name=A", "-c", "user.email=a@example.com")
    subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "-b", "main")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    return folder


def worktree(main, folder):
    git(main, "worktree", "add", "--detach", str(folder))
    return folder


def work_in(home, *folders):
    for folder in folders:
        Transcript(home, os.urandom(4).hex(), cwd=str(folder)).task(f"Work in {folder}")


@pytest.fixture
def shop(home):
    return repository(home.resolve() / "code" / "shop")


@pytest.mark.parametrize(
    "folder",
    [
        "/u/code/shop/web",
        "/u/code/shop/.worktrees/1",
        "/u/code/shop/.worktrees/fix/login/web",
        "/u/code/shop/.claude/worktrees/7/core",
        "/u/code/shop.worktrees/1",
        "/u/code/shop-wt/1",
        "/u/code/shop__worktrees/1",
        "/home/u/.codex/worktrees/3f9a/shop/web",
        "/home/u/.cursor/worktrees/shop/xkq",
        "/home/u/conductor/workspaces/shop/oslo",
        "/u/code/.worktrees/shop/1",
        "/u/code/shop-fix-login",
    ],
)
def test_a_known_layout_needs_no_folder_on_this_machine(folder):
    folders = {"/u/code/shop": seen("main"), "/u/code/api": seen("main")}
    found = grouped(folders | {folder: seen("fix/login", sessions=9)})
    assert (found[folder], found["/u/code/api"]) == ("/u/code/shop", "/u/code/api")


def test_a_repository_with_no_session_of_its_own_is_still_named():
    nested = {f"/u/shop/.worktrees/{number}": seen() for number in (1, 2)}
    subfolders = {f"/u/shop/{name}": seen(remote=SHOP) for name in ("web", "api")}
    numbered = {f"/u/shop/{number}": seen(f"fix-{number}") for number in (1, 2)}
    for folders in (nested, subfolders, numbered):
        assert set(grouped(folders, dict.fromkeys(folders, FILES)).values()) == {"/u/shop"}


def test_a_remote_tells_which_of_two_namesakes_a_worktree_is_of():
    known, unknown = (f"/home/u/.codex/worktrees/{id}/shop" for id in ("3f9a", "77b0"))
    folders = {"/a/shop": seen(remote=SHOP), "/z/shop": seen(remote=OTHER, sessions=5)}
    found = grouped(folders | {known: seen(remote=SHOP), unknown: seen("fix")})
    assert found == {"/a/shop": "/a/shop", "/z/shop": "/z/shop", known: "/a/shop", unknown: unknown}


@pytest.mark.parametrize(
    "folders",
    [
        {"/a/shop": seen("main", "fix/login"), "/z/shop": seen("main", "fix/login")},
        {"/a/shop": seen("a", "b", remote=SHOP), "/z/shop": seen("a", "b", remote=OTHER)},
        {"/a/shop": seen("main", "eng-12"), "/a/shop-api": seen("main", "eng-12")},
        {"/a/code": seen(), "/a/code/shop": seen("main"), "/a/code/api": seen("main")},
        {"/Users/u": seen("main"), "/Users/u/shop": seen("main")},
        {"/a/shop": seen(remote=SHOP), "/a/shop/vendor/lib": seen(remote="example.com/x/lib")},
    ],
)
def test_different_repositories_stay_apart_even_with_the_same_files(folders):
    assert grouped(folders, dict.fromkeys(folders, FILES)) == {one: one for one in folders}


def test_a_repository_with_worktrees_or_workflows_is_no_part_of_another():
    slots = {f"/u/{name}/.worktrees/1": seen("eng-12") for name in ("shop", "api")}
    assert [*grouped(slots, dict.fromkeys(slots, FILES)).values()] == ["/u/shop", "/u/api"]
    inside = ("", "/scripts", "/shop", "/shop/web", "/api", "/api/.worktrees/1")
    folders = {f"/u/tools{one}": seen("main") for one in inside}
    found = grouped(folders, {"/u/tools/shop": {".github/workflows/ci.yml"}})
    assert [*found.values()] == [f"/u/tools{one}" for one in ("", "/shop", "/api") for _ in "12"]


def test_a_folder_anywhere_joins_by_its_branch_and_files():
    folders = {"/a/shop": seen("main", "fix/login", "tax", sessions=3), "/a/api": seen("main")}
    folders |= {"/b/login": seen("fix/login"), "/b/spare": seen("tax"), "/b/1": seen("new")}
    found = grouped(folders, dict.fromkeys(["/a/shop", "/b/spare", "/b/1"], FILES))
    assert found == dict.fromkeys(folders, "/a/shop") | {"/a/api": "/a/api"}


def test_any_folders_in_any_order_give_one_answer_and_never_mix_remotes():
    names = ["shop", "api", ".worktrees", "worktrees", "shop-wt", "1", "fix", "3f9a"]
    for seed in range(150):
        pick = random.Random(seed)
        folders = {
            "/u/" + "/".join(pick.choices(names, k=pick.randint(1, 4))): (
                pick.choice(["main", "fix"]),
                pick.choice([None, "h/o/shop", "h/o/api"]),
            )
            for _ in range(8)
        }
        first, second = (
            grouped({one: seen(folders[one][0], remote=folders[one][1]) for one in order})
            for order in (sorted(folders), sorted(folders, reverse=True))
        )
        assert first == second
        for top in first.values():
            assert len({folders[one][1] for one in folders if first[one] == top} - {None}) < 2


def test_git_is_asked_while_it_can_be_and_then_remembered(home, shop):
    tree, nested = worktree(shop, shop.parent / "1"), repository(shop / "vendor" / "shop")
    (tree / "web").mkdir()
    work_in(home, tree, tree / "web", shop / "gone", nested)
    imported()
    for folder in (tree, nested):
        shutil.move(folder, home / os.urandom(4).hex())
    git(shop, "worktree", "prune")
    work_in(home, tree / "api")
    imported()
    assert repositories.of(str(nested)) == str(nested)
    assert summarize(Scope(project=str(shop))).totals.tasks == 4


def test_a_hook_remembers_a_worktree_that_is_gone_before_the_import(home, shop):
    tree = worktree(shop, home.resolve() / "spare")
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Go"}
    dispatch.answer("claude-code", json.dumps(prompt | {"cwd": str(tree)}).encode(), os.environ)
    work_in(home, tree)
    git(shop, "worktree", "remove", str(tree))
    imported()
    assert repositories.of(str(tree)) == str(shop)


def test_an_agent_that_added_a_worktree_says_whose_it_is(home):
    log = Transcript(home, cwd="/u/code/shop")
    log.prompt()
    log.tool("Bash", {"command": "git worktree add -b try ../spare main"})
    work_in(home, "/u/code/spare", "/u/code/other", r"C:\code\api\.worktrees\1")
    imported()
    found = map(repositories.of, ("/u/code/spare", "/u/code/other", r"C:\code\api\.worktrees\1"))
    assert list(found) == ["/u/code/shop", "/u/code/other", r"C:\code\api"]


def test_an_exclusion_covers_worktrees_live_deleted_and_reused(home, shop):
    gone, api = worktree(shop, shop.parent / "spare"), repository(shop.parent / "api")
    work_in(home, gone, api)
    imported()
    git(shop, "worktree", "remove", str(gone))
    file.update({"privacy.excluded_projects": ["shop"]})
    assert backlog.excluded_projects() == {str(gone)}
    assert is_excluded(worktree(shop, home / "new") / "src" / "basket.py")
    work_in(home, worktree(api, gone))
    imported()
    assert is_excluded(gone)
    assert not is_excluded(api)


def test_forgetting_covers_worktrees_and_keeps_none_of_their_names(home, shop):
    gone = worktree(shop, shop.parent / "spare")
    work_in(home, gone, shop.parent / "api")
    imported()
    git(shop, "worktree", "remove", str(gone))
    assert forget.forget("shop").projects == [str(gone)]
    later = worktree(shop, shop.parent / "later")
    assert forgotten.includes(str(later))
    work_in(home, gone, later)
    imported()
    assert column("SELECT project FROM session") == [str(shop.parent / "api")]
    kept = b"".join(one.read_bytes() for one in paths.home().rglob("*") if one.is_file())
    assert b"code/spare" not in kept
    assert b"code/later" not in kept
    forget.remember("shop")
    assert imported().tasks == 4


def test_a_forgotten_worktrees_folder_can_serve_another_repository(home, shop):
    spare = worktree(shop, shop.parent / "spare")
    work_in(home, spare)
    imported()
    forget.forget("shop")
    git(shop, "worktree", "remove", str(spare))
    work_in(home, worktree(repository(shop.parent / "api"), spare))
    assert imported().tasks == 1


def test_two_of_one_name_are_labelled_by_what_differs():
    folders = ["/a/x/shop", "/b/x/shop", "/c/y/shop", "/a/api", r"C:\code\web", "/shop", ""]
    labels = ["a/x/shop", "b/x/shop", "y/shop", "api", "web", "/shop", ""]
    assert list(repositories.labels(folders).values()) == labels


@pytest.mark.posix
def test_a_resume_command_is_quoted_and_outlives_its_worktree(home, shop):
    tree = worktree(shop, home.resolve() / "it's $(here)")
    work_in(home, tree)
    imported()
    quoted = f"""'{home.resolve()}/it'"'"'s $(here)'"""
    assert agents.resume_command("codex", "a-1", str(tree)) == f"cd {quoted} && codex resume a-1"
    git(shop, "worktree", "remove", str(tree))
    assert agents.resume_command("pi", "a-1", str(tree)) == f"cd {shop} && pi --session a-1"
    assert agents.resume_command("claude-code", "a-1", "/gone") == "claude --resume a-1"
    for agent, id in (("codex", "--yolo"), ("codex", "a; b"), ("handrail", "a")):
        assert agents.resume_command(agent, id, str(shop)) is None
