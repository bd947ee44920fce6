import json
import threading

import pytest

from handrail_core import agents, settings
from handrail_core.agents import readers
from handrail_core.base import paths
from handrail_core.findings import feed, model, runner
from handrail_core.history import importer
from handrail_core.history.totals import Scope, summarize
from handrail_core.models import client
from handrail_core.settings import file
from support.logs.agent_logs import column, install
from support.logs.transcript import Transcript
from support.models.chat_server import FINDING, completion
from support.models.llama import llama_server


def test_runs_walk_the_backlog_and_then_send_and_record_nothing(home, chat, reflect, now):
    log = Transcript(home).tasks(8)
    assert [reflect().status for _ in range(3)] == ["success", "success", "caught_up"]
    assert [[prompt[-1] for prompt in sent] for sent in chat.prompts()] == [[*"234567"], [*"01"]]
    assert len(feed.runs(10)) == 2
    log.task("A new one")
    reflect()
    assert chat.prompts()[-1] == ["A new one"]
    coverage = feed.status(now()).coverage
    assert (coverage.covered, coverage.eligible) == (9, 9)


def test_a_finding_is_kept_with_its_task_and_the_call_shows_in_activity(home, reflect):
    Transcript(home).task("Find the leak")
    assert reflect().findings == 1
    [card] = feed.latest(10)
    assert (card.observation, card.model) == (FINDING["observation"], "openai-compatible/smol")
    assert [source.prompt for source in card.source_tasks] == ["Find the leak"]
    billed = summarize(Scope()).by["kind"]["reflection"]
    assert (billed.input_tokens, billed.output_tokens, billed.cost_usd) == (900, 70, None)


def test_a_success_with_no_finding_covers_its_tasks(home, chat, reflect):
    Transcript(home).task()
    chat.body = completion()
    assert [reflect().status for _ in range(2)] == ["success", "caught_up"]


@pytest.mark.parametrize(
    ("http", "body", "status", "category"),
    [
        (200, completion(FINDING, finish_reason="length"), "invalid", "truncated"),
        (200, completion(content='{"findings": [{"cat'), "invalid", "invalid_shape"),
        (200, completion(content="Here are my thoughts"), "invalid", "invalid_shape"),
        (200, completion(FINDING, finish_reason="surprise"), "invalid", "invalid_shape"),
        (200, completion(content="", refusal="No."), "invalid", "refused"),
        (200, completion(FINDING | {"source_tasks": ["t7"]}), "invalid", "unknown_source"),
        (200, {"error": {"message": "RAW"}}, "provider_error", "server"),
        (200, b"<html>RAW", "provider_error", "unsupported"),
        (302, b"", "provider_error", "unsupported"),
        (400, b"RAW exceeds the available context size", "provider_error", "context_too_small"),
        (401, b"RAW", "provider_error", "auth"),
        (404, b"RAW", "provider_error", "not_found"),
        (429, b"RAW insufficient_quota", "provider_error", "quota"),
        (429, b"RAW enforced_spend_limit_reached", "provider_error", "quota"),
        (400, b"RAW You have reached your specified API usage limits", "provider_error", "quota"),
        (429, b"RAW project_spend_limit_exceeded", "provider_error", "quota"),
        (429, b"RAW has exceeded its monthly spending cap", "provider_error", "quota"),
        (403, b"RAW Key limit exceeded (monthly limit)", "provider_error", "quota"),
        (429, b"RAW", "provider_error", "rate_limited"),
        (503, b"RAW", "provider_error", "server"),
    ],
)
def test_a_failure_is_one_call_that_covers_nothing(
    home, chat, reflect, http, body, status, category
):
    Transcript(home).task()
    chat.status, chat.body = http, body
    outcome = reflect()
    assert (outcome.status, outcome.category, len(chat.bodies)) == (status, category, 1)
    [run] = feed.runs(10)
    assert run.output_tokens == (70 if status == "invalid" else None)
    assert column("SELECT task FROM covered") == feed.latest(10) == []
    assert b"RAW" not in paths.database_file().read_bytes()


def test_a_run_says_which_findings_it_dropped_and_why(home, chat, reflect):
    Transcript(home).task()
    invented = FINDING | {"evidence": "It made 74 requests."}
    chat.body = completion(invented, FINDING, FINDING | {"expected_impact": "Saves $9."})
    why = (
        "Dropped 1 finding that gave a figure that is not in the data, "
        "and 1 finding that promised a saving that nobody measured."
    )
    assert reflect().message == f"1 finding from 1 task. {why}"
    assert feed.runs(1)[0].message == why


def test_json_left_in_the_reasoning_is_read(home, chat, reflect):
    Transcript(home).task()
    chat.body = completion(content="", reasoning_content=json.dumps({"findings": [FINDING]}))
    assert reflect().findings == 1


def test_a_server_that_is_down_is_a_provider_error(home, chat, reflect):
    Transcript(home).task()
    chat.close()
    assert reflect().category == "unreachable"


def test_the_deadline_is_for_the_whole_call(home, chat, reflect):
    Transcript(home).task()
    file.update({"reflection.timeout_seconds": 1})
    chat.gate.clear()
    assert reflect().category == "timeout"


def test_stopping_records_aborted(home, chat, reflect):
    Transcript(home).task()
    stop = threading.Event()
    chat.gate.clear()
    chat.on_call = stop.set
    assert reflect(stop=stop).status == "aborted"
    assert [run.status for run in feed.runs(10)] == ["aborted"]


@pytest.mark.parametrize(
    "change", [{"reflection.model": ""}, {"reflection.api_key": "{env:NOT_SET}"}]
)
def test_with_no_model_or_key_nothing_is_sent(home, chat, reflect, change):
    Transcript(home).task()
    file.update(change)
    assert reflect().status == "not_configured"
    assert chat.bodies == feed.runs(10) == []


def test_a_local_call_ignores_the_proxy_variables(home, chat, reflect, monkeypatch):
    Transcript(home).task()
    monkeypatch.setenv("HTTP_PROXY", chat.url)  # through it, the path would be a whole URL: 404
    assert reflect().status == "success"


def test_a_bad_proxy_variable_is_named_and_no_attempt_is_recorded(home, chat, reflect, monkeypatch):
    Transcript(home).task()
    monkeypatch.setenv("ALL_PROXY", "gopher://127.0.0.1")
    monkeypatch.setattr(client, "is_local", lambda url: False)
    client._pool.cache_clear()
    assert "ALL_PROXY" in reflect().message
    assert feed.runs(1) == chat.bodies == []


def test_a_key_does_not_follow_to_another_server():
    model.pin("openai-compatible/a", "https://one.example/v1", "private")
    model.pin("openai-compatible/b")
    assert model.endpoint(agents).key == "private"
    assert "private" not in repr(model.endpoint(agents)) + repr(settings.current())
    model.pin("openai-compatible/b", "https://two.example/v1")
    assert model.endpoint(agents).key == ""


@pytest.mark.linux
@pytest.mark.thorough
def test_a_real_llama_server_answers_in_the_schema(home):
    install("claude-code/home", home)
    importer.sync(readers())
    with llama_server() as url:
        model.pin("openai-compatible/smol", url)
        # The evening of the sample's day, so that the payload, and so the reply, never changes.
        outcome = runner.reflect(agents, threading.Event(), now=lambda: 1_798_920_000_000)
    # A model this small may invent a figure in every finding. Those are dropped once parsed.
    assert outcome.status == "success" or outcome.category in ("ungrounded", "unsafe"), outcome
    [run] = feed.runs(1)
    assert run.input_tokens > 0
    assert run.output_tokens > 0
