"""From an agent's hook calls to the states that are listed and the notifications that are shown."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_core import agents
from handrail_core.base import clock, paths
from handrail_core.base.clock import HOUR, MINUTE, SECOND
from handrail_core.contracts.transport import CALLER
from handrail_core.runtime import dispatch, now
from handrail_core.runtime.follower import Follower
from handrail_core.runtime.live import Live
from handrail_core.sessions.notices import Notifier
from handrail_core.settings import file
from support.agents.real_agents import make_project
from support.app.fake_clock import FakeClock

TOKEN = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz1A2"


class Desk:
    """An app, with a clock that the test moves."""

    def __init__(self, home, time):
        self.home, self.time, self.project, self.shown = home, time, make_project(home), []
        self.env = {CALLER: str(os.getpid()), "HOME": str(home), "CLAUDE_PID": "7"}
        self.restart()

    def restart(self):
        self.live = Live()
        notifier = Notifier(lambda: self.time() / SECOND)
        self.follower = Follower(self.live.roster, lambda: None, self.shown.append, notifier)
        self.live.roster.restore()

    def hook(self, name, agent="claude-code", session="one", command=None, **fields):
        self.time.advance(10)
        call = {"tool_name": "Bash", "tool_input": {"command": command}} if command else {}
        payload = {"hook_event_name": name, "session_id": session, "cwd": str(self.project)}
        payload |= {"prompt": "Tidy up", "tool_response": ""} | call | fields
        return dispatch.answer(agent, json.dumps(payload).encode(), self.env, self.live)

    def status_file(self, status, **fields):
        self.time.advance(10)
        path = self.home / ".claude" / "sessions" / "7.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"sessionId": "one", "status": status} | fields))
        os.utime(path, ns=(self.time() * 10**6,) * 2)

    def passes(self, seconds):
        """Gives what was shown meanwhile."""
        for _ in range(seconds):
            self.follower.look()
            self.time.advance(SECOND)
        texts, self.shown[:] = [notice.text for notice in self.shown], []
        return texts

    def states(self):
        self.follower.look()
        return [(one.status, one.detail) for one in now.sessions(self.live.roster.listed())]


@pytest.fixture
def desk(home, monkeypatch):
    time = FakeClock()
    monkeypatch.setattr(clock, "now", time)
    return Desk(home, time)


def test_the_guards_own_question_is_a_wait_that_is_told_once_across_a_restart(desk):
    desk.hook("UserPromptSubmit")
    assert b'"ask"' in desk.hook("PreToolUse", command="rm notes.txt")
    desk.hook("PermissionRequest", command="rm notes.txt")
    assert desk.passes(29) == []
    desk.restart()
    assert desk.passes(4) == ["Claude Code in project needs permission: rm notes.txt"]
    desk.restart()
    assert desk.passes(60) == []
    assert desk.states() == [("Needs permission", "rm notes.txt")]


def test_a_call_that_ends_beside_a_dialog_does_not_answer_it(desk):
    desk.hook("UserPromptSubmit")
    for command in ("ls", "touch a"):
        desk.hook("PreToolUse", command=command)
    desk.hook("PermissionRequest", command="touch a")
    desk.hook("PostToolUse", command="ls")
    desk.hook("PreToolUse", command="pwd", agent_id="helper")
    assert desk.states() == [("Needs permission", "touch a")]
    desk.hook("PostToolUse", command="touch a")
    assert desk.states() == [("Working", "")]


def test_a_dialog_that_another_hook_answered_is_no_wait(desk):
    desk.hook("UserPromptSubmit")
    desk.status_file("busy")
    desk.hook("PermissionRequest", command="make")
    assert desk.passes(40) == []
    assert desk.states() == [("Working", "")]


def test_a_menu_that_the_user_opened_is_no_wait(desk):
    desk.hook("SessionStart")
    desk.status_file("waiting", waitingFor="dialog open")
    assert desk.states() == [("Ready", "")]


@pytest.mark.parametrize(
    ("seconds", "ends", "told"),
    [
        (59, ["Stop", "idle"], []),
        (90, ["Stop", "idle"], ["finished after 1 min 30 s: Tidy up"]),
        (90, ["idle"], []),
        (90, ["idle", "StopFailure"], ["failed after 1 min 30 s: overloaded"]),
        (90, ["Stop", "UserPromptSubmit"], []),
        (90, ["Stop", "SessionEnd"], []),
    ],
)
def test_only_a_long_turn_that_ends_by_itself_is_told(desk, seconds, ends, told):
    desk.hook("UserPromptSubmit")
    desk.time.advance(seconds * SECOND)
    for end in ends:
        desk.status_file(end) if end == "idle" else desk.hook(end, error="overloaded")
        desk.follower.look()
    assert desk.passes(20) == [f"Claude Code in project {text}" for text in told]


def test_headless_runs_and_subagents_do_not_nag(desk):
    desk.hook("UserPromptSubmit", "codex")
    desk.hook("PreToolUse", "codex", command="rm notes.txt", agent_id="helper")
    desk.env["CLAUDE_CODE_ENTRYPOINT"] = "sdk-cli"
    desk.hook("UserPromptSubmit")
    desk.hook("PreToolUse", command="rm notes.txt")
    desk.hook("PermissionRequest", command="touch a")
    assert desk.passes(70) == []
    desk.hook("Stop")
    desk.hook("Stop", "codex", agent_id="helper")
    assert desk.passes(10) == []
    assert desk.states() == [("Done", ""), ("Working", "")]


def test_a_refusal_is_told_once_and_a_burst_as_one(desk):
    for _ in range(3):
        desk.hook("PreToolUse", "codex", command="rm notes.txt")
    assert desk.passes(15) == ["Codex in project: the guard refused rm notes.txt"]
    desk.hook("PreToolUse", "codex", command="rm notes.txt")
    for number in range(5):
        desk.hook("PermissionRequest", session=str(number), command=f"make {number}")
    lines = [f"Claude Code in project needs permission: make {number}" for number in range(3)]
    assert desk.passes(60) == ["\n".join([*lines, "And 2 more."])]


@pytest.mark.parametrize("off", ["waiting", "refused", "finished"])
def test_each_kind_has_its_switch(desk, off):
    file.update({f"notifications.{off}": False})
    desk.hook("PreToolUse", "codex", command="rm notes.txt")
    desk.hook("PermissionRequest", command="make")
    told = desk.passes(70)
    desk.hook("Stop", "codex")
    told = " ".join(told + desk.passes(5))
    kinds = {"waiting": "needs permission", "refused": "refused", "finished": "finished"}
    assert [kind for kind, words in kinds.items() if words not in told] == [off]


def test_it_sleeps_with_no_session_and_looks_often_only_in_a_turn(desk):
    assert desk.follower.look() is None
    desk.hook("UserPromptSubmit")
    assert desk.follower.look() == 0.5
    desk.hook("SessionEnd")
    assert desk.follower.look() is None
    assert list((paths.home() / "live").iterdir()) == []


def test_a_session_goes_with_its_process_or_else_after_hours(desk):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as agent:
        desk.env[CALLER] = str(agent.pid)
        desk.hook("UserPromptSubmit")
        desk.env[CALLER] = "none"
        desk.hook("UserPromptSubmit", session="unseen")
        agent.kill()
    assert [one.session for one in now.saved_standings()] == ["unseen"]
    desk.time.advance(12 * HOUR + MINUTE)
    assert now.saved_standings() == []


def test_with_the_app_stopped_hooks_keep_the_state_scrubbed_and_damage_is_passed_over(desk):
    desk.live = None
    desk.hook("UserPromptSubmit", prompt=f"Use {TOKEN}")
    desk.hook("PreToolUse", command=f"rm notes.txt # {TOKEN}")
    (saved,) = (paths.home() / "live").iterdir()
    assert TOKEN not in saved.read_text()
    assert [one.state for one in now.saved_standings()] == ["waiting"]
    for damage in ("{", "[]", json.dumps(json.loads(saved.read_text()) | {"cwd": 3})):
        saved.write_text(damage)
        assert now.saved_standings() == []


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
@given(st.binary() | st.sampled_from([b"[]", b'["task_complete"]', b'{"sessionId":"one"}']))
def test_an_agents_own_file_may_hold_anything(home, agent, content):
    (path := home / "file").write_bytes(content)
    try:
        reading = agents.signs(agent).read(str(path), "one")
    except ValueError:
        return
    assert reading is None
