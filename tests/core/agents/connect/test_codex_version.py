"""Codex names a command's own folder from 0.166 on."""

import json

import pytest

from handrail_core.agents import connect
from handrail_core.agents.connect import status
from handrail_core.runtime.doctor import Link, hooks
from support.agents.real_agents import save


def log(home, day, version):
    row = {"type": "session_meta", "payload": {"cli_version": version}}
    save(home / ".codex" / "sessions" / day / "rollout-1.jsonl", json.dumps(row) + "\n")


@pytest.mark.parametrize(
    ("version", "is_old"),
    [("0.99.0", True), ("0.165.0", True), ("0.166.0-alpha.1", False), ("1.0.0", False)],
)
def test_the_latest_session_tells_the_version(version, is_old, home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    log(home, "2026/12/31", "0.130.0")
    log(home, "2027/01/02", version)
    assert any("Upgrade Codex" in notice for notice in status.status("codex").notices) == is_old


@pytest.mark.posix
def test_the_program_on_the_path_comes_first_and_the_doctor_warns(home, monkeypatch):
    log(home, "2027/01/02", "0.177.4")
    save(home / "bin" / "codex", "#!/bin/sh\necho codex-cli 0.153.4\n")
    (home / "bin" / "codex").chmod(0o700)
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=":")
    monkeypatch.setattr("handrail_core.agents.codex.trust.obstacle", lambda folder: None)
    connect.connect("codex")

    check = hooks.check(Link("codex", "Codex"), app_running=False)

    assert (check.state, check.fix) == ("warning", "Upgrade Codex to 0.166 or newer.")
    assert "0.153.4" in check.detail
