"""A turn that begins in one project and works in an excluded or forgotten one."""

import json
import sqlite3
from contextlib import closing

import pytest

from handrail_core.agents import readers
from handrail_core.base import clock, paths
from handrail_core.base.errors import HandrailError
from handrail_core.findings import payload
from handrail_core.history import importer, totals
from handrail_core.runtime.data import exclusions, forget
from handrail_core.settings import file
from support.logs.agent_logs import column, exchanges, insert, install, write_lines
from support.logs.released import as_released
from support.logs.transcript import Transcript

ACME = "/work/acme"


def exclude(*entries):
    file.update({"privacy.excluded_projects": list(entries)})


def sent():
    built = payload.build(clock.now())
    return built.message if built else ""


def holding(word):
    files = (path for path in paths.home().rglob("*") if path.is_file())
    return [path.name for path in files if word.encode() in path.read_bytes()]


def moves(log):
    log.tool("Bash", {"command": "go-to zebra"})
    log.cwd = ACME


def delegates(log):
    helper = Transcript(log.path.parents[3], at=log.at, cwd=ACME)
    helper.path = log.path.with_suffix("") / "subagents" / "agent-a.jsonl"
    helper.path.parent.mkdir(parents=True)
    call = {"type": "tool_use", "id": "a" * 20, "name": "Bash", "input": {"command": "zebra"}}
    helper.response([call], isSidechain=True, agentId="a")
    log.at = helper.at


WAYS = {
    "moves": moves,
    "delegates": delegates,
    "reads": lambda log: log.tool("Read", {"file_path": f"{ACME}/zebra.md"}),
    "searches": lambda log: log.tool("Grep", {"pattern": "zebra", "path": "../acme"}),
    "runs": lambda log: log.tool("Bash", {"command": "cd .. && cat acme/zebra.md"}),
}


def visit(home, way):
    log = Transcript(home).task("Open work")
    log.prompt("Find the zebra")
    WAYS[way](log)
    log.response("The zebra is there.")
    log.cwd = "/work/shop"
    return log.task("Later work")


@pytest.mark.parametrize("way", WAYS)
def test_nothing_is_sent_from_that_turn_on(home, way):
    visit(home, way).tool("mcp__zebra__ask", {})
    importer.sync(readers())
    assert "zebra" in sent()
    exclude("acme")
    assert [task["prompt"] for task in json.loads(sent())["tasks"]] == ["Open work"]
    assert "zebra" not in sent()


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("first", ["import", "forget"])
def test_forgetting_takes_its_text_and_leaves_the_totals(home, way, first):
    Transcript(home, "own", cwd=ACME).task("A zebra of its own")
    importer.sync(readers())
    if first == "forget":
        forget.forget("acme")
    visit(home, way)
    importer.sync(readers())
    shop = totals.summarize(totals.Scope(project="/work/shop"))
    assert forget.forget("acme").visits == 1 if first == "import" else shop.totals.tasks == 3
    assert holding("zebra") == []
    assert totals.summarize(totals.Scope(project="/work/shop")) == shop
    assert [row[0] for row in exchanges()] == ["Open work", "[forgotten]", "Later work"]
    assert "[forgotten]" not in sent()

    forget.remember("acme")
    importer.sync(readers())
    assert ("Find the zebra", "The zebra is there.", 1) in exchanges()
    assert "" not in column("SELECT subject FROM tool_call")
    assert "Find the zebra" in sent()


def test_a_turn_that_is_still_running_stays_forgotten(home):
    log = Transcript(home)
    log.prompt("Find the zebra in stripes/a.md")
    WAYS["reads"](log)
    importer.sync(readers())
    with pytest.raises(HandrailError, match="No project is called"):
        forget.plan("stripes")
    assert forget.forget("acme").folder == ACME  # no session began there
    log.tool("Bash", {"command": "echo zebra"})
    log.response("The zebra is there.")
    importer.sync(readers())
    assert holding("zebra") == holding("acme/") == []


@pytest.mark.parametrize(
    ("way", "log_is_gone"), [("moves", False), ("reads", True), ("runs", True)]
)
def test_an_archive_from_before_visits_is_covered(home, way, log_is_gone):
    log = visit(home, way)
    importer.sync(readers())
    before = totals.summarize(totals.Scope())
    as_released()
    if log_is_gone:
        log.path.unlink()
    exclude(ACME)
    with pytest.raises(HandrailError, match="handrail sync"):
        sent()
    importer.finish_upgrade(readers())
    assert ("Open work" in sent(), "zebra" in sent()) == (True, False)
    assert totals.summarize(totals.Scope()) == before
    assert "handrail.backup-v5.sqlite" in holding("zebra")
    forget.forget(ACME)
    assert holding("zebra") == []


SAMPLES = (
    "claude-code",
    "codex",
    "qwen-code",
    "pi",
    "oh-my-pi",
    "hermes",
    "mimo-code",
    "opencode/v1",
    "opencode/v2",
    "antigravity",
)


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_agents_calls_give_visits_and_the_upgrade_changes_no_total(home, sample):
    install(f"{sample}/home", home)
    importer.sync(readers())
    query = "SELECT path || session || turn || at FROM visit ORDER BY 1"
    before = totals.summarize(totals.Scope()), column(query)
    named = column("SELECT subject FROM tool_call WHERE action IN ('read', 'edit')")
    assert named
    for subject in filter(lambda subject: subject and "://" not in subject, named):
        assert any(path.endswith(subject) for path in column("SELECT path FROM visit")), subject
    as_released()
    assert importer.sync(readers()).files_read
    assert (totals.summarize(totals.Scope()), column(query)) == before


def test_a_codex_turn_in_another_folder(home):
    def line(second, kind, **payload):
        return {"timestamp": f"2026-03-04T12:00:{second:02}Z", "type": kind, "payload": payload}

    lines = [line(0, "session_meta", id="one", cwd="/work/shop")]
    for at, cwd, text in ((10, "/work/shop", "Open work"), (20, ACME, "zebra")):
        lines += [
            line(at, "turn_context", cwd=cwd, model="m"),
            line(at + 1, "event_msg", type="user_message", message=text),
            line(at + 2, "event_msg", type="task_complete", last_agent_message=text),
        ]
    write_lines(home / ".codex" / "sessions" / "rollout-one.jsonl", *lines)
    importer.sync(readers())
    exclude(ACME)
    assert ("Open work" in sent(), "zebra" in sent()) == (True, False)


def test_an_opencode_session_that_was_moved_out_of_it(home):
    install("opencode/v2/home", home)
    database = home / ".local" / "share" / "opencode" / "opencode.db"
    with closing(sqlite3.connect(database)) as connection:
        last = "SELECT session_id, max(time_created) + 1 FROM session_message GROUP BY 1"
        sessions = connection.execute(last).fetchall()
    for session, at in sessions:
        times = {"seq": 9999, "time_created": at, "time_updated": at}
        data = {"previous": {"location": {"directory": ACME}}}
        row = {"id": session, "session_id": session, "type": "location-switched", "data": data}
        insert(database, "session_message", **row, **times)
    importer.sync(readers())
    assert sent()
    exclude(ACME)
    assert not sent()


def test_each_entry_says_what_it_matches(home):
    visit(home, "reads")
    Transcript(home, "tax", cwd=str(home / "tax")).task()
    (home / "new").mkdir()
    importer.sync(readers())
    exclude("$HOME/tax", " tax ", '"~/tax/"', "acme", "~/new", "shpo", "../shop", "$WORK/shop")
    found = exclusions.matches()
    assert [one.projects for one in found[:3]] == [[str(home / "tax")]] * 3
    assert "1 session that began elsewhere" in found[3].text
    assert [one.is_found for one in found] == [True] * 5 + [False] * 3
    assert [one.suggestion for one in found[5:]] == ["/work/shop"] * 3


def test_the_command_line_and_doctor_name_an_entry_that_matches_nothing(home, handrail):
    Transcript(home).task()
    handrail.run("sync")
    said = handrail.run("config", "set", "privacy.excluded_projects", '["shpo", "shop"]').stderr
    assert 'Warning: "shpo": Matches no project' in said
    assert '"shop": Matches 1 project: /work/shop.' in said
    assert "Known projects: /work/shop" in said
    assert "Did you mean /work/shop?" in handrail.run("doctor", check=False).stdout
