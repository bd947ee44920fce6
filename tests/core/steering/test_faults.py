"""A reflex that fails shows in the doctor, and the agent goes on."""

import json

from handrail_core.base import clock, paths
from handrail_core.runtime import dispatch
from handrail_core.runtime.doctor import Link, reflexes
from handrail_core.runtime.live import Live
from handrail_core.steering import faults, loops

LINK = Link("reflexes", "Reflexes")


def test_in_the_app(home, monkeypatch):
    def broken(event, context):
        raise KeyError("the user's words")

    handlers = dict.fromkeys(loops.handlers(), broken)
    monkeypatch.setattr(loops, "handlers", lambda: handlers)
    result = {"type": "tool_result", "toolCallId": "1", "toolName": "read", "cwd": str(home)}
    assert reflexes.check(LINK) is None

    assert dispatch.answer("pi", json.dumps(result).encode(), {}, Live()) == b""

    check = reflexes.check(LINK)
    assert check.state == "warning"
    assert check.detail.startswith("Stuck loops failed in Pi with KeyError, last on")
    later = clock.now() + faults.SHOWN_FOR + clock.MINUTE
    monkeypatch.setattr(clock, "now", lambda: later)
    assert reflexes.check(LINK) is None


def test_in_a_shim_whose_words_are_not_kept():
    report = {"handrail": "failed", "part": "../Effort", "error": "TypeError: the user's words"}
    dispatch.answer("oh-my-pi", json.dumps(report).encode(), {}, Live())

    assert "Effort failed in oh-my-pi with TypeError," in reflexes.check(LINK).detail
    [trace] = (paths.home() / "failures").iterdir()
    assert "words" not in trace.read_text()
