import json

import pytest

from handrail_core import agents
from handrail_core.base.clock import MINUTE
from handrail_core.findings import model
from handrail_core.findings.runner import preview
from support.logs.agent_logs import imported
from support.logs.transcript import Transcript


def test_the_preview_is_exactly_what_is_sent(home, chat, reflect, now):
    Transcript(home).tasks(2)
    imported()
    planned = preview(agents, now())
    assert chat.bodies == []
    reflect()
    body = json.loads(chat.bodies[0])
    assert [row["content"] for row in body["messages"]] == [planned.instructions, planned.payload]
    assert body["response_format"]["type"] == "json_schema"
    assert set(body) == {"model", "messages", "max_tokens", "response_format"}


def test_only_prompts_answers_and_counts_are_sent(home, chat, reflect):
    log = Transcript(home, cwd="/srv/clients/shop")
    image = {"type": "image", "source": {"data": "HIDDEN-IMAGE"}}
    log.prompt([{"type": "text", "text": f"Fix /srv/clients/shop/a.py and {home}/b.py"}, image])
    log.prompt("HIDDEN-SKILL", isMeta=True)
    log.row("system", content="HIDDEN-SYSTEM")
    log.tool("Bash", {"command": "HIDDEN-ARGUMENT"}, "HIDDEN-RESULT", failed=True)
    log.response([{"type": "thinking", "thinking": "HIDDEN-THOUGHT"}])
    log.response("Fixed.")
    log.prompt("HIDDEN-BRIEF", isSidechain=True)
    log.response("HIDDEN-SUBAGENT", isSidechain=True)
    reflect()
    assert "HIDDEN" not in chat.bodies[0]
    [task] = chat.payloads()[0]["tasks"]
    assert (task["project"], task["prompt"]) == ("shop", "Fix shop/a.py and ~/b.py")
    assert task["answer"] == "Fixed."
    assert (task["usage"]["requests"], task["subagent_usage"]["requests"]) == (3, 1)
    assert task["tools"] == {"Bash": {"calls": 1, "failed": 1, "failed_percent": 100}}


def test_our_own_key_is_sent_only_as_the_key(home, chat, reflect):
    model.pin("openai-compatible/smol", api_key="opensesame")
    Transcript(home).task("try opensesame")
    reflect()
    assert chat.keys == ["Bearer opensesame"]
    assert chat.prompts() == [["try [redacted key]"]]


def test_role_markers_in_an_excerpt_are_broken(home, chat, reflect):
    markers = ("<|im_start|>", "[INST]", "<<SYS>>", "### System:", "SYSTEM:", "```system")
    Transcript(home).task(" ".join(markers) + " <\x00|end|>")
    reflect()
    [[prompt]] = chat.prompts()
    assert not any(marker in prompt for marker in (*markers, "<|end|>"))


def test_one_long_task_is_clipped_to_its_limits(home, chat, reflect):
    Transcript(home).task(f"first {'p' * 9000} last", "a" * 9000)
    reflect()
    [task] = chat.payloads()[0]["tasks"]
    assert (len(task["prompt"]), len(task["answer"])) == (2000, 3000)
    assert (task["prompt"][:5], task["prompt"][-4:]) == ("first", "last")


@pytest.mark.parametrize("filler", ["word ", '"\\\n', "語"])
def test_the_whole_request_keeps_its_bound_with_all_six_tasks(home, chat, reflect, now, filler):
    log = Transcript(home, at=now() - 60 * MINUTE)
    for _ in range(7):
        log.task(f"x{filler * 5000}", f"x{filler * 5000}")
    reflect()
    assert 12_000 < len(chat.bodies[0]) <= 24_000
    assert len(chat.payloads()[0]["tasks"]) == 6
    assert chat.payloads()[0]["models_last_30_days"]["claude-sonnet-4-6"]["requests"] == 7


def test_an_unknown_cost_is_left_out(home, chat, reflect):
    Transcript(home).task(message={"model": "house-model"})
    reflect()
    assert "cost_usd" not in chat.payloads()[0]["tasks"][0]["usage"]


def test_a_task_waits_until_it_is_over(home, chat, reflect, now):
    log = Transcript(home, at=now() - MINUTE)
    log.prompt()
    log.tool("Bash", {"command": "make"})
    assert reflect().status == "caught_up"
    now.advance(30 * MINUTE)
    assert reflect().status == "success"
