import os
import shutil

import pytest

from handrail_core.agents import connect
from handrail_core.agents.calls import last_call
from handrail_core.agents.connect import status
from handrail_core.base import clock, paths
from support.app.program import SAMPLES

BEFORE_THE_LOGS = (1_600_000_000,) * 2


@pytest.fixture
def connected_long_ago(home):
    (home / ".claude").mkdir()
    connect.connect("claude-code")
    os.utime(paths.home() / "connect" / "claude-code.folder", BEFORE_THE_LOGS)


def copy_logs(home):
    logs = SAMPLES / "claude-code" / "home"
    shutil.copytree(logs, home, dirs_exist_ok=True, copy_function=shutil.copy)


def test_logs_that_grow_with_no_call_are_a_warning_until_the_next_call(
    connected_long_ago, home, handrail, monkeypatch
):
    assert status.status("claude-code").problem is None
    copy_logs(home)
    handrail.run("sync")

    assert "used without calling Handrail" in handrail.run("agents").stdout

    monkeypatch.setattr(clock, "now", lambda: 4_000_000_000_000)
    last_call.note("claude-code")
    assert status.status("claude-code").problem is None


def test_another_machines_logs_are_no_warning(connected_long_ago, home, handrail):
    copy_logs(home / "laptop")
    paths.settings_file().write_text(f"[history]\nextra_homes = ['{home / 'laptop'}']\n")

    assert handrail.json("activity")["totals"]["tasks"]
    assert status.status("claude-code").problem is None
