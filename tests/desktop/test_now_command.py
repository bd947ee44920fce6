"""`now` and `statusline`."""

import json
import os
import subprocess
import sys
from datetime import datetime

import pytest

from handrail_core.base import clock, paths
from handrail_desktop import entry
from support.agents.real_agents import make_project


def test_both_follow_a_session_and_a_limit_with_the_app_stopped_and_running(handrail, home):
    project, resets_at = make_project(home), clock.now() // 1000 + 3600
    subprocess.run(["git", "switch", "-qc", "fix/tax"], cwd=project, check=True)
    event = {"session_id": "one", "cwd": str(project), "tool_name": "Bash"}

    def status_line(used):
        window = {"used_percentage": used, "resets_at": resets_at}
        return handrail.run("statusline", input=json.dumps({"rate_limits": {"five_hour": window}}))

    handrail.hook("claude-code", event | {"hook_event_name": "PermissionRequest"})
    assert status_line(42).stdout == "1 waiting (project) · Claude Code 5h 42%\n"
    found = handrail.json("now")
    (session,), (limit,) = found["sessions"], found["limits"]
    expected = {"agent": "claude-code", "session": "one", "state": "waiting", "branch": "fix/tax"}
    assert (expected | {"repository": str(project), "cost_usd": None}).items() <= session.items()
    assert (limit["window_minutes"], limit["used_percent"]) == (300, 42)
    assert datetime.fromisoformat(limit["resets_at"]).timestamp() == resets_at

    handrail.serve()
    watch = handrail.spawn("now", "--watch", "--json")
    assert json.loads(watch.stdout.readline())["sessions"][0]["state"] == "waiting"
    handrail.hook("claude-code", event | {"hook_event_name": "Stop"})
    assert json.loads(watch.stdout.readline())["sessions"][0]["state"] == "done"
    assert status_line(85).stdout == "Claude Code 5h 85%\n"
    assert "5-hour limit: 85% used" in handrail.run("now").stdout

    if sys.platform != "win32":  # a status bar leaves its input open
        bar = handrail.spawn(
            "statusline",
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"},
        )
        assert bar.stdout.readline() == "Claude Code 5h 85%\n"
        assert not {"click", "json", "pathlib", "peewee"} & set(bar.stderr.read().split())


@pytest.mark.linux
@pytest.mark.parametrize("moved", [{}, {"XDG_DATA_HOME": "/data"}, {"HANDRAIL_HOME": "~/mine"}])
def test_the_status_line_looks_for_the_app_in_its_home(moved, monkeypatch):
    monkeypatch.delenv("HANDRAIL_HOME")
    for name, value in moved.items():
        monkeypatch.setenv(name, value)
    assert entry.likely_home() == str(paths.home())
