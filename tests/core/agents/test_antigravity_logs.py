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
