import shutil
import sqlite3
from contextlib import closing

import pytest

from handrail_core import agents
from handrail_core.agents import readers
from handrail_core.base import clock, paths, series
from handrail_core.base.errors import HandrailError
from handrail_core.contracts.events import BeforeTool, Origin, Shell, ToolCall
from handrail_core.findings import lease, responses
from handrail_core.findings.patterns import report, scan
from handrail_core.guard import record, reflex
from handrail_core.guard.preview import preview
from handrail_core.history import importer, totals
from handrail_core.runtime.data import forget
from handrail_core.settings import known_secrets
from handrail_core.snapshots import manifests
from handrail_core.snapshots.undo import undo
from handrail_core.store import forgotten, rescrub, spool
from handrail_core.store.database import db, opened
from handrail_core.store.tables import Finding, Response
from support.app.program import SAMPLES
from support.logs.transcript import START, Transcript


def by_project():
    found = totals.summarize(totals.Scope()).by["project"]
    return {project: row for project, row in found.items() if project}


def test_no_byte_of_its_text_stays_and_the_other_project_is_whole(used):
    responses.dismiss(agents, "finding-1", clock.now())
    before, kept = by_project(), used.holding("walrus")
    assert len(used.holding("zebra")) == len(kept) == 5
    with opened():  # as the app does, which keeps the write-ahead log alive
        done = forget.forget("shop")
        assert used.holding("zebra") == set()
        assert (Finding.select().count(), Response.select().count()) == (1, 0)
    assert done == forget.Plan(str(used.shop), [str(used.shop)], 1, 1, 1, 2, 1)
    assert used.holding("walrus") == kept
    assert by_project() == {str(used.blog): before[str(used.blog)]}
    assert [stop.cwd for stop in record.recent()] == [str(used.blog)]
    assert len(manifests.listed()) == 1


def test_the_names_that_an_undo_noted_go_too(used):
    (used.shop / "notes.txt").unlink()
    assert undo(cwd=used.shop).reverse
    forget.forget("shop")
    assert [one.cwd for one in manifests.every()] == [used.blog.as_posix()]


def test_a_snapshot_goes_with_a_project_that_was_reached_through_a_link(home):
    (home / "real").mkdir()
    (home / "real" / "notes.txt").write_text("Unsaved")
    (link := home / "link").symlink_to(home / "real")
    call = ToolCall("call", "tool", {}, (Shell("rm notes.txt"),))
    reflex.decide(BeforeTool(Origin("a", "one", str(link)), {"HOME": str(home)}, call, True))
    assert forget.forget("link").snapshots == 1
    assert manifests.every() == []


def test_it_is_not_imported_again_until_that_is_undone(used):
    forget.forget(str(used.shop))
    used.logs["zebra"].task("More zebra")
    Transcript(used.home, "new", cwd=str(used.shop / "api")).task("A new zebra")
    shutil.copy(used.logs["zebra"].path, used.logs["zebra"].path.with_name("copy.jsonl"))
    assert importer.sync(readers()).new_requests == 0
    assert used.holding("zebra") == set()
    assert forgotten.folders() == [str(used.shop)]

    blog = by_project()[str(used.blog)]
    forget.remember("shop")
    importer.sync(readers())
    assert [row.tasks for _, row in sorted(by_project().items())] == [2, 1, 1]
    assert by_project()[str(used.blog)] == blog


def test_every_project_of_the_recorded_samples_goes_and_comes_back(home):
    for sample in ("claude-code", "codex", "pi", "qwen-code", "oh-my-pi/with-reflect-sidecar"):
        shutil.copytree(SAMPLES / sample / "home", home, dirs_exist_ok=True)
    importer.sync(readers())
    before, projects = totals.summarize(totals.Scope()), forget.projects()
    for project in projects:
        forget.forget(project)
    for path in paths.home().glob("handrail.sqlite*"):
        path.unlink()
    with forgotten.changing() as listed:  # as if it had been forgotten before any import
        listed.update({project: set() for project in projects})
    importer.sync(readers())
    assert totals.summarize(totals.Scope()).totals == totals.Totals()
    with opened():
        assert Finding.select().count() == 0
    for project in projects:
        forget.remember(project)
    importer.sync(readers())
    assert totals.summarize(totals.Scope()) == before


def test_a_session_that_only_visits_the_folder_is_kept(used):
    forget.forget("shop")
    Transcript(used.home, "visit", cwd=str(used.blog)).task()
    helper = Transcript(used.home, "visit", at=START + clock.HOUR, cwd=str(used.shop))
    helper.path = helper.path.with_suffix("") / "subagents" / "agent-one.jsonl"
    helper.path.parent.mkdir(parents=True)
    helper.response(isSidechain=True, agentId="one")  # the newer log, and so read first
    later = Transcript(used.home, "s1", at=START + clock.HOUR, cwd=str(used.shop))
    later.path = later.path.with_name("resumed.jsonl")
    later.task()
    importer.sync(readers())
    assert {name: row.requests for name, row in by_project().items()} == {str(used.blog): 5}


def test_forgetting_the_home_folder_spares_the_projects_in_it(used):
    Transcript(used.home, "home", cwd=str(used.home)).task("Tidy my otters")
    importer.sync(readers())
    assert forget.forget("~")[1:7] == ([str(used.home)], 1, 1, 0, 0, 0)
    assert not used.holding("otters")
    assert len(used.holding("zebra")) == 5


def test_a_name_must_mean_one_project(home):
    for number, folder in enumerate(("/work/shop", "C:\\Users\\me\\shop")):
        Transcript(home, f"s{number}", cwd=folder).task()
    importer.sync(readers())
    with pytest.raises(HandrailError, match="could be /work/shop or C:"):
        forget.plan("shop")
    for name in ("shoop", ""):
        with pytest.raises(HandrailError, match="No project is called"):
            forget.plan(name)
    assert forget.plan("C:\\Users\\me\\shop\\").sessions == 1


def test_work_under_way_cannot_bring_its_text_back(used):
    with lease.held(clock.now), pytest.raises(HandrailError, match="reflection is running"):
        forget.forget("shop")
    begun, found = report.stamp(clock.now()), scan.scan(agents, clock.now())
    forget.forget("shop")
    report.store(found, begun)
    assert report.stored() is None


def test_it_is_not_called_done_while_a_reader_keeps_the_old_pages(used):
    with opened(), closing(sqlite3.connect(paths.database_file())) as reader:
        db.execute_sql("PRAGMA busy_timeout = 0")
        reader.execute("BEGIN").execute("SELECT * FROM excerpt").fetchone()
        with pytest.raises(HandrailError, match="do this again"):
            forget.forget("shop")
        reader.rollback()
        forget.forget("shop")
        assert not used.holding("zebra")


def test_an_agent_must_ask_before_it_forgets(home):
    verdicts = [
        preview(Shell(f"handrail forget {words}"), str(home)).verdict
        for words in ("shop --yes", "shop --dry-run", "--list", "shop --undo")
    ]
    assert verdicts == ["ask", "pass", "pass", "pass"]


@pytest.mark.parametrize(
    ("logged", "typed"),
    [
        ("/tmp/Xk3P9zQ7wL2mB8vN4cR6t/app", "/tmp/Xk3P9zQ7wL2mB8vN4cR6t/app"),
        ("/tmp/Xk3P9zQ7wL2mB8vN4cR6t/app", "/tmp/Xk3P9zQ7wL2mB8vN4cR6t"),
        ("C:\\Users\\Dev\\app", "c:/users/dev/app"),
        ("/srv/cafe\u0301", "/srv/caf\u00e9"),
        ("/srv/caf\udce9", "/srv/caf\udce9"),
    ],
    ids=["secret", "its parent", "case", "accent", "not UTF-8"],
)
def test_a_folder_goes_by_its_real_name_however_it_is_stored(home, logged, typed):
    Transcript(home, "one", cwd=logged).task("Zebra")
    Transcript(home, "two", cwd="/tmp/Lp0W5eY1uH7jD3sA9fG2k/app").task("Walrus")
    importer.sync(readers())
    assert totals.summarize(totals.Scope(project=logged)).totals.tasks == 1
    assert forget.forget(forget.plan(typed).folder).tasks == 1
    Transcript(home, "three", cwd=logged).task("Zebra again")
    assert importer.sync(readers()).new_tasks == 0
    [(kept, row)] = by_project().items()
    assert (kept.startswith("/tmp/[redacted key]~"), row.tasks) == (True, 1)
    forget.remember(typed)
    assert importer.sync(readers()).new_tasks == 2


def test_a_secret_that_is_added_later_leaves_a_folders_name_and_the_project_is_still_one(home):
    Transcript(home, "one", cwd="/srv/tuliptree/app").task("First")
    importer.sync(readers())
    known_secrets.remember("word", "tuliptree")
    rescrub.catch_up()
    assert b"/srv/tuliptree" not in paths.database_file().read_bytes()
    Transcript(home, "two", cwd="/srv/tuliptree/app").task("Second")
    importer.sync(readers())
    assert [row.tasks for row in by_project().values()] == [2]


def test_a_copy_that_cannot_be_opened_is_named_and_kept(used):
    used.backup.write_bytes(b"damaged " + used.backup.read_bytes())
    assert forget.forget("shop").left == (str(used.backup),)
    assert used.holding("zebra") == {used.backup}


def test_a_secret_that_is_added_later_leaves_all_but_the_snapshot(used):
    (spool.folder("stop") / series.name(1, "torn")).write_text('{"command": "the walrus')
    stranger = paths.folder("savings") / "budget.json"
    stranger.write_text('{\n  "rent": 900\n}\n')
    known_secrets.remember("word", "walrus")
    assert rescrub.catch_up() == []
    assert [path.parent.name for path in used.holding("walrus")] == ["blobs"]
    assert record.recent()[0].command == "rm notes.txt # [redacted key]"
    assert stranger.read_text() == '{\n  "rent": 900\n}\n'
    assert len(used.holding("zebra")) == 5


def test_a_name_is_trimmed_and_is_a_path_only_in_a_terminal(home, handrail, monkeypatch):
    for name, folder in (("one", "/work/shop"), ("two", "/work/odd ")):
        Transcript(home, name, cwd=folder).task()
    importer.sync(readers())
    assert forget.plan(" shop\t").folder == forget.plan(" /work/shop/ ").folder == "/work/shop"
    assert forget.plan("/work/odd ").folder == "/work/odd "

    (home / "logs").mkdir()
    monkeypatch.chdir(home)
    for typed in ("logs", ".", " "):
        with pytest.raises(HandrailError, match="No project is called"):
            forget.plan(typed)
    assert handrail.json("forget", "logs", "--dry-run")["folder"] == str(home / "logs")


def test_a_project_inside_a_forgotten_folder_names_that_folder(home):
    for name in ("acme", "zeta"):
        Transcript(home, name, cwd=f"/work/clients/{name}").task(name)
    importer.sync(readers())
    forget.forget("acme")
    forget.forget("/work/clients")
    for typed in ("acme", "/work/clients/zeta"):
        with pytest.raises(HandrailError, match="inside /work/clients, which is forgotten"):
            forget.remember(typed)
    forget.remember("clients")
    assert importer.sync(readers()).new_tasks == 1
    forget.remember(" acme ")
    assert importer.sync(readers()).new_tasks == 1
