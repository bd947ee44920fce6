"""The traps in Qwen Code's chat files."""

import pytest

from support.logs.agent_logs import column, counts, exchanges, imported, install, marks, write_lines

USAGE = {"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 10}


def user(text, **extra):
    return {"type": "user", "message": {"parts": [{"text": text}]}} | extra


def assistant(*parts, **usage):
    return {"type": "assistant", "message": {"parts": parts}, "usageMetadata": USAGE | usage}


def system(subtype, **payload):
    return {"type": "system", "subtype": subtype, "systemPayload": payload}


def telemetry(**extra):
    event = {"event.name": "qwen-code.api_response", "prompt_id": "s########0"}
    event |= {"input_token_count": 100, "cached_content_token_count": 60, "output_token_count": 10}
    return system("ui_telemetry", uiEvent=event | extra)


@pytest.fixture
def chat(home):
    def write(*rows):
        stamped = [
            {"uuid": f"u{n}", "sessionId": "s", "timestamp": f"2026-07-01T10:{n:02}:00Z"} | row
            for n, row in enumerate(rows)
        ]
        write_lines(home / ".qwen/projects/-work/chats/s.jsonl", *stamped)

    return write


@pytest.mark.parametrize(
    "response", [[assistant()], [telemetry(), assistant()], [assistant(), telemetry()]]
)
def test_a_response_counts_once_in_whichever_forms_it_is_logged(chat, response):
    chat(user("go"), *response, *response)
    assert counts(imported()) == (2, 80, 20, 120, 0)


@pytest.mark.parametrize(("total", "output"), [(110, 10), (114, 14), (None, 10)])
def test_thoughts_may_be_inside_the_output_or_beside_it(chat, total, output):
    chat(telemetry(thoughts_token_count=4, total_token_count=total))
    assert imported().output_tokens == output


def test_only_a_person_opens_a_task_and_thoughts_are_no_answer(chat):
    machine = [user("x", subtype="cron"), user("x", provenance="system")]
    answer = assistant({"text": "hm", "thought": True}, {"text": "Done."})
    chat(*machine, user("go"), answer, user("also", subtype="mid_turn_user_message"))
    imported()
    assert exchanges() == [("go", "Done.", True), ("also", "", False)]


def test_an_automatic_compaction_is_a_side_call_and_a_failed_one_is_not_marked(chat):
    done, failed = (system("chat_compression", info={"compressionStatus": n}) for n in (1, 2))
    chat(user("go"), telemetry(), assistant(), failed, telemetry(), done)
    imported()
    assert column("SELECT kind FROM request ORDER BY at") == ["main", "side"]
    assert marks("compaction") == [""]


def test_a_fork_stands_in_for_its_deleted_parent(home):
    install("qwen-code/home", home)
    next(home.glob(".qwen/projects/*/chats/14c0*")).unlink()
    totals = imported()
    assert (totals.requests, totals.tasks, totals.tool_calls) == (15, 3, 11)


def test_a_chat_that_is_cut_between_the_two_forms_counts_the_response_once(chat):
    chat(user("go"), telemetry(), assistant(), telemetry(), assistant())
    before = counts(imported())
    chat({"type": "gone"}, {"type": "gone"}, assistant(), telemetry(), assistant())
    assert counts(imported()) == before
