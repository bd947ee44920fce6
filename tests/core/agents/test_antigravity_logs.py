"""Antigravity's logs as reports describe them. None of these was recorded from the program."""

import shutil

import pytest

from handrail_core import agents
from support.logs.agent_logs import (
    change,
    column,
    counts,
    imported,
    insert,
    install,
    rows,
    write_lines,
)

CONVERSATION = "11111111-2222-4333-8444-555555555555"


def varint(number):
    return bytes([number & 0x7F | 0x80]) + varint(number >> 7) if number > 127 else bytes([number])


def encoded(fields):
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields.items()
    )


@pytest.fixture
def folder(home):
    install("antigravity/home", home)
    return home / ".gemini/antigravity-cli"


@pytest.fixture
def transcript(folder):
    return next(folder.rglob("transcript.jsonl"))


def add_generations(folder, *blobs):
    database = folder / "conversations" / f"{CONVERSATION}.db"
    database.parent.mkdir()
    change(database, "CREATE TABLE gen_metadata (idx INTEGER PRIMARY KEY, data BLOB)")
    for blob in blobs:
        insert(database, "gen_metadata", data=blob)


def generation(fresh, after=None):
    call = {4: encoded({2: fresh, 3: 30, 5: 4000, 9: 20, 10: 10}), 19: b"gemini-3.8-flash-low"}
    label = {20: encoded({1: b"last_step_index", 2: after})} if after else {}
    return encoded({1: encoded(call | label)})


def test_it_alone_is_labelled_unverified():
    assert [agent.name for agent in agents.having("logs") if not agent.verified] == ["antigravity"]


def test_effort_arguments_and_the_workspace_are_decoded(folder):
    summaries = folder / "conversation_summaries.db"
    change(summaries, "CREATE TABLE conversation_summaries (conversation_id, workspace_uris)")
    known = {"conversation_id": CONVERSATION, "workspace_uris": ["file:///work/my%20app"]}
    insert(summaries, "conversation_summaries", **known)
    imported()
    assert set(rows("SELECT model, effort FROM request")) == {("gemini-3.8-flash", "high")}
    assert rows("SELECT subject, failed FROM tool_call") == [("/home/dev/project/calc.py", False)]
    assert rows("SELECT prompt, answer FROM excerpt") == [
        ("Add an add function to calc.py", "Added add() to calc.py.")
    ]
    assert column("SELECT project FROM session") == ["/work/my app"]


def test_the_full_transcript_and_the_database_add_nothing_to_logged_usage(folder, transcript):
    shutil.copyfile(transcript, transcript.with_name("transcript_full.jsonl"))
    add_generations(folder, generation(1100), generation(1200))
    assert counts(imported()) == (2, 2300, 43, 0, 0)


def test_older_versions_have_usage_only_in_the_database(folder, transcript):
    step = {"type": "PLANNER_RESPONSE", "source": "MODEL", "created_at": "2026-07-01T10:00:00Z"}
    write_lines(transcript, step | {"step_index": 1}, step | {"step_index": 4})
    assert imported().requests == 0
    add_generations(folder, generation(1000), generation(2000, after=b"3"), generation(1)[:-3])
    assert counts(imported(rejected=1)) == (2, 3000, 60, 8000, 0)


def older_conversation(home, store, *calls, selected="", transcript=True):
    """A transcript with no usage, and its database."""
    folder, row = home / ".gemini" / store, {"created_at": "2026-07-01T10:00:00Z"}
    change_of = f"The user changed setting `Model Selection` from None to {selected}. No need to"
    typed = {"type": "USER_INPUT", "source": "USER_EXPLICIT", "step_index": 0}
    typed["content"] = f"<USER_REQUEST>Sort</USER_REQUEST>{change_of if selected else ''}"
    steps = [{"type": "PLANNER_RESPONSE", "step_index": n + 1} for n in range(len(calls))]
    folder.mkdir(parents=True)
    if transcript:
        log = folder / "brain" / CONVERSATION / ".system_generated/logs/transcript.jsonl"
        write_lines(log, *(row | step for step in (typed, *steps)))
    used = {4: encoded({2: 1000, 3: 200})}
    add_generations(folder, *(encoded({1: encoded(used | call)}) for call in calls))
    return folder


def add_workspace(folder, fields):
    database = folder / "conversations" / f"{CONVERSATION}.db"
    change(database, "CREATE TABLE trajectory_metadata_blob (id, data)")
    insert(database, "trajectory_metadata_blob", id="main", data=encoded(fields))


@pytest.mark.parametrize(
    ("logged", "shown", "model", "effort"),
    [
        ("gemini-3-flash-a", "Gemini 3.5 Flash (Medium)", "gemini-3.5-flash", "medium"),
        ("gemini-pro-default", "Gemini 3.1 Pro (High)", "gemini-3.1-pro", "high"),
        ("MODEL_PLACEHOLDER_M26", "Claude Opus 4.6 (Thinking)", "claude-opus-4-6", ""),
        ("claude-sonnet-4-6-thinking", "", "claude-sonnet-4-6", ""),
        ("gemini-3.5-flash-extra-low", "", "gemini-3.5-flash", "extra-low"),
    ],
)
@pytest.mark.parametrize("named_in", ["database", "prompt"])
def test_an_internal_id_is_priced_as_the_model_shown(home, logged, shown, model, effort, named_in):
    call = {19: logged.encode()}
    if named_in == "database":
        older_conversation(home, "antigravity-cli", call | {21: shown.encode()}, call)
    else:
        older_conversation(home, "antigravity-cli", call, call, selected=shown)
    assert imported().unpriced_requests == 0
    assert rows("SELECT model, effort FROM request") == [(model, effort)] * 2


def test_usage_in_the_transcript_takes_its_model_from_the_database(home):
    call = {19: b"gemini-3-flash-a", 21: b"Gemini 3.5 Flash (Low)"}
    log = next(older_conversation(home, "antigravity", call).rglob("transcript.jsonl"))
    step = {"type": "PLANNER_RESPONSE", "step_index": 1, "created_at": "2026-07-01T10:00:00Z"}
    write_lines(log, step | {"model": "gemini-3-flash-a", "input_tokens": 7})
    imported()
    assert rows("SELECT model, input FROM request") == [("gemini-3.5-flash", 7)]


def test_the_apps_logs_count_and_a_migrated_conversation_counts_once(home):
    for store in ("antigravity", "antigravity-ide"):
        older_conversation(home, store, {19: b"gemini-3.5-flash"})
        assert counts(imported()) == (1, 1000, 200, 0, 0)


def test_a_database_with_no_transcript_dates_its_own_usage(home):
    label, time = encoded({1: b"last_step_index", 2: b"0"}), encoded({1: 1_782_900_000})
    older_conversation(home, "antigravity", {9: encoded({4: time}), 20: label}, transcript=False)
    imported()
    assert rows("SELECT at, input FROM request") == [(1_782_900_000_000, 1000)]


@pytest.mark.parametrize(
    ("fields", "project", "branch"),
    [
        ({1: encoded({1: b"file:///work/my%20app", 4: b"fix"})}, "/work/my app", "fix"),
        ({7: b"file:///c%3A/work/shop"}, "c:/work/shop", ""),
    ],
)
def test_the_workspace_may_reach_the_database_after_an_import(home, fields, project, branch):
    folder = older_conversation(home, "antigravity-cli", {19: b"gemini-3.5-flash"})
    imported()
    add_workspace(folder, fields)
    imported()
    assert column("SELECT project FROM session") == [project]
    assert column("SELECT branch FROM request") == [branch]


@pytest.mark.parametrize(
    ("status", "content", "outcome"),
    [
        ("DONE", "Created At: now\n\n\tThe command failed with exit code: 1", "failed"),
        ("DONE", "The command exited with code 0.", "ok"),
        ("CANCELED", "", "cancelled"),
        ("ERROR", "Encountered error: user denied permission to run command", "refused"),
    ],
)
def test_a_result_says_how_its_call_ended(transcript, status, content, outcome):
    row = {"source": "MODEL", "created_at": "2026-07-01T10:00:00Z"}
    call = {"step_index": 1, "type": "PLANNER_RESPONSE", "tool_calls": [{"name": "run_command"}]}
    write_lines(
        transcript, row | call, row | {"step_index": 2, "status": status, "content": content}
    )
    imported()
    assert column("SELECT outcome FROM tool_call") == [outcome]
