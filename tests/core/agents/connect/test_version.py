"""A version that is newer than those tested, and a Codex too old to name a command's folder."""

import json

import pytest

from handrail_core import agents
from handrail_core.agents import connect
from handrail_core.agents.connect import status
from handrail_core.agents.connect import version as versions
from handrail_core.runtime.doctor import Link, hooks
from support.agents.configs import install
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


@pytest.mark.posix
@pytest.mark.parametrize(
    ("name", "said", "named"),
    [
        ("claude-code", "2.1.9000 (Claude Code)", "Version 2.1.9000 is newer than 2.1."),
        ("claude-code", "2.1.99 (Claude Code)", ""),
        ("claude-code", "Not a number", ""),
        ("opencode", "1.900.0", "Version 1.900.0 is newer than 1."),
        ("opencode", "2.0.0", ""),
        ("opencode", "30.0.0", "Version 30.0.0 is newer than 2."),
    ],
)
def test_the_doctor_names_a_newer_version_and_asks_once(name, said, named, home, monkeypatch):
    program = home / "bin" / agents.get(name).program
    save(program, f"#!/bin/sh\necho >>{home}/asked; echo '{said}'\n")
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(program.parent), prepend=":")
    connect.connect(name)

    check = hooks.check(Link(name, name), app_running=False)

    assert (check.state, "newer" in check.detail) == ("ok", bool(named))
    assert named in check.detail
    assert named in versions.untested(name)
    assert (home / "asked").read_text() == "\n"


def test_hermes_is_not_started_for_its_version():
    save(install("hermes") / ".update_check", {"ver": "9.0.0"})
    assert "9.0.0 is newer" in versions.untested("hermes")
