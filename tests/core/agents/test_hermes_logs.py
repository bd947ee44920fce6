"""The traps in Hermes's database: running totals, and copies that carry no mark."""

import shutil

import pytest

from handrail_core.settings import file as settings_file
from support.logs.agent_logs import (
    change,
    column,
    counts,
    exchanges,
    imported,
    insert,
    install,
    rows,
)

START = 1_783_000_000


@pytest.fixture
def database(home):
    install("hermes/home", home)
    path = home / ".hermes/state.db"
    change(path, "DELETE FROM messages; DELETE FROM session_model_usage; DELETE FROM sessions")
    session(path, "s")
    return path


def session(database, key, at=0, source="cli", **extra):
    insert(database, "sessions", id=key, source=source, started_at=START + at, **extra)


def say(database, at, role, content, session="s", **extra):
    values = {"session_id": session, "role": role, "content": content, "timestamp": START + at}
    insert(database, "messages", **values | extra)


def use(database, requests, fresh, output, session="s", **extra):
    values = {"session_id": session, "model": "m", "first_seen": START, "last_seen": START + 99}
    values |= {"api_call_count": requests, "input_tokens": fresh, "output_tokens": output}
    insert(database, "session_model_usage", **values | extra)


def test_running_totals_stay_exact_beside_an_older_copy(database, home):
    use(database, 2, 1001, 901)
    assert counts(imported()) == (2, 1001, 901, 0, 0)
    shutil.copytree(database.parent, home / "stale/.hermes")
    use(database, 5, 7003, 904)
    assert counts(imported()) == (5, 7003, 904, 0, 0)
    settings_file.update({"history.extra_homes": [str(home / "stale")]})
    assert counts(imported()) == (5, 7003, 904, 0, 0)
    assert set(column("SELECT share_of FROM request")) == {5}


def test_shares_are_dated_by_the_answers(database):
    say(database, 10, "assistant", "one")
    say(database, 90_000, "assistant", "two")
    use(database, 2, 100, 10, last_seen=START + 90_000)
    imported()
    assert column(f"SELECT at / 1000 - {START} FROM request ORDER BY at") == [10, 90_000]


def test_side_calls_and_further_models_add_up(database):
    use(database, 1, 100, 10)
    use(database, 1, 200, 10, model="other")
    use(database, 1, 400, 10, task="title_generation")
    imported()
    assert rows("SELECT kind, sum(input) FROM request GROUP BY 1") == [("main", 300), ("side", 400)]


def test_an_older_schema_counts_once_across_its_upgrade(database):
    session(database, "s", model="m", api_call_count=3, input_tokens=100, output_tokens=10)
    change(database, "ALTER TABLE session_model_usage RENAME TO later")
    change(database, "ALTER TABLE messages DROP COLUMN compacted")
    say(database, 1, "user", "go")
    assert counts(imported()) == (3, 100, 10, 0, 0)
    change(database, "ALTER TABLE later RENAME TO session_model_usage")
    use(database, 4, 150, 11)
    assert counts(imported()) == (4, 150, 11, 0, 0)


def test_a_prompt_typed_again_after_a_compaction_is_a_new_task(database):
    say(database, 10, "user", "continue", compacted=1)
    say(database, 15, "assistant", "Done.", compacted=1)
    say(database, 60, "user", "[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns")
    say(database, 60, "user", "continue")
    say(database, 60, "assistant", "Done.")
    say(database, 90, "user", "continue")
    say(database, 95, "assistant", "Done.")
    assert imported().tasks == 2


def test_a_session_stored_anew_counts_once(database):
    call = [{"id": "call_0", "function": {"name": "terminal", "arguments": "{}"}}]
    for at in (10, 500):
        change(database, "DELETE FROM messages")
        for _ in range(2):
            say(database, at, "user", "again")
            say(database, at, "assistant", "", tool_calls=call)
        totals = imported()
        assert (totals.tasks, totals.tool_calls) == (2, 2)


def test_a_branch_does_not_repeat_its_deleted_parent(database):
    say(database, 10, "user", "go")
    imported()
    change(database, "DELETE FROM messages; DELETE FROM sessions")
    session(database, "b", at=60, model_config={"_branched_from": "s"})
    say(database, 60.01, "user", "go", session="b")
    say(database, 70, "user", "now this", session="b")
    assert imported().tasks == 2


def test_the_continuation_of_a_compacted_session_belongs_to_it(database):
    say(database, 10, "user", "go")
    session(database, "next", at=60, parent_session_id="s")
    say(database, 63, "user", "go", session="next")
    say(database, 63, "assistant", "[CONTEXT SUMMARY]: so far", session="next")
    say(database, 63, "user", '\0json:[{"type": "text", "text": "and this"}]', session="next")
    imported()
    assert sorted(column("SELECT prompt FROM excerpt")) == ["and this", "go"]
    assert column("SELECT key FROM session") == ["s"]


def test_one_shot_calls_are_left_out_and_profiles_are_read(database):
    session(database, "once", source="tool")
    say(database, 1, "user", "judge", session="once")
    use(database, 1, 400, 10, session="once")
    use(database, 1, 100, 10)
    profile = database.parent / "profiles/work"
    profile.mkdir(parents=True)
    database.rename(profile / "state.db")
    totals = imported()
    assert (totals.input_tokens, totals.tasks) == (100, 0)


def run_tool(database, at, result):
    call = {"id": f"call{at}", "function": {"name": "terminal", "arguments": "{}"}}
    say(database, at, "assistant", "", tool_calls=[call])
    say(database, at + 1, "tool", result, tool_call_id=call["id"])


def test_a_prompt_typed_mid_turn_is_a_task(database):
    opens = "a direct message from the user, delivered mid-turn; not tool output"
    steer = f"\n\n[OUT-OF-BAND USER MESSAGE — {opens}]\nRename it\n[/OUT-OF-BAND USER MESSAGE]"
    say(database, 10, "user", "Add a field")
    run_tool(database, 20, f"quoted{steer} in a file")
    run_tool(database, 30, f"{{}}{steer}")
    say(database, 40, "assistant", "Done.", finish_reason="stop")
    imported()
    assert exchanges() == [("Add a field", "Done.", 1), ("Rename it", "Done.", 1)]


def test_failures_refusals_and_cancellations_are_kept_apart(database):
    results = {
        '{"output": "no such file", "exit_code": 1}': "failed",
        '{"output": "", "exit_code": -1, "error": "BLOCKED: User denied this command."}': "refused",
        "[Tool execution cancelled — terminal was skipped due to user interrupt]": "cancelled",
    }
    for number, result in enumerate(results, 1):
        run_tool(database, 10 * number, result)
    imported()
    assert column("SELECT outcome FROM tool_call ORDER BY at") == [*results.values()]
