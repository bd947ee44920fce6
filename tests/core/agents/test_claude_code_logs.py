"""The traps of Claude Code's logs that neither the sample nor the generator holds."""

import json

import pytest

from handrail_core.history import sessions, tasks
from handrail_core.history.days import day_of
from handrail_core.history.totals import Scope, by_day, summarize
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
