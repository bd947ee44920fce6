"""The traps in Codex's rollouts that the recorded samples and the generator lack."""

import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail_core.agents import readers
from handrail_core.agents.codex import logs
from handrail_core.agents.codex import usage as codex_usage
from handrail_core.contracts.records import Request, Retraction
from handrail_core.history import importer
from handrail_core.history.reader import Bookmark
from support.logs.agent_logs import column, counts, exchanges, imported, marks, rows, write_lines
from support.logs.released import as_released

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PARENT, CHILD, GRANDCHILD = (f"019f{n}000-0000-7000-8000-000000000000" for n in (1, 3, 5))
TURN, NEXT_TURN = (f"019f{n}000-0000-7000-8000-000000000000" for n in (2, 4))
SPAWNED = {"subagent": {"thread_spawn": {"parent_thread_id": PARENT}}}


def line(kind, /, **payload):
    return {"type": kind, "payload": payload}


def event(kind, **payload):
    return line("event_msg", type=kind, **payload)


def item(kind, **payload):
    return line("response_item", type=kind, **payload)


def meta(thread, **extra):
    return line("session_meta", id=thread, cwd="/work", **extra)


def turn(turn_id=None, **extra):
    return line("turn_context", turn_id=turn_id, model="gpt-5.5", **extra)


def usage(prompt, output=10, **extra):
    return {"input_tokens": prompt, "output_tokens": output, **extra}


def counters(last, total, **extra):
    info = {"last_token_usage": last and usage(last), "total_token_usage": total and usage(total)}
    return event("token_count", info=info, **extra)


def record(response, prompt, **extra):
    return line("token_usage_record", response_id=response, usage=usage(prompt, **extra))


def prompt(text):
    return event("user_message", message=text)


@pytest.fixture
def rollout(home):
    def write(name, *lines, hour=10, folder="sessions"):
        stamped = [
            {"timestamp": f"2026-07-01T{hour:02}:{minute:02}:00Z"} | line
            for minute, line in enumerate(lines)
        ]
        return write_lines(home / ".codex" / folder / f"rollout-{name}.jsonl", *stamped)

    return write


def test_forks_without_turn_ids_count_once_through_three_generations(rollout):
    first = [meta(PARENT), turn(), prompt("go"), counters(100, 100)]
    second = [meta(CHILD, forked_from_id=PARENT), *first, prompt("go"), counters(200, 300)]
    rollout("c", meta(GRANDCHILD, forked_from_id=CHILD), *second, counters(400, 700), hour=12)
    rollout("b", *second, hour=11)
    rollout("a", *first)
    totals = imported()
    assert (totals.requests, totals.input_tokens, totals.tasks) == (3, 700, 2)


def test_a_fork_with_no_header_is_known_by_its_first_prompt(rollout):
    first = [turn(), prompt("go"), counters(100, 100)]
    rollout("a", *first)
    rollout("b", *first, prompt("go"), counters(200, 300), hour=11)
    rollout("unrelated", turn(), prompt("stop"), counters(100, 100), hour=12)
    totals = imported()
    assert (totals.requests, totals.input_tokens, totals.tasks) == (3, 400, 3)


@pytest.mark.parametrize(("turn_id", "kept"), [(None, 0), (PARENT, 0), (PARENT, 1)])
def test_a_rollout_that_loses_its_start_is_not_counted_again(rollout, turn_id, kept):
    lines = [meta(PARENT), turn(turn_id), prompt("go"), counters(100, 100), counters(200, 300)]
    path = rollout("a", *lines)
    imported()
    longer = rollout("a", *lines, counters(400, 700)).read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(longer[:kept] + longer[2:]))
    totals = imported()
    assert (totals.requests, totals.input_tokens, totals.tasks) == (3, 700, 1)


def at_once(*lines, hour=11):
    """As a fork writes what it copies."""
    return [line | {"timestamp": f"2026-07-01T{hour}:00:00.020Z"} for line in lines]


HISTORY = [turn(), prompt("go"), counters(100, 100), counters(200, 300)]
FORKS = {
    "no link": (HISTORY, [meta(CHILD), *at_once(*HISTORY)]),
    "a link to a missing fork": (HISTORY, [meta(GRANDCHILD, forked_from_id=CHILD), *HISTORY]),
    "only a spawner": (HISTORY, [meta(CHILD, source=SPAWNED), *at_once(*HISTORY)]),
    "turn ids dropped": (
        [turn(TURN), prompt("go"), record("r", 100), *HISTORY[2:3], record("s", 200), HISTORY[3]],
        [meta(CHILD, forked_from_id=PARENT), *HISTORY],
    ),
    "under the fork's own turn": (
        [turn(TURN), *HISTORY[1:]],
        [meta(CHILD, forked_from_id=PARENT), *at_once(turn(GRANDCHILD), *HISTORY[2:])],
    ),
}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("kind", FORKS)
def test_a_fork_that_lacks_ids_counts_only_its_own(rollout, kind, order):
    parent, fork = FORKS[kind]
    files = [("a", 10, [meta(PARENT), *parent]), ("b", 11, [*fork, counters(400, 700)])]
    for name, hour, lines in files[::order]:
        rollout(name, *lines, hour=hour)
        totals = imported()
    assert (totals.requests, totals.input_tokens, totals.tasks) == (3, 700, 1)
    assert column("SELECT strftime('%H', at / 1000, 'unixepoch') FROM request ORDER BY input") == [
        "10",
        "10",
        "11",
    ]


def test_with_no_ids_or_prompts_a_copy_is_known_by_its_times(rollout):
    history = [turn(), counters(100, 100), counters(200, 300)]
    rollout("a", *history)
    rollout("b", *history, counters(400, 700))
    rollout("unrelated", *history[:2], hour=12)
    assert counts(imported())[:2] == (4, 800)


def test_subagents_that_use_the_same_tokens_both_count(rollout):
    for thread in (CHILD, GRANDCHILD):
        rollout(thread, meta(thread, source=SPAWNED), turn(), counters(100, 100))
    assert imported().requests == 2


@settings(max_examples=60)
@given(st.lists(st.integers(1, 4), min_size=1, max_size=8), st.booleans(), st.randoms())
def test_counters_logged_again_in_any_order_add_up_to_the_last_total(rollout, sizes, whole, dice):
    lines, sent = [meta(PARENT), turn()], []
    for number, size in enumerate(sizes):
        sent.append(counters(size if whole else None, sum(sizes[: number + 1])))
        lines += [sent[-1], *dice.choices([*sent, turn(f"{number:032}")], k=dice.randrange(4))]
    kept, bookmark, path = {}, Bookmark(), rollout("a", *lines)
    text = path.read_bytes()
    for end in (dice.randrange(len(text)), len(text)):
        path.write_bytes(text[:end])
        for found in logs.read(path, bookmark):
            kept |= {request.key: request.input for request in found.by_type[Request]}
            assert not kept.keys() & {gone.request for gone in found.by_type[Retraction]}
    assert list(kept.values()) == sizes


def test_a_rollout_that_holds_a_fork_of_itself_loses_nothing(rollout):
    history = [meta(PARENT), turn(TURN), counters(100, 100), turn(NEXT_TURN), counters(200, 300)]
    rollout("a", *history, meta(CHILD, forked_from_id=PARENT), *history, counters(400, 700))
    assert counts(imported())[:2] == (3, 700)


def test_counters_that_come_late_for_the_first_time_count(rollout):
    late = [counters(100, 100), counters(400, 700), counters(200, 300), counters(400, 700)]
    rollout("a", meta(PARENT), turn(TURN), *late)
    assert counts(imported())[:2] == (3, 700)


@pytest.mark.parametrize(
    "naming", [turn(TURN), event("thread_settings_applied", thread_settings={"model": "gpt-5.5"})]
)
def test_counters_before_any_model_go_to_the_first_one_named(rollout, naming):
    early = [meta(PARENT), counters(100, 100), counters(200, 300)]
    rollout("a", *early)
    assert imported().unpriced_requests == 2
    rollout("a", *early, naming, line("turn_context", model="gpt-5.4"), counters(400, 700))
    assert imported().unpriced_requests == 0
    assert column("SELECT model FROM request ORDER BY at") == ["gpt-5.5", "gpt-5.5", "gpt-5.4"]


@pytest.mark.parametrize("turn_id", [None, TURN])
def test_an_upgrade_puts_right_what_the_release_stored(rollout, monkeypatch, turn_id):
    one, two = counters(100, 100), counters(200, 300)
    start = meta(PARENT, git={"branch": "fix"})
    rollout("a", start, one, turn(turn_id, service_tier="ultrafast"), two, one, two)
    rollout("b", meta(CHILD), *at_once(one, two), turn(), counters(400, 700), hour=11)
    deleted = rollout("c", meta(GRANDCHILD), turn(), counters(5, 5), hour=12)
    with monkeypatch.context() as release:
        release.setattr(codex_usage, "_is_stale", lambda *_: False)
        release.setattr(codex_usage, "_MOST_UNNAMED", 0)
        release.setattr(logs, "_tier", lambda _: "")
        release.setattr("handrail_core.history.echoes.remove_copies", lambda _: None)
        assert imported().requests == 8
    as_released()
    deleted.unlink()
    imported()
    assert rows("SELECT input, model, tier, branch FROM request ORDER BY at") == [
        (100, "gpt-5.5", "", "fix"),
        (200, "gpt-5.5", "ultrafast", "fix"),
        (400, "gpt-5.5", "", ""),
        (5, "gpt-5.5", "", ""),
    ]


def test_sibling_forks_count_their_missing_parent_once(rollout):
    for thread, own in ((CHILD, 200), (GRANDCHILD, 400)):
        history = [counters(100, 100), counters(own, 100 + own)]
        rollout(thread, meta(thread, forked_from_id=PARENT), turn(), *history)
    assert imported().input_tokens == 700


@pytest.mark.parametrize("turn_id", [None, "1"])
def test_unrelated_sessions_may_begin_alike(rollout, turn_id):
    for thread in (PARENT, CHILD):
        rollout(thread, meta(thread), turn(turn_id), prompt("go"), counters(100, 100))
    totals = imported()
    assert (totals.requests, totals.tasks) == (2, 2)


def test_equal_requests_count_when_the_total_moves_and_only_then(rollout):
    history = [counters(100, 100), counters(100, 100), counters(100, 200), counters(999, 200)]
    rollout("a", meta(PARENT), turn(TURN), *history, turn(NEXT_TURN), counters(100, 200))
    assert counts(imported()) == (2, 200, 20, 0, 0)


def test_totals_may_restart_or_come_without_the_last_request(rollout):
    rollout("a", meta(PARENT), turn(), counters(None, 500), counters(None, 800), counters(70, 70))
    assert imported().input_tokens == 870


@pytest.mark.parametrize("order", [1, -1])
def test_a_record_and_its_counters_are_one_request(rollout, order):
    rollout("a", meta(PARENT), turn(TURN), *[record("r1", 100), counters(100, 100)][::order])
    assert imported().requests == 1


def test_counters_may_follow_their_record_only_in_the_next_turn(rollout):
    rollout("a", meta(PARENT), turn(TURN), record("r1", 100), turn(NEXT_TURN), counters(100, 100))
    assert imported().requests == 1


def test_a_subagent_may_replay_counters_without_their_records(rollout):
    rollout("a", meta(PARENT), turn(TURN), prompt("go"), record("r1", 100), counters(100, 100))
    replay = [meta(PARENT), turn(TURN), prompt("go"), counters(100, 100)]
    own = [turn(NEXT_TURN), prompt("look"), record("r2", 200), counters(200, 300)]
    rollout("b", meta(CHILD, forked_from_id=PARENT, source=SPAWNED), *replay, *own, hour=11)
    assert imported().tasks == 1
    assert rows("SELECT kind, input FROM request ORDER BY at") == [("main", 100), ("subagent", 200)]
    assert column("SELECT key FROM session") == [PARENT]


def test_a_session_may_be_resumed_by_a_newer_or_an_older_version(rollout):
    old, new = (
        [turn(PARENT), counters(100, 100)],
        [turn(TURN), record("r", 200), counters(200, 300)],
    )
    rollout("a", meta(PARENT), *old, *new, turn(NEXT_TURN), counters(200, 300), counters(400, 700))
    assert imported().input_tokens == 700


def test_a_fork_that_points_at_its_parent_does_not_count_the_inherited_counters(rollout):
    fork = meta(CHILD, forked_from_id=PARENT, history_base={"thread_id": PARENT})
    answer = item("message", role="assistant", content=[])
    rollout("b", fork, turn(NEXT_TURN), counters(100, 100), answer, counters(200, 300))
    assert imported().input_tokens == 200


def test_a_compaction_that_only_has_a_record_is_a_side_call(rollout):
    history = [meta(PARENT), turn(TURN), record("r1", 100), counters(100, 100), record("r2", 900)]
    rollout("a", *history)
    imported()
    nested = record("r2", 900)["payload"]
    compacted = line("compacted", compaction_response_id="r2", latest_token_usage_record=nested)
    rollout("a", *history, compacted, counters(100, 100))
    imported()
    assert rows("SELECT kind, input FROM request ORDER BY at") == [("main", 100), ("side", 900)]


def test_cache_reads_and_writes_come_out_of_input(rollout):
    cache = {"cached_input_tokens": 600.0, "cache_write_input_tokens": 300}
    rollout("a", meta(PARENT), turn(TURN), record("r", 1000, reasoning_output_tokens=None, **cache))
    assert counts(imported()) == (1, 100, 10, 600, 300)


def test_archiving_compressing_and_resuming_change_nothing(rollout):
    history = [meta(PARENT), turn(TURN), prompt("go"), counters(100, 100)]
    plain = rollout("a", *history, folder="archived_sessions")
    packed = plain.with_suffix(".jsonl.zst")
    packed.write_bytes(zstd.compress(plain.read_bytes()))
    plain.unlink()
    assert imported().input_tokens == 100
    packed.unlink()
    rollout("a", *history, counters(200, 300))
    totals = imported()
    assert (totals.input_tokens, totals.tasks) == (300, 1)


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: b"not zstd"])
def test_a_damaged_compressed_rollout_is_reported(rollout, damage):
    plain = rollout("a", meta(PARENT), turn(TURN), counters(100, 100))
    plain.with_suffix(".jsonl.zst").write_bytes(damage(zstd.compress(plain.read_bytes())))
    assert imported(rejected=1).requests == 1
    assert "compressed" in importer.problems(readers())[0].reason


def test_a_prompt_in_both_forms_is_one_task_and_a_repeated_one_is_two(rollout):
    content = [{"type": "text", "text": "go"}, {"type": "local_image", "path": "a.png"}]
    both = [prompt("go"), event("item_completed", item={"type": "UserMessage", "content": content})]
    injected = prompt("<environment_context>x</environment_context>")
    rollout("a", meta(PARENT), turn(TURN), injected, *both, *both)
    assert imported().tasks == 2


@pytest.mark.parametrize("source", [{"subagent": "review"}, {"subagent": {"other": "guardian"}}])
def test_a_subagent_with_no_parent_has_no_tasks(rollout, source):
    rollout("a", meta(CHILD, source=source), turn(TURN), prompt("judge"), counters(100, 100))
    assert imported().tasks == 0
    assert column("SELECT kind FROM request") == ["subagent"]


def test_a_replay_does_not_lengthen_the_original_task(rollout):
    history = [turn(TURN), prompt("go"), event("task_complete", last_agent_message="Done.")]
    rollout("a", meta(PARENT), *history)
    rollout("b", meta(CHILD, forked_from_id=PARENT), meta(PARENT), *history, hour=20)
    imported()
    assert column("SELECT ended_at - at FROM task") == [60_000]
    assert exchanges() == [("go", "Done.", True)]


def test_settings_and_interruptions_are_kept(rollout):
    def settings(tier):
        return event("thread_settings_applied", thread_settings={"service_tier": tier})

    fast = [settings("priority"), turn(TURN, effort="high"), prompt("go"), counters(100, 100)]
    stop = event("turn_aborted", reason="interrupted")
    rollout("a", meta(PARENT, source="exec"), *fast, stop, settings("default"), counters(200, 300))
    imported()
    assert rows("SELECT effort, tier FROM request ORDER BY at") == [
        ("high", "priority"),
        ("high", ""),
    ]
    assert marks("interruption") == [""]
    assert column("SELECT headless FROM session") == [True]


def test_plan_limits_are_kept_as_a_series_for_each_limit(rollout):
    def limits(percent, **extra):
        primary = {"used_percent": percent, "window_minutes": 300, "resets_at": 1_783_000_000}
        secondary = {"used_percent": 40, "window_minutes": 10080, "resets_in_seconds": 60}
        return event(
            "token_count", rate_limits={"primary": primary, "secondary": secondary} | extra
        )

    rollout("a", meta(PARENT), limits(1), limits(2.5), limits(99, limit_id="codex_other"))
    imported()
    query = "SELECT limit_id, window_minutes, used_percent, resets_at - at FROM plan_limit"
    assert [(*row[:3], row[3] == 60_000) for row in rows(query)] == [
        ("", 300, 1, False),
        ("", 300, 2.5, False),
        ("", 10080, 40, True),
        ("", 10080, 40, True),
        ("codex_other", 300, 99, False),
        ("codex_other", 10080, 40, True),
    ]
    assert rows(query)[1][3] == 99_880_000


@pytest.mark.parametrize(("weekly", "window"), [(100, 10080), (40, 0)])
def test_a_hit_belongs_to_the_window_that_is_full(rollout, weekly, window):
    primary = {"used_percent": weekly, "window_minutes": 10080, "resets_at": 1_783_000_000}
    secondary = {"used_percent": 60, "window_minutes": 300}
    rollout(
        "a",
        meta(PARENT),
        event("token_count", rate_limits={"primary": primary, "secondary": secondary}),
        event("task_complete", error={"codex_error_info": "server_overloaded"}),
        event("task_complete", error={"codex_error_info": "usage_limit_exceeded"}),
    )
    imported()
    assert rows("SELECT window_minutes, used_percent FROM plan_limit WHERE hit") == [(window, None)]


@pytest.mark.parametrize(
    "output",
    [
        lambda code, time: f"Chunk ID: {time}\nProcess exited with code {code}\nOutput:\ncode 3",
        lambda code, time: f"Exit code: {code}\nWall time: {time} seconds\nOutput:\ncode 3",
        lambda code, time: json.dumps(
            {"output": "code 3", "metadata": {"exit_code": code, "duration_seconds": time}}
        ),
    ],
)
def test_results_show_failure_and_ignore_timings(rollout, output):
    history = []
    for number, code in enumerate((0, 1, 1)):
        arguments = json.dumps({"command": ["ls", "-l"]})
        history += [
            item("function_call", name="shell", arguments=arguments, call_id="call_0"),
            counters(100 + number, 1000 + number),
            item("function_call_output", call_id="call_0", output=output(code, number)),
        ]
    rollout("a", meta(PARENT), turn(TURN), *history)
    imported()
    query = "SELECT subject, failed, input FROM tool_call JOIN request ON request.key = request"
    assert rows(f"{query} ORDER BY input") == [
        ("ls -l", 0, 100),
        ("ls -l", 1, 101),
        ("ls -l", 1, 102),
    ]
    assert len(set(column("SELECT result FROM tool_call"))) == 1


def test_failures_refusals_and_cancellations_are_kept_apart(rollout):
    outputs = {
        "apply_patch verification failed: no such line": "failed",
        "exec command rejected by user": "refused",
        "patch rejected by user": "refused",
        "Command blocked by PreToolUse hook": "denied",
        "Wall time: 1.5 seconds\naborted by user": "cancelled",
    }
    history = []
    for output in outputs:
        history += [
            item("function_call", name="shell", arguments="{}", call_id="c"),
            item("function_call_output", call_id="c", output=output),
        ]
    rollout("a", meta(PARENT), turn(TURN), *history)
    imported()
    assert column("SELECT outcome FROM tool_call ORDER BY at") == [*outputs.values()]


def test_listed_skills_and_namespaced_tools_are_named(rollout):
    listing = "### Available skills\n- pdf:read: Read PDFs. (file: a)\n- tidy (file: b)\n- Rule: no"
    developer = item("message", role="developer", content=[{"text": listing}])
    call = item("function_call", namespace="mcp__docs__", name="find", arguments="{", call_id="c")
    rollout("a", meta(PARENT), developer, developer, call)
    imported()
    assert marks("skill_listed") == ["pdf:read", "tidy"]
    assert column("SELECT name FROM tool_call") == ["mcp__docs__find"]


def test_the_first_rollout_format_is_passed_over_without_complaint(home):
    header = {"id": PARENT, "timestamp": "2025-08-01T10:00:00Z", "instructions": None}
    bare = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "go"}]}
    write_lines(home / ".codex/sessions/rollout-a.jsonl", header, {"record_type": "state"}, bare)
    assert imported().requests == 0
