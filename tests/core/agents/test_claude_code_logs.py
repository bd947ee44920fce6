"""The traps of Claude Code's logs that neither the sample nor the generator holds."""

import json

import pytest

from handrail_core.base import paths
from handrail_core.history import sessions, tasks
from handrail_core.history.days import day_of
from handrail_core.history.totals import Scope, by_day, summarize
from support.logs.agent_logs import (
    change,
    column,
    counts,
    exchanges,
    imported,
    install,
    marks,
    rows,
    write_lines,
)
from support.logs.released import as_released
from support.logs.transcript import START, Transcript

SAME = {"id": "msg_0123456789abcdefghij"}


def test_a_final_line_in_a_later_sync_raises_the_output(home):
    log = Transcript(home)
    log.response(usage={"output_tokens": 3}, message=SAME | {"stop_reason": None})
    assert imported().unfinished_requests == 1
    log.response(usage={"output_tokens": 250}, message=SAME)
    totals = imported()
    assert (counts(totals), totals.unfinished_requests) == ((1, 1000, 250, 0, 0), 0)


def test_a_replay_under_a_new_request_id_counts_once(home):
    Transcript(home).response(message=SAME, requestId="req_1")
    Transcript(home, "aside").response(message=SAME, requestId="req_2", isSidechain=True)
    assert imported().requests == 1


def test_a_relay_that_repeats_one_short_id_is_told_apart_by_its_counters(home):
    log = Transcript(home)
    for prompt, output in ((10, 1), (10, 5), (20, 7)):
        log.response(usage={"input_tokens": prompt, "output_tokens": output}, message={"id": "m"})
    assert counts(imported()) == (2, 30, 12, 0, 0)


def test_an_advisor_is_a_further_request_to_its_own_model(home):
    advice = {"type": "advisor_message", "model": "claude-opus-4-7", "input_tokens": 50}
    own = {"type": "message", "input_tokens": 1000, "output_tokens": 100}
    Transcript(home).task(usage={"iterations": [own, advice]})
    assert counts(imported()) == (2, 1050, 100, 0, 0)
    assert summarize(Scope()).by["model"]["claude-opus-4-7"].input_tokens == 50


def test_null_and_fractional_spellings_of_counts_are_read(home):
    Transcript(home).task(usage={"input_tokens": 12.0, "cache_read_input_tokens": None})
    assert counts(imported()) == (1, 12, 100, 0, 0)


def test_half_an_emoji_loses_no_line(home):
    Transcript(home).task("cut \ud83d here", "and \ud83d here")
    assert imported().requests == 1
    assert exchanges() == [("cut ? here", "and ? here", 1)]


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("<command-name>/model</command-name>", {}),
        ("<local-command-stdout>ok</local-command-stdout>", {}),
        ("<bash-input>ls</bash-input>", {"origin": {"kind": "human"}}),
        ("<task-notification>done</task-notification>", {}),
        ([{"type": "text", "text": "[Request interrupted by user]"}], {}),
        ("A summary", {"isCompactSummary": True}),
        ("A skill's body", {"isMeta": True}),
        ("A brief", {"isSidechain": True}),
        ("From a timer", {"turnOrigin": "scheduled"}),
        ("From a peer", {"origin": {"kind": "channel"}}),
    ],
)
def test_machine_text_is_no_task(home, content, fields):
    Transcript(home).prompt(content, **fields)
    assert imported().tasks == 0


def test_what_an_editor_adds_is_left_out_of_the_prompt(home):
    texts = ("<ide_opened_file>/a/b.py</ide_opened_file>", "Explain this")
    Transcript(home).task([{"type": "text", "text": text} for text in texts])
    imported()
    assert exchanges() == [("Explain this", "Done.", 1)]


def test_a_row_with_usage_and_no_type_counts(home):
    Transcript(home).row(None, message=SAME | {"usage": {"input_tokens": 7}})
    assert counts(imported()) == (1, 7, 0, 0, 0)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_result_is_read_whatever_follows_its_message(home, mirrored):
    log, call = Transcript(home), "toolu_0123456789abcdef"
    log.response([{"type": "tool_use", "id": call, "name": "Bash", "input": {}}])
    block = {"type": "tool_result", "tool_use_id": call, "content": "no", "is_error": True}
    row = {"message": {"content": [block]}, "toolUseResult": {"stdout": "no"}, "type": "user"}
    row = {"type": "progress", "data": {"message": row}} if mirrored else row
    write_lines(log.path, json.loads(log.path.read_bytes()), row)
    log.task()
    assert imported().tasks == 1
    assert rows("SELECT failed, result_size FROM tool_call") == [(1, len('"no"'))]


def test_a_result_torn_after_its_message_is_counted(home):
    log = Transcript(home)
    log.path.write_text('{"message":{"content":[{"type":"tool_result"}]},"toolUseResult":"cut\n')
    log.task()
    assert imported(rejected=1).tasks == 1


def test_a_task_keeps_what_a_fork_spent_on_it(home):
    Transcript(home).task()
    imported()
    fork = Transcript(home, "fork", at=START + 3_600_000)
    fork.path.write_bytes(Transcript(home).path.read_bytes())
    fork.tool("Bash", {"command": "ls"})
    imported()
    (task,) = tasks.facts(column("SELECT id FROM task"))
    assert len(set(column("SELECT session FROM request"))) == 2
    assert (task.own.requests, [tool.name for tool in task.tools]) == (2, ["Bash"])


def test_a_request_moves_to_the_day_of_an_original_found_later(home):
    Transcript(home, "copy", at=START + 3 * 86_400_000).response(message=SAME)
    imported()
    original = Transcript(home, "original")
    original.response(message=SAME)
    imported()
    assert {day: sums.requests for day, sums in by_day(Scope()).items()} == {day_of(START): 1}
    assert len(sessions.on_day(day_of(START), Scope())) == 1


def test_the_sample_is_told_in_full(home):
    install("claude-code/home", home)
    imported()
    assert exchanges()[0] == ("Add an add function to calc.py", "Added add() to calc.py.", 1)
    assert marks("skill_used") == ["release-notes"] * 2
    assert column("SELECT model FROM request WHERE kind = 'side'") == ["claude-opus-5-6"]
    assert column("SELECT count(*) FROM request WHERE task IS NULL") == [0]
    tasks_per_session = "SELECT substr(key, 1, 4), count(*) FROM session, task"
    assert rows(f"{tasks_per_session} WHERE session = session.id GROUP BY 1") == [
        ("68db", 1),
        ("9c5e", 4),
        ("f5a4", 1),  # a fork: what it copied stays with its original
    ]


def test_the_sizes_of_thinking_and_arguments_outlast_a_later_block(home):
    thinking = {"type": "thinking", "thinking": "Short.", "signature": "s" * 998}
    call = {"type": "tool_use", "id": "toolu_0123456789abcdef", "name": "Write", "input": {}}
    log = Transcript(home)
    log.response(usage={"output_tokens": 3}, message=SAME | {"content": [thinking]})
    imported()
    log.response(usage={"output_tokens": 250}, message=SAME | {"content": [call]})
    imported()
    assert rows("SELECT thought, size FROM request, tool_call") == [(600, len("{}"))]


def queue(log, prompt, **fields):
    queued = {"type": "queued_command", "prompt": prompt, "commandMode": "prompt"}
    log.row("attachment", attachment=queued | fields)


@pytest.mark.parametrize("prompt", ["And rename it", [{"type": "text", "text": "And rename it"}]])
def test_a_prompt_typed_mid_turn_is_a_task_that_ends_with_the_turn(home, prompt):
    log = Transcript(home)
    log.prompt("Add a field")
    log.tool("Bash", {"command": "ls"})
    queue(log, prompt)
    log.response()
    assert imported().tasks == 2
    assert exchanges() == [("Add a field", "Done.", 1), ("And rename it", "Done.", 1)]
    assert column("SELECT count(*) FROM request GROUP BY task") == [1, 1]
    assert column("SELECT follows FROM task ORDER BY at") == ["", "queue"]


@pytest.mark.parametrize(
    "fields",
    [
        {"commandMode": "task-notification"},
        {"isMeta": True},
        {"origin": {"kind": "peer"}},
        {"prompt": "<task-notification>done</task-notification>"},
    ],
)
def test_what_a_program_queues_is_no_task(home, fields):
    queue(Transcript(home), **{"prompt": "Finished"} | fields)
    assert imported().tasks == 0


@pytest.mark.parametrize(
    "command",
    [
        "<command-message>review</command-message>\n<command-name>/review</command-name>",
        "<command-name>/review</command-name>\n<command-message>review</command-message>",
    ],
)
def test_a_slash_command_that_the_model_answers_is_a_task_of_its_own(home, command):
    log = Transcript(home).task()
    log.prompt("<command-name>/model</command-name>")
    log.prompt("<local-command-stdout>Set model</local-command-stdout>")
    log.at += 3_600_000
    log.prompt(command)
    imported()
    log.prompt("Review the changes", isMeta=True)
    log.response("Looks right.")
    imported()
    expected = [("Fix the build", "Done.", 1), ("/review", "Looks right.", 1)]
    assert exchanges() == expected

    as_released()
    change(
        paths.database_file(),
        """DELETE FROM task WHERE at = (SELECT max(at) FROM task);
        DELETE FROM excerpt WHERE task NOT IN (SELECT id FROM task);
        UPDATE request SET task = (SELECT id FROM task);
        UPDATE task SET ended_at = (SELECT max(at) FROM request);
        UPDATE excerpt SET answer = 'Looks right.', answered_at = (SELECT max(at) FROM request)""",
    )
    imported()
    assert exchanges() == expected
    assert column("SELECT ended_at - at FROM task ORDER BY at") == [1000, 2000]
    assert column("SELECT count(*) FROM request GROUP BY task") == [1, 1]


@pytest.mark.parametrize(
    "applications", ["Library/Application Support", "AppData/Roaming", ".config"]
)
def test_claude_desktops_transcripts_count_and_its_other_files_do_not(
    home, applications, monkeypatch
):
    monkeypatch.delenv("APPDATA", raising=False)
    session = home / applications / "Claude/local-agent-mode-sessions/w/g/local_1"
    Transcript(session).task()
    for name in ("audit.jsonl", "outputs/data.jsonl"):
        write_lines(
            session / name, {"type": "assistant", "message": {"usage": {"input_tokens": 7}}}
        )
    assert counts(imported()) == (1, 1000, 100, 0, 0)


def test_a_compaction_iteration_is_a_further_request_to_the_same_model(home):
    log, compaction = Transcript(home), {"type": "compaction", "input_tokens": 90_000}
    for _ in range(2):
        usage = {"iterations": [compaction, {"type": "message", "input_tokens": 1000}]}
        log.response(usage=usage, message=SAME)
    assert imported().cost_usd == pytest.approx((91_000 * 3 + 100 * 15) / 1e6)
    assert rows("SELECT kind, input FROM request ORDER BY input") == [
        ("main", 1000),
        ("side", 90_000),
    ]


def test_failures_refusals_and_cancellations_are_kept_apart(home):
    errors = {
        "<tool_use_error>String to replace not found in file.</tool_use_error>": "failed",
        "Exit code 1\nThe user doesn't want to proceed": "failed",
        "The user doesn't want to proceed with this tool use.": "refused",
        "Permission to use Bash with command ls has been denied.": "denied",
        "<tool_use_error>Sibling tool call errored</tool_use_error>": "cancelled",
        "<tool_use_error>Cancelled: parallel tool call Bash errored</tool_use_error>": "cancelled",
        "Exit code 137\n[Request interrupted by user for tool use]": "cancelled",
    }
    log = Transcript(home)
    for text in errors:
        log.tool("Edit", {}, text, failed=True)
        log.tool("Edit", {}, [{"type": "text", "text": text}], failed=True)
    imported()
    expected = [outcome for outcome in errors.values() for _ in range(2)]
    assert column("SELECT outcome FROM tool_call ORDER BY at") == expected
    as_released()
    change(paths.database_file(), "UPDATE tool_call SET failed = 1")
    imported()
    assert rows("SELECT failed, refused, cancelled FROM day_count WHERE what = 'tool'") == [
        (4, 4, 6)
    ]


def test_a_skill_that_did_not_load_was_not_used(home):
    log = Transcript(home)
    log.tool("Skill", {"skill": "tidy"})
    log.tool("Skill", {"skill": "model"}, "Skill model is not a prompt-based skill", failed=True)
    imported()
    assert marks("skill_used") == ["tidy"]
