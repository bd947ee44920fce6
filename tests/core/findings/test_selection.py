"""Which tasks a run sees, what is said of the rest, and catching up."""

import json
import shutil
import threading

import pytest

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.findings import board, catch_up, feed, model, responses
from handrail_core.findings.patterns import report
from handrail_core.history.totals import Scope, summarize
from handrail_core.settings import file, known_secrets
from support.logs.agent_logs import imported, install
from support.logs.planted import planting
from support.logs.transcript import Transcript
from support.models.chat_server import FINDING, completion


def test_one_pattern_flags_two_tasks_at_most_and_the_newest_fill_the_run(chat, reflect):
    with planting() as session:
        for size in range(1, 6):
            one = session(-size, agent="codex", prompt=f"loop {size}")
            [one.call("make HIDDEN", result=7, input=1000 * size) for _ in range(3)]
        session(-9, prompt="dear but clean").request(900_000)
        for day in range(6):
            session(day, prompt=f"new {day}").request()
        session(7, prompt="ok keep going").request()
    reflect()
    assert chat.prompts() == [["loop 5", "loop 4", "new 2", "new 3", "new 4", "new 5"]]
    [sent] = chat.payloads()
    assert sent["tasks"][0]["waste_patterns"] == ["stuck_loop"]
    [numbers] = sent["waste_patterns"].values()
    assert numbers == {"stuck_loop": {"cases": 5, "cost_usd": 0.35, "label": "measured"}}
    assert "HIDDEN" not in chat.bodies[0]


def test_nothing_of_an_excluded_project_is_sent(home, chat, reflect, now):
    hidden = Transcript(home, "hidden", at=now() - 9_000_000, cwd="/work/acme/api")
    hidden.task("HIDDEN first")
    chat.body = completion(FINDING | {"suggestion": "Name the HIDDEN file."})
    reflect()
    hidden.prompt("HIDDEN second")
    for _ in range(3):
        hidden.tool("mcp__HIDDEN__query", {})
    hidden.response(message={"model": "HIDDEN-model"})
    Transcript(home, at=now() - 9_000_000).task("Open work")
    file.update({"privacy.excluded_projects": ["acme"]})
    assert [reflect().status for _ in range(2)] == ["success", "caught_up"]
    assert "HIDDEN" not in chat.bodies[1]
    assert "stuck_loop" not in chat.bodies[1]
    assert feed.status(now()).coverage.eligible == 1


def test_eight_models_twelve_tools_and_dismissed_advice_are_named(home, chat, reflect, now):
    log = Transcript(home, at=now() - 9_000_000)
    for number in range(14):
        log.prompt()
        log.tool(f"tool{number}", {})
        log.response(message={"model": f"model{number}"})
    reflect()
    responses.dismiss(agents, board.board(agents, None).open[0].key, now())
    reflect()
    sent = chat.payloads()[1]
    assert (len(sent["models_last_30_days"]), len(sent["tools_last_30_days"])) == (8, 12)
    assert sent["dismissed_advice"] == [FINDING["suggestion"]]


def test_with_a_broken_secrets_file_nothing_is_sent(home, chat, reflect):
    (home / ".omp").mkdir()
    (home / ".omp" / "secrets.yml").write_text("- [")
    Transcript(home, cwd=str(home)).task()
    assert "secrets.yml" in reflect().message
    assert chat.bodies == []


def test_catching_up_shows_its_cost_first_and_needs_a_yes(home, chat, reflect, now, handrail):
    Transcript(home).tasks(20)
    file.update({"history.prices": [{"model": "smol", "input": 100, "output": 1000}]})
    reflect()
    asked = handrail.run("reflect", "catch-up", check=False)
    assert "14 tasks in 3 runs" in asked.stderr
    assert f"${3 * (900 * 100 + 70 * 1000) / 1e6:.2f}" in asked.stderr
    assert (asked.returncode, len(chat.bodies)) == (1, 1)
    assert handrail.json("reflect", "catch-up", "--yes")["tasks"] == 14
    assert catch_up.estimate(agents, now()).runs == 0


def test_catching_up_ends_at_the_first_failure(home, chat, reflect, now):
    Transcript(home).tasks(20)
    imported()
    assert catch_up.estimate(agents, now()).cost_usd is None
    ended = catch_up.walk(agents, threading.Event(), 4, lambda _: setattr(chat, "status", 500))
    assert (ended.status, ended.tasks, len(chat.bodies)) == ("provider_error", 6, 2)


@pytest.fixture
def sessions(home):
    install("oh-my-pi/home", home)
    return sorted(home.glob(".omp/agent/sessions/*/*.jsonl"))


def sidecar(session):
    lines = (session.with_suffix("") / "__omp-reflect.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def test_a_sidecar_gets_both_records_and_their_usage_counts_once(sessions, chat, reflect):
    before = imported()
    model.pin("openai-compatible/smol", chat.url)
    assert reflect().status == "success"
    start, finish = sidecar(sessions[0])
    entries = {row.get("id"): row for row in map(json.loads, sessions[0].read_text().splitlines())}
    assert start["customType"] == "omp.activity-reflection.start"
    assert {entries[id]["message"]["role"] for id in start["data"]["sourceEntryIds"]} == {"user"}
    assert (finish["id"], finish["parentId"]) == (f"{start['id']}:finish", start["id"])
    assert finish["data"]["findings"][0]["sourceEntryIds"] == start["data"]["sourceEntryIds"][:1]
    finishes = [row["data"] for path in sessions for row in sidecar(path)[1:]]
    assert [data["usage"]["totalTokens"] for data in finishes if "usage" in data] == [970]
    assert (imported().requests, len(feed.latest(9))) == (before.requests + 1, 1)

    shutil.rmtree(paths.home())  # another machine's Handrail reads them as omp-reflect's own
    assert imported().requests == before.requests + 1
    assert summarize(Scope()).by["kind"]["reflection"].output_tokens == 70
    assert feed.latest(9)[0].observation == FINDING["observation"]


def test_a_session_is_found_again_by_id_and_never_recreated(sessions, chat, reflect):
    moved = sessions[0].parent.with_name("-elsewhere") / "renamed.jsonl"

    def move_one_and_delete_the_other():
        moved.parent.mkdir()
        sessions[0].rename(moved)
        sessions[0].with_suffix("").rename(moved.with_suffix(""))
        shutil.rmtree(sessions[0].parent)

    chat.on_call, chat.body = move_one_and_delete_the_other, completion(content="cut")
    assert reflect().status == "invalid"
    assert not sessions[0].parent.exists()
    finish = sidecar(moved)[1]["data"]
    assert (finish["status"], finish["errorCategory"]) == ("invalid", "invalid_shape")
    assert (finish["findings"], finish["usage"]["output"]) == ([], 70)


def test_a_project_stays_excluded_when_its_name_is_a_listed_secret(home, chat, reflect, now):
    known_secrets.remember("client", "marigold-corp")
    file.update({"privacy.excluded_projects": ["/work/marigold-corp"]})
    Transcript(home, "hidden", at=now() - 9_000_000, cwd="/work/marigold-corp/api").task("HIDDEN")
    Transcript(home, at=now() - 9_000_000).task("Open work")
    reflect()
    assert chat.prompts() == [["Open work"]]


def test_a_reflections_own_request_calls_for_no_new_scan(home, chat, reflect, now):
    Transcript(home, at=now() - 9_000_000).task("Open work")
    reflect()
    assert summarize(Scope()).by["kind"]["reflection"].requests == 1
    assert report.wait_before_scan(now()) is None
