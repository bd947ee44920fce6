"""A hook that fails lets the agent go on, and says so."""

import json
import os
import subprocess
import sys

import pytest

from handrail_core import agents
from handrail_core.agents import connect
from handrail_core.agents.calls import failure
from handrail_core.agents.connect import status
from handrail_core.runtime import dispatch
from handrail_core.runtime.doctor import Link, hooks
from support.agents.broken import FAULTS, Breakable
from support.app.program import SAMPLES

pytestmark = pytest.mark.posix


@pytest.fixture
def python(home, monkeypatch):
    breakable = Breakable(home)
    monkeypatch.setattr(sys, "executable", str(breakable.program))
    return breakable


def hook(agent):
    """Connects it, and gives a function that calls the installed hook as the agent would."""
    connect.folder(agents.get(agent)).mkdir(parents=True)
    file = next(change for change in connect.connect(agent) if change.path.name == "hooks.json")
    events = next(iter(json.loads(file.after).values()))

    def call(event="PreToolUse", sample="PreToolUse-shell", session="one"):
        payload = json.loads((SAMPLES / agent / "hooks" / f"{sample}.json").read_bytes())
        payload["conversationId" if agent == "antigravity" else "session_id"] = session
        line = events[event][0].get("hooks", events[event])[0]["command"]
        given = json.dumps(payload)
        done = subprocess.run(line, shell=True, input=given, capture_output=True, text=True)
        assert done.returncode == 0
        return done.stdout

    return call


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_the_user_is_told_the_cause_once_and_it_leaves_a_trace(agent, fault, python):
    call = hook(agent)
    python.suffer(fault)

    ((key, notice),) = json.loads(call()).items()

    assert key == "systemMessage"
    assert failure.OPENING in notice
    assert FAULTS[fault] in notice
    assert "handrail doctor" in notice
    assert call() == ""
    assert FAULTS[fault] in status.status(agent).notices[0]


@pytest.mark.parametrize("fault", ["python", "library"])
def test_each_session_is_told_and_told_again_later(fault, python):
    call = hook("claude-code")
    python.suffer(fault)
    assert call("PostToolBatch", "PostToolBatch") == ""  # which nobody would see
    assert call()
    assert call(session="two")
    assert not call()
    os.utime(failure.folder() / "claude-code.one", (0, 0))
    assert call()


@pytest.mark.parametrize("fault", ["python", "library"])
def test_the_user_is_told_where_no_trace_can_be_written(fault, python):
    call = hook("codex")
    failure.folder().touch()
    python.suffer(fault)
    assert failure.OPENING in call()


@pytest.mark.parametrize("fault", ["python", "library"])
def test_qwen_code_is_told_at_the_end_of_the_turn(fault, python):
    call = hook("qwen-code")
    assert call("Stop", "Stop") == ""
    python.suffer(fault)
    call()
    assert FAULTS[fault] in json.loads(call("Stop", "Stop"))["systemMessage"]
    assert call("Stop", "Stop") == ""


@pytest.mark.parametrize("fault", ["python", "library"])
def test_antigravity_gets_silence_before_a_tool_and_a_note_for_the_model(fault, python):
    call = hook("antigravity")
    python.suffer(fault)
    assert call() == ""
    (step,) = json.loads(call("PreInvocation", "PreInvocation"))["injectSteps"]
    assert FAULTS[fault] in step["ephemeralMessage"]
    assert call("PreInvocation", "PreInvocation") == ""


@pytest.mark.parametrize("agent", ["claude-code", "codex", "qwen-code"])
def test_a_session_that_outlives_a_disconnect_hears_nothing(agent, python):
    call = hook(agent)
    connect.disconnect(agent)
    python.suffer("python")
    assert call() == ""
    assert not failure.folder().exists()


@pytest.mark.parametrize("fault", ["python", "library"])
def test_the_doctor_leaves_no_trace_and_shows_one_for_a_week(fault, python):
    def check():
        return hooks.check(Link("claude-code", "Claude Code"), app_running=False)

    call = hook("claude-code")
    python.suffer(fault)
    assert check().state == "fault"
    assert not failure.folder().exists()
    call()
    assert FAULTS[fault] in check().detail
    python.mend()
    assert check().state == "warning"
    assert FAULTS[fault] in check().detail
    os.utime(failure.folder() / "claude-code", (0, 0))
    assert check().state == "ok"


def test_an_errors_own_words_are_not_kept():
    reply = failure.report("codex", b'{"hook_event_name": "PreToolUse"}', KeyError("hunter2"))
    assert b"KeyError" in reply
    assert b"hunter2" not in reply
    assert "hunter2" not in failure.latest("codex")[1]


def test_a_fault_in_the_guard_is_not_taken_for_no_opinion(monkeypatch):
    monkeypatch.setattr("handrail_core.guard.reflex.decide", lambda *_, **__: int("x"))
    payload = (SAMPLES / "codex" / "hooks" / "PreToolUse-shell.json").read_bytes()
    with pytest.raises(ValueError, match="invalid literal"):
        dispatch.answer("codex", payload, {})
