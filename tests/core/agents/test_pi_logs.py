"""The traps in Pi's and oh-my-pi's session files, and in omp-reflect's sidecars."""

import gzip
import json
import shutil

import pytest

from handrail_core.history.totals import Scope, summarize
from support.logs.agent_logs import (
    column,
    counts,
    exchanges,
    imported,
    install,
    marks,
    rows,
    write_lines,
)

NAME = "2026-07-01T10-00-00-000Z_own"
USAGE = {"input": 100, "output": 10, "cacheRead": 0, "cacheWrite": 0}


def message(role, content=(), **extra):
    return {"type": "message", "message": {"role": role, "content": content, **extra}}


def answer(*content, **extra):
    fields = {"provider": "anthropic", "model": "claude-opus-4-6", "usage": USAGE} | extra
    return message("assistant", content, **fields)


def read(path, *, failed=False):
    call = {"type": "toolCall", "id": "call_0", "name": "read", "arguments": {"path": path}}
    return answer(call), message("toolResult", toolCallId="call_0", isError=failed)


def session(path, *entries, day="2026-07-01", ids="a"):
    header = {"type": "session", "id": path.stem.rpartition("_")[2], "cwd": "/work"}
    lines = [
        {"timestamp": f"{day}T10:{minute:02}:00.000Z"}
        | ({"id": f"{ids}{minute}"} if ids else {})
        | entry
        for minute, entry in enumerate([header, *entries])
    ]
    return write_lines(path, *lines)


@pytest.fixture
def pi(home):
    return home / ".pi/agent/sessions/--work--" / f"{NAME}.jsonl"


@pytest.fixture
def omp(home):
    return home / ".omp/agent/sessions/-work" / f"{NAME}.jsonl"


def test_giving_ids_to_an_old_session_does_not_count_it_again(pi):
    history = [message("user", "go"), answer(), *read("a.py")]
    session(pi, *history, day="2025-12-01", ids=None)
    before = imported()
    session(pi, *history, day="2025-12-01")
    assert imported() == before
    assert (before.requests, before.tasks, before.tool_calls) == (2, 1, 1)


def test_a_short_id_may_recur_in_another_session(pi):
    session(pi, message("user", "go"), answer())
    session(pi.with_name("other.jsonl"), message("user", "go"), answer(), day="2026-07-02")
    totals = imported()
    assert (totals.requests, totals.tasks) == (2, 2)


def test_failed_calls_are_not_requests_but_aborted_ones_with_usage_are(pi):
    failed = answer(usage=dict.fromkeys(USAGE, 0), stopReason="error")
    session(pi, message("user", "go"), failed, answer(usage=None), answer(stopReason="aborted"))
    assert imported().requests == 1
    assert marks("interruption") == [""]


def test_side_calls_are_counted_under_their_own_model(pi):
    warming = {"type": "usage", "kind": "cache_warm", "model": "claude-haiku-4-5", "usage": USAGE}
    nested = message("toolResult", toolCallId="c", usage=USAGE)
    logged_apart = message("toolResult", usage=USAGE, details={"sessionFile": "child.jsonl"})
    session(pi, answer(), warming, {"type": "branch_summary", "usage": USAGE}, nested, logged_apart)
    imported()
    assert column("SELECT model FROM request WHERE kind = 'side' ORDER BY at") == [
        "claude-haiku-4-5",
        "claude-opus-4-6",
        "unknown",
    ]


@pytest.mark.parametrize("spelling", [{"cacheWrite1h": 30}, {"cttl": {"ephemeral1h": 30}}])
def test_one_hour_cache_writes_are_kept_apart(omp, spelling):
    session(omp, answer(usage=USAGE | {"cacheWrite": 50} | spelling))
    imported()
    assert rows("SELECT cache_write, cache_write_1h FROM request") == [(50, 30)]


def test_orchestration_tokens_are_added(omp):
    session(omp, answer(usage=USAGE | {"orchestration": {"input": 1, "output": 2, "cacheRead": 4}}))
    assert counts(imported()) == (1, 101, 12, 4, 0)


def test_the_subagent_extensions_copies_are_skipped(pi):
    session(pi, message("user", "go"))
    session(pi.with_suffix("") / "run-0/session.jsonl", message("user", "look"), answer(), ids="b")
    copy = {"timestamp": "2026-07-01T11:00:00.000Z"} | answer()
    write_lines(pi.parent / "subagent-artifacts/copy.jsonl", copy)
    totals = imported()
    assert (totals.requests, totals.tasks) == (1, 1)


def test_only_a_person_opens_a_task(omp):
    machine = [message("user", "x", synthetic=True), message("user", "x", attribution="agent")]
    session(
        omp, *machine, message("developer", "x"), message("bashExecution"), message("user", "go")
    )
    session(omp.with_suffix("") / "Old.jsonl", message("user", "unmarked"), answer(), ids="b")
    session(omp.with_suffix("") / "Old/__advisor.jsonl", message("user", "x"), answer(), ids="c")
    assert imported().tasks == 1
    assert sorted(column("SELECT kind FROM request")) == ["side", "subagent"]
    assert column("SELECT key FROM session") == ["own"]


def test_skills_count_once_they_have_been_loaded(omp):
    typed = {"type": "custom_message", "customType": "skill-prompt", "details": {"name": "typed"}}
    reads = [*read("skill://tidy"), *read("skill://tidy/notes.md"), *read("skill://x", failed=True)]
    session(omp, typed, *reads)
    assert imported().tool_calls == 3
    assert marks("skill_used") == ["typed", "tidy"]


def test_an_expanded_skill_is_stored_as_it_was_typed(pi):
    system = message("system", "", sections={"skills": "<name>tidy</name><name>idle</name>"})
    session(pi, system, message("user", '<skill name="tidy" location="x">\nBody\n</skill>\n\nnow'))
    imported()
    assert exchanges() == [("/skill:tidy now", "", False)]
    assert (marks("skill_used"), marks("skill_listed")) == (["tidy"], ["idle", "tidy"])


@pytest.mark.parametrize(
    ("asked", "response", "tier"),
    [
        ({"openai": "priority"}, {"provider": "openai-codex"}, "priority"),
        ({"openai": "priority"}, {}, ""),
        ("claude-only", {}, "fast"),
        ("priority", {"disabledFeatures": ["priority"]}, ""),
        ("priority", {"provider": "openrouter", "model": "anthropic/claude-opus-4.6"}, ""),
        ("flex", {"provider": "openai"}, "flex"),
        ({"openai": "ultrafast"}, {"provider": "openai"}, "ultrafast"),
        ({"openai": "ultrafast"}, {"provider": "openai", "serviceTier": "priority"}, "priority"),
        ({"openai": "priority"}, {"provider": "openai", "serviceTier": "default"}, ""),
        (None, {}, ""),
    ],
)
def test_a_tier_counts_where_the_provider_honours_it(omp, asked, response, tier):
    session(omp, {"type": "service_tier_change", "serviceTier": asked}, answer(**response))
    imported()
    assert column("SELECT tier FROM request") == [tier]


def test_effort_is_unknown_until_it_is_set(omp):
    def level(name):
        return {"type": "thinking_level_change", "thinkingLevel": name}

    session(omp, answer(), level("high"), answer(), level(None), answer())
    imported()
    assert column("SELECT effort FROM request ORDER BY at") == ["", "high", "off"]


def test_the_archive_is_read_and_counts_once(home):
    install("oh-my-pi/home", home / "sample")
    live, archive = home / ".omp/agent/sessions", home / ".omp/agent/archive/sessions"
    shutil.copytree(home / "sample/.omp/agent/sessions", archive)
    for plain in archive.glob("*/*.jsonl"):
        plain.with_suffix(".jsonl.gz").write_bytes(gzip.compress(plain.read_bytes()))
        plain.unlink()
    assert imported().requests == 13
    shutil.copytree(home / "sample/.omp/agent/sessions", live)
    assert imported().requests == 13


def test_one_folder_may_hold_the_sessions_of_both(home, monkeypatch):
    for agent, folder in (("pi", ".pi"), ("oh-my-pi", ".omp")):
        install(f"{agent}/home", home / "sample")
        shutil.copytree(home / "sample" / folder / "agent", home / "both", dirs_exist_ok=True)
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(home / "both"))
    imported()
    found = summarize(Scope()).by["agent"]
    assert {agent: found[agent].requests for agent in found} == {"pi": 11, "oh-my-pi": 13}


def test_the_session_folder_may_be_named_in_the_settings(home):
    session(home / "kept" / "a.jsonl", answer())
    write_lines(home / ".pi/agent/settings.json", {"sessionDir": "~/kept"})
    assert imported().requests == 1


def test_the_recorded_sidecar_gives_usage_a_finding_and_coverage(home):
    install("oh-my-pi/with-reflect-sidecar/home", home)
    imported()
    (task,) = column("SELECT id FROM task")
    assert column("SELECT output FROM request WHERE kind = 'reflection'") == [43]
    assert rows("SELECT source, model, status, tasks FROM attempt") == [
        ("oh-my-pi", "mock/m1", "success", 1)
    ]
    assert rows("SELECT suggestion, tasks FROM finding") == [("Name the file.", json.dumps([task]))]
    assert column("SELECT task FROM covered") == [task]


def attempt(name, *, version=1, **outcome):
    shared = {"attemptId": name, "schemaVersion": version}
    start = {"sourceSessionId": "own", "sourceEntryIds": ["a1"], "startedAt": 1_783_000_000_000}
    finish = {"status": "success", "finishedAt": 1_783_000_001_000, "usage": USAGE} | outcome
    return [
        {"customType": f"omp.activity-reflection.{kind}", "data": shared | data}
        for kind, data in (("start", start), ("finish", finish))
    ]


def test_only_a_whole_successful_attempt_covers_tasks(omp):
    session(omp, message("user", "go"))
    write_lines(
        omp.with_suffix("") / "__omp-reflect.jsonl",
        attempt("unfinished")[0],
        attempt("unstarted")[1],
        *attempt("newer", version=2),
        *attempt("billed", status="invalid", errorCategory="invalid_shape"),
        *attempt("impossible", status="aborted", usage=USAGE | {"input": -1}),
    )
    assert imported().requests == 1
    assert column("SELECT id FROM attempt ORDER BY id") == ["billed", "impossible"]
    assert column("SELECT task FROM covered") == []


def test_findings_are_scrubbed_checked_one_by_one_and_stored_once(omp):
    secret = "ghp_" + "a1B2" * 9
    finding = dict.fromkeys(("observation", "evidence", "expectedImpact"), "x")
    finding |= {"category": "tools", "confidence": "low", "sourceEntryIds": ["a1"]}
    findings = [finding, "nonsense", finding | {"suggestion": f"Revoke {secret}"}]
    for folder in (omp.with_suffix(""), omp.with_name("2026-07-02T10-00-00-000Z_fork")):
        write_lines(folder / "__omp-reflect.jsonl", *attempt("one", findings=findings))
    assert imported().requests == 1
    (suggestion,) = column("SELECT suggestion FROM finding")
    assert suggestion.startswith("Revoke")
    assert secret not in suggestion


@pytest.mark.parametrize(
    ("text", "outcome", "reason"),
    [
        ("Command exited with code 1", "failed", ""),
        ("Tool call denied by user: bash\nReason: use make", "refused", "use make"),
        ("Tool call rejected by user (bash)", "refused", ""),
        ("Tool call denied by extension: bash", "denied", ""),
        ("partial output\n\nCommand aborted", "cancelled", ""),
    ],
)
def test_failures_refusals_and_cancellations_are_kept_apart(omp, text, outcome, reason):
    call = {"type": "toolCall", "id": "c", "name": "bash", "arguments": {}}
    result = {"role": "toolResult", "toolCallId": "c", "isError": True}
    result["content"] = [{"type": "text", "text": text}]
    session(omp, message("assistant", [call]), {"type": "message", "message": result})
    imported()
    assert rows("SELECT outcome, reason FROM tool_call") == [(outcome, reason)]
