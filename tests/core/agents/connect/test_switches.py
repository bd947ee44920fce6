"""tests/agents/test_switches.py holds the same cases against the real programs."""

import shutil
from datetime import UTC, datetime

import pytest

from handrail_core.agents import connect, readers
from handrail_core.agents.codex import trust
from handrail_core.agents.connect import status
from handrail_core.history import importer
from support.agents.configs import install
from support.agents.real_agents import REAL_AGENTS, save
from support.agents.switches import SWITCHES
from support.logs.agent_logs import write_lines


@pytest.fixture(autouse=True)
def no_programs(monkeypatch):
    monkeypatch.setenv("PATH", "")


def connected(name):
    folder = install(name)
    connect.connect(name)
    return folder


@pytest.mark.parametrize("switch", SWITCHES, ids=lambda switch: switch.pin)
def test_a_switch_is_a_problem_that_names_its_file(switch, home, monkeypatch):
    name = REAL_AGENTS[switch.pin].name
    (home / "project").mkdir()
    monkeypatch.chdir(home / "project")
    monkeypatch.setattr(trust, "obstacle", lambda folder: None)
    connected(name)
    switch.set(home)

    problem = status.status(name).problem

    assert bool(problem) == switch.is_off
    assert not problem or next(iter(switch.files)) in problem.replace("\\", "/")


def test_a_switch_is_found_in_a_project_that_was_worked_in(home):
    folder = connected("claude-code")
    save(home / "shop" / ".claude" / "settings.json", '{"disableAllHooks": true, // Mine\n}')
    prompt = {"type": "user", "uuid": "1", "sessionId": "s", "cwd": str(home / "shop")}
    prompt |= {"timestamp": datetime.now(UTC).isoformat(), "message": {"content": "Tidy"}}
    assert status.status("claude-code").problem is None

    write_lines(folder / "projects" / "shop" / "s.jsonl", prompt)
    importer.sync(readers())

    assert "shop" in status.status("claude-code").problem


@pytest.mark.parametrize(
    ("policy", "is_off"),
    [
        ({"allowManagedHooksOnly": True}, True),
        ({"strictKnownMarketplaces": []}, True),
        ({"strictKnownMarketplaces": [{"source": "skills-dir"}]}, False),
        ({"blockedMarketplaces": [{"source": "skills-dir"}]}, True),
    ],
)
def test_an_organisations_policy_is_named(policy, is_off):
    save(connected("claude-code") / "remote-settings.json", policy)
    assert ("administrator" in (status.status("claude-code").problem or "")) == is_off


def test_a_deleted_hook_is_a_problem_until_it_is_disconnected():
    shutil.rmtree(connected("claude-code") / "skills")
    assert "hook has gone" in status.status("claude-code").problem
    connect.disconnect("claude-code")
    assert status.status("claude-code").problem is None


def test_antigravitys_folder_is_no_sign_of_gemini_cli():
    connected("antigravity")
    assert not status.status("gemini-cli").installed
