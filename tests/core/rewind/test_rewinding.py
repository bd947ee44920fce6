"""What a rewind puts back, and what it leaves alone."""

import pytest

from handrail_core.base.errors import RewindError
from handrail_core.contracts.events import Edit, Shell
from handrail_core.rewind import comparison, sprawl, survey, turns
from support.app.faults import killed_at
from support.rewinding.shop import Shop, lines

pytestmark = pytest.mark.posix

SCRIPTS = [
    "echo stub > notes.md",
    "echo KEY=other > .env",
    "sed -i.bak s/value/oops/ src/app.py src/cart.py",
    "rm -rf src drafts data",
    "mv drafts archive && mv src lib",
    "mkdir -p new/deep && echo a > new/deep/a.txt && touch new/empty",
    "chmod +x src/cart.py && chmod 644 .env",
    "ln -sfn notes.md link && ln -s src other",
    "rm -r drafts && echo file > drafts",
    "rm notes.md && mkdir notes.md && echo a > notes.md/a",
    "git checkout -q . && git clean -qfdx",
    "git stash -qu",
    "echo more >> src/cart.py && git add -A && git commit -qm work",
    "git add -A && git commit -qm work && git reset -q --hard HEAD~1",
    "printf x > $'odd\\n\\xff name*'",
]


def leave_work(shop):
    shop.write("src/app.py", lines("app") + "mine = 1\n")
    shop.write("notes.md", lines("note"))
    shop.write("drafts/plan.md", lines("plan"))
    shop.write("data/shop.db", "\0rows")
    shop.write(".env", "KEY=secret\n")
    shop.run("chmod 600 .env && ln -s src/app.py link")


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_turn_is_taken_back_and_so_is_the_rewind(script, shop):
    if "xff" in script and shop.run("uname") != "Linux":
        script = script.replace("\\xff", "")
    leave_work(shop)
    before = shop.tree()
    shop.prompt()
    shop.agent_runs(script)
    after, head = shop.tree(), shop.run("git rev-parse HEAD")
    done = shop.rewind()
    assert (shop.tree(), done.left) == (before, {})
    assert shop.run("git rev-parse HEAD") == head
    shop.rewind(done.reverse)
    assert shop.tree() == after


def test_a_folder_with_no_git(home, watching):
    shop = Shop(home, watching, with_git=False)
    before = shop.tree()
    shop.agent_runs("mv src lib && echo a > lib/app.py && echo b > new")
    shop.rewind()
    assert shop.tree() == before


def test_submodules_nested_clones_and_overlooked_edits(shop):
    shop.run("git clone -q . ../lib && git submodule -q add ../lib lib && git commit -qm lib")
    shop.run("git clone -q ../lib clone && git update-index --assume-unchanged src/cart.py")
    shop.run("echo mine | tee -a lib/src/app.py clone/src/app.py src/cart.py")
    before = shop.tree()
    shop.agent_runs("echo x | tee {lib,clone}/src/{app,cart,new}.py src/cart.py")
    shop.rewind()
    assert shop.tree() == before


def test_a_worktree_is_a_project_of_its_own(shop):
    shop.run("git worktree add -q trees/one")
    main, shop.root = shop.root, shop.root / "trees" / "one"
    shop.write("notes.md", "mine")
    shop.agent_runs("rm notes.md")
    assert shop.rewind().restored == [f"{shop.root}/notes.md"]
    shop.root = main
    assert shop.turns() == []


@pytest.mark.parametrize(
    "name", ["../elsewhere.md", "dist/page.html", "node_modules/a/b.js", ".git/config"]
)
def test_a_file_that_only_an_editing_tool_names(name, shop):
    mine = shop.read(name) + "# mine\n" if ".git" in name else "mine"
    shop.write(name, mine)
    shop.agent_writes(name, mine.replace("mine", "theirs"))
    shop.agent_writes(f"{name}.new", "made")
    shop.rewind()
    assert shop.read(name) == mine
    assert not (shop.root / f"{name}.new").exists()


def test_line_ends_and_private_modes_of_a_committed_file_stay(shop):
    shop.run(
        "git config core.autocrlf true && rm src/app.py && git checkout -q . && chmod 600 src/*"
    )
    before = shop.tree()
    shop.agent_writes("src/app.py", "stub")
    shop.rewind()
    assert shop.tree() == before
    assert b"\r\n" in before["src/app.py"][1]


def test_staged_versions_come_back(shop):
    shop.run("echo staged > src/app.py && git add . && echo later > src/app.py")
    shop.agent_runs("git reset -q --hard && echo new > new.py && git add .")
    shop.rewind()
    assert shop.run("git status --short") == "MM src/app.py"
    assert (shop.run("git show :src/app.py"), shop.read("src/app.py")) == ("staged", "later\n")


def test_later_edits_and_other_agents_work_stay(shop):
    shop.prompt()
    shop.agent_writes("src/app.py", lines("app").replace("app3 =", "first ="))
    (mine,) = shop.turns()
    shop.write("src/app.py", shop.read("src/app.py").replace("app10 =", "user ="))
    shop.write("user.md", "between two calls")
    shop.agent_runs("sed -i.log s/app17/second/ src/app.py; echo a > second.md", session="two")
    shop.agent_runs("echo a > first.md")
    shop.rewind(mine.turn.id)
    assert shop.read("src/app.py") == lines("app").replace("app10", "user").replace(
        "app17", "second"
    )
    assert [name for name in shop.tree() if name.endswith(".md")] in (
        ["user.md", "second.md"],
        ["second.md", "user.md"],
    )


def test_a_conflict_changes_nothing_in_that_file(shop):
    shop.agent_runs("echo agent > src/app.py; echo agent > src/cart.py; echo agent > made.py")
    shop.write("src/app.py", "user\n")
    shop.write("made.py", "agent\nuser\n")
    done = shop.rewind()
    assert sorted(done.left) == [f"{shop.root}/made.py", f"{shop.root}/src/app.py"]
    assert (shop.read("src/app.py"), shop.read("made.py")) == ("user\n", "agent\nuser\n")
    assert shop.read("src/cart.py") == lines("cart")


def test_one_step_or_one_file(shop):
    shop.prompt("First")
    shop.agent_runs("echo a > a; echo b > b")
    shop.agent_runs("echo c > c")
    shop.prompt("Only look")
    shop.agent_runs("ls")
    (told,) = shop.turns()
    assert (told.turn.prompt, len(told.by_step())) == ("First", 2)
    assert shop.rewind(None, "a").removed == [f"{shop.root}/a"]
    assert shop.rewind(told.steps[1].id).removed == [f"{shop.root}/c"]
    assert shop.read("b") == "b\n"
    with pytest.raises(RewindError, match="did not change"):
        shop.plan(told.turn.id, "src")


def test_overlapping_calls_are_told_apart_or_said_to_be_unsure(shop):
    with (
        shop.call(Shell("./build named.txt"), session="two"),
        shop.call(Shell("./codemod")),
        shop.call(Edit(("edited.txt",)), session="three"),
    ):
        shop.run("touch named.txt edited.txt anyones.txt")
    by_session = {told.turn.session: shop.plan(told.turn.id).moves for told in shop.turns()}
    doubts = {
        session: {m.path.rpartition("/")[2]: bool(m.doubt) for m in moves}
        for session, moves in by_session.items()
    }
    assert doubts == {
        "one": {"anyones.txt": True},
        "two": {"anyones.txt": True, "named.txt": True},
        "three": {"edited.txt": False},
    }


def test_the_users_edit_during_a_question_is_not_the_agents(shop):
    with shop.call(tool="AskUserQuestion", kind="question"):
        shop.write("mine.md", "typed meanwhile")
    with shop.call(tool="mcp__files__save"):
        shop.write("theirs.md", "by a tool that nobody knows")
    assert shop.rewind().removed == [f"{shop.root}/theirs.md"]


def test_files_that_only_come_into_view_were_not_made(shop):
    shop.write("dist/old.js", "built long ago")
    shop.write("notes.md", "mine")
    shop.run("sleep 0.1")
    shop.agent_runs("echo notes.md > .gitignore")
    done = shop.rewind()
    assert (done.restored, done.removed) == ([f"{shop.root}/.gitignore"], [])


def test_nothing_is_written_through_a_link(shop):
    shop.agent_runs("echo agent > src/app.py")
    shop.run("mv src ../moved && ln -s ../moved src")
    assert "no longer a folder" in shop.rewind().summary("")
    assert shop.read("../moved/app.py") == "agent\n"


def test_what_has_no_copy_is_named_and_left(shop, monkeypatch):
    monkeypatch.setattr(comparison, "LARGEST_FILE", 1000)
    shop.write("large.csv", "x" * 2000)
    shop.write("small.csv", "x")
    shop.agent_runs("echo gone | tee large.csv small.csv; yes | head -2000 > made.csv")
    done = shop.rewind()
    assert sorted(done.left) == [f"{shop.root}/large.csv", f"{shop.root}/made.csv"]
    assert (shop.read("small.csv"), shop.read("large.csv")) == ("x", "gone\n")
    with turns.opened() as book:
        assert list(turns.uncovered(book, str(shop.root))) == [f"{shop.root}/made.csv"]


def test_a_live_agent_is_told_once(shop):
    shop.agent_writes("a.py", "a")
    shop.rewind()
    shop.prompt()
    shop.prompt()
    assert ["rewound a.py" in outcome.note for outcome in shop.said] == [True]


def test_a_data_set_crowds_out_no_source(shop, monkeypatch):
    monkeypatch.setattr(survey, "MOST_FILES", 20)
    shop.run("mkdir -p a/{1,2,3} && for n in $(seq 20); do echo $n | tee a/{1,2,3}/$n.csv; done")
    shop.write("z/notes.md", "mine")
    shop.agent_runs("rm z/notes.md; echo changed | tee a/*/*.csv")
    done = shop.rewind()
    assert (shop.read("z/notes.md"), done.removed) == ("mine", [])
    with turns.opened() as book:
        assert turns.uncovered(book, str(shop.root)) == {f"{shop.root}/a": survey.CROWDED}


def test_a_home_folder_is_covered_without_its_agents_own_files(home, watching):
    shop = Shop(home, watching, with_git=False)
    shop.root = home.resolve()
    shop.write(".agent/log.jsonl", "one")
    shop.agent_runs("echo two >> .agent/log.jsonl; rm shop/src/app.py")
    assert shop.rewind().restored == [f"{shop.root}/shop/src/app.py"]


def test_a_sprawling_folder_is_left_out_whole_but_for_the_files_that_are_edited(
    home, watching, monkeypatch
):
    monkeypatch.setattr(sprawl, "MOST_FOLDERS", 5)
    shop = Shop(home, watching, with_git=False)
    shop.run("mkdir -p vast/{1..9} && echo mine | tee vast/{1..9}/notes.md")
    shop.agent_writes("vast/1/notes.md", "overwritten")
    shop.agent_runs("mv src source; echo changed > vast/2/notes.md")
    assert sorted(shop.rewind().restored) == [
        f"{shop.root}/{name}" for name in ("src/app.py", "src/cart.py", "vast/1/notes.md")
    ]
    assert (shop.read("vast/1/notes.md"), shop.read("vast/2/notes.md")) == ("mine\n", "changed\n")
    with turns.opened() as book:
        assert turns.uncovered(book, str(shop.root)) == {f"{shop.root}/vast": survey.CROWDED}


def test_a_call_that_changes_folder_stays_in_its_project(home, watching):
    shop = Shop(home, watching, with_git=False)
    top, before = shop.root, shop.tree()
    with shop.call(Shell("cd src && touch a")):
        shop.root = top / "src"
        shop.run("touch a")
    shop.agent_runs("touch b")
    shop.root = top
    shop.rewind()
    assert shop.tree() == before


def test_while_git_fails_nothing_is_taken_to_have_gone(shop):
    shop.write("notes.md", "mine")
    shop.agent_runs("cp .git/index ../index && echo junk > .git/index")
    shop.agent_writes("src/app.py", "stub")
    with turns.opened() as book:
        assert "git failed" in turns.uncovered(book, str(shop.root))[str(shop.root)]
    shop.run("cp ../index .git/index")
    assert shop.rewind().restored == [f"{shop.root}/src/app.py"]
    assert (shop.read("src/app.py"), shop.read("notes.md")) == (lines("app"), "mine")


@pytest.mark.linux
def test_a_rewind_that_is_killed_can_be_finished(home):
    shop = Shop(home)
    leave_work(shop)
    before = shop.tree()
    for step in range(1, 100, 3):
        shop.prompt()
        shop.agent_runs(f"rm -r drafts; echo {step} | tee notes.md src/cart.py made")
        if not killed_at(step, shop.rewind):
            break
        with turns.opened() as book:
            is_over = shop.tree() == before and not book.open_steps(str(shop.root))
        if not is_over:
            shop.rewind()
        assert shop.tree() == before
    assert step > 10
